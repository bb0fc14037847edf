#pragma once

// tune: the library's best algorithm for each collective and size. docs/reference/tests/tune.md has
// the method.

#include <wirelap/suites/tests/latency/test.hpp>

#include "axes.hpp"
#include "facts.hpp"

namespace wirelap::detail::tune_test {

/// A metric of a range: the time of the library's choice over the winner's.
inline constexpr const char* speedup = "speedup";

inline constexpr const char* usual_sizes = "8:4M";

/// The sizes at which to tune one collective on one kind of communicator.
struct Target {
  std::string op;
  std::string groups;  ///< A value of `--groups`, or empty for the whole job.
  std::vector<std::uint64_t> sizes;
};

/// The blocking collectives of a trace's rank 0, at the sizes that have a share of its time or
/// calls.
std::vector<Target> targets_in_trace(const std::string& path, int ranks_of_job);

std::vector<Group> plan(const PlanRequest& request);
/// The type whose elements make up `bytes`, the widest first.
ElementType type_for(std::uint64_t bytes);

std::string next_trials(std::span<const Row> rows);
/// Leaves a row for each range of sizes, and then each candidate's last row.
void draw_conclusions(std::vector<Row>& rows);
View view();

/// The rule of a row whose outcome is one.
std::optional<Rule> rule_of(const Row& row);

struct Entry : TestEntry {
  static constexpr const char* name = "tune";
  static constexpr bool is_pattern = true;
  static Test test();

  static constexpr bool takes(const OperationInfo& info) {
    return info.shape == Shape::collective && !info.of_messages && !info.gridded;
  }
  static constexpr bool takes_by_default(const OperationInfo& info) {
    return info.name == "allreduce" || info.name == "bcast";
  }
  template <Implementation I, class Op, Transport T>
  static CaseKernelFactory kernels() {
    return latency_test::Entry::kernels<I, Op, T>();
  }
};

}  // namespace wirelap::detail::tune_test
