#include "files/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <wirelap/results/facts.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "files/folders.hpp"
#include "files/layout.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

/// The cases of a job's first launch, in a form that is equal for any vendor's provider.
struct MeasuredCases {
  MeasuredCases(const Launches& job, JobPicking picking) {
    if (job.runs.empty()) return;
    if (picking.by_extent) hosts = job.runs.front().context.hosts();
    for (const Row& row : job.runs.front().rows) {
      CaseKey key = row.key;
      key.backend = family_of(key.backend);
      all.insert(picking.by_extent ? key.text_with_ranks() : key.text());
      if (all.size() == 1) first = *all.begin();
    }
    if (picking.by_backend) return;
    for (const Results& run : job.runs) {
      for (const Row& row : run.rows) {
        sources[row.key.test + " " + row.key.op].insert(
            facts::run::imported.is_in(run.context.run) ? "" : row.key.backend);
      }
    }
  }

  /// Whether both measured some operation, and with no back end in common. Modes, sizes and
  /// options then differ by the program or the back end, and tell nothing.
  [[nodiscard]] bool differs_in_source(const MeasuredCases& other) const {
    return std::ranges::any_of(sources, [&](const auto& own) {
      const auto theirs = other.sources.find(own.first);
      return theirs != other.sources.end() &&
             std::ranges::find_first_of(own.second, theirs->second) == own.second.end();
    });
  }

  /// Whether both look like answers to one request, of which one may be cut short.
  [[nodiscard]] bool rivals(const MeasuredCases& other) const {
    if (differs_in_source(other)) return hosts == other.hosts || hosts * other.hosts == 0;
    return hosts == other.hosts && (first == other.first || std::ranges::includes(all, other.all) ||
                                    std::ranges::includes(other.all, all));
  }

  std::size_t hosts = 0;
  std::string first;
  std::set<std::string> all;
  /// For each test and operation, the back ends. A log's is empty.
  std::map<std::string, std::set<std::string>> sources;
};

/// Whether loose results of one name and with the same cases lie in different folders.
bool lie_in_rival_folders(std::span<const Launches> jobs, JobPicking picking) {
  std::map<std::string, const Launches*> by_name;
  return std::ranges::any_of(jobs, [&](const Launches& job) {
    if (!job.home.empty()) return false;
    const Launches& first = *by_name.try_emplace(job.name, &job).first->second;
    return above(first.path, 1) != above(job.path, 1) &&
           MeasuredCases(first, picking).rivals({job, picking});
  });
}

/// Whether each job is the first one again: by its campaign's name for it, or else by its cases.
bool are_all_rivals(std::span<const Launches> jobs, JobPicking picking) {
  const MeasuredCases first(jobs.front(), picking);
  return std::ranges::all_of(jobs, [&](const Launches& job) {
    if (job.is_beside || job.runs.empty()) return false;
    if (facts::run::job.is_in(job.runs.front().context.run)) return job.job == jobs.front().job;
    return !picking.by_name && first.rivals({job, picking});
  });
}

/// The processor and the software of a job's hosts. Empty for a log, which does not tell.
std::string system_of(const Launches& job) {
  if (job.runs.empty() || job.home_is_sure) return "";
  const Context& context = job.runs.front().context;
  return facts::run::processor.text(context.run) + facts::run::kernel_release.text(context.run) +
         to_text(context.libraries);
}

/// Starts a label, so that none is taken for a folder, whose path is absolute.
constexpr char label_mark = ':';

/// A subject's identity: a folder, whose last parts name it, or a label. Empty for loose results.
fs::path identity_of(const Launches& job, bool by_folder) {
  const bool may_be_labelled = !job.home_is_sure && !job.runs.empty();
  if (may_be_labelled && !facts::run::label.text(job.runs.front().context.run).empty() &&
      !by_folder)
    return label_mark + facts::run::label.text(job.runs.front().context.run);
  if (job.home.empty()) return by_folder ? above(job.path, 1) : "";
  // A campaign without variants has the one named "default", which tells nobody anything.
  fs::path home = job.home.filename() == "default" ? job.home.parent_path() : job.home;
  if (job.variant != "default" && job.variant != job.home.filename())
    home += " (" + job.variant + ")";
  return home;
}

