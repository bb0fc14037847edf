#include "files/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

bool is_numbered(const fs::path& file) {
  return file.stem().string().find_first_not_of("0123456789") == std::string::npos;
}

/// Lists a folder without its hidden entries. Numbered entries come first, by their number.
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

bool is_median(const Results& results) { return facts::run::launches.is_in(results.context.run); }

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

/// A failure stays on record even if the launch was repeated with success.
void read_failures(const fs::path& folder, std::size_t planned, Launches& launches) {
  std::set<fs::path> with_results;
  for (const fs::path& file : launches.files) with_results.insert(file.stem());
  for (std::size_t round = 1; round <= planned; ++round)
    launches.missing += with_results.contains(std::to_string(round)) ? 0U : 1U;
  for (const fs::path& file : entries_of(folder)) {
    if (file.extension() != failures_extension || !is_numbered(file)) continue;
    const bool repeated = with_results.contains(file.stem());
    const bool is_wanted =
        planned == 0 || std::strtoull(file.stem().c_str(), nullptr, 10) <= planned;
    launches.lost += is_wanted && !repeated ? 1U : 0U;
    const std::string why = split(trim(read_file(file, std::uintmax_t{1} << 20)), '\n').back();
    launches.failures.push_back(fmt::format("launch {} failed{}: {}", file.stem().string(),
                                            repeated ? ", and was repeated" : "", why));
  }
  launches.missing = std::max(launches.missing, launches.lost);
}

/// Takes the job, variant and failure from the launches' contexts, which override folder names.
void read_stamps(Launches& launches) {
  for (std::size_t index = 0; index < launches.runs.size(); ++index) {
    const Fields& run = launches.runs[index].context.run;
    launches.job = facts::run::job.text(run, launches.job);
    launches.variant = facts::run::variant.text(run, launches.variant);
    if (launches.campaign.empty()) launches.campaign = facts::run::campaign_command.text(run);
    if (!facts::run::failure.is_in(run)) continue;
    ++launches.failed;
    launches.failures.push_back(fmt::format("launch {} failed: {}",
                                            launches.files[index].stem().string(),
                                            facts::run::failure.text(run)));
  }
}

fs::path above(const fs::path& folder, int levels) {
  fs::path path = (fs::absolute(folder) / "").lexically_normal().parent_path();
  for (; levels > 0; --levels) path = path.parent_path();
  return path;
}

/// The manifest of the campaign that `folder` belongs to, as a variant's (1) or a job's (2).
std::optional<Manifest> manifest_above(const fs::path& folder, int levels) {
  const std::optional<Manifest> manifest = read_manifest(above(folder, levels));
  const bool listed =
      manifest &&
      std::ranges::count(manifest->variants, above(folder, levels - 1).filename().string()) > 0 &&
      (levels == 1 || std::ranges::count(manifest->jobs, last_part_of(folder)) > 0);
  return listed ? manifest : std::nullopt;
}

Launches read_job(const fs::path& folder, const MetricUnits& units, bool of_campaign) {
  const std::optional<Manifest> manifest = manifest_above(folder, 2);
  Launches launches = read_folder(folder, units);
  if (of_campaign || manifest) {
    launches.variant = above(folder, 1).filename();
    launches.campaign = above(folder, 2);
  }
  read_failures(folder, manifest ? manifest->launches : 0, launches);
  read_stamps(launches);
  return launches;
}

/// The job folders that a manifest plans. Empty unless `folder` is a campaign's or a variant's.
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

bool has_json_name(const fs::path& file) {
  return lower_case(file.extension().string()) == ".json";
}

