#include "measure/drift_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "measure/steadiness.hpp"

namespace wirelap {
namespace {

using Visit = DriftLog::Visit;

/// Visits that were all slower, or all faster, than usual, with at most two usual ones between
/// neighbours.
struct Spell {
  double start = 0;
  double end = 0;
  std::vector<double> factors{};
  std::size_t samples = 0;
};

std::vector<Spell> spells_in(std::span<const Visit> visits) {
  std::vector<Spell> spells;
  std::size_t between = SIZE_MAX / 2;
  for (const Visit& visit : visits) {
    ++between;
    if (visit.factor == 1) continue;
    if (std::exchange(between, 0) > 3 || (spells.back().factors.front() > 1) != (visit.factor > 1))
      spells.push_back({visit.start});
    spells.back().end = visit.end;
    spells.back().factors.push_back(visit.factor);
    spells.back().samples += visit.samples;
  }
  return spells;
}

/// Describes the three longest spells, in order of time.
std::string describe(std::vector<Spell> spells) {
  constexpr std::size_t most_told = 3;
  const std::size_t count = spells.size();
  std::ranges::stable_sort(spells, std::greater{},
                           [](const Spell& own) { return own.factors.size(); });
  spells.resize(std::min(count, most_told));
  std::ranges::sort(spells, {}, &Spell::start);
  std::vector<std::string> parts;
  for (const Spell& spell : spells) {
    const std::string start = format_seconds(spell.start);
    const std::string end = format_seconds(spell.end);
    parts.push_back(
        fmt::format("{} times {}{}", format_number(median(spell.factors), 2),
                    parts.empty() ? "as long as usual " : "",
                    start == end ? "at " + start : fmt::format("from {} to {}", start, end)));
  }
  return fmt::format("counting from the start, cases took {}{}", join(parts),
                     count > most_told ? fmt::format(" (the longest of {} spells)", count) : "");
}

}  // namespace

Series times_of(const Row& row, const detail::CaseState& sampled) {
  Series times(row.samples);
  const Series& own = sampled.own.at("time");
  if (own.size() == times.size()) times.pass_ends = own.pass_ends;
  return times;
}

void DriftLog::set(const Group& group, std::span<const Row> rows,
                   const detail::CaseState& sampled) {
  Entry& entry = groups_[&group] = {};
  const std::vector<std::span<const double>> passes = sampled.own.at("time").passes();
  std::vector<std::vector<double>> by_pass(passes.size());
  for (const Row& row : rows) {
    if (facts::unsteady.holds(row.resolved)) ++entry.spoiled_rows;
    const std::vector<double> factors = pass_factors(times_of(row, sampled));
    for (std::size_t pass = 0; factors.size() == passes.size() && pass < passes.size(); ++pass)
      by_pass[pass].push_back(factors[pass]);
  }
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    std::vector<double>& factors = by_pass[pass];
    const std::size_t judged = factors.size();
    std::erase(factors, 1.0);
    // One row is enough if it is marked unsteady, so that the mark has an explanation.
    const bool apart = !factors.empty() && (2 * factors.size() >= judged || entry.spoiled_rows > 0);
    entry.visits.push_back({seconds(sampled.passes[pass].start - run_start_),
                            seconds(sampled.passes[pass].end - run_start_),
                            apart ? median(factors) : 1, passes[pass].size()});
  }
}

std::size_t DriftLog::spoiled_rows() const {
  std::size_t count = 0;
  for (const auto& [group, entry] : groups_) count += entry.spoiled_rows;
  return count;
}

std::string DriftLog::warning(std::size_t spoiled) const {
  std::vector<Visit> visits;
  for (const auto& [group, entry] : groups_)
    visits.insert(visits.end(), entry.visits.begin(), entry.visits.end());
  std::ranges::sort(visits, {}, &Visit::start);
  std::vector<Spell> spells = spells_in(visits);
  // Among many visits, or with few samples, a visit differs now and then by chance.
  const auto is_chance = [&](const Spell& spell) {
    return spell.samples < 3 ||
           (spell.factors.size() < 4 && 20 * spell.factors.size() < visits.size());
  };
  if (spoiled == 0) std::erase_if(spells, is_chance);
  if (spells.empty()) return "";
  return fmt::format(
      "the machine was unsteady: {}. {}. Keep other work off these hosts and their links, fix the "
      "processors' frequency, or take the median of several --launches",
      describe(std::move(spells)),
      spoiled == 0 ? "It spoils no row"
                   : fmt::format("It spoils {} row{}, marked !", spoiled, spoiled == 1 ? "" : "s"));
}

}  // namespace wirelap
