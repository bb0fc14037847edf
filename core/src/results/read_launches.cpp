#include <fmt/format.h>

#include <algorithm>

#include "results/read.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

std::vector<std::filesystem::path> json_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code unreadable;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(folder, unreadable)) {
    if (lower_case(file.extension().string()) == ".json" &&
        !file.filename().string().starts_with('.'))
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

bool is_median(const Results& results) { return results.context.run.contains("launches"); }

void drop_medians(Launches& launches) {
  if (std::ranges::all_of(launches.runs, is_median)) return;
  for (std::ptrdiff_t index = std::ssize(launches.runs); index-- > 0;) {
    const auto run = launches.runs.begin() + index;
    const auto file = launches.files.begin() + index;
    if (!is_median(*run)) continue;
    launches.warnings.push_back(
        fmt::format("'{}' is a median of launches, and does not count as one", file->string()));
    launches.runs.erase(run);
    launches.files.erase(file);
  }
}

}  // namespace

Launches read_launches(const std::filesystem::path& path, const MetricUnits& units) {
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(path, absent);
  Launches launches;
  std::map<std::size_t, std::string> names_by_hash;
  for (const std::filesystem::path& file : is_folder ? json_files_in(path) : std::vector{path}) {
    const std::string text = read_file(file, largest_results_file);
    try {
      launches.runs.push_back(parse_results(text, file.string(), units));
    } catch (const HoldsVerdicts&) {
      if (!is_folder) throw;
      continue;
    }
    launches.files.push_back(file);
    if (!is_folder || is_median(launches.runs.back())) continue;
    const auto [first, is_new] = names_by_hash.emplace(std::hash<std::string>()(text), file);
    if (is_new) continue;
    launches.warnings.push_back(fmt::format(
        "'{}' is a copy of '{}', so one launch counts twice and the intervals are too narrow; "
        "remove it",
        file.string(), first->second));
  }
  if (launches.runs.empty()) {
    throw UsageError(
        fmt::format("the folder '{}' holds no .json file of results; see `wirelap run --launches`",
                    path.string()));
  }
  drop_medians(launches);
  return launches;
}

}  // namespace wirelap
