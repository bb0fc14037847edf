#pragma once

#include <wirelap/results/results.hpp>

#include "files/json_node.hpp"
#include "files/outline.hpp"
#include "files/vocabulary.hpp"

namespace wirelap {

/// Google Benchmark's JSON, from a program of wirelap's fixtures. `root` is of `outline.rest`.
Results read_benchmarks(const JsonNode& root, const Outline& outline, const std::string& name,
                        const MetricUnits& units);

}  // namespace wirelap
