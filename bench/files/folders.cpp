#include "files/folders.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.hpp"
#include "base/words.hpp"
#include "files/layout.hpp"
#include "files/logs/nccl_json.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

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

bool is_numbered(const fs::path& file) { return is_digits(file.stem().string()); }

std::optional<std::size_t> launch_number_of(const fs::path& file) {
  constexpr std::string_view start = "launch-";
  const std::string stem = file.stem();
  if (!stem.starts_with(start) || stem.size() != start.size() + 4) return std::nullopt;
  const std::string_view number = std::string_view(stem).substr(start.size());
  return is_digits(number) ? leading_number<std::size_t>(number) : std::nullopt;
}

bool has_json_name(const fs::path& file) {
  return lower_case(file.extension().string()) == ".json";
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (!entry.filename().string().starts_with('.')) entries.push_back(entry);
  }
  std::ranges::sort(entries, {}, [](const fs::path& entry) {
    return std::pair(is_numbered(entry) ? entry.stem().string().size() : SIZE_MAX, entry);
  });
  return entries;
}

fs::path above(const fs::path& folder, int levels) {
  // Results that no file holds have an empty path, which `fs::absolute` refuses.
  fs::path path = (fs::current_path() / folder / "").lexically_normal().parent_path();
  for (; levels > 0; --levels) path = path.parent_path();
  return path;
}

std::optional<Manifest> manifest_above(const fs::path& folder, int levels) {
  const std::optional<Manifest> manifest = read_manifest(above(folder, levels));
  const bool listed =
      manifest &&
      std::ranges::count(manifest->variants, above(folder, levels - 1).filename().string()) > 0 &&
      (levels == 1 || std::ranges::count(manifest->jobs, last_part_of(folder)) > 0);
  return listed ? manifest : std::nullopt;
}

std::vector<fs::path> planned_jobs_in(const fs::path& folder) {
  std::vector<fs::path> jobs;
  if (const std::optional<Manifest> own = read_manifest(folder)) {
    for (const std::string& job : own->jobs) {
      for (const std::string& variant : own->variants) jobs.push_back(folder / variant / job);
    }
  } else if (const std::optional<Manifest> manifest = manifest_above(folder, 1)) {
    for (const std::string& job : manifest->jobs) jobs.push_back(folder / job);
  }
  return jobs;
}

std::string last_part_of(const fs::path& path) { return above(path, 0).filename(); }

Launches read_folder(const fs::path& folder, const MetricUnits& units) {
  Launches launches{.name = last_part_of(folder), .job = last_part_of(folder), .path = folder};
  for (const fs::path& file : entries_of(folder)) {
    if (!has_json_name(file)) continue;
    std::string text = read_file(file, largest_results_file);
    if (is_nccl_json(text)) continue;
    try {
      launches.runs.push_back(parse_results(std::move(text), file, units));
    } catch (const HoldsVerdicts&) {
      continue;
    }
    launches.files.push_back(file);
  }
  drop_medians(launches);
  return launches;
}

std::vector<fs::path> job_folders_in(const fs::path& folder) {
  const auto holds_launches = [](const fs::path& own) {
    return std::ranges::any_of(entries_of(own), [](const fs::path& file) {
      return (is_numbered(file) || launch_number_of(file)) &&
             (file.extension() == ".json" || file.extension() == failures_extension);
    });
  };
  std::vector<fs::path> jobs;
  for (const fs::path& child : entries_of(folder)) {
    if (holds_launches(child)) jobs.push_back(child);
    std::ranges::copy_if(entries_of(child), std::back_inserter(jobs), holds_launches);
  }
  return jobs;
}

}  // namespace wirelap
