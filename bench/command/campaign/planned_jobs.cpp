#include "command/campaign/planned_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "command/campaign/estimate.hpp"
#include "files/logs/logs.hpp"
#include "plan/case_count.hpp"
#include "results/imported.hpp"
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
          words[index] != start + variable.text())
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

/// Why `results` are not those of `setup`. Empty if they are.
std::string mismatch_of(const Setup& setup, std::span<Launches* const> results,
                        const Registry& registry) {
  bool is_stamped = true;
  std::size_t ranks = 2;
  for (const Launches* job : results) {
    for (const Results& run : job->runs) {
      is_stamped = is_stamped && facts::run::launch_command.text(run.context.run) == setup.line();
      ranks = std::max(ranks, run.context.ranks.size());
    }
  }
  if (is_stamped) return "";
  const Estimate planned = estimate(registry, setup, static_cast<int>(ranks));
  if (planned.rows.empty()) return "its cases are unknown: " + planned.fault + planned.doubt;
  const CasesAtHand at_hand(results, planned.tells_ranks, registry);
  for (const Row& row : planned.rows) {
    if (row.status == Status::ok && !at_hand.has(row.key))
      return "they lack " + at_hand.name_of(row.key);
  }
  return "";
}

}  // namespace

void hold_to_jobs(const TomlValue& root, const Variables& given, const Registry& registry,
                  Subject& subject) {
  Variables variables = variables_of(subject, root);
  std::erase_if(variables, [&](const auto& own) { return given.contains(own.first); });
  Words settings;
  for (const auto& [name, value] : variables) settings.push_back(name + "=" + value);
  if (!settings.empty())
    subject.about.emplace_back(
        "Variables", fmt::format("{}, in place of those of {}", join(settings), root.file));
  variables.insert(given.begin(), given.end());
  const Campaign campaign = read_campaign(root, variables, registry, subject.jobs);
  const Words& variants = campaign.manifest.variants;
  const auto own = std::ranges::find_if(variants, [&](const std::string& variant) {
    return is_of_variant(subject.jobs.front(), lower_case(variant));
  });
  const auto results_named = [&](auto is_wanted) {
    std::vector<Launches*> found;
    for (Launches& job : subject.jobs) {
      if (is_wanted(lower_case(job.job))) found.push_back(&job);
    }
    return found;
  };
  // Results under a name of their own may stand for any job whose cases they have.
  const std::vector<Launches*> unnamed = results_named([&](const std::string& name) {
    return std::ranges::count(campaign.manifest.jobs, name, lower_case) == 0;
  });
  const CaseCount count;
  for (const Setup& setup : campaign.setups) {
    if (setup.variant != (own == variants.end() ? variants.front() : *own)) continue;
    const std::vector<Launches*> named =
        results_named([&](const std::string& name) { return name == lower_case(setup.job); });
    if (named.empty()) {
      if (unnamed.empty() || !mismatch_of(setup, unnamed, registry).empty())
        subject.damage.push_back(
            {Damage::incomplete, fmt::format("the job {} has no results", setup.job)});
    } else if (const std::string why = mismatch_of(setup, named, registry); !why.empty()) {
      for (Launches* job : named) {
        job->damage.push_back(
            {Damage::other_job, fmt::format("these are not the results of the job {} ({}); {}",
                                            setup.job, setup.place, why)});
      }
    }
  }
}

}  // namespace wirelap::cli
