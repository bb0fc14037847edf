#include "test.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "facts.hpp"
#include "parts/differences.hpp"
#include "parts/headlines.hpp"
#include "parts/participants.hpp"
#include "parts/planning.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail::stress_test {
namespace {

/// Only a batch much longer than a barrier has all ranks exchanging for nearly all of it.
constexpr Duration shortest_batch_of_pattern = std::chrono::milliseconds(1);

std::vector<Size> sizes_for(const Case& model, const Settings& settings) {
  std::vector<Size> sizes = chosen_sizes(settings);
  if (settings.has(axes::sizes)) return sizes;
  if (is_random(model.key)) return {{1 << 20, true}, {32 << 10, true}, {8, true}};
  std::ranges::reverse(sizes);
  return sizes;
}

/// Sets how many messages `model` has in flight, if they are large enough to need a handshake.
void choose_in_flight(Case& model) {
  constexpr std::uint64_t largest_alone = 32 << 10;
  constexpr std::uint64_t bytes_in_flight = 8 << 20;
  const std::uint64_t bytes = model.key.bytes.value_or(0);
  if (!is_random(model.key) || bytes <= largest_alone) return;
  model.demands.backlog = std::clamp<std::uint64_t>(bytes_in_flight / bytes, 1, 8);
  in_flight.set(model.key, model.demands.backlog);
}

/// Blocking calls cannot keep large messages from taking turns. Such a case is left out, or is a
/// skipped row if the mode was named.
Group group_of(const PlanRequest& request, const Case& model) {
  const auto takes_turns = [](const Case& planned) {
    return planned.key.mode == Mode::blocking && in_flight.find(planned);
  };
  const auto skip = [&](Case& planned) {
    if (!takes_turns(planned) || !planned.skip.empty()) return;
    planned.skip =
        "in blocking calls, messages over 32K to random partners can take turns with those that "
        "come back, which halves the figure; use --mode nonblocking";
  };
  return request.group(std::span(&model, 1), skip, [&](const Case& planned) {
    return request.settings.has(axes::mode) || !takes_turns(planned);
  });
}

/// Adds a group for `model`, or one for each of its random patterns.
void add_groups(const PlanRequest& request, Case model, std::vector<Group>& groups) {
  const bool random = is_random(model.key);
  const std::uint64_t count = random ? axes::patterns.of(model) : 1;
  for (std::uint64_t number = 1; number <= count; ++number) {
    if (random) pattern_number.set(model.key, number);
    Sampling& sampling = groups.emplace_back(group_of(request, model)).sampling;
    sampling.soaks = true;
    sampling.time = request.settings.value(axes::duration) / static_cast<Duration::rep>(count);
    sampling.time_option = "--duration";
    if (!random) continue;
    sampling.shortest_batch = shortest_batch_of_pattern;
    sampling.time = std::max(sampling.time, 10 * shortest_batch_of_pattern);
  }
}

std::vector<Group> plan(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (settings.has(axes::duration) && settings.has(axes::iterations))
    throw UsageError("--iterations fixes how long stress runs, and so does --duration; give one");
  const int ranks = request.placement.ranks();
  std::vector<Group> groups;
  for (Case model : request.cases(*request.operations.front())) {
    model.shares_memory = false;
    model.skip = without_two_ranks(ranks);
    const int blocks = blocks_in_buffer(axes::partners.of(model), ranks);
    for (const Size size : sizes_for(model, settings)) {
      Case sized = model;
      sized.key.bytes = sized.demands.message = size.bytes;
      choose_in_flight(sized);
      const std::uint64_t block = size.bytes * in_flight.find(sized).value_or(1);
      sized.memory =
          2 * static_cast<double>(block) * blocks + 4 * static_cast<double>(axes::align.of(model));
      add_groups(request, sized, groups);
    }
  }
  return groups;
}

std::function<bool(const Row&)> has_partners(axes::Partners partners) {
  return [partners](const Row& row) { return axes::partners.of(row) == partners; };
}

/// Names the pattern if the row has one. Patterns stay unmerged in a run that was cut short, and in
/// Google Benchmark.
std::string line_of_row(const Row& row) {
  const std::optional<std::uint64_t> number = pattern_number.find(row);
  const std::optional<std::uint64_t> messages = in_flight.find(row);
  return format_size(row.key.bytes.value_or(0)) +
         (messages ? fmt::format(", {} in flight", *messages) : "") +
         (number ? fmt::format(", pattern {}", *number) : "");
}

std::vector<Headline> headlines(Rows rows) {
  if (!is_random(rows.front()->key)) return peak_bandwidths(split_series(rows), "summed MB/s");
  if (pattern_number.find(*rows.front())) return {};
  return highest(split_series(rows), rank_bandwidth, "MB/s per rank");
}

View view() {
  std::vector<Column> details, spread;
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    details.push_back({mode == Mode::blocking ? "b step" : "nb step", "time", mode});
    details.push_back({"worst", "worst_time", mode});
    details.push_back({"per rank", rank_bandwidth, mode});
    spread.push_back(
        {mode == Mode::blocking ? "b worst" : "nb worst", worst_pattern_bandwidth, mode});
    spread.push_back({mode == Mode::blocking ? "b best" : "nb best", best_pattern_bandwidth, mode});
  }
  const auto in_pairs = has_partners(axes::Partners::random_pairs);
  const auto in_ring = has_partners(axes::Partners::random_ring);
  const auto at_random = [](const Row& row) { return is_random(row.key); };
  return {
      .panels =
          {{"effective bisection bandwidth, in MB/s per rank and direction",
            side_by_side(rank_bandwidth), in_pairs, false,
            "Each is the mean over the ranks, and over the pairings unless its line names one."},
           {"MB/s that each rank sends, to both of its neighbours together",
            side_by_side(rank_bandwidth), in_ring, false,
            "Each is the slowest rank's: the geometric mean over the rings, unless its line names "
            "one."},
           {"MB/s per rank in the worst and the best pattern", spread, at_random},
           {"us for a message to each partner, on the slowest rank", in_both_modes("time"),
            at_random},
           {"summed bandwidth in MB/s", side_by_side("bandwidth"), std::not_fn(at_random)},
           {"us per step, also in the worst interval, and MB/s per rank", details,
            std::not_fn(at_random)}},
      .charts = {{Chart::curves, "effective bisection bandwidth per rank", rank_bandwidth,
                  in_pairs},
                 {Chart::curves, "bandwidth per rank", rank_bandwidth, in_ring},
                 {Chart::curves, "summed bandwidth", "bandwidth"},
                 {Chart::curves, "time per step", "time"}},
      .line = line_of_row,
      .line_params = {pattern_number.name, in_flight.name},
      .noted = {facts::partners, facts::patterns, facts::seed, facts::across_hosts,
                facts::ranks_left_out},
      .answers = [](Rows rows) { return compare_series(split_series(rows)); },
      .headlines = headlines,
      .headline_notes = {of_better_mode}};
}

}  // namespace

Test Entry::test() {
  AnyAxis seed = axes::seed;
  seed.applies = axes::patterns.applies;
  return {
      .name = name,
      .summary =
          "All ranks exchange at once: rings, bisection, or with a long --duration a soak test",
      .operations = {{.name = "exchange",
                      .summary = "A send and a receive together",
                      .by_default = true}},
      .plan = plan,
      .conclude = merge_patterns,
      .view = view(),
      .axes = {axes::sizes, axes::partners, axes::patterns, seed, axes::no_shift, axes::align,
               axes::duration, axes::precision, axes::iterations, axes::samples, axes::warmup,
               axes::passes, axes::memory_kinds, axes::device, in_flight},
      .units = {{rank_bandwidth, "B/s"},
                {worst_pattern_bandwidth, "B/s"},
                {best_pattern_bandwidth, "B/s"}},
      .participants = in_whole_job([](const Row& row, const Placement& placement) {
        return exchanging_ranks(row.key, placement);
      }),
      .compared_by = [](const CaseKey& key) { return key.bytes > 0U ? rank_bandwidth : "time"; }};
}

}  // namespace wirelap::detail::stress_test
