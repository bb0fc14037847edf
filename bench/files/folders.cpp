#include "files/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

bool is_numbered(const fs::path& file) { return is_digits(file.stem().string()); }

/// The N of "launch-N.json", as `--output-dir` names its files.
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

/// Returns how many launches have no results, among a manifest's `rounds` or else among those that
/// were tried. A failure stays on record even if the launch was repeated with success.
std::size_t read_failures(std::size_t rounds, Launches& launches) {
  std::set<fs::path> missing;
  for (std::size_t round = 1; round <= rounds; ++round) missing.insert(std::to_string(round));
  for (const fs::path& file : entries_of(launches.path)) {
    if (file.extension() != failures_extension || !is_numbered(file)) continue;
    if (rounds == 0) missing.insert(file.stem());
    const bool repeated = std::ranges::count(launches.files, file.stem(), &fs::path::stem) > 0;
    const std::string why = split(trim(read_file(file, std::uintmax_t{1} << 20)), '\n').back();
    launches.warnings.push_back(fmt::format("launch {} failed{}: {}", file.stem().string(),
                                            repeated ? ", and was repeated" : "", why));
  }
  for (const fs::path& file : launches.files) missing.erase(file.stem());
  return missing.size();
}

/// Takes the job and the variant from the launches' contexts, which override the folders' names.
/// Returns how many launches the files say that there are.
std::size_t read_stamps(Launches& launches) {
  std::uint64_t planned = 0;
  for (std::size_t index = 0; index < launches.runs.size(); ++index) {
    const Fields& run = launches.runs[index].context.run;
    const fs::path& file = launches.files[index];
    launches.job = facts::run::job.text(run, launches.job);
    launches.variant = facts::run::variant.text(run, launches.variant);
    if (launches.campaign.empty()) launches.campaign = facts::run::campaign_command.text(run);
    if (is_median(launches.runs[index])) continue;
    const bool is_round = facts::run::job.is_in(run) && is_numbered(file);
    if (facts::run::job.is_in(run))
      launches.home = above(file, is_round || launches.is_folder ? 2 : 1);
    const auto number =
        is_round ? leading_number<std::size_t>(file.stem().string()) : launch_number_of(file);
    planned =
        std::max(planned, facts::run::planned_launches.find(run).value_or(number.value_or(0)));
  }
  return planned;
}

/// The folder's files that may be logs. Pages and tables that were made of those may lie there too.
std::vector<fs::path> logs_in(const fs::path& folder) {
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, [](const fs::path& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent) || has_json_name(file) ||
           file.extension() == ".html" || file.extension() == ".csv" || file.extension() == ".kept";
  });
  return files;
}

class JobReader {
 public:
  JobReader(const MetricUnits& units, const LogReader& read_logs)
      : units_(units), read_logs_(read_logs) {}

  void add_file(const fs::path& file) {
    Launches one{.name = file.stem(), .job = file.stem(), .path = file, .is_folder = false};
    std::string text = read_file(file, largest_results_file);
    if (!read_logs_ || has_json_name(file) ||
        trim(without_byte_order_mark(text)).starts_with('{')) {
      one.runs.push_back(parse_results(std::move(text), file, units_));
      one.files.push_back(file);
    } else {
      read_logs_({&file, 1}, [&](const fs::path& /*file*/) { return std::move(text); }, one);
    }
    if (one.runs.empty() && one.damage.empty()) {
      throw UsageError(one.warnings.empty() ? file.string() +
                                                  ": neither wirelap's JSON, nor a log of OSU, "
                                                  "IMB-MPI1 or nccl-tests"
                                            : one.warnings.front());
    }
    if (const std::size_t planned = read_stamps(one); planned > 1)
      one.warnings.push_back(fmt::format("this is one of {} launches; give their folder", planned));
    find_damage(one);
    jobs.push_back(std::move(one));
  }

  /// `is_nested` says that the folder was found within another, whose jobs belong together.
  void add_folder(const fs::path& folder, bool is_nested) {
    const std::optional<Manifest> manifest = manifest_above(folder, 2);
    Launches job = read_folder(folder, units_);
    if (is_nested || manifest) {
      job.home = above(folder, 1);
      job.variant = job.home.filename();
      job.campaign = above(folder, 2);
    }
    const std::size_t missing = read_failures(manifest ? manifest->launches : 0, job);
    const std::size_t planned = read_stamps(job);
    Launches logs = logs_beside(job);
    if (!logs.runs.empty() && std::ranges::all_of(job.runs, is_median)) {
      job.runs = std::exchange(logs.runs, {});
      job.files = logs.files;
    }
    if (logs.runs.empty() && job.files == logs.files)
      std::ranges::move(logs.warnings, std::back_inserter(job.warnings));
    find_damage(logs);
    std::ranges::copy(std::exchange(logs.damage, {}), std::back_inserter(job.damage));
    // A campaign may be resumed with fewer launches than its first ones tell.
    if (manifest && manifest->launches < planned && job.runs.size() < planned)
      job.warnings.push_back(fmt::format("{} launches were planned at first", planned));
    find_damage(job, manifest ? 0 : planned, missing);
    jobs.push_back(std::move(job));
    if (!logs.runs.empty()) jobs.push_back(std::move(logs));
  }

