#pragma once

// The options that say how ranks start and find each other.

#include "command/arguments.hpp"
#include "launch/rank_process.hpp"

namespace wirelap::cli {

namespace options {

/// Processors as taskset writes them: "3", "0-7", or for every other one "0-7:2".
struct CpuRange {
  static CpuRange parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  int first = 0;
  int last = 0;
  int step = 1;
};

inline constexpr Axis<std::uint64_t> ranks{
    .name = "ranks",
    .placeholder = "N",
    .help = "Ranks to start on this host, or to wait for with --listen",
    .default_text = "2",
    .parse = count_between<1, 1'000'000>,
    .kind = AxisKind::setting,
    .letter = 'n'};
inline constexpr auto listen = text_option(
    "listen", "HOST:PORT", "Be rank 0 of a job without MPI; WIRELAP_TOKEN, where set, must match");
inline constexpr auto connect =
    text_option("connect", "HOST:PORT", "Join the job that listens there, and run its plan");
inline constexpr Axis<CpuRange> cpus{
    .name = "cpus",
    .placeholder = "LIST",
    .help = "Bind a host's ranks to these processors, as in 0,2 or 0-7, where the launcher did not",
    .parse = CpuRange::parse,
    .kind = AxisKind::list};

}  // namespace options

/// The options above, and `--timeout`.
std::vector<AnyAxis> job_options();

/// Reads the job's options. Throws `UsageError`.
JobSettings job_settings(const Arguments& arguments);

}  // namespace wirelap::cli
