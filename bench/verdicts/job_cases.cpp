#include "verdicts/job_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "results/imported.hpp"

namespace wirelap {
namespace {

std::string round_of(const Launches& job, std::size_t launch) {
  return fmt::format("{} {} {}",
                     facts::run::campaign_id.text(job.runs[launch].context.run, job.campaign),
                     job.job, job.files[launch].stem().string());
}

std::optional<double> mean_in(const Metrics& metrics, const std::string& name) {
  const auto found = metrics.find(name);
  if (found == metrics.end()) return std::nullopt;
  return found->second.mean ? found->second.mean : found->second.value;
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

std::optional<double> Figure::in(const Row& row) const {
  if (row.status != Status::ok) return std::nullopt;
  if (!is_mean) return row.value(metric);
  std::optional<double> mean = mean_in(row.metrics, metric);
  if (mean || metric != "rank_mean_time") return mean;
  // A file without `rank_mean_time` may still have each rank's own time.
  for (const RankMetrics& own : row.per_rank) {
    if (const std::optional<double> time = mean_in(own.metrics, "time"))
      mean = mean.value_or(0) + *time / static_cast<double>(row.per_rank.size());
  }
  return mean;
}

std::vector<double> Figure::in(Rows rows) const {
  std::vector<double> figures;
  for (const Row* row : rows) {
    if (const std::optional<double> figure = in(*row)) figures.push_back(*figure);
  }
  return figures;
}

Figure figure_for(const std::string& metric, const CaseRows& base, const CaseRows& next) {
  if (!base.is_imported() && !next.is_imported()) return {metric};
  Figure over_ranks{"rank_mean_time", true};
  if (metric == "time" && !over_ranks.in(base.rows).empty() &&
      (next.rows.empty() || !over_ranks.in(next.rows).empty()))
    return over_ranks;
  return {metric, true};
}

std::vector<double> launch_figures(const CaseRows& own, const Figure& figure) {
  const Metric* saved = own.rows.front()->metric(figure.metric);
  if (own.rows.size() > 1 || own.launches < 2 || saved == nullptr || !saved->ci || !saved->value)
    return figure.in(own.distinct);
  if (own.launches == 2) return {saved->ci->low, saved->ci->high};
  return {saved->ci->low, *saved->value, saved->ci->high};
}

std::map<std::string, double> by_round(const Launches& job, const CaseRows& own,
                                       const Figure& figure) {
  std::map<std::string, double> figures;
  for (std::size_t index = 0; index < own.rows.size() && !job.campaign.empty(); ++index) {
    if (const std::optional<double> value = figure.in(*own.rows[index]))
      figures[round_of(job, own.runs[index])] = *value;
  }
  return figures;
}

JobCases::JobCases(const Launches& job, const Fields& params_of_method)
    : cases(cases_of(job)), params_of_method_(params_of_method) {
  std::erase_if(cases, [](const CaseRows& own) { return own.is_rare; });
  for (std::size_t place = 0; place < cases.size(); ++place) {
    CaseKey key = cases[place].key;
    places_.emplace(key.text_with_ranks(), place);
    places_by_work_.emplace(work_of(key), place);
    key.bytes.reset();
    series_.insert(work_of(key));
  }
}

bool JobCases::has_series(CaseKey key) const {
  key.bytes.reset();
  return series_.contains(work_of(std::move(key)));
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
                                            const Figure& figure, const Fields& defaults) {
  std::vector<std::string> sentences;
  if (!figure.is_mean) return sentences;
  const std::string subject = base.key.test + " " + base.key.op;
  const auto method_of = [](const CaseRows& own) {
    const Fields& resolved = own.rows.front()->resolved;
    if (!own.is_imported())
      return std::string("wirelap's mean over its samples, and not their median");
    return fmt::format("{}: {}", facts::source.text(resolved), facts::source_method.text(resolved));
  };
  const char* of_ranks =
      figure.metric == "rank_mean_time" ? "means over the ranks" : "the slowest rank's";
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
