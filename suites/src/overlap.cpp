#include <fmt/format.h>

#include <cmath>
#include <wirelap/suites/patterns/overlap.hpp>

#include "tests.hpp"
#include "text/number.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

/// The shorter of the two times must be worth this many reads of the clock.
constexpr double least_clock_costs = 10;
/// An interval wider than this says nothing about whether there is overlap.
constexpr double widest_interval = 0.5;

struct WorkAmount {
  double amount = 1;
  bool relative = true;  ///< A multiple of the communication, or else seconds.

  [[nodiscard]] std::string text() const {
    return relative ? fmt::format("{}x", amount) : fmt::format("{:.9g}us", amount * 1e6);
  }
};

WorkAmount parse_work(std::string_view text) {
  const std::optional<Quantity> quantity = split_quantity(text);
  const std::string unit = quantity ? lower_case(quantity->unit) : "";
  if (unit == "x" && quantity->number > 0 && quantity->number <= 1e6)
    return {quantity->number, true};
  try {
    return {seconds(parse_duration(text)), false};
  } catch (const UsageError&) {
    throw UsageError(fmt::format(
        "'{}' is no amount of work; write a multiple of the communication, as in 0.5x, or a "
        "duration, as in 100us, above zero",
        text));
  }
}

std::string default_side(const OperationInfo& info) {
  return info.shape == Shape::one_sided ? "origin" : "both";
}

std::vector<Group> plan_overlap(const PlanRequest& request) {
  const Options& options = request.options;
  const Duration timeout = options.get("timeout", "60s", parse_duration);
  const auto each = [&](const char* name, const char* otherwise, auto parse) {
    return options.get(name, otherwise, [&](std::string_view list) {
      std::vector<std::string> values;
      for (const std::string& item : split(list, ',')) add_once(values, parse(item));
      return values;
    });
  };
  const auto works = each("work", "1x", [&](const std::string& item) {
    const WorkAmount work = parse_work(item);
    if (!work.relative && work.amount >= seconds(timeout)) {
      throw UsageError(fmt::format("'{}' would look like a hang; raise --timeout", item));
    }
    return work.text();
  });
  const auto polls = each("polls", "0", [](const std::string& item) {
    return std::to_string(parse_count(item, 0, 1'000'000));
  });
  const std::string side = options.choice("side", {"both", "origin", "target"});
  const bool memory = options.choice("kernel", {"compute", "memory"}) == "memory";

  const auto variations = [&](const detail::OperationRecord& operation) {
    std::vector<Fields> all;
    for (const std::string& work : works) {
      for (const std::string& count : polls) {
        Fields& params = all.emplace_back();
        if (work != "1x") params["work"] = work;
        if (count != "0") params["polls"] = parse_count(count);
        if (memory) params["kernel"] = "memory";
        if (options.has("side") && side != default_side(operation.info)) params["side"] = side;
      }
    }
    return all;
  };
  std::vector<Group> groups = plan_pattern(request, variations, one_slot);
  const auto has_sides = [](const OperationEntry* entry) {
    const OperationInfo& info = std::any_cast<const detail::OperationRecord*>(entry->details)->info;
    return info.shape != Shape::collective || info.rooted;
  };
  if (side != "both" && std::ranges::none_of(request.operations, has_sides)) {
    throw UsageError(fmt::format("--side: {} has no root, so it takes only both",
                                 request.operations.front()->name));
  }
  for (Group& group : groups) {
    for (Case& planned : group.cases) planned.memory += memory ? detail::Work::memory_bytes : 0;
  }
  return groups;
}

}  // namespace

detail::OverlapRig::OverlapRig(Backend& backend, const Case& planned,
                               const OperationRecord& operation)
    : Rig(backend, planned, operation, false),
      polls_(parse_count(text_of(key_.params, "polls", "0"), 0)) {
  const OperationInfo& info = operation.info;
  const std::string side = text_of(key_.params, "side", default_side(info));
  bool is_origin = leads_;
  if (info.shape == Shape::collective) {
    const std::string root = text_of(key_.params, "root", "0");
    if (side != "both" && (!info.rooted || root == "rotate")) {
      throw Unsupported("without one fixed root, only --side both has a meaning");
    }
    is_origin = site_.origin;
  }
  computes_ = !idles() && (side == "both" || is_origin == (side == "origin"));
  traits_.resolved["side"] = side;
  site_.repeats = 3;  // Alone, with the work, and once more to see where the time goes.
  if (portable_) {
    traits_.resolved["needs_polls"] = true;
    traits_.warnings.emplace_back(
        "a portable algorithm's later rounds start only when it is polled, on any fabric; see what "
        "--polls buys");
  }
}

