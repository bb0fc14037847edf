#pragma once

// The axes that belong to no one test.

#include <vector>
#include <wirelap/plan/axis.hpp>

namespace wirelap {

/// A share of a whole, which is typed as a percentage: 0.01 is "1%".
struct Percentage {
  double share = 0;

  static Percentage parse(std::string_view text) { return {parse_percent(text)}; }
  [[nodiscard]] Value stored() const;
};

/// The value of `--device`. The whole list is one value, so that a device can repeat, as in 0,0,1.
struct DeviceList {
  static DeviceList parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  std::vector<int> indices;
};

namespace axes {

inline constexpr Axis<std::string> backend{
    .name = "backend",
    .placeholder = "LIST",
    .help = "A back end's name, or NAME:PROVIDER as `wirelap info` lists them",
    .kind = AxisKind::list};

inline constexpr Axis<std::string> op{
    .name = "op",
    .placeholder = "LIST",
    .help = "Operations, groups of them, or all; see `wirelap list`",
    .kind = AxisKind::list};

inline constexpr Axis<Mode> mode{.name = "mode",
                                 .placeholder = "blocking|nonblocking",
                                 .help = "Whether each operation completes before the next starts",
                                 .default_text = "blocking,nonblocking",
                                 .kind = AxisKind::list};

/// This axis changes only the cases of the back ends that list it.
inline constexpr Axis<Wait> wait{
    .name = "wait",
    .placeholder = "poll|native",
    .help = "How nonblocking mode waits: in the progress loop, or in the library if it has a wait",
    .default_text = "poll",
    .applies = [](const CaseKey& key, const OperationEntry&) {
      return key.mode != Mode::blocking;
    }};

/// The back ends that can choose their NICs list this axis. It is a single setting, and not a list
/// of values, since it may name a NIC twice.
inline constexpr Axis<std::string> domain{
    .name = "domain",
    .placeholder = "LIST",
    .help = "NICs for a host's ranks in turn, as `wirelap info` names them; not for MPI",
    .kind = AxisKind::setting};

/// A test that lists this axis passes its value on in `Needs`.
inline constexpr Axis<PageSize> pages{.name = "pages",
                                      .placeholder = "normal|huge",
                                      .help = "The buffers' pages; a row tells which it got",
                                      .default_text = "normal"};

/// If a test lists this axis, `PlanRequest::group` makes a case for each value, with the ratio
/// `vs_host`. Kernels find the value in the case's `demands.abilities.buffers`.
inline constexpr Axis<MemoryKinds> memory_kinds{
    .name = "memory",
    .placeholder = "host|cuda|rocm|A:B",
    .help = "Where the buffers lie: on the host or a GPU, or in A at origins and B at targets",
    .default_text = "host",
    .parse = MemoryKinds::parse,
    .kind = AxisKind::list};

inline constexpr Axis<DeviceList> device{
    .name = "device",
    .placeholder = "LIST",
    .help =
        "GPUs for a host's ranks in turn, as `wirelap info` numbers them (default: the nearest)",
    .parse = DeviceList::parse,
    .kind = AxisKind::setting,
    .applies = [](const CaseKey& key, const OperationEntry&) {
      return key.params.contains(memory_kinds.name);
    }};

inline constexpr Axis<bool> no_verify{
    .name = "no-verify", .help = "Leave out the data check", .kind = AxisKind::setting};

/// Each step is then timed alone, on fresh data, so this setting is a param of every case.
inline constexpr Axis<bool> verify_all{.name = "verify-all",
                                       .help = "Check every operation's data, and time each alone",
                                       .kind = AxisKind::setting};

inline constexpr Axis<Duration> timeout{.name = "timeout",
                                        .placeholder = "DURATION",
                                        .help = "Longest time without progress",
                                        .default_text = "60s",
                                        .parse = parse_duration,
                                        .kind = AxisKind::setting};

// A test that lists the axes below lets the user steer its sampling.

/// The default is `Test::time`.
inline constexpr Axis<Duration> time{.name = "time",
                                     .placeholder = "DURATION",
                                     .help = "Cap on sampling time per case",
                                     .parse = parse_duration,
                                     .kind = AxisKind::setting};

/// The default only marks rows. Unless the option is given, sampling aims at `Sampling::precision`.
inline constexpr Axis<Percentage> precision{
    .name = "precision",
    .placeholder = "PERCENT",
    .help =
        "Mark rows whose 95% interval reaches further than this. If you give it, sampling also "
        "aims at it, in place of 1%",
    .default_text = "20%",
    .parse = Percentage::parse,
    .kind = AxisKind::setting};

inline constexpr Axis<std::uint64_t> iterations{
    .name = "iterations",
    .placeholder = "N",
    .help = "Operations per sample (default: chosen by a short trial)",
    .parse = count_between<1, 1'000'000'000'000>,
    .kind = AxisKind::setting};

inline constexpr Axis<std::uint64_t> samples{
    .name = "samples",
    .placeholder = "N",
    .help = "Samples per case (default: chosen by a short trial)",
    .parse = count_between<1, 1'000'000>,
    .kind = AxisKind::setting};

inline constexpr Axis<std::uint64_t> warmup{.name = "warmup",
                                            .placeholder = "N",
                                            .help = "Untimed operations before sampling",
                                            .parse = count_between<0, 1'000'000'000'000>,
                                            .kind = AxisKind::setting};

inline constexpr Axis<std::uint64_t> passes{
    .name = "passes",
    .placeholder = "N",
    .help = "Visits to each case, spread over the run; 1 samples it in one stretch",
    .default_text = "8",
    .parse = count_between<1, 1000>,
    .kind = AxisKind::setting};

/// A test may list this axis if its kernel fills `laps`.
inline constexpr Axis<bool> tail{.name = "tail",
                                 .help = "Add p50, p99, p999 and max from per-operation times",
                                 .kind = AxisKind::setting};

/// `own`, and then `time`, `precision`, `iterations`, `samples`, `warmup` and `passes`.
std::vector<AnyAxis> with_sampling(std::vector<AnyAxis> own = {});

}  // namespace axes
}  // namespace wirelap
