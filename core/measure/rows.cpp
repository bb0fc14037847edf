#include "measure/rows.hpp"

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "job/wire.hpp"
#include "measure/context.hpp"
#include "results/pass.hpp"

namespace wirelap {

using NamedMetric = std::pair<std::string, Metric>;

template <>
inline constexpr auto wire::members<Metric> =
    std::tuple(&Metric::unit, &Metric::better, &Metric::value, &Metric::ci, &Metric::mean);
template <>
inline constexpr auto wire::members<NamedMetric> =
    std::tuple(&NamedMetric::first, &NamedMetric::second);

namespace {

void append(std::vector<Warning>& to, const auto& more) {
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

void describe_devices(const Placement& placement, DevicePath path, Row& row) {
  // What a back end tells of the traffic between hosts need not hold within one.
  const bool stays_within = facts::across_hosts.find(row.resolved) == false;
  if (placement.hosts.size() > 1 && stays_within) path = DevicePath::unknown;
  facts::device_path.set(row.resolved, path);
  append(row.warnings, placement.device_warnings);
  if (path != DevicePath::staged) return;
  row.warnings.emplace_back(
      row.key.backend +
      " stages device memory through the host's, so its times include those copies");
}

Row make_row(Job& job, const Group& group, const CaseKey& key, const detail::CaseState& state,
             std::span<const BackendChoice> backends) {
  Row row{.key = key, .status = state.status, .reason = state.reason, .verified = state.verified};
  if (!state.traits) return row;
  row.resolved = state.traits->resolved;
  facts::checked.set(row.resolved, state.checked);
  facts::all_operations.set(row.resolved, state.operations);
  append(row.warnings, job.placement().warnings);
  append(row.warnings, build_warnings());
  append(row.warnings, std::ranges::find(backends, key.backend, &BackendChoice::name)->warnings);
  append(row.warnings, state.traits->warnings);
  if (state.device_path) describe_devices(job.placement(), *state.device_path, row);
  if (!state.ok()) return row;
  row.samples = state.slowest.at("time");
  facts::iterations.set(row.resolved, state.iterations);
  if (!state.passes.empty()) {
    facts::passes.set(row.resolved, state.passes.size());
    facts::span.set(row.resolved, seconds(state.passes.back().end - state.passes.front().start));
  }
  row.metrics = state.extras;
  row.metrics["time"] = time_metric(state.slowest.at("time"));
  row.metrics["rank_mean_time"] = time_metric(state.mean_time);
  row.per_rank = gather_ranks(job, state, group.keeps_rank_samples);
  if (state.traits->row_metrics) state.traits->row_metrics(state.slowest, state.mean, row);
  return row;
}

}  // namespace

std::vector<Row> make_rows(Job& job, const Group& group, std::span<const detail::CaseState> states,
                           std::span<const BackendChoice> backends) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < states.size(); ++index) {
    const Case& planned = group.cases[index];
    rows.push_back(
        make_row(job, group, planned.row_key.value_or(planned.key), states[index], backends));
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].resolved.merge(Fields(group.cases[index].resolved));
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
