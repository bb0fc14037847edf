// From the last stage's fresh samples to the ranges of sizes and their winners.

#include <algorithm>
#include <cmath>
#include <wirelap/suites/facts.hpp>

#include "evidence.hpp"
#include "results/mean.hpp"

namespace wirelap::detail::tune_test {
namespace {

using axes::Outcome;

/// A winner must surely be this many times as fast.
constexpr double least_speedup = 1.05;
/// The chance that a run confirms any proposal that is not.
constexpr double false_alarms = 0.05;

/// For each pass, the logarithm of the rival's time over the candidate's. A pass has its own
/// moment, so passes count as independent, and their samples do not.
/// Empty if one of the two has no time.
std::vector<double> gains_at(const Point& point, const std::string& candidate,
                             const std::string& rival) {
  const Point::Rows& rows = point.in(Stage::confirm);
  if (!rows.contains(candidate) || !rows.contains(rival)) return {};
  const std::vector<double>& own = rows.at(candidate)->samples;
  const std::vector<double>& other = rows.at(rival)->samples;
  std::vector<double> gains;
  for (std::size_t first = 0; first + samples_in_pass <= own.size(); first += samples_in_pass) {
    std::array<double, samples_in_pass> ratios{};
    for (std::size_t index = 0; index < samples_in_pass; ++index)
      ratios.at(index) = other.at(first + index) / own.at(first + index);
    gains.push_back(std::log(median(ratios)));
  }
  return gains;
}

/// The same, as the mean over the points from `first` to `last`.
std::vector<double> gains_in(const Problem& problem, const Proposal& proposal, std::size_t first,
                             std::size_t last, bool over_rivals) {
  std::vector<double> means;
  for (std::size_t index = first; index <= last; ++index) {
    const std::vector<double> gains =
        gains_at(problem.points[index], proposal.candidate,
                 over_rivals ? proposal.rivals[index - proposal.first] : own_choice);
    if (gains.empty()) return {};
    means.resize(gains.size());
    for (std::size_t pass = 0; pass < gains.size(); ++pass)
      means[pass] += gains[pass] / static_cast<double>(last - first + 1);
  }
  return means;
}

/// The interval of the gain over the library's choice or over the rivals, whichever is less.
Interval least_gain(const Problem& problem, const Proposal& proposal, std::size_t first,
                    std::size_t last, double outside = 0.025) {
  Interval least{HUGE_VAL, HUGE_VAL};
  for (const bool over_rivals : {false, true}) {
    const std::vector<double> gains = gains_in(problem, proposal, first, last, over_rivals);
    if (gains.size() < 2 || !std::isfinite(mean_of(gains))) return {-HUGE_VAL, -HUGE_VAL};
    const Interval own = mean_interval(gains, outside);
    least = {std::min(least.low, own.low), std::min(least.high, own.high)};
  }
  return least;
}

/// Gives `own` the candidate of `neighbor`, unless its own is surely faster.
void yield_to(const Problem& problem, const Proposal& neighbor, Proposal& own) {
  Proposal duel = own;
  std::ranges::fill(duel.rivals, neighbor.candidate);
  const std::vector<double> gains = gains_in(problem, duel, own.first, own.last, true);
  if (!gains.empty() && mean_interval(gains).low <= std::log(least_speedup))
    own.candidate = neighbor.candidate;
}

/// The proposals, where the winner changes within a chain only for a sure gain.
std::vector<Proposal> without_flips(const Problem& problem) {
  std::vector<Proposal> all;
  for (std::vector<Proposal>& chain : chains_of(problem)) {
    const auto longest = std::ranges::max_element(chain, {}, &Proposal::length);
    for (auto next = longest + 1; next != chain.end(); ++next) yield_to(problem, next[-1], *next);
    for (auto next = longest; next != chain.begin(); --next) yield_to(problem, *next, next[-1]);
    for (const Proposal& own : chain) {
      if (&own == chain.data() || own.candidate != all.back().candidate) {
        all.push_back(own);
        continue;
      }
      all.back().last = own.last;
      std::ranges::copy(own.rivals, std::back_inserter(all.back().rivals));
    }
  }
  return all;
}

/// A row for the points from `first` to `last`, with the key of the candidate's own rows.
Row range_row(const Problem& problem, Outcome outcome, const std::string& candidate,
              std::size_t first, std::size_t last) {
  const Row& own = *problem.points[first].in(Stage::screen).at(candidate);
  Row row{.key = own.key, .verified = own.verified};
  axes::type.clear(row.key);
  axes::outcome.set(row.key, outcome);
  if (row.key.bytes) axes::up_to.set(row.key, problem.points[last].bytes);
  facts::algorithm.set(row.resolved, axes::algorithm.find(own).value_or(axes::Algorithm::native));
  facts::found.set(row.resolved, "a range of sizes with one winner");
  if (const auto why = facts::withheld.find(own.resolved)) facts::withheld.set(row.resolved, *why);
  return row;
}

/// Adds the parts of a confirmed proposal. Each ends at sizes with a sure gain of their own, and
/// has none with a sure loss.
void add_ranges(const Problem& problem, const Proposal& proposal, std::vector<Row>& ranges) {
  const auto at = [&](std::size_t index) { return least_gain(problem, proposal, index, index); };
  for (std::size_t first = proposal.first; first <= proposal.last; ++first) {
    if (at(first).low <= 0) continue;
    std::size_t last = first;
    for (std::size_t next = first + 1; next <= proposal.last && at(next).high >= 0; ++next) {
      if (at(next).low > 0) last = next;
    }
    const std::vector<double> gains = gains_in(problem, proposal, first, last, false);
    const Interval gain = mean_interval(gains);
    if (gain.low > std::log(least_speedup)) {
      ranges.push_back(range_row(problem, proposal.outcome, proposal.candidate, first, last));
      ranges.back().metrics[speedup] = {.better = Better::higher,
                                        .value = std::exp(mean_of(gains)),
                                        .ci = Interval{std::exp(gain.low), std::exp(gain.high)}};
    }
    first = last;
  }
}

/// Adds a row for each stretch of sizes that no rule among `ranges` covers.
void leave_rest_to_library(const Problem& problem, std::vector<Row>& ranges) {
  const auto is_left = [&](std::size_t index) {
    return std::ranges::none_of(ranges, [bytes = problem.points[index].bytes](const Row& row) {
      const std::optional<Rule> rule = rule_of(row);
      return rule && rule->first <= bytes && bytes <= rule->last;
    });
  };
  for (std::size_t first = 0; first < problem.points.size(); ++first) {
    if (!is_left(first)) continue;
    std::size_t last = first;
    while (last + 1 < problem.points.size() && is_left(last + 1)) ++last;
    ranges.push_back(range_row(problem, Outcome::library, own_choice, first, last));
    first = last;
  }
}

/// The last row of each candidate at each size. Times of different stages were taken at different
/// moments, so each row gets its `gain` over the library's choice in its own stage.
std::vector<Row> last_rows(std::vector<Row> rows) {
  std::vector<Row> kept;
  std::map<std::string, std::size_t> places;
  for (Row& row : rows) {
    const bool is_own_choice = candidate_of(row.key) == own_choice;
    if (row.status == Status::skipped && !is_own_choice) continue;
    // Only ratios count here, and a stage takes no more samples than it needs for those.
    std::erase_if(row.warnings, is_about_samples);
    for (const char* name : {facts::precision_met.name, facts::unsteady.name, facts::span.name})
      row.resolved.erase(name);
    const std::optional<double> ratio = is_own_choice ? 1.0 : row.value("vs_native");
    if (ratio && row.status == Status::ok)
      row.metrics["gain"] = {.better = Better::higher, .value = 1 - *ratio};
    const auto [place, is_new] = places.try_emplace(row.key.text(), kept.size());
    if (is_new) kept.emplace_back();
    if (kept[place->second].status != Status::failed) kept[place->second] = std::move(row);
  }
  return kept;
}

void mark_winners(const Row& range, std::vector<Row>& candidates) {
  const std::optional<Rule> rule = rule_of(range);
  if (!rule) return;
  for (Row& row : candidates) {
    const std::uint64_t bytes = row.key.bytes.value_or(0);
    if (problem_key(row) == problem_key(range) &&
        candidate_of(row.key) == candidate_of(range.key) && rule->first <= bytes &&
        bytes <= rule->last)
      facts::wins.set(row.resolved, true);
  }
}

}  // namespace

std::optional<Rule> rule_of(const Row& row) {
  if (row.key.test != Entry::name || axes::outcome.find(row) != Outcome::rule) return std::nullopt;
  const std::optional<axes::Groups> groups = axes::groups.find(row);
  return Rule{row.key.op,
              groups ? groups->number : row.key.ranks,
              row.key.bytes.value_or(0),
              axes::up_to.find(row).value_or(0),
              axes::mpi_algorithm.of(row),
              axes::mpi_segment.of(row).first};
}

void draw_conclusions(std::vector<Row>& rows) {
  const std::vector<Problem> problems = problems_in(rows);
  std::size_t all_proposals = 0;
  std::vector<std::vector<Proposal>> proposals;
  for (const Problem& problem : problems)
    all_proposals += proposals.emplace_back(without_flips(problem)).size();
  std::vector<Row> concluded;
  for (std::size_t index = 0; index < problems.size(); ++index) {
    const Problem& problem = problems[index];
    std::vector<Row> ranges;
    for (const Proposal& proposal : proposals[index]) {
      const Interval gain = least_gain(problem, proposal, proposal.first, proposal.last,
                                       false_alarms / static_cast<double>(all_proposals));
      if (gain.low > std::log(least_speedup) && !problem.failed.contains(proposal.candidate))
        add_ranges(problem, proposal, ranges);
    }
    leave_rest_to_library(problem, ranges);
    std::ranges::stable_sort(ranges, {}, [](const Row& row) { return row.key.bytes; });
    std::ranges::move(ranges, std::back_inserter(concluded));
  }
  std::vector<Row> candidates = last_rows(std::move(rows));
  for (const Row& range : concluded) mark_winners(range, candidates);
  std::ranges::move(candidates, std::back_inserter(concluded));
  rows = std::move(concluded);
}

}  // namespace wirelap::detail::tune_test
