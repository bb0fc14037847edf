#pragma once

#include <span>
#include <vector>
#include <wirelap/plan/backend_family.hpp>

#include "measure/case_state.hpp"

namespace wirelap {

/// A row for each of the group's cases, from their states alone. Collective; only rank 0's rows
/// have `per_rank`.
std::vector<Row> make_rows(Job& job, const Group& group, std::span<const detail::CaseState> states,
                           std::span<const BackendChoice> backends);

}  // namespace wirelap
