#pragma once

#include <span>
#include <string>
#include <wirelap/results/results.hpp>

namespace wirelap {

std::string write_json(const Results& results);
std::string write_csv(std::span<const Results> runs);

}  // namespace wirelap
