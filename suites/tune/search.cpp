// Which candidates go on to the next stage. Nothing here decides: a choice that noise has misled
// only fails its confirmation.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/words.hpp"
#include "evidence.hpp"

namespace wirelap::detail::tune_test {
namespace {

/// A *cost* is the logarithm of a candidate's time over that of the library's choice.
using Costs = std::map<std::string, double>;
using Takes = std::function<bool(const std::string& candidate)>;

/// At each size, a candidate must promise to save this much.
const double least_saving = std::log(1.05);
/// A range must promise to save this much more in all, so that noise starts none.
const double least_price_of_range = std::log(1.1);
/// The screen drops a candidate that is so far behind the best of its kind.
const double behind_best = std::log(1.3);
constexpr std::size_t most_of_a_kind = 3;

Costs costs_in(const Point& point, Stage stage) {
  Costs costs;
  for (const auto& [name, row] : point.in(stage)) {
    if (const double ratio = row->value("vs_native").value_or(0); ratio > 0)
      costs[name] = std::log(ratio);
  }
  return costs;
}

/// The race's costs, and the screen's for those that it dropped. Those are shifted by the amount by
/// which the stages differ, and never put ahead of the race's best.
Costs costs_after_race(const Point& point) {
  Costs costs = costs_in(point, Stage::screen);
  const Costs raced = costs_in(point, Stage::race);
  if (raced.empty()) return costs;
  double shift = 0;
  double best = 0;
  for (const auto& [name, cost] : raced) {
    shift += (cost - costs[name]) / static_cast<double>(raced.size());
    best = std::min(best, cost);
  }
  for (auto& [name, cost] : costs)
    cost = raced.contains(name) ? raced.at(name) : std::max(best, cost + shift);
  return costs;
}

/// The candidates that `takes` accepts, best first.
std::vector<std::pair<double, std::string>> ranked(const Costs& costs, const Takes& takes) {
  std::vector<std::pair<double, std::string>> all;
  for (const auto& [name, cost] : costs) {
    if (takes(name)) all.emplace_back(cost, name);
  }
  std::ranges::sort(all);
  return all;
}

/// The cheapest way through all sizes, where each range of a candidate costs `price`. Returns a
/// candidate for each size, or an empty name where none is worth it.
std::vector<std::string> cheapest_way(const Problem& problem, const std::vector<Costs>& costs,
                                      const Takes& takes, double price) {
  using Way = std::pair<double, std::vector<std::string>>;
  std::map<std::string, Way> ending_in{{"", {}}};
  const auto cheapest = [&] { return std::ranges::min(ending_in | std::views::values); };
  for (std::size_t index = 0; index < costs.size(); ++index) {
    const Way best = cheapest();
    const bool goes_on =
        index > 0 && are_neighbors(problem.points[index - 1], problem.points[index]);
    std::map<std::string, Way> next{{"", best}};
    for (const auto& [cost, name] : ranked(costs[index], takes)) {
      Way way{best.first + price, best.second};
      if (goes_on && ending_in.contains(name)) way = std::min(way, ending_in.at(name));
      way.first += cost + least_saving;
      next[name] = std::move(way);
    }
    for (auto& [name, way] : next) way.second.push_back(name);
    ending_in = std::move(next);
  }
  return cheapest().second;
}

/// On a noisy machine a range costs more: as much as the race's intervals usually reach.
double price_of_range(const Problem& problem) {
  std::vector<double> reaches{least_price_of_range};
  for (const Point& point : problem.points) {
    for (const auto& [name, row] : point.in(Stage::race)) {
      const Metric* ratio = row->metric("vs_native");
      if (ratio != nullptr && ratio->ci && ratio->ci->low > 0)
        reaches.push_back(std::log(ratio->ci->high / ratio->ci->low) / 2);
    }
  }
  return std::max(least_price_of_range, median(reaches));
}

/// The kinds of candidate. One that failed before the last stage is of no kind.
struct Kinds {
  explicit Kinds(const Problem& own) : problem(own) {}

