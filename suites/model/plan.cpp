#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "job/wire.hpp"
#include "parts/participants.hpp"
#include "parts/planning.hpp"
#include "plan/case_count.hpp"
#include "trials.hpp"

namespace wirelap {

template <>
inline constexpr auto wire::members<detail::model_test::Trial> = [] {
  using detail::model_test::Trial;
  return std::tuple(&Trial::link, &Trial::kind, &Trial::number, &Trial::sizes);
}();

}  // namespace wirelap

namespace wirelap::detail::model_test {
namespace {

/// Returns sizes from the smallest of `--sizes` to the largest, four for each doubling.
std::vector<std::uint64_t> curve_sizes(const Settings& settings) {
  std::vector<std::uint64_t> named;
  for (const axes::SizeRange& range : settings.values(axes::sizes))
    named.insert(named.end(), {range.first, range.last.value_or(range.first)});
  const auto [first, last] = std::ranges::minmax(named);
  std::vector<std::uint64_t> sizes{first};
  while (sizes.back() < last) {
    const std::uint64_t step = std::max<std::uint64_t>(1, std::bit_floor(sizes.back()) / 4);
    sizes.push_back(std::min(last, (sizes.back() / step + 1) * step));
  }
  return sizes;
}

/// Pairs rank 0 with the first rank of another host, or else with rank 1.
axes::Pairs first_link(const Placement& placement) {
  const auto elsewhere = std::ranges::find(placement.host_of, 1);
  if (elsewhere == placement.host_of.end()) return {{{0, 1}}};
  return {{{0, static_cast<int>(elsewhere - placement.host_of.begin())}}};
}

/// A case for each back end, mode and pairing, without a size.
std::vector<Case> links_to_model(const PlanRequest& request) {
  const Placement& placement = request.placement;
  std::vector<Case> links;
  for (Case model : request.cases(*request.operations.front())) {
    model.skip = without_two_ranks(placement.ranks());
    if (!axes::pairs.find(model)) axes::pairs.pass_to(model, first_link(placement));
    std::ranges::move(request.group(model).cases, std::back_inserter(links));
  }
  return links;
}

Group group_of(const PlanRequest& request, Case link, const Trial& trial) {
  Group group{.sampling = request.sampling};
  link.baselines.clear();
  trial_number.set(link.key, trial.number);
  const auto add = [&](Purpose kind, std::uint64_t bytes) -> Case& {
    purpose.set(link.key, kind);
    link.key.bytes = link.demands.message = bytes;
    link.memory = 2 * static_cast<double>(bytes) * static_cast<double>(slots_for(link));
    return group.cases.emplace_back(link);
  };
  for (const std::uint64_t bytes : trial.sizes) {
    const std::size_t before = group.cases.size();
    Case& added = add(trial.kind, bytes);
    if (trial.kind == Purpose::single) {
      add(Purpose::burst, bytes);
      if (before == 0) add(Purpose::spaced, bytes);
    } else if (before > 0) {
      added.baselines.push_back({"step", before - 1});
    }
  }
  CaseCount::add(group.cases.size(), request.placement.ranks());
  // Only the ratios between a probe's sizes are used, and drift cancels in them, so one pass does.
  if (trial.kind == Purpose::probe) group.sampling.passes = 1;
  return group;
}

}  // namespace

std::string link_of(CaseKey key) {
  key.bytes.reset();
  purpose.clear(key);
  trial_number.clear(key);
  return key.text();
}

Participants participants(const Row& row, const Placement& placement) {
  return participants_in(axes::pairs.find(row).value_or(first_link(placement)), placement);
}

std::string pack_trials(const std::vector<Trial>& trials) { return wire::pack(trials); }

std::vector<Group> plan(const PlanRequest& request) {
  std::vector<Trial> wanted;
  if (request.follow_up) wire::unpack(*request.follow_up, wanted);
  std::vector<Group> groups;
  for (const Case& link : links_to_model(request)) {
    if (!request.follow_up)
      groups.push_back(group_of(request, link, {.sizes = curve_sizes(request.settings)}));
    for (const Trial& trial : wanted) {
      if (trial.link == link_of(link.key)) groups.push_back(group_of(request, link, trial));
    }
  }
  return groups;
}

}  // namespace wirelap::detail::model_test
