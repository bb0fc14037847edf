#include "verdicts/contexts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/results/statistics.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "files/repeat.hpp"
#include "results/run_keys.hpp"

namespace wirelap {
namespace {

Fields job_facts(const Context& context) {
  std::set<std::string> hosts;
  for (const Place& place : context.ranks) hosts.insert(place.host);
  Fields facts{{"ranks", context.ranks.size()},
               {"hosts", fmt::format("{}", fmt::join(hosts, ","))}};
  for (const auto& [kind, by_rank] : context.devices) {
    std::set<std::string> models;
    for (const DeviceFacts& device : by_rank) models.insert(device.name);
    facts[kind + " devices"] = fmt::format("{}", fmt::join(models, ","));
  }
  return facts;
}

bool is_of_one_launch(std::string_view key) {
  return std::ranges::count(run_keys::of_one_launch, key) > 0;
}

Fields flattened(const Context& context) {
  Fields all = context.run;
  std::erase_if(all, [](const auto& field) { return is_of_one_launch(field.first); });
  if (all.contains("command")) all["command"] = shell_line(measuring_command(context));
  if (all.contains(run_keys::launch_command)) all.erase("command");
  for (const auto& [name, value] : context.libraries) all[name + " library"] = value;
  for (const auto& [name, value] : context.environment) all[name] = value;
  for (const auto& [backend, fields] : context.backends) {
    const auto in_family = std::ranges::count(context.backends, family_of(backend),
                                              [](auto& other) { return family_of(other.first); });
    for (const auto& [name, value] : fields)
      all[(in_family == 1 ? family_of(backend) : backend) + " " + name] = value;
  }
  if (!context.ranks.empty()) all.merge(job_facts(context));
  return all;
}

/// One of each launch's fields. A field that a launch lacks counts as `absent`, and "unknown"
/// differs from nothing. Each difference is added to `differences`.
Fields merge_fields(std::span<const Fields> each, const std::string& prefix, const char* absent,
                    std::vector<std::string>& differences) {
  Fields merged;
  for (const Fields& fields : each) merged.insert(fields.begin(), fields.end());
  for (auto& [name, value] : merged) {
    if (is_of_one_launch(name) || name == "command" || name == run_keys::load) continue;
    std::vector<std::string> values;
    for (const Fields& fields : each) add_once(values, text_of(fields, name, absent));
    std::erase(values, "unknown");
    if (values.size() < 2) continue;
    value = join(values, " | ");
    differences.push_back(fmt::format("{}{}: {}", prefix, name, value.text()));
  }
  return merged;
}

/// These differ from launch to launch, so that is no sign of different set-ups.
void merge_states(std::span<const Results> launches, Fields& run) {
  std::vector<double> loads;
  std::size_t unsteady = 0;
  for (const Results& launch : launches) {
    const Fields& own = launch.context.run;
    if (own.contains(run_keys::load) && own.at(run_keys::load).number() >= 0)
      loads.push_back(own.at(run_keys::load).number());
    unsteady += own.count(run_keys::unsteady);
  }
  if (!loads.empty()) run[run_keys::load] = std::round(100 * median(loads)) / 100;
  if (unsteady == 0 || launches.size() == 1) return;
  run[run_keys::unsteady] = fmt::format(
      "the machine was unsteady in {} of {} launches; `wirelap report` on a launch's file tells "
      "when",
      unsteady, launches.size());
}

/// The variants of a job share its arguments.
void abridge_common_end(std::string& one, std::string& other) {
  std::vector<std::string> ours = split(one, ' ');
  std::vector<std::string> theirs = split(other, ' ');
  if (ours.back() != theirs.back()) return;
  while (ours.size() > 1 && theirs.size() > 1 && ours.back() == theirs.back()) {
    ours.pop_back();
    theirs.pop_back();
  }
  one = join(ours, " ") + " ...";
  other = join(theirs, " ") + " ...";
}

}  // namespace

MergedContext merge_contexts(std::span<const Results> launches) {
  std::vector<std::string> differences;
  const auto merge = [&](auto part, const std::string& prefix, const char* absent = "unknown") {
    std::vector<Fields> each;
    for (const Results& launch : launches) each.push_back(std::invoke(part, launch.context));
    return merge_fields(each, prefix, absent, differences);
  };
  Context merged = launches.front().context;
  merged.run = merge(&Context::run, "");
  merge_states(launches, merged.run);
  merged.libraries = merge(&Context::libraries, "library of ");
  merged.environment = merge(&Context::environment, "", "unset");
  merge(job_facts, "");
  for (const Results& launch : launches)
    merged.backends.insert(launch.context.backends.begin(), launch.context.backends.end());
  for (auto& entry : merged.backends) {
    const auto own = [&](const Context& context) {
      return context.backends.contains(entry.first) ? context.backends.at(entry.first) : Fields{};
    };
    entry.second = merge(own, entry.first + " ");
  }
  if (differences.empty()) return {merged, ""};
  return {merged, fmt::format("the launches' contexts differ, so their median mixes different "
                              "set-ups ({}); keep a folder for each",
                              join(differences, "; "))};
}

std::vector<std::string> differences_of(const Context& base, const Context& next) {
  const Fields ours = flattened(base);
  const Fields theirs = flattened(next);
  Fields either = ours;
  either.insert(theirs.begin(), theirs.end());
  std::vector<std::string> differences;
  for (const auto& [name, value] : either) {
    // What a log does not tell need not differ.
    if ((imported::is(base) || imported::is(next)) &&
        !(ours.contains(name) && theirs.contains(name)))
      continue;
    std::string before = text_of(ours, name, "unset");
    std::string after = text_of(theirs, name, "unset");
    if (name == run_keys::launch_command) abridge_common_end(before, after);
    // No two loads are equal. Half a busy thread is a difference.
    const bool alike = name == run_keys::load && ours.contains(name) && theirs.contains(name) &&
                       std::abs(ours.at(name).number() - theirs.at(name).number()) < 0.5;
    if (before != after && !alike)
      differences.push_back(fmt::format("{}: {} -> {}", name, before, after));
  }
  return differences;
}

}  // namespace wirelap
