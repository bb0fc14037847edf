#include "test.hpp"

#include <fmt/format.h>

#include "facts.hpp"
#include "parts/groups.hpp"
#include "parts/participants.hpp"
#include "parts/pattern_plan.hpp"
#include "parts/pattern_view.hpp"

namespace wirelap::detail::flood_test {
namespace {

constexpr std::size_t usual_window = 64;
/// Portable collectives in flight need a tag each, and a fast rank may be a window ahead.
constexpr std::size_t most_portable_in_flight = 8192;

/// Under `--window all`, the iterations set the window's size, so they go into the case's key.
constexpr Axis<std::uint64_t> window_of_all{.name = "iterations",
                                            .default_text = "1000",
                                            .parse = axes::iterations.parse,
                                            .kind = AxisKind::label};

bool posts_all(const Case& planned) {
  const std::optional<axes::WindowSize> window = axes::window.find(planned);
  return window && !window->count;
}

Layout busiest_layout(const Case& planned, const OperationRecord& operation) {
  Site busiest = site_of(planned);
  busiest.origin = busiest.target = true;
  return operation.layout(busiest);
}

/// Returns how many messages of one portable collective may wait unmatched at a rank. With two
/// ranks it is 0: messages come in the order of their receives, so a full queue only slows the
/// sender.
std::size_t early_messages(const Case& planned, const OperationRecord& operation) {
  const int ranks = site_of(planned).ranks;
  if (ranks <= 2 || operation.info.shape != Shape::collective) return 0;
  // A smaller group may take another algorithm than the largest.
  const bool are_uneven = smallest_group.find(planned) != largest_group.find(planned);
  const std::size_t stated = are_uneven ? 0 : busiest_layout(planned, operation).early_messages;
  return stated > 0 ? stated : static_cast<std::size_t>(ranks - 1);
}

/// The most operations that a rank may start before it hears from the others.
std::size_t most_ahead(const Case& planned, const OperationRecord& operation, bool portable,
                       const Limits& limits) {
  if (!portable) return limits.in_flight;
  const std::size_t most = std::min(limits.in_flight, most_portable_in_flight);
  const std::size_t early = early_messages(planned, operation);
  if (early == 0) return most;
  // With no barrier between them, messages of the next window may join those of this one.
  return std::min(most, limits.most_unmatched(operation.info.keeps_in_step ? 2 * early : early));
}

std::size_t default_window(const Case& planned, const OperationRecord& operation) {
  const Layout layout = busiest_layout(planned, operation);
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  return std::clamp<std::size_t>(most_bytes / std::max({layout.out, layout.in, std::size_t{1}}), 1,
                                 usual_window);
}

std::size_t window_of(const Case& planned, const OperationRecord& operation, bool portable,
                      const Limits& limits) {
  if (posts_all(planned)) return window_of_all.of(planned);
  const std::optional<axes::WindowSize> asked = axes::window.find(planned);
  const std::size_t window = asked ? *asked->count : default_window(planned, operation);
  return std::min({window, planned.iterations.value_or(window),
                   most_ahead(planned, operation, portable, limits)});
}

OperationUse use(const Case& planned, const OperationRecord& operation, bool portable,
                 const Limits& limits) {
  return {.both_ways = axes::bidirectional.of(planned),
          .in_flight = window_of(planned, operation, portable, limits),
          .shares_buffers = axes::buffers.of(planned) == axes::Buffers::shared,
          .is_checked = !axes::no_verify.of(planned)};
}

void refine(Case& planned, const OperationRecord& operation) {
  if (!posts_all(planned)) return;
  // Under `--window all` the window cannot shrink, so the case is skipped where it does not fit.
  if (planned.iterations) window_of_all.set(planned.key, *planned.iterations);
  const std::size_t window = window_of_all.of(planned);
  if (operation.info.shape != Shape::one_sided) planned.demands.backlog = window;
  if (!is_portable(planned)) return;
  planned.demands.early_messages = early_messages(planned, operation);
  if (planned.demands.early_messages > 0) planned.demands.unmatched = window;
  if (window > most_portable_in_flight && planned.skip.empty()) {
    planned.skip = {
        fmt::format("{} can keep at most {} portable operations in flight; lower --iterations",
                    planned.key.backend, most_portable_in_flight),
        ReasonCode::too_large};
  }
}

/// Adds PREFIXrate and PREFIXbandwidth, for `streams` of operations that each take `time`.
void add_rates(Metrics& metrics, const std::string& prefix, double streams, double bytes) {
  const Metric time = metrics.at("time");
  metrics[prefix + "rate"] = per_second(streams, time, "1/s");
  if (bytes > 0) metrics[prefix + "bandwidth"] = per_second(streams * bytes, time, "B/s");
}

void describe_metrics(const PatternParts& parts, CaseTraits& traits) {
  const bool collective = parts.operation.info.shape == Shape::collective;
  const auto bytes = static_cast<double>(parts.roles.site.bytes);
  const int pairs = parts.roles.pairs;
  const int directions = parts.roles.directions;
  if (collective) traits.series = {barrier_time, issue_time};
  traits.rank_metrics = [=](const Samples& own) {
    Metrics metrics = CaseTraits::time_only(own);
    if (metrics.empty()) return metrics;
    add_rates(metrics, "", directions, bytes);
    if (collective) metrics[barrier_time] = time_metric(own.at(barrier_time));
    return metrics;
  };
  traits.row_metrics = [=](const Samples& slowest, const Samples& /*mean*/, Row& row) {
    add_rates(row.metrics, "", pairs * directions, bytes);
    if (!collective) return add_rates(row.metrics, "pair_", directions, bytes);
    // Take the barriers' share from the busiest rank: the others' time in a barrier is mostly spent
    // waiting for it.
    Series in_barriers = slowest.at("time");
    for (std::size_t index = 0; index < in_barriers.size(); ++index)
      in_barriers[index] -= slowest.at(issue_time)[index];
    row.metrics["barrier_share"] = ratio_metric(in_barriers, slowest.at("time"));
    note_slowest_rank(row);
  };
}

void describe(const PatternParts& parts, CaseTraits& traits) {
  const Case& planned = parts.planned;
  const std::size_t window = parts.slots.size();
  traits.step = window;
  traits.takes_part_steps = true;
  facts::window.set(traits.resolved, window);
  if (posts_all(planned)) traits.iterations = window;
  if (const auto asked = axes::window.find(planned.key); asked && asked->count > window) {
    traits.warnings.emplace_back(
        fmt::format("--window {} runs as {} on {}, since {}; no limit passes on such a row",
                    *asked->count, window, planned.key.backend,
                    planned.iterations == window ? "a sample has no more --iterations"
                                                 : "its queues hold no more"));
  }
  if (const std::size_t queue = parts.backend.limits().in_flight; window > queue) {
    traits.warnings.emplace_back(fmt::format(
        "--window all posts {} operations, of which {} takes {} at a time; the others wait in "
        "wirelap's own queue",
        window, planned.key.backend, queue));
  }
  if (parts.portable && window > 1 && axes::wait.of(planned) == Wait::native) {
    facts::wait.set(traits.resolved, Waited::by_polling);
    traits.warnings.emplace_back(
        "--wait native runs as poll where several portable operations are in flight; no limit "
        "passes on such a row");
  }
  if (traits.arrives_late && !parts.backend.limits().flushes_in_order) {
    traits.warnings.emplace_back(planned.key.backend +
                                 " does not order writes, so with --completion local the clock may "
                                 "stop before the last have arrived; leave the option out");
  }
  if (axes::buffers.of(planned) == axes::Buffers::shared) {
    traits.warnings.push_back(
        make_warning(WarningCode::shared_buffers,
                     "and is outside the MPI standard; the default is distinct", "--buffers"));
  }
  describe_metrics(parts, traits);
}

}  // namespace

const PatternInfo pattern_info{.use = use, .describe = describe, .times_operation_alone = true};

std::size_t windows_between_barriers(const PatternParts& parts) {
  const OperationInfo& info = parts.operation.info;
  if (info.shape != Shape::collective || info.keeps_in_step) return SIZE_MAX;
  // Small windows share a barrier, which keeps its cost out of the figure.
  const std::size_t operations =
      std::min(usual_window,
               most_ahead(parts.planned, parts.operation, parts.portable, parts.backend.limits()));
  return std::max<std::size_t>(1, operations / parts.slots.size());
}

CaseKernelFactory by_direction(CaseKernelFactory one_way, CaseKernelFactory both_ways) {
  return [one = std::move(one_way), both = std::move(both_ways)](Backend& backend,
                                                                 const Case& planned) {
    if (!axes::bidirectional.of(planned)) return one(backend, planned);
    if (both) return both(backend, planned);
    throw Unsupported(planned.key.op + " goes one way at a time; leave out --bidirectional");
  };
}

Test Entry::test() {
  return {
      .name = name,
      .summary = "Operations back to back: bandwidth and message rate",
      .by_default = true,
      .plan =
          [](const PlanRequest& request) { return plan_pattern(request, pattern_info, refine); },
      .view = view(),
      .axes = pattern_axes({axes::window, window_of_all, axes::bidirectional, axes::acknowledge,
                            axes::opening_fence, axes::buffers, axes::tail}),
      .units = pattern_units({{"pair_bandwidth", "B/s"},
                              {"pair_rate", "1/s"},
                              {barrier_time, "s"},
                              {"barrier_share", "1"}}),
      .facts = pattern_facts({facts::window, facts::wait, facts::iterations}),
      .participants = pattern_participants,
      .compared_by = [](const CaseKey& key) { return key.bytes < 4096U ? "rate" : "bandwidth"; }};
}

}  // namespace wirelap::detail::flood_test
