#pragma once

// What one rank's events refer to. Each rank numbers its functions and communicators in its own
// order, and rank 0 makes the trace's definitions from all ranks' parts.

#include <functional>
#include <vector>

#include "job/wire.hpp"
#include "record/folder.hpp"

namespace wirelap::record {

/// The ranks of the job that a communicator has. An intercommunicator has `others` too.
struct Members {
  std::vector<int> first, others;
  friend auto operator<=>(const Members&, const Members&) = default;
};

/// The n-th communicator with the same members and parent is the same on all of those members.
struct Made {
  static constexpr std::uint32_t no_parent = UINT32_MAX;

  std::uint32_t members = 0;  ///< An index into `Part::members`.
  std::uint32_t parent = no_parent;
};

struct Part {
  struct Region {
    std::string name;
    std::uint8_t role = 0;  ///< An `OTF2_RegionRole`.
    std::uint64_t on_other_threads = 0;
  };

  std::string host{};
  std::string why_stopped{};
  std::uint64_t events = 0;
  std::uint64_t start = 0;  ///< In nanoseconds since 1970, as all times are.
  std::uint64_t end = 0;
  std::vector<Region> regions{};
  std::vector<Members> members{};
  std::vector<Made> communicators{};
};

/// Leaves the part for rank 0. Returns false if it cannot be written.
bool save_part(const Folder& folder, int rank, const Part& part);

/// Waits for each rank's part, and writes the definitions and then the anchor file. It calls
/// `while_waiting` now and then, and throws `Error` if the trace cannot be finished.
void finish_trace(const Folder& folder, int ranks, const std::function<void()>& while_waiting);

/// Prints a line on standard error. The recorder does so only if the trace will not be whole.
void warn(const std::string& text);

}  // namespace wirelap::record

namespace wirelap {

template <>
inline constexpr auto wire::members<record::Members> =
    std::tuple(&record::Members::first, &record::Members::others);
template <>
inline constexpr auto wire::members<record::Part::Region> =
    std::tuple(&record::Part::Region::name, &record::Part::Region::role,
               &record::Part::Region::on_other_threads);
template <>
inline constexpr auto wire::members<record::Part> =
    std::tuple(&record::Part::host, &record::Part::why_stopped, &record::Part::events,
               &record::Part::start, &record::Part::end, &record::Part::regions,
               &record::Part::members, &record::Part::communicators);

}  // namespace wirelap
