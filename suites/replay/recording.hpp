#pragma once

// From a trace to one rank's schedule:
//   draft_of  reads the rank's own events
//   agree     holds them against the other ranks', and gives the messages tags and the collectives
//   teams overlap   moves the waits, for `--calls overlapped`

#include <wirelap/job/job.hpp>
#include <wirelap/suites/trace/trace.hpp>

#include "axes.hpp"

namespace wirelap::detail::replay_test {

/// The operations that MPI keeps in order: the messages one way with one peer, communicator and
/// tag, or the collectives on one communicator.
struct Channel {
  enum Way : std::uint32_t { out, in, collective };

  Way way = collective;
  int peer = 0;
  std::uint32_t communicator = 0;
  std::uint32_t tag = 0;
  friend auto operator<=>(const Channel&, const Channel&) = default;
};

/// Some of a channel's operations, which are counted from the start of the run.
struct Stretch {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// A schedule whose `Action::tag`s are still indices into `channels`. Its unit of work is a
/// nanosecond, and its accounts are indices into `Trace::calls`.
struct Draft {
  Schedule schedule{};
  std::vector<std::pair<Channel, Stretch>> channels{};
  TracedRank rank{};
  std::uint64_t largest = 0;  ///< The bytes of the largest buffer of any call.
  Duration length{};          ///< Of what lies within the span.
  Duration longest_call{};
  std::vector<double> seconds_by_call{};
  // What is replayed as work, since the trace lacks its traffic.
  Duration uncovered{};
  Duration uncovered_traffic{};  ///< The part of that which is no I/O.
  std::vector<double> uncovered_by_call{};
};

Draft draft_of(const Trace& trace, int rank, axes::Span span);

/// Throws `UsageError` on all ranks if their drafts do not fit together. With `trims`, an operation
/// whose partner lies outside the span is dropped. Collective.
void agree(Job& job, const Trace& trace, bool trims, Draft& draft);

/// The work that does not need a phase's data, how often it polls, and the order of the posts.
struct Overlapping {
  double independent = 1;
  std::optional<std::uint64_t> polls{};
  bool receives_first = false;
};

Schedule overlap(const Schedule& recorded, Overlapping how);

/// What a kernel is given.
struct Recording {
  std::shared_ptr<const Schedule> schedule;
  std::string program;
  /// The calls that took the most time, which have the first accounts. All others have the next.
  std::vector<std::string> calls;
  double length = 0;     ///< The longest rank's, in seconds.
  double uncovered = 0;  ///< A share of all ranks' time.
  Duration longest_call{};
  std::vector<Warning> warnings{};
  /// Empty unless the replay lacks too much of the traffic to be judged.
  std::string why_partial{};
};

/// At most so many calls have an account of their own.
inline constexpr std::size_t most_named_calls = 6;

/// The `Test::load` of `replay`.
void load(Job& job, const Settings& settings, std::span<Case* const> cases);

}  // namespace wirelap::detail::replay_test
