#include "verdicts/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>

#include "files/vocabulary.hpp"
#include "results/declared_facts.hpp"
#include "results/imported.hpp"

namespace wirelap {
namespace {

std::size_t launches_in(const Context& context) {
  const std::uint64_t count = facts::run::launches.find(context.run).value_or(1);
  return count >= 1 && count < 1'000'000'000 ? count : 1;
}

bool is_found(const Row* row) { return facts::found.is_in(row->resolved); }

/// Whether two of wirelap's own rows differ in nothing that both have.
bool have_same_figures(const Row& one, const Row& other) {
  const auto is_shared = [&](const auto& metric) {
    const Metric* theirs = other.metric(metric.first);
    return theirs == nullptr ||
           (theirs->value == metric.second.value && theirs->mean == metric.second.mean);
  };
  return !imported::is(one) && std::ranges::all_of(one.metrics, is_shared) &&
         (one.samples.empty() || other.samples.empty() || one.samples == other.samples);
}

void count_launches_of(const Launches& job, CaseRows& own) {
  const std::size_t having = own.rows.size();
  const auto is_optional = [&](const Row* row) {
    return is_found(row) || (having < job.runs.size() && facts::alone.holds(row->resolved));
  };
  // Saved medians mark a rare row, or have it as a skipped one.
  const auto was_rare = [](const Row* row) {
    return facts::rare.holds(row->resolved) || (is_found(row) && row->status == Status::skipped);
  };
  own.is_discovered = std::ranges::all_of(own.rows, is_optional) || was_rare(own.rows.front());
  own.is_rare = own.is_discovered &&
                (2 * having <= job.runs.size() || std::ranges::all_of(own.rows, was_rare));
  // A log may have more runs of one program than of another.
  for (std::size_t run = 0; run < job.runs.size() && !own.is_discovered && !own.is_imported();
       ++run) {
    if (!std::ranges::binary_search(own.runs, run) &&
        owes_case(job.runs[run].context, own.key, job.runs[own.runs.front()].context))
      ++own.lacking;
  }
  own.launches = own.distinct.size();
  if (job.runs.size() == 1) {
    own.launches = facts::launches.find(own.rows.front()->resolved)
                       .value_or(launches_in(job.runs.front().context));
  }
}

}  // namespace

bool CaseRows::is_imported() const { return !rows.empty() && imported::is(*rows.front()); }

std::vector<CaseRows> cases_of(const Launches& job) {
  std::vector<CaseRows> cases;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (std::size_t run = 0; run < job.runs.size(); ++run) {
    // A row that a launch has twice is a second case, and no second launch.
    std::map<std::string, int> uses;
    for (const Row& row : job.runs[run].rows) {
      const std::string key = row.key.text_with_ranks();
      const auto [place, is_new] = places.try_emplace({key, uses[key]++}, cases.size());
      CaseRows& own = is_new ? cases.emplace_back(CaseRows{row.key}) : cases[place->second];
      own.rows.push_back(&row);
      own.runs.push_back(run);
      const bool repeats = job.repeats.contains({run, facts::source.text(row.resolved)}) ||
                           std::ranges::any_of(own.distinct, [&](auto* other) {
                             return have_same_figures(row, *other);
                           });
      if (own.distinct.empty() || !repeats) own.distinct.push_back(&row);
    }
  }
  for (CaseRows& own : cases) {
    count_launches_of(job, own);
    if (job.far_apart.empty()) continue;
    const auto found = job.far_apart.find(series_text(own.key));
    if (found != job.far_apart.end()) own.far_apart = found->second;
  }
  return cases;
}

std::size_t launches_behind(const Launches& job) {
  if (job.runs.size() == 1) return launches_in(job.runs.front().context);
  std::set<std::size_t> distinct;
  for (std::size_t run = 0; run < job.runs.size(); ++run) {
    const auto is_own = [&](const Row& row) {
      return !job.repeats.contains({run, facts::source.text(row.resolved)});
    };
    if (std::ranges::any_of(job.runs[run].rows, is_own)) distinct.insert(run);
  }
  return distinct.size();
}

Metric median_of(Rows rows, const std::string& metric) {
  const Metric* any = nullptr;
  std::vector<double> values;
  for (const Row* row : rows) {
    if (row->metric(metric) != nullptr) any = row->metric(metric);
    if (row->value(metric) || !is_found(row)) values.push_back(row->value(metric).value_or(NAN));
  }
  if (any == nullptr) return {};
  if (rows.size() == 1) return *any;
  Metric median = summarize(values, any->unit, any->better);
  // With too few launches for a 95% interval, their range stands in for it.
  if (median.value && !median.ci) median.ci = {std::ranges::min(values), std::ranges::max(values)};
  return median;
}

Row median_of(const CaseRows& own, const Registry& registry) {
  const Rows rows = own.rows;
  const Row& worst = *std::ranges::max(
      rows, {}, [](const Row* row) { return std::pair(row->status, row->has_wrong_data()); });
  if (worst.status != Status::ok) return worst;
  // The row to copy is one that fell short, or else one that found what most others did.
  Row row = *std::ranges::max(rows, {}, [&](const Row* one) {
    const auto finds_the_same = [&](const Row* other) {
      return facts::found.find(other->resolved) == facts::found.find(one->resolved);
    };
    return std::pair(!shortfall_of(*one, registry).empty(),
                     is_found(one) ? std::ranges::count_if(rows, finds_the_same) : 0);
  });
  if (rows.size() > 1) {
    row.samples.clear();
    row.per_rank.clear();
    for (const Row* one : rows) {
      for (const Warning& warning : one->warnings) add_once(row.warnings, warning);
      if (one->verified != true && row.verified != false) row.verified = one->verified;
    }
    const std::vector<AnyFact> declared = declared_facts(registry);
    merge_facts(row.resolved, rows, declared);
    forget_launch(row, declared);
    for (auto& [name, metric] : row.metrics) metric = median_of(rows, name);
  }
  if (own.is_rare) facts::rare.set(row.resolved, true);
  if (own.lacking == 0 && own.far_apart.empty()) return row;
  row.status = Status::failed;
  row.reason = own.lacking == 0 ? own.far_apart
                                : fmt::format("only {} of {} launches have this case", rows.size(),
                                              rows.size() + own.lacking);
  row.verified.reset();  // A failed row with `verified == false` would mean wrong data.
  row.metrics.clear();
  return row;
}

std::string shortfall_of(const Row& row, const Registry& registry) {
  if (facts::partial.is_in(row.resolved)) return facts::partial.text(row.resolved);
  if (row.key.params.empty()) return "";
  std::vector<AnyFact> declared = declared_facts(registry);
  const Test* test = registry.find_test(row.key.test);
  for (const auto& [name, asked] : row.key.params) {
    if (test == nullptr) {
      // Nothing here says which facts of another program's test can fall short, so any may.
      declared.emplace_back(Fact<double>{.name = name.c_str(), .shortfall = Shortfall::if_smaller});
      continue;
    }
    const auto fact = std::ranges::find(test->facts, name, &AnyFact::name);
    if (fact != test->facts.end() && fact->shortfall != Shortfall::never &&
        !row.resolved.contains(name) && !imported::is(row))
      return fmt::format("{} unknown", name);
  }
  return shortfall_of(row, declared);
}

}  // namespace wirelap
