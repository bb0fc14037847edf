#include "test.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "facts.hpp"
#include "parts/headlines.hpp"
#include "parts/participants.hpp"
#include "parts/planning.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail::datatype_test {
namespace {

/// Returns why no buffer can have this shape, or "" if one can.
std::string impossible(const Strided& shape) {
  if (shape.block > shape.stride) {
    return fmt::format("--block: blocks of {} doubles would overlap at a --stride of {}",
                       shape.block, shape.stride);
  }
  const double doubles = static_cast<double>(shape.count) * static_cast<double>(shape.stride);
  return doubles < 1e18 ? "" : "--count times --stride is too large for 63 bits of bytes";
}

/// Returns a group with a case for each method, all on the shape of `model`.
Group group_of(const PlanRequest& request, Case model) {
  const Strided shape = shape_of(model);
  const auto count = static_cast<double>(shape.count);
  model.skip = impossible(shape);
  if (model.skip.empty()) {
    model.key.bytes = model.demands.message = shape.payload();
    model.skip = without_two_ranks(request.placement.ranks());
  }
  std::vector<Case> models;
  for (const OperationEntry* method : request.operations) {
    model.key.op = method->name;
    // A rank has two strided buffers and two packed ones, and with iovec a record for each block.
    model.memory = 2 * sizeof(double) * count * static_cast<double>(shape.stride + shape.block) +
                   (method->name == "iovec" ? 256 * count : 0);
    models.push_back(model);
  }
  Group group = request.group(models);
  group.compare("vs_contiguous", [](CaseKey& key) { key.op = "contiguous"; });
  return group;
}

std::vector<Group> plan(const PlanRequest& request) {
  const std::vector<Case> shapes = request.cases(*request.operations.front());
  const auto possible = [](const Case& model) { return impossible(shape_of(model)).empty(); };
  if (std::ranges::none_of(shapes, possible))
    throw UsageError(impossible(shape_of(shapes.front())));
  std::vector<Group> groups;
  for (const Case& model : shapes) groups.push_back(group_of(request, model));
  return groups;
}

/// Names the fastest method, and with it all that are not surely over 10% slower.
std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (RowSeries& series : split_series(rows)) {
    std::erase_if(series.rows, [](const Row* row) {
      return !row->value("vs_contiguous") || !row->metric("vs_contiguous")->ci;
    });
    const Row* best = surely_best(series.rows, "vs_contiguous");
    if (best == nullptr) continue;
    const Interval least = range_of(*best->metric("vs_contiguous"));
    Interval span = least;
    std::vector<std::string> methods;
    for (const Row* row : series.rows) {
      const Interval own = range_of(*row->metric("vs_contiguous"));
      if (own.low > 1.1 * least.high) continue;
      add_once(methods, row->key.op);
      span = hull_of(span, own);
    }
    sentences.push_back(fmt::format("On {} the fastest is {}, at {} times the contiguous time.",
                                    series.name, join(methods, " or "), span_text(span)));
  }
  return sentences;
}

Participants participants(const Row& row, const Placement& placement) {
  return participants_in(axes::pairs.find(row).value_or(default_pairs(placement)), placement);
}

View view() {
  return {.panels = {{"half a round trip in us, and over contiguous",
                      {{"blocking", "time", Mode::blocking, Shown::with_interval},
                       {"ratio", "vs_contiguous", Mode::blocking},
                       {"nonblocking", "time", Mode::nonblocking, Shown::with_interval},
                       {"ratio", "vs_contiguous", Mode::nonblocking}}},
                     {"payload bandwidth in MB/s, and in the best sample",
                      {{"blocking", "bandwidth", Mode::blocking},
                       {"best", "best_bandwidth", Mode::blocking},
                       {"nonblocking", "bandwidth", Mode::nonblocking},
                       {"best", "best_bandwidth", Mode::nonblocking}}}},
          .axis = "method",
          .line = [](const Row& row) { return row.key.op; },
          .line_names_op = true,
          .noted = {facts::pairs, facts::across_hosts, facts::idle_ranks, facts::messages},
          .findings = findings};
}

}  // namespace

Test Entry::test() {
  constexpr std::array summaries{
      "The same payload without gaps: the best case",       "One MPI vector type",
      "Items of a struct type, resized to the stride",      "MPI_Pack and MPI_Unpack",
      "The library's scatter-gather calls, on ofi and ucx", "Copied by hand on both sides",
      "A round trip for each double: the worst case"};
  std::vector<OperationEntry> methods;
  for (std::size_t method = 0; method < summaries.size(); ++method)
    methods.push_back({method_names[method], summaries[method], "", true});
  return {.name = name,
          .summary = "Ping-pong of strided data, by each way to move it",
          .operations = methods,
          .plan = plan,
          .view = view(),
          .axes = axes::with_sampling({axes::pairs, axes::count, axes::stride, axes::block}),
          .units = {{"best_time", "s"},
                    {"best_bandwidth", "B/s"},
                    {"pair_bandwidth", "B/s"},
                    {"vs_contiguous", "1"}},
          .participants = in_whole_job(participants)};
}

}  // namespace wirelap::detail::datatype_test