/// A label as it is, and a folder from below the one that holds all of the subjects.
std::string name_among(const fs::path& own, std::span<const fs::path> all) {
  if (own.is_relative()) return own.string().substr(1);
  fs::path common = own.parent_path();
  const auto is_outside = [&](const fs::path& other) {
    return other.is_absolute() && !other.string().starts_with((common / "").string());
  };
  while (common.has_relative_path() && std::ranges::any_of(all, is_outside))
    common = common.parent_path();
  return own.lexically_relative(common);
}

/// The jobs of one campaign inherit the same tuning variables, which its command starts with.
void find_mixed_campaigns(Subject& subject) {
  std::map<std::string, std::pair<std::string, const Launches*>> first_by_campaign;
  for (const Launches& job : subject.jobs) {
    if (job.runs.empty() || !facts::run::campaign_command.is_in(job.runs.front().context.run))
      continue;
    const Fields& run = job.runs.front().context.run;
    const std::string command = facts::run::campaign_command.text(run);
    const std::string inherited = command.substr(0, command.find("wirelap campaign "));
    const auto& [theirs, other] =
        first_by_campaign.try_emplace(facts::run::campaign.text(run), inherited, &job)
            .first->second;
    if (theirs == inherited) continue;
    subject.damage.push_back(
        {Damage::mixed_setups,
         fmt::format("{} is of `{}wirelap campaign`, and {} of `{}wirelap campaign`", other->name,
                     theirs, job.name, inherited)});
  }
}

}  // namespace

std::vector<Subject> subjects_of(std::vector<Launches>& jobs, JobPicking picking) {
  const bool by_folder = lie_in_rival_folders(jobs, picking);
  std::vector<fs::path> identities;
  std::set<std::string> systems;
  for (const Launches& job : jobs) {
    identities.push_back(identity_of(job, by_folder));
    if (!system_of(job).empty()) systems.insert(system_of(job));
  }
  const bool by_system = !picking.by_name && systems.size() > 1;
  const bool stand_alone = jobs.size() > 1 &&
                           std::ranges::count(identities, identities.front()) == std::ssize(jobs) &&
                           are_all_rivals(jobs, picking);
  std::vector<std::size_t> places(jobs.size());
  std::iota(places.begin(), places.end(), 0);
  const auto groups = grouped(places, [&](std::size_t index) {
    // The logs in a job's folder are of the same subject.
    const std::size_t own =
        jobs[index].is_beside && jobs[index].path == jobs[index - 1].path ? index - 1 : index;
    // One label in the folders of two vendors is still two subjects.
    return std::tuple(identities[own], identities[own].is_relative() ? jobs[own].home : "",
                      by_system ? system_of(jobs[own]) : "", stand_alone ? own : 0);
  });
  std::vector<fs::path> distinct;
  for (const auto& group : groups) distinct.push_back(identities[group.front()]);

  std::vector<Launches> unsorted = std::exchange(jobs, {});
  jobs.reserve(unsorted.size());
  std::vector<Subject> subjects;
  for (const std::vector<std::size_t>& group : groups) {
    std::vector<std::string> names;
    for (const std::size_t index : group) {
      names.push_back(unsorted[index].name);
      jobs.push_back(std::move(unsorted[index]));
    }
    const fs::path& identity = identities[group.front()];
    const bool has_own_name = !identity.empty() && std::ranges::count(distinct, identity) == 1;
    Subject& subject = subjects.emplace_back(
        Subject{has_own_name ? name_among(identity, distinct) : abridged(names),
                std::span(jobs).last(group.size())});
    find_mixed_campaigns(subject);
    if (stand_alone) {
      subject.about.emplace_back("Results",
                                 "judged alone, since the others measure the same operations");
    } else if (by_system && !subject.jobs.front().home_is_sure) {
      subject.about.emplace_back(
          "Results", abridged(names) + ", without those of another processor, kernel or library");
    } else if (group.size() > 1 && !subject.jobs.front().home_is_sure) {
      subject.about.emplace_back("Results", abridged(names) + ", judged together as one system");
    }
  }
  return subjects;
}

}  // namespace wirelap
