#include "command/campaign/planned_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "command/campaign/estimate.hpp"
#include "command/run_request.hpp"
#include "files/logs/logs.hpp"
#include "files/repeat.hpp"
#include "plan/case_count.hpp"
#include "results/imported.hpp"
#include "verdicts/cases.hpp"
#include "verdicts/coverage.hpp"

namespace wirelap::cli {
namespace {

/// The values that the subject's campaign gave with --set, where the file has others.
Variables variables_of(const Subject& subject, const TomlValue& root) {
  const auto table = std::ranges::find(root.items, "variables", &TomlValue::name);
  const auto job = std::ranges::find_if(subject.jobs, [](auto& own) { return !own.runs.empty(); });
  Variables set;
  if (table == root.items.end() || job == subject.jobs.end()) return set;
  const Words words =
      split_command(facts::run::campaign_command.text(job->runs.front().context.run));
  for (const TomlValue& variable : table->members()) {
    const std::string start = variable.name() + "=";
    for (std::size_t index = 1; index < words.size(); ++index) {
      if (words[index - 1] == "--set" && words[index].starts_with(start) &&
          words[index] != start + variable.long_text())
        set[variable.name()] = words[index].substr(start.size());
    }
  }
  return set;
}

/// The cases that some results have, in a form in which a plan can find them.
class CasesAtHand {
 public:
  CasesAtHand(std::span<Launches* const> jobs, bool ranks_count, const Registry& registry)
      : chosen_(registry), ranks_count_(ranks_count) {
    for (const Launches* job : jobs) {
      for (const Results& run : job->runs) {
        for (const Row& row : run.rows) add(row.key, imported::is(row));
      }
    }
  }

  [[nodiscard]] bool has(const CaseKey& planned) const {
    return cases_.contains(plain(planned, false)) || cases_.contains(plain(planned, true));
  }

  [[nodiscard]] std::string name_of(const CaseKey& planned) const {
    return plain(planned, false).first;
  }

 private:
  void add(CaseKey key, bool is_of_log) {
    cases_.insert(plain(key, is_of_log));
    key.backend = family_of(key.backend);
    cases_.insert(plain(std::move(key), is_of_log));
  }

  /// Leaves out what only a run settles, and what a log cannot be held to.
  [[nodiscard]] std::pair<std::string, bool> plain(CaseKey key, bool is_of_log) const {
    key = chosen_.of(std::move(key));
    if (is_of_log)
      std::erase_if(key.params, [&](auto& own) { return of_method_.contains(own.first); });
    return {ranks_count_ ? key.text_with_ranks() : key.text(), is_of_log};
  }

