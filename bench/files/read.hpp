#pragma once

// Input files. Every failure is a `UsageError` that names the file and the place.

#include <filesystem>
#include <string>
#include <wirelap/error.hpp>
#include <wirelap/results/results.hpp>

#include "files/vocabulary.hpp"

namespace wirelap {

inline constexpr std::uintmax_t largest_results_file = std::uintmax_t{1} << 30;
inline constexpr int deepest_nesting = 32;

std::string read_file(const std::filesystem::path& file, std::uintmax_t most_bytes);

/// The run's label, or `otherwise` if it has none.
std::string name_of_run(const Context& context, const std::string& otherwise);

/// Reads wirelap's JSON or Google Benchmark's. `name` is the file's: it stands in messages, and
/// names a run that has no label. A metric must have the unit that `units` gives for it.
Results parse_results(std::string text, const std::string& name, const MetricUnits& units);

/// `parse_results` throws this for the JSON that `check`, `compare` and `trend` write.
struct HoldsVerdicts : UsageError {
  using UsageError::UsageError;
};

}  // namespace wirelap
