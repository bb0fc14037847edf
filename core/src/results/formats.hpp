#pragma once

#include <string>
#include <wirelap/measure/registry.hpp>

#include "results/sections.hpp"

namespace wirelap {

std::string write_json(const Results& results);
std::string write_csv(std::span<const Results> runs);
/// One file without scripts. The digest comes first.
std::string write_html(const Results& results, const Registry& registry, const Digest& digest = {});
std::string write_table(const Digest& digest);

/// For a person, in 100 columns. The registry supplies each test's view.
std::string write_table(const Results& results, const Registry& registry, bool per_rank = false);

}  // namespace wirelap
