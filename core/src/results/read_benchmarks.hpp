#pragma once

#include <wirelap/results/results.hpp>

#include "results/json_node.hpp"
#include "results/outline.hpp"
#include "results/vocabulary.hpp"

namespace wirelap {

/// Google Benchmark's JSON, from a program of wirelap's fixtures. `root` is of `outline.rest`.
Results read_benchmarks(const JsonNode& root, const Outline& outline, const std::string& name,
                        const MetricUnits& units);

}  // namespace wirelap
