#include "verdicts/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "files/in_parallel.hpp"
#include "files/layout.hpp"
#include "files/read.hpp"
#include "verdicts/cases.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

/// A folder's launches that lie further apart than this were not made together.
constexpr std::time_t longest_occasion = std::time_t{2} * 24 * 3600;

bool holds_launches_of_one_time(const fs::path& folder) {
  return !planned_jobs_in(folder).empty() || manifest_above(folder, 2) ||
         std::ranges::any_of(entries_of(folder), [](const fs::path& file) {
           return has_json_name(file) && launch_number_of(file);
         });
}

/// Adds what `read_jobs` is to read: results files, and folders of campaigns and of `--launches`.
void find_inputs(const fs::path& path, std::set<fs::path>& seen, std::vector<fs::path>& inputs) {
  std::error_code absent;
  if (!seen.insert(fs::weakly_canonical(fs::absolute(path), absent)).second) return;
  if (!fs::is_directory(path, absent) || holds_launches_of_one_time(path))
    return inputs.push_back(path);
  for (const fs::path& entry : entries_of(path)) {
    if (has_json_name(entry) || fs::is_directory(entry, absent)) find_inputs(entry, seen, inputs);
  }
}

/// An occasion, and for each case a row that has only its one metric.
struct Digest {
  Occasion occasion;
  std::vector<Row> rows{};
  std::vector<fs::path> files{};
};

std::time_t start_of(const Launches& job, std::size_t run) {
  if (const std::optional<std::time_t> time = start_time_of(job.runs[run].context)) return *time;
  throw UsageError(fmt::format("{}: the launch has no date, such as 2026-03-01T14:05:09Z",
                               job.files[run].string()));
}

std::string job_text(const std::string& variant, const std::string& job) {
  return variant == "default" ? job : variant + "/" + job;
}

/// When a folder's launches were made. Where all of them failed, only its own time tells.
std::time_t time_of_folder(const fs::path& folder, std::span<const Digest> others) {
  if (!others.empty()) return others.front().occasion.time;
  return std::chrono::system_clock::to_time_t(
      std::chrono::file_clock::to_sys(fs::last_write_time(folder)));
}

Digest digest_of(const Launches& job, const Registry& registry) {
  const Fields& run = job.runs.front().context.run;
  Digest digest{{start_of(job, 0), job.path,
                 job_text(facts::run::variant.text(run, "default"), facts::run::job.text(run)),
                 job.runs.front().context, job.damage},
                {},
                job.files};
  for (const CaseRows& own : cases_of(job)) {
    if (own.is_discovered) continue;
    const Row median = median_of(own, registry);
    const Test* test = registry.find_test(own.key.test);
    std::string metric = test != nullptr && test->compared_by ? test->compared_by(own.key) : "";
    if (!median.value(metric)) metric = "time";
    Row& row = digest.rows.emplace_back(
        Row{.key = own.key, .status = median.status, .reason = median.reason});
    if (row.status == Status::ok && median.value(metric) > 0)
      row.metrics[metric] = *median.metric(metric);
  }
  return digest;
}

/// With `apart`, each launch of a job is an occasion of its own.
std::vector<Digest> digests_of(const fs::path& input, bool apart, const Registry& registry,
                               const MetricUnits& units, std::vector<std::string>& warnings) {
  std::vector<Digest> digests;
  std::vector<Launches> jobs = read_jobs(input, units);
  std::vector<const Launches*> absent;
  for (Launches& job : jobs) {
    if (job.runs.empty()) {
      absent.push_back(&job);
      warnings.push_back(fmt::format("'{}' has no results", job.path.string()));
      continue;
    }
    if (job.runs.size() == 1 || (!apart && std::abs(start_of(job, job.runs.size() - 1) -
                                                    start_of(job, 0)) <= longest_occasion)) {
      digests.push_back(digest_of(job, registry));
      continue;
    }
    for (std::size_t run = 0; run < job.runs.size(); ++run) {
      Launches one{
          .path = job.files[run], .runs = {std::move(job.runs[run])}, .files = {job.files[run]}};
      find_damage(one);
      digests.push_back(digest_of(one, registry));
    }
  }
  for (const Launches* job : absent) {
    digests.push_back({{.time = time_of_folder(input, digests),
                        .path = job->path,
                        .job = job_text(job->variant, job->job),
                        .damage = {{Damage::incomplete, "the job has no results"}}}});
  }
  return digests;
}

