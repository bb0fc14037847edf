#include <fmt/format.h>

#include <algorithm>

#include "base/number.hpp"
#include "base/words.hpp"
#include "parts/pattern_plan.hpp"
#include "test.hpp"

namespace wirelap {

axes::WorkAmount axes::WorkAmount::parse(std::string_view text) {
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

Value axes::WorkAmount::stored() const {
  return relative ? fmt::format("{}x", amount) : fmt::format("{:.9g}us", amount * 1e6);
}

}  // namespace wirelap

namespace wirelap::detail::overlap_test {
namespace {

bool has_sides(const OperationInfo& info) { return info.shape != Shape::collective || info.rooted; }

void refine(Case& planned, const OperationRecord& operation) {
  if (axes::work_kind.of(planned) == axes::WorkKind::memory) planned.memory += Work::memory_bytes;
  const bool one_side = axes::side.find(planned).value_or(axes::Side::both) != axes::Side::both;
  const bool without_origin = !has_sides(operation.info) || axes::root.of(planned).rotates;
  if (one_side && without_origin && planned.skip.empty())
    planned.skip = "without one fixed root, only --side both has a meaning";
}

}  // namespace

void refuse_endless_work(const Settings& settings) {
  for (const axes::WorkAmount& work : settings.values(axes::work)) {
    if (work.relative || work.amount < seconds(settings.value(axes::timeout))) continue;
    throw UsageError(fmt::format("--work: {} would look like a hang; raise --timeout",
                                 format_seconds(work.amount)));
  }
}

std::vector<Group> plan(const PlanRequest& request) {
  const Settings& settings = request.settings;
  refuse_endless_work(settings);
  std::vector<Group> groups = plan_pattern(request, pattern_info, refine);
  const auto takes_a_side = [](const OperationEntry* entry) {
    return has_sides(record_in(*entry)->info);
  };
  if (settings.has(axes::side) &&
      std::ranges::count(settings.values(axes::side), axes::Side::both) == 0 && !groups.empty() &&
      std::ranges::none_of(request.operations, takes_a_side)) {
    throw UsageError(fmt::format("--side: {} has no root, so it takes only both",
                                 request.operations.front()->name));
  }
  return groups;
}

}  // namespace wirelap::detail::overlap_test
