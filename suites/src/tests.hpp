#pragma once

#include <wirelap/measure/registry.hpp>
#include <wirelap/suites/operation.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap {

Test latency_test();
Test flood_test();
Test overlap_test();
Test stress_test();
Test datatype_test();
Test bsp_test();
Test links_test();
Test congestion_test();

std::vector<std::string> overlap_verdicts(Rows rows);

/// The reason to skip a case in a job of one rank, and otherwise nothing.
std::string without_two_ranks(int ranks);

Option pairs_option();
/// `--pairs`, checked and in a standard form.
std::optional<std::string> chosen_pairs(const PlanRequest& request);

Option sizes_option();
/// `sampling_options`, then `more`.
std::vector<Option> with_sampling(std::vector<Option> more);
/// The options of every pattern, then `more`.
std::vector<Option> pattern_options(const std::vector<Option>& more);

/// Gives the params that one pattern adds to a case of `operation`: one set for each group.
using Variations = std::function<std::vector<Fields>(const detail::OperationRecord& operation)>;

/// A group for each operation, variation and size. `window` gives a case's slots.
std::vector<Group> plan_pattern(
    const PlanRequest& request, const Variations& variations,
    const std::function<std::size_t(const CaseKey&, const detail::OperationRecord&)>& window);

inline std::size_t one_slot(const CaseKey& /*key*/, const detail::OperationRecord& /*operation*/) {
  return 1;
}

/// Records in `resolved` whose time a collective's is.
void note_slowest_rank(Row& row);
std::vector<std::string> name_slowest_ranks(Rows rows);

inline bool is_collective(const Row& row) { return row.resolved.contains("algorithm"); }

}  // namespace wirelap
