#include "test.hpp"

#include <wirelap/suites/operations/pairs.hpp>

#include "parts/headlines.hpp"
#include "parts/participants.hpp"
#include "parts/pattern_plan.hpp"
#include "parts/pattern_view.hpp"

namespace wirelap::detail::latency_test {
namespace {

OperationUse use(const Case& planned, const OperationRecord& operation, bool /*portable*/,
                 const Limits& /*limits*/) {
  return {.both_ways = operation.info.shape == Shape::message || axes::round_trip.of(planned)};
}

void refine(Case& planned, const OperationRecord& operation) {
  if (!planned.skip.empty() || !is_portable(planned) || operation.info.keeps_in_step) return;
  if (axes::barrier.of(planned) == axes::Barrier::none) {
    planned.skip =
        "without a barrier, this portable algorithm's senders could overrun a rank's queues";
  }
}

Metrics times_of(const Samples& samples) {
  Metrics metrics = CaseTraits::time_only(samples);
  for (const char* name : {time_with_barrier, barrier_time}) {
    if (!metrics.empty() && samples.contains(name)) metrics[name] = time_metric(samples.at(name));
  }
  return metrics;
}

void describe(const PatternParts& parts, CaseTraits& traits) {
  const OperationInfo& info = parts.operation.info;
  if (info.shape != Shape::collective) return;
  if (info.sized) traits.series = {time_with_barrier, barrier_time};
  traits.rank_metrics = times_of;
  traits.row_metrics = [bytes = static_cast<double>(parts.roles.site.bytes)](
                           const Samples& slowest, const Samples& /*mean*/, Row& row) {
    row.metrics.merge(times_of(slowest));
    if (bytes > 0) row.metrics["bandwidth"] = per_second(bytes, row.metrics["time"], "B/s");
    note_slowest_rank(row);
  };
  if (axes::start.of(parts.planned) == axes::Start::clock) describe_clock(traits);
}

bool is_ping_pong(const Row& row) {
  using namespace operations;
  return axes::round_trip.of(row) || row.key.op == Send::info.name ||
         row.key.op == Ssend::info.name || row.key.op == Psend::info.name;
}

std::vector<Answer> answers(Rows rows) {
  std::vector<Answer> all = pattern_answers(rows, "time");
  std::ranges::move(doubts_of_clock(rows), std::back_inserter(all));
  return all;
}

AnyAxis seed_of_skew() {
  AnyAxis seed = axes::seed;
  seed.applies = [](const CaseKey& key, const OperationEntry& /*entry*/) {
    return axes::skew.find(key).has_value();
  };
  return seed;
}

View view() {
  View view{.panels = {{"half a round trip in us", pattern_columns("time"), is_ping_pong},
                       {"time in us", pattern_columns("time"), std::not_fn(is_ping_pong)}},
            .charts = {{Chart::curves, "half a round trip", "time", is_ping_pong},
                       {Chart::curves, "time of one operation", "time", std::not_fn(is_ping_pong)},
                       {Chart::curves, "bandwidth", "bandwidth"},
                       {Chart::ranks, "time in the call", "time", is_collective}},
            .findings = name_slowest_ranks,
            .answers = answers,
            .headlines = [](Rows rows) { return small_message_times(pattern_series(rows)); },
            .headline_notes = {of_better_mode, "a send's latency is half a round trip"}};
  return pattern_view(with_percentiles(with_bus_bandwidth(view)));
}

}  // namespace

const PatternInfo pattern_info{.use = use, .describe = describe, .times_operation_alone = true};

std::vector<Group> plan(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (settings.has(axes::skew) &&
      std::ranges::count(settings.values(axes::start), axes::Start::clock) == 0)
    throw UsageError("--skew needs --start clock");
  return plan_pattern(request, pattern_info, refine);
}

Test Entry::test() {
  return {
      .name = name,
      .summary = "One operation at a time; for send, half a round trip",
      .by_default = true,
      .plan = plan,
      .view = view(),
      .axes = pattern_axes(
          {axes::round_trip, axes::start, axes::skew, seed_of_skew(), axes::barrier, axes::tail}),
      .units = pattern_units({{time_with_barrier, "s"}, {barrier_time, "s"}, {clock_error, "s"}}),
      .facts = pattern_facts(),
      .participants = pattern_participants};
}

}  // namespace wirelap::detail::latency_test
