#pragma once

#include <string>
#include <wirelap/measure/registry.hpp>

#include "results/results.hpp"

namespace wirelap {

std::string write_json(const Results& results);
std::string write_csv(const Results& results);

/// For a person, in 100 columns. The registry supplies each test's view.
std::string write_table(const Results& results, const Registry& registry, bool per_rank = false);

}  // namespace wirelap
