#include <fmt/format.h>

#include <wirelap/suites/add_operation.hpp>

#include "settings.hpp"
#include "tests.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

constexpr std::uint64_t widest_window = 100'000'000;
/// Portable collectives in flight need a tag each, and a fast rank may be a window ahead.
constexpr std::size_t most_portable_in_flight = 8192;

std::vector<Group> plan_flood(const PlanRequest& request) {
  const Options& options = request.options;
  Fields params;
  const auto window = options.get_if_given("window", [](std::string_view text) -> Value {
    return text == "all" ? Value(text) : Value(parse_count(text, 1, widest_window));
  });
  if (window) params["window"] = *window;
  const std::optional<std::size_t> iterations = request.sampling.iterations;
  if (window == Value("all") && iterations && iterations != default_iterations_of_all) {
    params["iterations"] = *iterations;
  }
  if (options.choice("buffers", {"distinct", "shared"}) == "shared") params["buffers"] = "shared";
  const auto variations = [&](const detail::OperationRecord& operation) {
    Fields own = params;
    const Shape shape = operation.info.shape;
    if (options.has("bidirectional") && (shape == Shape::message || shape == Shape::one_sided)) {
      own["bidirectional"] = true;
    }
    return std::vector{own};
  };
  const auto slots = [&](const CaseKey& key, const detail::OperationRecord& operation) {
    return std::min(wanted_window(key, operation), iterations.value_or(Limits::unlimited));
  };
  return plan_pattern(request, variations, slots);
}

std::vector<std::string> flood_findings(Rows rows) {
  if (std::ranges::any_of(rows, [](const Row* row) { return is_collective(*row); })) {
    return name_slowest_ranks(rows);
  }
  std::vector<std::string> parts;
  for (const auto& series : by_series(rows)) {
    const Row& best =
        **std::ranges::max_element(series, {}, [](auto* row) { return row->value("rate"); });
    const std::optional<double> rate = best.value("rate");
    if (!rate) continue;
    parts.push_back(fmt::format("{} on {} ({}, {} B)", format_number(*rate / 1e6), series_of(best),
                                name_of(best.key.mode), format_size(best.key.bytes.value_or(0))));
  }
  if (parts.empty()) return {};
  return {"Peak rate in millions/s: " + join(parts) + "."};
}

}  // namespace

KernelFactory detail::one_way_or_both(KernelFactory one_way, KernelFactory both_ways) {
  return [one = std::move(one_way), both = std::move(both_ways)](Backend& backend,
                                                                 const Case& planned) {
    if (!planned.key.params.contains("bidirectional")) return one(backend, planned);
    if (both) return both(backend, planned);
    throw Unsupported(planned.key.op + " goes one way at a time; leave out --bidirectional");
  };
}

detail::FloodRig::FloodRig(Backend& backend, const Case& planned, const OperationRecord& operation)
    : Rig(backend, planned, operation, planned.key.params.contains("bidirectional")) {
  const Limits& limits = backend.limits();
  depth_ = wanted_window(key_, operation);
  if (text_of(key_.params, "window") == "all") {
    traits_.iterations = depth_;
  } else {
    depth_ = std::min({depth_, limits.in_flight, planned.iterations.value_or(depth_)});
  }
  if (portable_) {
    // Collectives overtake each other, so a rank may hold an unexpected message from each.
    const std::size_t most = std::min(most_portable_in_flight,
                                      site_.ranks > 2 && operation.info.shape == Shape::collective
                                          ? std::min(limits.unexpected, limits.in_flight)
                                          : Limits::unlimited);
    if (traits_.iterations && depth_ > most) {
      throw Unsupported(
          fmt::format("{} can keep at most {} portable operations in flight; lower --iterations",
                      key_.backend, most));
    }
    depth_ = std::min(depth_, most);
    if (key_.params.contains("wait") && depth_ > 1)
      traits_.resolved["wait"] = "poll, while several are in flight";
  }
  if (site_.completion == Completion::local && !limits.flushes_in_order) {
    traits_.warnings.push_back(
        key_.backend +
        " does not order writes, so with --completion local the clock may stop "
        "before the last have arrived; leave the option out");
  }
  traits_.step = depth_;
  traits_.resolved["window"] = depth_;
  if (key_.params.contains("buffers")) {
    traits_.warnings.emplace_back(
        "--buffers shared flatters caches and is outside the MPI standard; the default is "
        "distinct");
  }
}

Metrics detail::FloodRig::report_rank(const Lanes& own) const {
  Metrics metrics = Rig::report_rank(own);
  if (metrics.empty()) return metrics;
  const Metric& time = metrics["time"];
  metrics["rate"] = per_second(directions_, time, "1/s");
  if (site_.bytes > 0) metrics["bandwidth"] = per_second(payload(), time, "B/s");
  if (operation_.info.shape == Shape::collective) {
    metrics["barrier_time"] = time_metric(own[barrier_lane]);
  }
  return metrics;
}

void detail::FloodRig::report(const Lanes& slowest, const Lanes& /*mean*/, Row& row) const {
  const Metric& time = row.metrics["time"];
  row.metrics["rate"] = per_second(pairs_ * directions_, time, "1/s");
  if (site_.bytes > 0) row.metrics["bandwidth"] = per_second(pairs_ * payload(), time, "B/s");
  if (operation_.info.shape == Shape::collective) {
    row.metrics["barrier_share"] = ratio_metric(slowest[barrier_lane], slowest[0]);
    note_slowest_rank(row);
    return;
  }
  row.metrics["pair_rate"] = per_second(directions_, time, "1/s");
  if (site_.bytes > 0) row.metrics["pair_bandwidth"] = per_second(payload(), time, "B/s");
}

Test flood_test() {
  const auto by_time = [](const Row& row) {
    return is_collective(row) || row.key.bytes.value_or(0) == 0;
  };
  return {.name = "flood",
          .summary = "Operations back to back: bandwidth and message rate",
          .by_default = true,
          .options = pattern_options({
              {"window", "N|all", "Operations in flight (default 64, and at most 64 MiB)"},
              {"bidirectional", "", "Flood both ways at once"},
              {"buffers", "distinct|shared",
               "A buffer for each operation in flight (default), or one for all"},
          }),
          .plan = plan_flood,
          .view = {.panels = {{"time per operation in us", side_by_side("time"), by_time},
                              {"bandwidth in MB/s", side_by_side("bandwidth"),
                               [=](const Row& row) { return !by_time(row); }}},
                   .charts = {{Chart::curves, "bandwidth", "bandwidth"},
                              {Chart::curves, "operations", "rate"},
                              {Chart::ranks, "time per operation", "time", is_collective}},
                   .noted = {"pairs", "across_hosts", "idle_ranks", "window", "completion",
                             "algorithm", "grid", "bytes_per_call"},
                   .findings = flood_findings}};
}

}  // namespace wirelap
