#include "test.hpp"

#include <fmt/format.h>

#include <wirelap/suites/tests/overlap/test.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "parts/participants.hpp"
#include "parts/planning.hpp"
#include "recording.hpp"

namespace wirelap {

axes::Span axes::Span::parse(std::string_view text) {
  const std::vector<std::string> ends = split(text, ':');
  if (ends.size() != 2) throw UsageError(fmt::format("write '{}' as in 10s:20s", text));
  const bool is_from_start = ends[0] == "0" || parse_seconds(ends[0]) == 0;
  const Span read{is_from_start ? Duration{} : parse_duration(ends[0]), parse_duration(ends[1])};
  if (read.end <= read.start)
    throw UsageError(fmt::format("'{}' does not end after its start", text));
  return read;
}

Value axes::Span::stored() const {
  return fmt::format("{:.12g}s:{:.12g}s", seconds(start), seconds(end));
}

axes::Speedup axes::Speedup::parse(std::string_view text) {
  const std::optional<Quantity> quantity = split_quantity(text);
  if (!quantity || (!quantity->unit.empty() && lower_case(quantity->unit) != "x") ||
      quantity->number < 0.01 || quantity->number > 1e6)
    throw UsageError(
        fmt::format("'{}' is no factor from 0.01 to 1000000; write it as in 2 or 0.5", text));
  return {quantity->number};
}

Value axes::Speedup::stored() const { return fmt::format("{}", factor); }

}  // namespace wirelap

namespace wirelap::detail::replay_test {
namespace {

/// The fewest that give an interval, since each is a whole run of the application.
constexpr std::size_t usual_samples = 6;

Trace trace_for(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (!settings.has(axes::trace))
    throw UsageError("replay needs --trace, with what `wirelap record` saved");
  if (settings.has(axes::mode) && settings.values(axes::mode).size() < 2)
    throw UsageError("replay takes --calls recorded or --calls overlapped in place of --mode");
  if (settings.value(axes::verify_all))
    throw UsageError("replay checks every operation in runs of its own, and takes no --verify-all");
  Trace trace(settings.value(axes::trace));
  if (trace.ranks != request.placement.ranks()) {
    trace.refuse(fmt::format("has {}, and this job has {}; start as many as were recorded",
                             counted(static_cast<std::size_t>(trace.ranks), "rank"),
                             request.placement.ranks()));
  }
  for (const std::string& id : settings.values(axes::trace_id)) {
    if (lower_case(id) != trace.id)
      trace.refuse(fmt::format("is {}, and --trace-id asks for {}", trace.id, id));
  }
  return trace;
}

/// `model` with each value of `--calls`, and of the options that change the overlapped calls.
std::vector<Case> ways_to_call(const Case& model, const Settings& settings) {
  std::vector<Case> all;
  for (const axes::Calls calls : settings.values(axes::calls)) {
    std::vector<Case> own{model};
    axes::calls.set(own.front().key, calls);
    const auto sweep = [&](const auto& axis) {
      if (calls == axes::Calls::recorded || !settings.has(axis)) return;
      for (const Case& before : std::exchange(own, {})) {
        for (const auto& value : settings.values(axis))
          axis.set(own.emplace_back(before).key, value);
      }
    };
    sweep(axes::independent);
    sweep(axes::replay_polls);
    sweep(axes::order);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::vector<Group> plan(const PlanRequest& request) {
  const Trace trace = trace_for(request);
  std::vector<Group> groups;
  for (Case model : request.cases(*request.operations.front())) {
    model.skip = without_two_ranks(trace.ranks);
    axes::trace_id.set(model.key, trace.id);
    Group& group = groups.emplace_back(
        request.group(ways_to_call(model, request.settings), {}, [](const Case& planned) {
          return (planned.key.mode == Mode::blocking) ==
                 (axes::calls.of(planned) == axes::Calls::recorded);
        }));
    group.compare("vs_blocking", [](CaseKey& key) {
      key.mode = Mode::blocking;
      axes::wait.clear(key);
      for (const char* name : axes::of_calls) key.params.erase(name);
    });
    const axes::Span span = axes::span.find(model).value_or(axes::Span{});
    const Duration length = std::max(Duration{}, std::min(span.end, trace.length) - span.start);
    Sampling& sampling = group.sampling;
    sampling.samples = sampling.samples.value_or(usual_samples);
    sampling.time = length * static_cast<Duration::rep>(*sampling.samples);  // For the forecast.
    sampling.time_option.clear();
    sampling.iterations = sampling.passes = 1;
    sampling.warmup = 0;
  }
  return groups;
}

}  // namespace

Test Entry::test() {
  AnyAxis samples = axes::samples;
  samples.help = "Replays of each case";
  return {
      .name = name,
      .summary = "A recorded application, on this job's fabric",
      .operations = {{.name = operation, .summary = "The calls in --trace", .by_default = true}},
      .plan = plan,
      .expand = [](std::vector<Row>& rows,
                   const Placement&) { std::ranges::for_each(rows, overlap_test::add_gain); },
      .view = view(),
      .axes = {axes::trace, axes::trace_id, axes::span, axes::speedup, axes::calls,
               axes::independent, axes::replay_polls, axes::order, axes::samples, axes::precision},
      .units = {{comm_time, "s"},
                {work_vs_asked, "1"},
                {recorded_time, "s"},
                {uncovered, "1"},
                {"gain", "1"}},
      .participants = in_whole_job([](const Row& row, const Placement& placement) {
        return participants_in({first_ranks(row.key.ranks)}, placement);
      }),
      .load = load};
}

}  // namespace wirelap::detail::replay_test
