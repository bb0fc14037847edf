// Finds the jobs in a file or a folder, and all that is wrong with them.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "files/layout.hpp"
#include "files/logs/nccl_json.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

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
void read_stamps(Launches& launches) {
  for (std::size_t index = 0; index < launches.runs.size(); ++index) {
    const Fields& run = launches.runs[index].context.run;
    const fs::path& file = launches.files[index];
    launches.job = facts::run::job.text(run, launches.job);
    launches.variant = facts::run::variant.text(run, launches.variant);
    if (launches.campaign.empty()) launches.campaign = facts::run::campaign_command.text(run);
    if (!facts::run::job.is_in(run)) continue;
    launches.home = above(file, is_numbered(file) || launches.is_folder ? 2 : 1);
    launches.home_is_sure = true;
  }
}

/// In a campaign's folder, each launch must lie where the campaign put it.
void find_misplaced(Launches& job) {
  for (std::size_t index = 0; index < job.runs.size(); ++index) {
    const fs::path& file = job.files[index];
    const Fields& run = job.runs[index].context.run;
    const fs::path stamped =
        fs::path(job.variant) / job.job / facts::run::launch_number.text(run, file.stem().string());
    if (stamped != job.home.filename() / last_part_of(job.path) / file.stem())
      job.damage.push_back({Damage::other_job,
                            fmt::format("'{}' is the launch {}", file.string(), stamped.string())});
  }
}

/// How many launches one says that it is of. The files of earlier releases tell only by their
/// names.
std::size_t planned_by(const Results& launch, const fs::path& file) {
  if (is_median(launch)) return 0;
  const bool is_round = facts::run::job.is_in(launch.context.run) && is_numbered(file);
  const auto number =
      is_round ? leading_number<std::size_t>(file.stem().string()) : launch_number_of(file);
  return facts::run::planned_launches.find(launch.context.run).value_or(number.value_or(0));
}

/// A campaign may go on with fewer rounds than it began with, so there the last launch tells.
std::size_t planned_in(const Launches& job) {
  std::size_t planned = 0;
  for (std::size_t index = 0; index < job.runs.size(); ++index) {
    const std::size_t own = planned_by(job.runs[index], job.files[index]);
    planned = facts::run::job.is_in(job.runs[index].context.run) ? own : std::max(planned, own);
  }
  return planned;
}

bool holds_nccl_json(const fs::path& file) {
  std::string start(start_of_nccl_json, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return is_nccl_json(start);
}

/// The folder's files that may be logs. wirelap's own pages and tables may lie beside those.
std::vector<fs::path> logs_in(const fs::path& folder) {
  static const std::set<fs::path> others{".csv", ".html", ".kept", ".prom", ".xml"};
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, [](const fs::path& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent) || (has_json_name(file) && !holds_nccl_json(file)) ||
           others.contains(file.extension());
  });
  return files;
}

/// Notes and scripts read as empty, since they may well speak of a failure.
std::string text_of_log(const fs::path& file, std::uintmax_t most_bytes) {
  static const std::set<fs::path> notes{".md", ".py", ".sbatch", ".sh", ".toml"};
  return notes.contains(file.extension()) ? "" : read_file(file, most_bytes);
}

/// The folders up to `levels` below `folder`, and up to two below a campaign's among those.
std::vector<fs::path> folders_within(const fs::path& folder, int levels) {
  std::vector<fs::path> all;
  for (const fs::path& child : entries_of(folder)) {
    if (std::error_code absent; !fs::is_directory(child, absent)) continue;
    all.push_back(child);
    const int left = levels > 1 && read_manifest(child) && !fs::is_symlink(child) ? 2 : levels - 1;
    if (left > 0) std::ranges::move(folders_within(child, left), std::back_inserter(all));
  }
  return all;
}

bool lies_in(const Launches& job, const fs::path& folder) {
  return (job.path / "").string().starts_with((folder / "").string());
}

class JobReader {
 public:
  JobReader(const MetricUnits& units, const LogReader& read_logs)
      : units_(units), read_logs_(read_logs) {}

