#include "measure/rows.hpp"

#include <algorithm>

#include "job/wire.hpp"
#include "measure/context.hpp"
#include "measure/pass.hpp"
#include "results/device_path.hpp"
#include "results/precision.hpp"
#include "results/row_samples.hpp"

namespace wirelap {

using NamedMetric = std::pair<std::string, Metric>;

template <>
inline constexpr auto wire::members<Metric> =
    std::tuple(&Metric::unit, &Metric::better, &Metric::value, &Metric::ci, &Metric::mean);
template <>
inline constexpr auto wire::members<NamedMetric> =
    std::tuple(&NamedMetric::first, &NamedMetric::second);

namespace {

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::vector<RankMetrics> gather_ranks(Job& job, const detail::CaseState& state, bool with_samples) {
  std::vector<double> samples;
  if (with_samples) samples = state.own.at("time");
  const Metrics own = state.traits->rank_metrics(state.own);
  std::vector<NamedMetric> metrics(own.begin(), own.end());
  std::vector<RankMetrics> ranks;
  for (int rank = 0; const std::string& bytes : job.gather(wire::pack(metrics, samples))) {
    RankMetrics entry{rank++};
    wire::unpack(bytes, metrics, entry.samples);
    entry.metrics = {metrics.begin(), metrics.end()};
    if (!entry.metrics.empty()) ranks.push_back(std::move(entry));
  }
  return ranks;
}

void describe_devices(const Placement& placement, std::string path, Row& row) {
  // What a back end tells of the traffic between hosts need not hold within one.
  const bool stays_within = text_of(row.resolved, "across_hosts") == "false";
  if (placement.hosts.size() > 1 && stays_within) path = unknown_path;
  row.resolved[device_path_key] = path;
  append(row.warnings, placement.device_warnings);
  if (path != staged_path) return;
  row.warnings.push_back(
      row.key.backend +
      " stages device memory through the host's, so its times include those copies");
}

Row make_row(Job& job, const Group& group, const CaseKey& key, const detail::CaseState& state,
             std::span<const BackendChoice> backends) {
  Row row{.key = key, .status = state.status, .reason = state.reason, .verified = state.verified};
  if (!state.traits) return row;
  row.resolved = state.traits->resolved;
  row.warnings = job.placement().warnings;
  append(row.warnings, build_warnings());
  append(row.warnings, std::ranges::find(backends, key.backend, &BackendChoice::name)->warnings);
  append(row.warnings, state.traits->warnings);
  if (!state.device_path.empty()) describe_devices(job.placement(), state.device_path, row);
  if (!state.ok()) return row;
  row.samples = state.slowest.at("time");
  row.resolved["iterations"] = state.iterations;
  if (!state.passes.empty()) {
    row.resolved[passes_taken] = state.passes.size();
    row.resolved[sampled_span] = seconds(state.passes.back().end - state.passes.front().start);
  }
  row.metrics = state.extras;
  row.metrics["time"] = time_metric(state.slowest.at("time"));
  row.metrics["rank_mean_time"] = time_metric(state.mean_time);
  row.per_rank = gather_ranks(job, state, group.keeps_rank_samples);
  if (state.traits->row_metrics) state.traits->row_metrics(state.slowest, state.mean, row);
  return row;
}

}  // namespace

Series samples_in_passes(const Row& row) {
  Series samples(row.samples);
  const auto passes = row.resolved.find(passes_taken);
  if (passes == row.resolved.end()) return samples;
  for (Pass pass{.count = static_cast<std::size_t>(passes->second.number())};
       pass.index < pass.count; ++pass.index)
    samples.pass_ends.push_back(pass.end(samples.size()));
  return samples;
}

std::vector<Row> make_rows(Job& job, const Group& group, std::span<const detail::CaseState> states,
                           std::span<const BackendChoice> backends) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < states.size(); ++index) {
    const Case& planned = group.cases[index];
    rows.push_back(
        make_row(job, group, planned.row_key.value_or(planned.key), states[index], backends));
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (const Baseline& baseline : group.cases[index].baselines) {
      const Row& other = rows[baseline.index];
      if (rows[index].status != Status::ok || other.status != Status::ok) continue;
      rows[index].metrics[baseline.metric] =
          ratio_metric(states[index].slowest.at("time"), other.samples);
    }
  }
  return rows;
}

}  // namespace wirelap