/// A copy of a file is no further launch, and nor is a saved median beside its launches.
bool is_copy(const Digest& one, const Digest& other) {
  return one.occasion.time == other.occasion.time && one.occasion.job == other.occasion.job &&
         std::ranges::equal(one.rows, other.rows, [](const Row& ours, const Row& theirs) {
           return ours.key == theirs.key &&
                  std::ranges::equal(ours.metrics, theirs.metrics, [](auto& a, auto& b) {
                    return a.second.value == b.second.value;
                  });
         });
}

void add_figure(const Row& row, std::size_t occasion, CaseHistory& own) {
  const auto figure = own.metric.empty() ? row.metrics.begin() : row.metrics.find(own.metric);
  if (figure != row.metrics.end()) {
    own.metric = figure->first;
    own.unit = figure->second.unit;
    own.better = figure->second.better;
    own.occasions.push_back(occasion);
    own.figures.push_back(figure->second.value.value_or(0));
    own.lapse.clear();
  } else if (row.status != Status::ok) {
    if (own.lapse.empty()) own.lapse_began = occasion;
    own.lapse = fmt::format("{}: {}", name_of(row.status), std::string(row.reason));
  }
}

}  // namespace

History read_history(std::span<const std::string> paths, const Registry& registry) {
  std::set<fs::path> seen;
  std::vector<fs::path> inputs;
  for (const std::string& path : paths) find_inputs(path, seen, inputs);
  const MetricUnits units = metric_units(registry);
  std::vector<std::vector<Digest>> by_input(inputs.size());
  std::vector<std::vector<std::string>> warnings(inputs.size());
  constexpr std::size_t usual_rows = 500;
  in_parallel(inputs.size(), usual_rows * inputs.size(), [&](std::size_t index) {
    try {
      by_input[index] =
          digests_of(inputs[index], inputs.size() == 1, registry, units, warnings[index]);
    } catch (const HoldsVerdicts&) {
      if (std::ranges::count(paths, inputs[index].string()) > 0) throw;
    }
  });
  std::vector<Digest> digests;
  History history;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    std::ranges::move(by_input[index], std::back_inserter(digests));
    std::ranges::move(warnings[index], std::back_inserter(history.warnings));
  }
  if (digests.empty())
    throw UsageError(fmt::format("there is no .json file of results in {}", join(paths)));
  std::ranges::stable_sort(
      digests, {}, [](const Digest& own) { return std::tie(own.occasion.time, own.occasion.job); });
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  const Digest* previous = nullptr;
  for (const Digest& digest : digests) {
    std::ranges::copy(digest.files, std::back_inserter(history.files));
    if (previous != nullptr && is_copy(*previous, digest)) continue;
    previous = &digest;
    const std::string& job = history.occasions.emplace_back(digest.occasion).job;
    for (const Row& row : digest.rows) {
      const auto [place, is_new] =
          places.try_emplace({job, row.key.text_with_ranks()}, places.size());
      if (is_new) history.cases.push_back({job, row.key});
      CaseHistory& own = history.cases[place->second];
      const std::size_t occasion = history.occasions.size() - 1;
      if (own.occasions.empty() || own.occasions.back() != occasion) add_figure(row, occasion, own);
    }
  }
  std::erase_if(history.cases, [](const CaseHistory& own) { return own.figures.empty(); });
  return history;
}

}  // namespace wirelap