  void add_file(const fs::path& file) {
    Launches one{.name = file.stem(), .job = file.stem(), .path = file, .is_folder = false};
    std::string text = read_file(file, largest_results_file);
    const bool is_json =
        has_json_name(file) || trim(without_byte_order_mark(text)).starts_with('{');
    if (!read_logs_ || (is_json && !is_nccl_json(text))) {
      one.runs.push_back(parse_results(std::move(text), file, units_));
      one.files.push_back(file);
    } else {
      read_logs_({&file, 1}, [&](const fs::path& /*file*/) { return std::move(text); }, one);
    }
    if (one.runs.empty() && one.damage.empty()) {
      throw UsageError(one.warnings.empty()
                           ? fmt::format("{}: neither wirelap's JSON, nor a log of {}",
                                         file.string(), programs_with_logs)
                           : one.warnings.front());
    }
    read_stamps(one);
    if (const std::size_t planned = planned_in(one); planned > 1)
      one.warnings.push_back(fmt::format("this is one of {} launches; give their folder", planned));
    find_damage(one);
    jobs.push_back(std::move(one));
  }

  /// Adds the job that `root` is, and those in the folders within it.
  void add_tree(const fs::path& root) {
    const std::vector<fs::path> within = folders_within(root, 2);
    std::vector<fs::path> folders = planned_jobs_in(root);
    const bool is_planned = !folders.empty();
    for (const fs::path& folder : within) {
      if (!read_manifest(folder)) continue;
      add_new(planned_jobs_in(folder), folders);
      add_new(job_folders_in(folder), folders);
    }
    add_new(job_folders_in(root), folders);
    if (!is_planned) add_folder(root, 0);
    if (!is_planned && !folders.empty() && jobs.front().runs.empty()) jobs.clear();
    if (folders.empty() && jobs.front().runs.empty() && jobs.front().damage.empty()) {
      throw UsageError(!jobs.front().warnings.empty()
                           ? jobs.front().warnings.front()
                           : fmt::format("the folder '{}' holds no .json file of results, "
                                         "and no log; name the folders that do, or see "
                                         "`wirelap run --launches`",
                                         root.string()));
    }
    for (const fs::path& folder : within) {
      if (std::ranges::count(folders, folder) == 0 && holds_results(folder))
        folders.push_back(folder);
    }
    add_nested(root, folders);
    add_others(root);
    for (const fs::path& folder : within) add_others(folder);
  }

  std::vector<Launches> jobs;

 private:
  static void add_new(const std::vector<fs::path>& more, std::vector<fs::path>& all) {
    for (const fs::path& own : more) {
      if (std::ranges::count(all, own) == 0) all.push_back(own);
    }
  }

  [[nodiscard]] bool holds_results(const fs::path& folder) const {
    try {
      return !read_folder(folder, units_).runs.empty();
    } catch (const UsageError&) {
      return false;
    }
  }

  void add_nested(const fs::path& root, const std::vector<fs::path>& folders) {
    const std::size_t first = jobs.size();
    for (Launches& own : jobs) {
      if (!own.home.empty() || folders.empty()) continue;
      own.home = above(root, 0);
      own.variant = own.home.filename();
    }
    for (const fs::path& folder : folders) {
      const fs::path below = folder.lexically_relative(root);
      add_folder(folder, static_cast<int>(std::distance(below.begin(), below.end())));
    }
    const bool one_home =
        std::ranges::all_of(jobs, [&](auto& own) { return own.home == jobs.front().home; });
    for (Launches& own : std::span(jobs).subspan(first)) {
      if (!one_home) own.name = own.path.lexically_relative(root).replace_filename(own.name);
      own.is_beside = own.is_beside || first > 0;
    }
  }