Launches read_one_file(const fs::path& file, const MetricUnits& units, const LogReader& read_logs) {
  Launches one{.name = file.stem(), .job = file.stem(), .is_folder = false};
  std::string text = read_file(file, largest_results_file);
  if (!read_logs || has_json_name(file) || trim(without_byte_order_mark(text)).starts_with('{')) {
    one.runs.push_back(parse_results(std::move(text), file, units));
    one.files.push_back(file);
    read_stamps(one);
    return one;
  }
  read_logs({&file, 1}, [&](const fs::path& /*file*/) { return std::move(text); }, one);
  if (!one.runs.empty()) return one;
  throw UsageError(one.warnings.empty()
                       ? file.string() +
                             ": neither wirelap's JSON, nor a log of OSU, IMB-MPI1 or nccl-tests"
                       : one.warnings.front());
}

/// Pages and tables that were made of the logs may lie beside them.
Launches read_folder_of_logs(const fs::path& folder, const LogReader& read_logs) {
  Launches logs{.name = last_part_of(folder), .job = last_part_of(folder)};
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, [](const fs::path& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent) || has_json_name(file) ||
           file.extension() == ".html" || file.extension() == ".csv";
  });
  read_logs(
      files, [](const fs::path& file) { return read_file(file, largest_results_file); }, logs);
  return logs;
}

}  // namespace

std::string last_part_of(const fs::path& path) { return above(path, 0).filename(); }

Launches read_folder(const fs::path& folder, const MetricUnits& units) {
  Launches launches{.name = last_part_of(folder), .job = last_part_of(folder)};
  std::map<std::size_t, std::string> names_by_hash;
  for (const fs::path& file : entries_of(folder)) {
    if (!has_json_name(file)) continue;
    std::string text = read_file(file, largest_results_file);
    const std::size_t hash = std::hash<std::string>()(text);
    try {
      launches.runs.push_back(parse_results(std::move(text), file.string(), units));
    } catch (const HoldsVerdicts&) {
      continue;
    }
    launches.files.push_back(file);
    if (is_median(launches.runs.back())) continue;
    const auto [first, is_new] = names_by_hash.emplace(hash, file);
    if (is_new) continue;
    launches.warnings.push_back(fmt::format(
        "'{}' is a copy of '{}', so one launch counts twice and the intervals are too narrow; "
        "remove it",
        file.string(), first->second));
  }
  drop_medians(launches);
  return launches;
}

std::vector<fs::path> job_folders_in(const fs::path& folder) {
  const auto holds_launches = [](const fs::path& own) {
    return std::ranges::any_of(entries_of(own), [](const fs::path& file) {
      return is_numbered(file) &&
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

std::vector<Launches> read_jobs(const fs::path& path, const MetricUnits& units,
                                const LogReader& read_logs) {
  std::vector<Launches> jobs;
  if (std::error_code absent; !fs::is_directory(path, absent)) {
    jobs.push_back(read_one_file(path, units, read_logs));
    return jobs;
  }
  std::vector<fs::path> folders = planned_jobs_in(path);
  Launches logs;
  if (folders.empty()) {
    Launches& own = jobs.emplace_back(read_job(path, units, false));
    if (own.missing > 0 || !std::ranges::all_of(own.runs, is_median)) return jobs;
    if (own.runs.empty()) folders = job_folders_in(path);
    if (read_logs && folders.empty()) logs = read_folder_of_logs(path, read_logs);
    if (!logs.runs.empty()) own = logs;
    if (!own.runs.empty()) return jobs;
    jobs.clear();
  }
  if (folders.empty() && !logs.warnings.empty()) throw UsageError(logs.warnings.front());
  if (folders.empty()) {
    throw UsageError(fmt::format(
        "the folder '{}' holds no .json file of results, and no log; see `wirelap run --launches`",
        path.string()));
  }
  for (const fs::path& folder : folders) jobs.push_back(read_job(folder, units, true));
  const bool one_variant =
      std::ranges::count(jobs, jobs.front().variant, &Launches::variant) == std::ssize(jobs);
  for (Launches& own : jobs) own.name = one_variant ? own.job : own.variant + "/" + own.job;
  return jobs;
}

}  // namespace wirelap
