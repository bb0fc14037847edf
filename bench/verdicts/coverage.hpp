#pragma once

// Which rows a clause covers. Each question has three answers, and unknown is never yes.

#include <optional>
#include <string>
#include <vector>

#include "verdicts/clauses.hpp"

namespace wirelap {

/// In this order, the answer to "this and that" is the lesser one.
enum class Known : unsigned char { no, unknown, yes };

/// Who took part in a row. What the evidence does not tell is absent.
struct Extent {
  std::optional<std::uint64_t> ranks{};
  std::vector<std::uint64_t> ranks_by_host{};
  std::optional<bool> across_hosts{};

  [[nodiscard]] std::optional<std::uint64_t> hosts() const;
  /// Returns text such as "4 ranks on 2 hosts".
  [[nodiscard]] std::string text() const;
};

/// `placement` is that of the row's launch, from `placement_of`. A collective in several groups is
/// only as large as the smallest, unless `counts_all_groups`.
Extent extent_of(const Row& row, const Placement& placement, const Registry& registry,
                 bool counts_all_groups);
/// The extent of a whole launch.
Extent extent_of(const Placement& placement);

bool covers_job(const Clause& clause, const Launches& job);
bool is_of_variant(const Launches& job, const std::string& variant);

/// Whether the clause selects the row's test, operation, back end, mode and params.
Known covers_series(const Clause& clause, const Row& row, const Registry& registry);
bool covers_size(const Clause& clause, const CaseKey& key);
/// Whether the clause says anything of ranks or hosts.
bool asks_for_extent(const Clause& clause);
Known covers_extent(const Clause& clause, const Extent& extent);

}  // namespace wirelap