  std::vector<Launches> jobs;

 private:
  /// Reads the logs in the job's folder. A campaign's logs have the rows of its results again, and
  /// those of attempts that were repeated, so only their wrong data counts.
  [[nodiscard]] Launches logs_beside(const Launches& job) const {
    Launches logs{.name = job.name + " (logs)",
                  .job = job.job,
                  .variant = job.variant,
                  .campaign = job.campaign,
                  .home = job.home,
                  .path = job.path,
                  .is_beside = true};
    if (!read_logs_) return logs;
    const auto text_in = [](const fs::path& file) { return read_file(file, largest_results_file); };
    std::vector<fs::path> others;
    for (const fs::path& file : logs_in(job.path)) {
      if (job.campaign.empty() || !is_numbered(file)) {
        others.push_back(file);
        continue;
      }
      Launches output;
      read_logs_({&file, 1}, text_in, output);
      find_damage(output);
      std::ranges::copy_if(output.damage, std::back_inserter(logs.damage),
                           [](const Damage& own) { return own.kind == Damage::wrong_data; });
    }
    read_logs_(others, text_in, logs);
    return logs;
  }

  const MetricUnits& units_;
  const LogReader& read_logs_;
};

/// The jobs that manifests plan in `folder` or in a folder within it, and any others that are
/// there.
std::vector<fs::path> all_jobs_in(const fs::path& folder) {
  std::vector<fs::path> jobs = planned_jobs_in(folder);
  const auto add = [&](const std::vector<fs::path>& more) {
    for (const fs::path& job : more) {
      if (std::ranges::count(jobs, job) == 0) jobs.push_back(job);
    }
  };
  for (const fs::path& child : entries_of(folder)) {
    if (read_manifest(child)) add(all_jobs_in(child));
  }
  add(job_folders_in(folder));
  return jobs;
}

/// Warns of each folder beside a job, or beside a variant or vendor, in which no job was found.
void warn_of_other_folders(const fs::path& folder, std::span<const fs::path> jobs,
                           std::vector<std::string>& warnings) {
  for (const fs::path& child : entries_of(folder)) {
    if (std::error_code absent;
        !fs::is_directory(child, absent) || std::ranges::count(jobs, child) > 0)
      continue;
    const auto is_within = [&](const fs::path& job) {
      return job.string().starts_with((child / "").string());
    };
    if (std::ranges::any_of(jobs, is_within)) {
      warn_of_other_folders(child, jobs, warnings);
    } else {
      warnings.push_back(
          fmt::format("'{}' holds no numbered launches, and is passed over", child.string()));
    }
  }
}

}  // namespace

std::string last_part_of(const fs::path& path) { return above(path, 0).filename(); }

Launches read_folder(const fs::path& folder, const MetricUnits& units) {
  Launches launches{.name = last_part_of(folder), .job = last_part_of(folder), .path = folder};
  for (const fs::path& file : entries_of(folder)) {
    if (!has_json_name(file)) continue;
    try {
      launches.runs.push_back(parse_results(read_file(file, largest_results_file), file, units));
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

std::vector<Launches> read_jobs(const fs::path& path, const MetricUnits& units,
                                const LogReader& read_logs) {
  JobReader reader(units, read_logs);
  std::vector<Launches>& jobs = reader.jobs;
  if (std::error_code absent; !fs::is_directory(path, absent)) {
    reader.add_file(path);
    return std::move(jobs);
  }
  std::vector<std::string> warnings;
  if (planned_jobs_in(path).empty()) {
    reader.add_folder(path, false);
    const Launches& own = jobs.front();
    if (std::ranges::any_of(own.files, has_json_name)) return std::move(jobs);
    warnings = own.warnings;
    if (own.runs.empty() && own.damage.empty()) jobs.clear();
  }
  const std::vector<fs::path> folders = all_jobs_in(path);
  if (folders.empty()) {
    if (!jobs.empty()) return std::move(jobs);
    throw UsageError(!warnings.empty()
                         ? warnings.front()
                         : fmt::format("the folder '{}' holds no .json file of results, "
                                       "and no log; see `wirelap run --launches`",
                                       path.string()));
  }
  // Logs that lie beside the jobs' folders are no job, since they may be a batch script's output.
  std::vector<Damage> damage = jobs.empty() ? std::vector<Damage>() : jobs.front().damage;
  jobs.clear();
  for (const fs::path& folder : folders) reader.add_folder(folder, true);
  std::ranges::copy_if(damage, std::back_inserter(jobs.front().damage),
                       [](const Damage& own) { return own.kind == Damage::wrong_data; });
  warn_of_other_folders(path, folders, jobs.front().warnings);
  const bool one_home =
      std::ranges::count(jobs, jobs.front().home, &Launches::home) == std::ssize(jobs);
  for (Launches& own : jobs) {
    if (!one_home) own.name = own.path.lexically_relative(path).replace_filename(own.name);
  }
  return std::move(jobs);
}

}  // namespace wirelap
