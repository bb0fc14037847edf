#pragma once

#include <wirelap/results/results.hpp>

namespace wirelap {

/// Each distinct warning of the rows once, except those that a table shows as marks.
std::vector<Warning> row_warnings_of(const Results& results);
/// `row_warnings_of`, and then a warning for each run whose machine was unsteady.
std::vector<Warning> warnings_of(const Results& results);

}  // namespace wirelap