  /// `depth` is how far the folder lies below the one that was named.
  void add_folder(const fs::path& folder, int depth) {
    const std::optional<Manifest> manifest = manifest_above(folder, 2);
    Launches job = read_folder(folder, units_);
    if (depth > 0 || manifest) {
      job.home = above(folder, 1);
      job.home_is_sure = depth > 1 || manifest;
      job.variant = job.home.filename();
      job.campaign = above(folder, 2);
    }
    const std::size_t missing = read_failures(manifest ? manifest->launches : 0, job);
    read_stamps(job);
    if (manifest) find_misplaced(job);
    Launches logs = logs_beside(job);
    if (job.runs.empty() || (!logs.runs.empty() && std::ranges::all_of(job.runs, is_median))) {
      job.runs = std::exchange(logs.runs, {});
      job.files = logs.files;
      std::ranges::move(logs.warnings, std::back_inserter(job.warnings));
    } else if (logs.runs.empty()) {
      // Results files tell of their own failures, so a launcher's words are of something else.
      std::erase_if(logs.damage,
                    [](const Damage& own) { return own.kind == Damage::failed_launch; });
    }
    find_damage(logs);
    std::ranges::copy(std::exchange(logs.damage, {}), std::back_inserter(job.damage));
    find_damage(job, planned_in(job), missing);
    jobs.push_back(std::move(job));
    if (!logs.runs.empty()) jobs.push_back(std::move(logs));
  }

  /// Reads the logs in the job's folder. A campaign's logs have the rows of its results again, and
  /// those of attempts that were repeated, so only their wrong data counts.
  [[nodiscard]] Launches logs_beside(const Launches& job) const {
    Launches logs{.name = job.name + " (logs)",
                  .job = job.job,
                  .variant = job.variant,
                  .campaign = job.campaign,
                  .home = job.home,
                  .home_is_sure = job.home_is_sure,
                  .path = job.path,
                  .is_beside = true};
    std::vector<fs::path> others;
    for (const fs::path& file : logs_in(job.path)) {
      if (job.campaign.empty() || !is_numbered(file)) {
        others.push_back(file);
      } else {
        std::ranges::move(wrong_data_in(file), std::back_inserter(logs.damage));
      }
    }
    if (read_logs_)
      read_logs_(
          others, [](const fs::path& file) { return text_of_log(file, largest_results_file); },
          logs);
    return logs;
  }

  /// A file that is too large for such a log, or no text, has none.
  [[nodiscard]] std::vector<Damage> wrong_data_in(const fs::path& file) const {
    constexpr std::uintmax_t largest = std::uintmax_t{64} << 20;
    Launches log;
    try {
      if (read_logs_)
        read_logs_({&file, 1}, [](const fs::path& own) { return text_of_log(own, largest); }, log);
    } catch (const UsageError&) {
      return {};
    }
    find_damage(log);
    std::erase_if(log.damage, [](const Damage& own) { return own.kind != Damage::wrong_data; });
    return log.damage;
  }

  /// Looks into a folder that is no job's. Wrong data in its logs spoils the jobs nearest to it.
  void add_others(const fs::path& folder) {
    if (std::ranges::count(jobs, folder, &Launches::path) > 0) return;
    const auto nearest_to = [&](const fs::path& own) {
      return std::ranges::find_if(jobs, [&](const Launches& job) { return lies_in(job, own); });
    };
    fs::path around = folder;
    while (nearest_to(around) == jobs.end() && around.has_relative_path())
      around = around.parent_path();
    Launches& job = nearest_to(around) == jobs.end() ? jobs.front() : *nearest_to(around);
    if (around == folder.parent_path() && around != job.path)
      job.warnings.push_back(fmt::format(
          "'{}' holds no results files, and is passed over; name it to have its logs read",
          folder.string()));
    for (const fs::path& file : logs_in(folder))
      std::ranges::move(wrong_data_in(file), std::back_inserter(job.damage));
  }

  const MetricUnits& units_;
  const LogReader& read_logs_;
};

}  // namespace

std::vector<Launches> read_jobs(const fs::path& path, const MetricUnits& units,
                                const LogReader& read_logs) {
  JobReader reader(units, read_logs);
  if (std::error_code absent; fs::is_directory(path, absent)) {
    reader.add_tree(path.has_filename() || !path.has_relative_path() ? path : path.parent_path());
  } else {
    reader.add_file(path);
  }
  return std::move(reader.jobs);
}

}  // namespace wirelap