void detail::OverlapRig::calibrate(const Kernel* like) {
  Job& job = backend_.job();
  time_the_start();
  if (key_.params.contains("kernel")) work_.use_memory();
  if (const auto* twin = dynamic_cast<const OverlapRig*>(like)) {
    // Both modes do the same work, or their ratio would mean nothing.
    steps_per_stretch_ = twin->steps_per_stretch_;
  } else {
    const auto median_of = [&](std::size_t trials, auto measure) {
      std::vector<double> times(trials);
      for (double& time : times) time = job.max(measure());
      return median(times);
    };
    const WorkAmount work = parse_work(text_of(key_.params, "work", "1x"));
    double wanted = work.amount;
    if (work.relative) {
      const double once = job.max(run(1, {}).elapsed);
      const auto iterations = static_cast<std::size_t>(std::clamp(500e-6 / once, 1.0, 50.0));
      wanted *= median_of(5, [&] { return run(iterations, {}).lanes[alone]; });
    }
    constexpr std::size_t trial_steps = 50'000;
    const double step = median_of(7, [&] { return time_work(trial_steps); }) / trial_steps;
    steps_per_stretch_ = static_cast<std::size_t>(
        std::max(1.0, std::round(wanted / step / static_cast<double>(polls_ + 1))));
  }
  traits_.resolved["work_steps"] = steps_per_stretch_ * (polls_ + 1);
}

Metrics detail::OverlapRig::report_rank(const Lanes& own) const {
  Metrics metrics = Rig::report_rank(own);
  if (metrics.empty()) return metrics;
  for (const auto& [name, lane] : {std::pair{"comm_time", alone},
                                   {"work_time", working},
                                   {"post_time", posting},
                                   {"poll_time", polling},
                                   {"wait_time", waiting}}) {
    metrics[name] = time_metric(own[lane]);
  }
  metrics["work_time"].better = Better::neither;

  std::vector<double> overlaps;
  for (std::size_t round = 0; round < own[together].size(); ++round) {
    const double comm = own[alone][round];
    const double work = own[working][round];
    overlaps.push_back((comm + work - own[together][round]) / std::min(comm, work));
  }
  Metric overlap = summarize(overlaps, "1", Better::higher);
  overlap.mean.reset();
  const ClockQuality clock = backend_.job().clock();
  const double shorter =
      std::min(metrics["comm_time"].value.value_or(0), metrics["work_time"].value.value_or(0));
  if (shorter <= least_clock_costs * std::max(clock.cost, clock.resolution) ||
      (overlap.ci && overlap.ci->high - overlap.ci->low > widest_interval)) {
    overlap = {.unit = "1", .better = Better::higher};
  }
  metrics["overlap"] = overlap;
  return metrics;
}

void detail::OverlapRig::report(const Lanes& slowest, const Lanes& /*mean*/, Row& row) const {
  row.metrics.merge(report_rank(slowest));
  if (row.value("overlap")) return;
  row.warnings.emplace_back(
      "overlap is not measurable where the operation or the work is too short for the clock or the "
      "noise; use larger --sizes, or raise --time");
}

Test overlap_test() {
  const auto line = [](const Row& row) {
    Fields swept;
    for (const char* name : {"work", "polls"}) {
      if (row.key.params.contains(name)) swept[name] = row.key.params.at(name);
    }
    return (swept.empty() ? "" : to_text(swept) + "  ") +
           (row.key.bytes ? format_size(*row.key.bytes) : "-");
  };
  return {
      .name = "overlap",
      .summary = "How much of an operation hides behind computation",
      .time = std::chrono::milliseconds(150),
      .options = pattern_options({
          {"work", "LIST",
           "The computation, as multiples of the communication or as durations: 0.5x,100us "
           "(default 1x)"},
          {"polls", "LIST", "Progress calls spread through the computation (default 0)"},
          {"side", "origin|target|both", "Who computes (default: origin for RMA, otherwise both)"},
          {"kernel", "compute|memory",
           "Whether the computation also competes for memory bandwidth"},
      }),
      .plan = plan_overlap,
      .view = {
          .panels = {{"overlap, and the nonblocking times in us",
                      {{"blocking", "overlap", Mode::blocking, Shown::percent},
                       {"nonblocking", "overlap", Mode::nonblocking, Shown::percent},
                       {"nb/b", "vs_blocking", Mode::nonblocking},
                       {"comm", "comm_time", Mode::nonblocking},
                       {"work", "work_time", Mode::nonblocking}}}},
          .charts = {{Chart::heat_map, "overlap", "overlap",
                      [](const Row& row) { return row.key.mode == Mode::nonblocking; }, "bytes",
                      [](const Row& row) {
                        const std::string polls = text_of(row.key.params, "polls");
                        return "work " + text_of(row.key.params, "work", "1x") +
                               (polls.empty() ? "" : ", polls " + polls);
                      },
                      [](const Row& row) {
                        return row.key.bytes ? format_size(*row.key.bytes) : "-";
                      }}},
          .line = line,
          .line_params = {"work", "polls"},
          .noted = {"pairs", "across_hosts", "idle_ranks", "side", "completion", "algorithm",
                    "grid", "bytes_per_call"},
          .findings = overlap_verdicts}};
}

}  // namespace wirelap
