#pragma once

// What a test tells the planner, and what it is given to plan from.

#include <any>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/plan.hpp>
#include <wirelap/plan/settings.hpp>
#include <wirelap/results/view.hpp>

namespace wirelap {

class Registry;

/// A value of `--op`.
struct OperationEntry {
  std::string name;
  std::string summary;
  std::string group{};  ///< A name that selects it along with others, such as "collectives".
  bool by_default = false;
  Needs needs{};
  std::any details{};  ///< Whatever else its test needs in order to plan.
  /// If set, neither the operation's group nor "all" selects it.
  bool only_by_name = false;
};

/// What a test makes its plan from.
struct PlanRequest {
  const Registry& registry;
  const Placement& placement;
  std::string test;
  std::vector<const OperationEntry*> operations;
  std::vector<std::string> backends;
  Sampling sampling;
  /// Set in a follow-up, to what `Test::follow_up` returned. The test then plans only those groups.
  std::optional<std::string> follow_up{};
  Settings settings{};

  /// A case of `operation` for each combination of the test's `sweep` axes, with those values in
  /// its key. It has no size, back end or mode yet: `group` adds the last two.
  [[nodiscard]] std::vector<Case> cases(const OperationEntry& operation) const;

  /// A group with one case like `model` for each back end and mode, with their ratios.
  [[nodiscard]] Group group(const Case& model) const;
  /// One group for several models. `takes` may leave some of their cases out, and then `refine` may
  /// adjust the others.
  [[nodiscard]] Group group(std::span<const Case> models,
                            const std::function<void(Case&)>& refine = {},
                            const std::function<bool(Case&)>& takes = {}) const;
};

/// The ranks whose traffic a row's figures are of.
struct Participants {
  std::vector<int> ranks;
  /// Each pair that exchanges messages, and each group of a collective, spans hosts.
  bool across_hosts = false;
  /// Where several groups each ran a collective of their own, the ranks of the smallest.
  std::vector<int> smallest_group{};
};

struct Test {
  std::string name;
  std::string summary;
  bool by_default = false;
  Duration time = std::chrono::milliseconds(30);  ///< The default of `--time`.
  std::vector<OperationEntry> operations{};
  /// Returns the groups to measure. Throws `UsageError` for a bad option.
  std::function<std::vector<Group>(const PlanRequest&)> plan{};
  /// May rework one group's rows, on rank 0.
  std::function<void(std::vector<Row>&, const Placement&)> expand{};
  /// Tells `plan` what to measure again after seeing all rows; empty for nothing. The string is
  /// opaque bytes, which every rank gets as `PlanRequest::follow_up`.
  std::function<std::string(std::span<const Row>)> follow_up{};
  /// How often `follow_up` is asked, at most. Each time it sees the rows of the times before too.
  std::size_t most_follow_ups = 1;
  /// May reorder and add to the test's rows, once all are measured.
  std::function<void(std::vector<Row>&)> conclude{};
  View view{};
  /// The test's options, and the labels that its plan sets.
  std::vector<AnyAxis> axes{};
  /// The unit of each of the test's metrics. Results files and clauses are checked against these.
  std::map<std::string, std::string> units{};
  /// The facts of the test's rows that can fall short, or that launches do not merge in the usual
  /// way.
  std::vector<AnyFact> facts{};
  /// Who took part in a row, which may be from a file, or nothing if the row does not tell. Of the
  /// placement, only `hosts` and `host_of` are known. By default, all ranks do as in a collective.
  std::function<std::optional<Participants>(const Registry&, const Row&, const Placement&)>
      participants{};
  /// The metric by which `compare` judges a case. By default it is `time`.
  std::function<std::string(const CaseKey&)> compared_by{};
  /// Has each rank read its own part of the input, once the ranks agree on their plan and before
  /// any back end is open. It is collective, and throws `UsageError` on all ranks or on none.
  std::function<void(Job&, const Settings&, std::span<Case* const>)> load{};
  /// Whether a Google Benchmark program that names no test registers this one.
  bool is_fixture = true;
};

}  // namespace wirelap
