#pragma once

#include <string>
#include <wirelap/results/results.hpp>

#include "files/json_input.hpp"
#include "files/vocabulary.hpp"

namespace wirelap {

/// Like `parse_json`, but reads Google Benchmark's NaN and Infinity as null. JSON has no such
/// numbers, yet the spread of a counter that is always 0 is written as one.
simdjson::dom::document parse_benchmarks_json(std::string text, const std::string& name);

/// Reads the Google Benchmark JSON that a program of wirelap's fixtures wrote.
Results read_benchmarks(const JsonValue& root, const std::string& name, const MetricUnits& units);

}  // namespace wirelap
