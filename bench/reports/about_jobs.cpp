#include "reports/about_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "reports/about_run.hpp"
#include "verdicts/cases.hpp"

namespace wirelap {
namespace {

/// The distinct texts that `texts_in` collects from the launches' contexts, sorted.
std::vector<std::string> distinct_in(std::span<const Launches> jobs, const auto& texts_in) {
  std::set<std::string> texts;
  for (const Launches& job : jobs) {
    for (const Results& run : job.runs) texts_in(run.context, texts);
  }
  for (const char* nothing : {"", "unknown"}) texts.erase(nothing);
  return {texts.begin(), texts.end()};
}

std::vector<std::string> values_of(std::span<const Launches> jobs, const Fact<std::string>& fact) {
  return distinct_in(jobs, [&](const Context& context, std::set<std::string>& texts) {
    texts.insert(fact.text(context.run));
  });
}

std::string parts_joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return parts.empty() ? "unknown" : join(parts, "; ");
}

}  // namespace

std::string title_of(const std::string& kind, std::span<const Launches> jobs) {
  std::vector<std::string> names = values_of(jobs, facts::run::campaign);
  if (names.empty()) names = values_of(jobs, facts::run::label);
  return kind + (names.empty() ? "" : ": " + abridged(names));
}

NamedTexts describe_system(std::span<const Launches> jobs) {
  const auto hosts = distinct_in(jobs, [](const Context& context, std::set<std::string>& texts) {
    for (const Place& place : context.ranks) texts.insert(place.host);
  });
  const auto libraries = distinct_in(jobs, [](const Context& context, auto& texts) {
    for (const auto& [name, fields] : context.backends)
      texts.insert(fmt::format("{} ({})", name,
                               text_of(context.libraries, family_of(name), "unknown library")));
  });
  const auto with = [&](const char* word, const Fact<std::string>& fact) {
    const std::vector<std::string> values = values_of(jobs, fact);
    return values.empty() ? "" : word + join(values, " | ");
  };
  std::vector<std::string> dates;
  if (const std::vector<std::string> all = values_of(jobs, facts::run::date); !all.empty()) {
    for (const std::string& end : {all.front(), all.back()}) add_once(dates, to_the_minute(end));
  }
  return {{"System",
           parts_joined(
               {hosts.empty() ? "" : counted(hosts.size(), "host") + " (" + abridged(hosts) + ")",
                with("", facts::run::processor), with("", facts::run::system),
                with("", facts::run::kernel_release)})},
          {"Software", parts_joined({join(libraries, "; "), with("wirelap ", facts::run::version),
                                     with("a log of ", facts::run::imported)})},
          {"Date", parts_joined({join(dates, " to ")})}};
}

std::string count_launches(std::span<const Launches> jobs) {
  std::vector<std::size_t> counts;
  for (const Launches& job : jobs) counts.push_back(launches_behind(job));
  const auto [fewest, most] = std::ranges::minmax(counts);
  return (fewest < most ? fmt::format("{} to ", fewest) : "") +
         counted(most, "launch", "launches") + (jobs.size() > 1 ? " for each job" : "");
}

bool is_provisional(std::size_t launches) { return launches > 0 && launches < firm_launches; }

std::string provisional_note(std::size_t launches) {
  return is_provisional(launches) ? "; provisional, from " + counted(launches, "launch", "launches")
                                  : "";
}

std::string why_provisional() {
  return fmt::format(
      "This is provisional, since launches differ far more than the samples of one. A firm verdict "
      "needs {0}: "
      "use a campaign, or `wirelap run --launches {0} --output-dir DIR`.",
      firm_launches);
}

std::string headline_of(const Damage& damage) {
  if (damage.kind == Damage::incomplete) return "the results are incomplete";
  if (damage.kind == Damage::other_job) return "the results are another job's";
  return std::string(name_of(damage.kind));
}

}  // namespace wirelap
