#include "verdicts/job_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "results/imported.hpp"

namespace wirelap {
namespace {

std::string round_of(const Launches& job, std::size_t launch) {
  if (job.campaign.empty()) return "";
  return fmt::format("{} {} {}",
                     facts::run::campaign_id.text(job.runs[launch].context.run, job.campaign),
                     job.job, job.files[launch].stem().string());
}

/// The metric's mean, or else its value, or else 0.
double mean_in(const Metrics& metrics, const char* name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? 0 : found->second.mean.value_or(found->second.value.value_or(0));
}

/// The row's time of the kind `figure`, or 0 if it has none.
double time_of(const Row& row, Figure figure) {
  if (row.status != Status::ok) return 0;
  if (figure == Figure::median_of_slowest) return row.value("time").value_or(0);
  if (figure == Figure::mean_of_slowest) return mean_in(row.metrics, "time");
  double mean = mean_in(row.metrics, "rank_mean_time");
  if (mean > 0) return mean;
  // A file without `rank_mean_time` may still have each rank's own time.
  for (const RankMetrics& own : row.per_rank)
    mean += mean_in(own.metrics, "time") / static_cast<double>(row.per_rank.size());
  return mean;
}

bool has_figure(const CaseRows& own, Figure figure) {
  return std::ranges::any_of(own.rows, [&](const Row* row) { return time_of(*row, figure) > 0; });
}

std::vector<std::string> differing_params(const CaseKey& one, const CaseKey& other) {
  Fields either = one.params;
  either.insert(other.params.begin(), other.params.end());
  std::vector<std::string> names;
  for (const auto& param : either) {
    if (text_of(one.params, param.first) != text_of(other.params, param.first))
      names.push_back(param.first);
  }
  return names;
}

}  // namespace

bool CaseRows::is_imported() const { return !rows.empty() && imported::is(*rows.front()); }

bool CaseRows::has_a_time() const {
  return has_figure(*this, Figure::median_of_slowest) ||
         (is_imported() && has_figure(*this, Figure::mean_over_ranks));
}

Figure figure_for(const CaseRows& base, const CaseRows& next) {
  if (!base.is_imported() && !next.is_imported()) return Figure::median_of_slowest;
  const bool both_have_it =
      has_figure(base, Figure::mean_over_ranks) && has_figure(next, Figure::mean_over_ranks);
  return both_have_it ? Figure::mean_over_ranks : Figure::mean_of_slowest;
}

CaseTimes::CaseTimes(const CaseRows& own, Figure figure) {
  for (std::size_t index = 0; index < own.rows.size(); ++index) {
    const double time = time_of(*own.rows[index], figure);
    if (time <= 0) continue;
    logs.push_back(std::log(time));
    if (!own.rounds[index].empty()) by_round[own.rounds[index]] = std::log(time);
  }
}

JobCases::JobCases(const Launches& job, const Fields& params_of_method)
    : params_of_method_(params_of_method) {
  for (std::size_t launch = 0; launch < job.runs.size(); ++launch) {
    const std::string round = round_of(job, launch);
    for (const Row& row : job.runs[launch].rows) {
      const auto [place, is_new] = places_.try_emplace(row.key.text_with_ranks(), cases.size());
      if (is_new) places_by_work_.emplace(work_of(row.key), cases.size());
      CaseRows& own = is_new ? cases.emplace_back(CaseRows{row.key}) : cases[place->second];
      own.rows.push_back(&row);
      own.rounds.push_back(round);
      own.of_unfinished += job.runs[launch].complete ? 0 : 1;
    }
  }
}

std::string JobCases::work_of(CaseKey key) const {
  for (const auto& param : params_of_method_) key.params.erase(param.first);
  return key.text_with_ranks();
}

CaseRows JobCases::find(const CaseKey& key, bool from_log) const {
  if (const auto place = places_.find(key.text_with_ranks()); place != places_.end())
    return cases[place->second];
  const CaseRows* nearest = nullptr;
  const auto distance = [&](const CaseRows& own) { return differing_params(own.key, key).size(); };
  const auto [first, last] = places_by_work_.equal_range(work_of(key));
  for (const auto& place : std::ranges::subrange(first, last)) {
    const CaseRows& own = cases[place.second];
    if ((from_log || own.is_imported()) &&
        (nearest == nullptr || distance(own) < distance(*nearest)))
      nearest = &own;
  }
  return nearest != nullptr ? *nearest : CaseRows{key};
}

std::vector<std::string> method_differences(const CaseRows& base, const CaseRows& next,
                                            Figure figure, const Fields& defaults) {
  std::vector<std::string> sentences;
  if (figure == Figure::median_of_slowest) return sentences;
  const std::string subject = base.key.test + " " + base.key.op;
  const auto method_of = [](const CaseRows& own) {
    const Fields& resolved = own.rows.front()->resolved;
    if (!own.is_imported())
      return std::string("wirelap's mean over its samples, and not their median");
    return fmt::format("{}: {}", facts::source.text(resolved), facts::source_method.text(resolved));
  };
  const char* of_ranks =
      figure == Figure::mean_over_ranks ? "means over the ranks" : "the slowest rank's";
  sentences.push_back(
      method_of(base) == method_of(next)
          ? fmt::format("{}: times are {}. Both sides have {}.", subject, of_ranks, method_of(base))
          : fmt::format("{}: times are {}. The base has {}. The new side has {}.", subject,
                        of_ranks, method_of(base), method_of(next)));
  const auto value_in = [&](const CaseRows& own, const std::string& param) {
    return text_of(own.key.params, param,
                   text_of(own.rows.front()->resolved, param, text_of(defaults, param)));
  };
  std::vector<std::string> params;
  for (const std::string& name : differing_params(base.key, next.key)) {
    if (value_in(base, name) != value_in(next, name))
      params.push_back(
          fmt::format("{} {} -> {}", name, value_in(base, name), value_in(next, name)));
  }
  if (!params.empty()) sentences.push_back(fmt::format("{}: {}.", subject, join(params, "; ")));
  for (const CaseRows* side : {&base, &next}) {
    if (const std::string assumed = facts::assumed.text(side->rows.front()->resolved);
        !assumed.empty())
      add_once(sentences,
               fmt::format("{}: the log does not tell its {}, so its program's default is assumed.",
                           subject, assumed));
  }
  return sentences;
}

}  // namespace wirelap