  ChosenParams chosen_;
  bool ranks_count_;
  Fields of_method_ = params_of_method();
  std::set<std::pair<std::string, bool>> cases_;
};

/// The first of the job's variables that a launch does not show, or "" if it shows them all.
std::string variable_unset(const Setup& setup, const Context& context) {
  const Words launched = split_command(facts::run::launch_command.text(context.run));
  for (const auto& [name, value] : setup.environment) {
    const std::string setting = masked_setting(name, value);
    if (std::ranges::count(launched, setting) == 0 &&
        text_of(context.environment, name, "unset") != value)
      return setting;
  }
  return "";
}

/// The options of a command line of `run`. Any other has none.
Settings::Text options_in(const Registry& registry, const Words& arguments) {
  try {
    return request_of_run(registry, arguments).arguments.given;
  } catch (const UsageError&) {
    return {};
  }
}

/// The first option of a test that no key shows, such as how many links to survey, and that a
/// launch had otherwise than its job. How a case is sampled, and on which device, is the launch's
/// own affair.
std::string setting_changed(const Setup& setup, const Context& context, const Registry& registry) {
  if (setup.command != "run") return "";
  const Words line = measuring_command(context);
  const Settings::Text asked = options_in(registry, setup.arguments);
  const Settings::Text had = line.size() > 1 && line[1] == "run"
                                 ? options_in(registry, {line.begin() + 2, line.end()})
                                 : Settings::Text{};
  const std::vector<AnyAxis> free = axes::with_sampling({axes::tail, axes::device});
  for (const Test& test : registry.tests()) {
    for (const AnyAxis& axis : test.axes) {
      const auto value_in = [&](const Settings::Text& given) {
        return given.contains(axis.name) ? axis.parse_list(given.at(axis.name))
                                         : std::vector<Value>();
      };
      if (axis.kind == AxisKind::setting &&
          std::ranges::count(free, axis.name, &AnyAxis::name) == 0 &&
          value_in(asked) != value_in(had))
        return "--" + axis.name;
    }
  }
  return "";
}

/// Why `results` are not those of `setup`. Empty if they are.
std::string mismatch_of(const Setup& setup, std::span<Launches* const> results,
                        const Registry& registry) {
  bool is_stamped = true;
  std::size_t ranks = 0;
  std::set<std::string> families;
  std::set<std::size_t> hosts;  // Of the launches that were made with another command.
  bool has_its_launcher = true;
  for (const Launches* job : results) {
    // Results that are cut short lack cases whoever's they are.
    if (std::ranges::count(job->damage, Damage::incomplete, &Damage::kind) > 0) return "";
    for (const Results& run : job->runs) {
      if (const std::string setting = variable_unset(setup, run.context); !setting.empty())
        return "nothing shows that they ran with " + setting;
      if (facts::run::launch_command.text(run.context.run) != setup.line()) {
        is_stamped = false;
        hosts.insert(run.context.hosts());
        has_its_launcher = has_its_launcher &&
                           facts::run::launch_command.text(run.context.run)
                                   .find(shell_line(setup.launcher) + " ") != std::string::npos;
        if (const std::string option = setting_changed(setup, run.context, registry);
            !option.empty())
          return "they differ from it in " + option;
      }
      ranks = std::max({ranks, run.context.ranks.size(), std::size_t{2}});
      for (const auto& [name, fields] : run.context.backends) families.insert(family_of(name));
    }
  }
  if (ranks == 0) return "";
  const Estimate planned = estimate(registry, setup, static_cast<int>(ranks));
  if (planned.rows.empty() && !is_stamped)
    return "its cases are unknown: " + planned.fault + planned.doubt;
  if (planned.hosts && hosts.size() > hosts.count(*planned.hosts))
    return "nothing shows that they ran on " + counted(*planned.hosts, "host");
  if (planned.may_choose_hosts && !has_its_launcher)
    return fmt::format("nothing shows that they ran under `{}`", shell_line(setup.launcher));
  const CasesAtHand at_hand(results, planned.tells_ranks, registry);
  for (const Row& row : planned.rows) {
    // The job's own command leaves out a back end that its program or its hosts lack.
    const bool is_owed =
        row.status == Status::ok && (!is_stamped || families.contains(family_of(row.key.backend)));
    if (is_owed && !at_hand.has(row.key))
      return "they lack " + at_hand.name_of(row.key) +
             (hosts.contains(0) ? "; a log may need --ranks" : "");
  }
  return "";
}

/// Notes each other command that the job's results were made with.
void note_commands(const Setup& setup, Launches& job) {
  for (const Results& run : job.runs) {
    const std::string line = facts::run::launch_command.text(run.context.run, setup.line());
    if (line != setup.line())
      add_once(job.warnings,
               fmt::format("it ran as `{}`, where the file has `{}`", line, setup.line()));
  }
}

/// `given`, and the subject's own values for the other variables, which its scorecard then names.
Variables variables_for(Subject& subject, const TomlValue& root, Variables given) {
  Words settings;
  for (const auto& [name, value] : variables_of(subject, root)) {
    if (given.emplace(name, value).second) settings.push_back(name + "=" + value);
  }
  if (!settings.empty())
    subject.about.emplace_back(
        "Variables", fmt::format("{}, in place of those of {}", join(settings), root.file));
  return given;
}

/// Whether `folder` holds a launch that is of no other variant than the one it is named after.
bool holds_variant(const std::filesystem::path& folder, const Registry& registry) {
  return std::ranges::any_of(job_folders_in(folder), [&](const std::filesystem::path& job) {
    const std::string name = folder.filename();
    return std::ranges::any_of(read_folder(job, metric_units(registry)).runs,
                               [&](const Results& run) {
                                 return facts::run::variant.text(run.context.run, name) == name;
                               });
  });
}

/// Returns the subject's variant, or else the first. The others must lie beside it, though they
/// need not be among `all` that are judged.
std::string hold_to_variants(const Words& variants, std::span<const Subject> all,
                             const Registry& registry, Subject& subject) {
  const std::filesystem::path around = subject.jobs.front().home.parent_path();
  const auto is_of = [](const Subject& own, const std::string& variant) {
    return is_of_variant(own.jobs.front(), lower_case(variant));
  };
  const auto found = std::ranges::find_if(variants, [&](auto& own) { return is_of(subject, own); });
  const std::string& own = found == variants.end() ? variants.front() : *found;
  for (const std::string& other : variants) {
    const auto is_that = [&](const Subject& one) {
      return one.jobs.front().home.parent_path() == around && is_of(one, other);
    };
    if (other != own && std::ranges::none_of(all, is_that) &&
        !holds_variant(around / other, registry))
      subject.damage.push_back(
          {Damage::incomplete, fmt::format("the variant {} has no results", other)});
  }
  return own;
}

/// `all_jobs` are the names of the file's jobs. The subject owes `launches` of this one.
void hold_to_job(const Setup& setup, const Words& all_jobs, std::size_t launches,
                 const Registry& registry, Subject& subject) {
  std::vector<Launches*> named;
  std::vector<Launches*> unnamed;  // These may stand for any job whose cases they have.
  for (Launches& job : subject.jobs) {
    if (lower_case(job.job) == lower_case(setup.job)) named.push_back(&job);
    if (std::ranges::count(all_jobs, lower_case(job.job), lower_case) == 0) unnamed.push_back(&job);
  }
  const std::vector<Launches*>& results = named.empty() ? unnamed : named;
  const std::string why = results.empty() ? "" : mismatch_of(setup, results, registry);
  if (named.empty() && (unnamed.empty() || !why.empty())) {
    subject.damage.push_back(
        {Damage::incomplete, fmt::format("the job {} has no results", setup.job)});
    return;
  }
  for (Launches* job : named) {
    note_commands(setup, *job);
    if (why.empty()) continue;
    job->damage.push_back(
        {Damage::other_job, fmt::format("these are not the results of the job {} ({}); {}",
                                        setup.job, setup.place, why)});
  }
  const auto made = [](const Launches* job) {
    return job->runs.size() == 1 ? launches_behind(*job) : job->runs.size();
  };
  // Of unnamed results, any may be the one with the job's cases.
  const Launches* job =
      named.empty() ? std::ranges::min(unnamed, {}, made) : std::ranges::max(named, {}, made);
  if (made(job) >= launches || !job->damage.empty()) return;
  subject.damage.push_back(
      {Damage::incomplete,
       fmt::format("{} has {} of the {} that the job {} asks for", job->name, made(job),
                   counted(launches, "launch", "launches"), setup.job)});
}

}  // namespace

void hold_to_jobs(const TomlValue& root, const Variables& given, const Registry& registry,
                  std::span<Subject> subjects) {
  const bool states_launches = std::ranges::count(root.items, "launches", &TomlValue::name) > 0;
  for (Subject& subject : subjects) {
    // The subject's own values may add a job to the file's, and never take one away.
    subject.jobs_not_owed = read_campaign(root, given, registry, subject.jobs).jobs_left_out;
    const Campaign campaign =
        read_campaign(root, variables_for(subject, root, given), registry, subject.jobs);
    const Manifest& planned = campaign.manifest;
    const std::string variant = hold_to_variants(planned.variants, subjects, registry, subject);
    const CaseCount count;
    for (const Setup& setup : campaign.setups) {
      if (setup.variant == variant)
        hold_to_job(setup, planned.jobs, states_launches ? planned.launches : 0, registry, subject);
    }
  }
}

}  // namespace wirelap::cli