  const Problem& problem;
  Takes of_library = [this](const std::string& name) {
    return name != portable_choice && !problem.failed_early.contains(name);
  };
  Takes safe = [this](const std::string& name) {
    return of_library(name) && !problem.withheld.contains(name);
  };
  Takes withheld = [this](const std::string& name) { return of_library(name) && !safe(name); };
  Takes portable = [this](const std::string& name) {
    return name == portable_choice && !problem.failed_early.contains(name);
  };
};

void add_racers(const Problem& problem, std::vector<Trial>& trials) {
  const Kinds kinds(problem);
  std::vector<Costs> costs;
  for (const Point& point : problem.points) costs.push_back(costs_in(point, Stage::screen));
  // Among many equal candidates, this has the same one race at neighbouring sizes.
  const std::vector<std::string> way =
      cheapest_way(problem, costs, kinds.safe, least_price_of_range);
  for (std::size_t index = 0; index < costs.size(); ++index) {
    Trial trial{problem.op, problem.groups, problem.points[index].bytes};
    if (!way[index].empty()) trial.candidates.push_back(way[index]);
    // A candidate must also be ahead of the library's choice, and of the kinds before its own.
    double best = 0;
    for (const Takes& kind : {kinds.safe, kinds.withheld, kinds.portable}) {
      const double bar = best - least_saving;
      for (const auto& [cost, name] :
           ranked(costs[index], kind) | std::views::take(most_of_a_kind)) {
        best = std::min(best, cost);
        if (cost < std::min(bar, best + behind_best)) add_once(trial.candidates, name);
      }
    }
    if (!trial.candidates.empty()) trials.push_back(std::move(trial));
  }
}

/// A proposal also meets the candidates that lie between it and the longest of its chain.
void add_finalists(const Problem& problem, std::vector<Trial>& trials) {
  std::map<std::size_t, std::vector<std::string>> finalists;
  for (const std::vector<Proposal>& chain : chains_of(problem)) {
    const Proposal& longest = *std::ranges::max_element(chain, {}, &Proposal::length);
    for (const Proposal& own : chain) {
      const auto [from, to] = std::minmax(own.first, longest.first);
      for (std::size_t index = own.first; index <= own.last; ++index) {
        add_once(finalists[index], own.rivals[index - own.first]);
        for (const Proposal& other : chain) {
          if (from <= other.first && other.first <= to) add_once(finalists[index], other.candidate);
        }
      }
    }
  }
  for (const auto& [index, candidates] : finalists)
    trials.push_back({problem.op, problem.groups, problem.points[index].bytes, candidates});
}

}  // namespace

std::vector<std::vector<Proposal>> chains_of(const Problem& problem) {
  const Kinds kinds(problem);
  const double price = price_of_range(problem);
  std::vector<std::vector<Proposal>> chains;
  // A candidate's rival at a size is the best of those that `as_rival` accepts, if that beats the
  // library's choice.
  const auto propose = [&](axes::Outcome outcome, const Takes& kind, const Takes& as_rival) {
    std::vector<Costs> costs;
    std::vector<std::string> rivals;
    for (const Point& point : problem.points) {
      Costs& own = costs.emplace_back(costs_after_race(point));
      const auto others = ranked(own, as_rival);
      const bool has_rival = !others.empty() && others.front().first < 0;
      rivals.push_back(has_rival ? others.front().second : own_choice);
      for (auto& [name, cost] : own) cost -= has_rival ? others.front().first : 0;
    }
    const std::vector<std::string> way = cheapest_way(problem, costs, kind, price);
    for (std::size_t index = 0; index < way.size(); ++index) {
      if (way[index].empty()) continue;
      const bool goes_on = index > 0 && !way[index - 1].empty() &&
                           are_neighbors(problem.points[index - 1], problem.points[index]);
      if (!goes_on) chains.emplace_back();
      std::vector<Proposal>& chain = chains.back();
      if (!goes_on || way[index] != way[index - 1]) chain.push_back({outcome, way[index], index});
      chain.back().last = index;
      chain.back().rivals.push_back(rivals[index]);
    }
  };
  propose(axes::Outcome::rule, kinds.safe, [](const std::string& /*name*/) { return false; });
  propose(axes::Outcome::withheld, kinds.withheld, kinds.safe);
  propose(axes::Outcome::portable, kinds.portable, kinds.of_library);
  return chains;
}

std::string next_trials(std::span<const Row> rows) {
  const bool has_raced = std::ranges::any_of(
      rows, [](const Row& row) { return facts::stage.find(row.resolved) == Stage::race; });
  std::vector<Trial> trials;
  for (const Problem& problem : problems_in(rows))
    (has_raced ? add_finalists : add_racers)(problem, trials);
  return trials.empty() ? "" : pack_trials(has_raced ? Stage::confirm : Stage::race, trials);
}

}  // namespace wirelap::detail::tune_test
