#pragma once

// What the reader of a rank's events needs from a trace's global definitions.

#include <unordered_map>
#include <wirelap/suites/trace/trace.hpp>

#include "trace/format.hpp"

namespace wirelap::detail {

struct Trace::Definitions {
  struct Rank {
    std::uint64_t location = 0;
    std::uint64_t events = 0;  ///< As the trace states it. Some tools state too few.
    std::vector<std::uint64_t> other_threads{};  ///< Their locations.
    TracedRank told{};                           ///< By its properties.
  };
  struct Communicator {
    std::uint32_t index = 0;
    bool has_job_ranks = false;  ///< Its events name ranks of the job, and not its own.
  };

  std::filesystem::path anchor;
  double nanoseconds_per_tick = 1;
  std::vector<Rank> ranks;
  std::unordered_map<std::uint32_t, std::uint16_t> call_of_region;
  std::unordered_map<std::uint32_t, Communicator> communicators;
  std::unordered_map<std::uint32_t, trace_format::Parameter> parameters;
};

/// Also sets the public members of `trace`.
std::shared_ptr<const Trace::Definitions> read_definitions(const std::filesystem::path& anchor,
                                                           Trace& trace);

TracedRank read_events(const Trace& trace, const Trace::Definitions& definitions, int rank,
                       const std::function<void(const TracedCall&)>& visit);

}  // namespace wirelap::detail
