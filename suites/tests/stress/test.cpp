#include "test.hpp"

#include <algorithm>

#include "answers/differences.hpp"
#include "answers/headlines.hpp"
#include "planning.hpp"

namespace wirelap::detail::stress_test {
namespace {

std::vector<Group> plan(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (settings.has(axes::duration) && settings.has(axes::iterations))
    throw UsageError("--iterations fixes how long stress runs, and so does --duration; give one");
  std::vector<Size> sizes = chosen_sizes(settings);
  if (!settings.has(axes::sizes)) std::ranges::reverse(sizes);
  const int ranks = request.placement.ranks();
  std::vector<Group> groups;
  for (Case model : request.cases(*request.operations.front())) {
    model.shares_memory = false;
    model.skip = without_two_ranks(ranks);
    const int blocks = axes::partners.of(model) == axes::Partners::alltoall ? ranks : 1;
    for (const Size size : sizes) {
      model.key.bytes = model.demands.message = size.bytes;
      model.memory = 2 * static_cast<double>(size.bytes) * blocks +
                     4 * static_cast<double>(axes::align.of(model));
      Sampling& sampling = groups.emplace_back(request.group(model)).sampling;
      sampling.endures = true;
      sampling.time = settings.value(axes::duration);
      sampling.time_option = "--duration";
    }
  }
  return groups;
}

View view() {
  std::vector<Column> details;
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    details.push_back({mode == Mode::blocking ? "b step" : "nb step", "time", mode});
    details.push_back({"worst", "worst_time", mode});
    details.push_back({"per rank", "rank_bandwidth", mode});
  }
  return {.panels = {{"summed bandwidth in MB/s", side_by_side("bandwidth")},
                     {"us per step, also in the worst interval, and MB/s per rank", details}},
          .charts = {{Chart::curves, "summed bandwidth", "bandwidth"},
                     {Chart::curves, "time per step", "time"}},
          .noted = {"partners"},
          .answers = [](Rows rows) { return compare_series(split_series(rows)); },
          .headlines = [](Rows rows) { return peak_bandwidths(split_series(rows), "summed MB/s"); },
          .headline_notes = {of_better_mode}};
}

}  // namespace

Test Entry::test() {
  return {.name = name,
          .summary = "All ranks exchange at once; with a long --duration, a soak test",
          .operations = {{.name = "exchange",
                          .summary = "A send and a receive together",
                          .by_default = true}},
          .plan = plan,
          .view = view(),
          .axes = {axes::sizes, axes::partners, axes::no_shift, axes::align, axes::duration,
                   axes::precision, axes::iterations, axes::samples, axes::warmup, axes::passes},
          .units = {{"rank_bandwidth", "B/s"}}};
}

}  // namespace wirelap::detail::stress_test
