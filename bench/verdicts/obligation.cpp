#include "verdicts/obligation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <wirelap/suites/axes.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap {
namespace {

/// The ends of a range. Sizes reach an end if they come as near to it as doubling can, either from
/// the range's start or from 1.
std::array<Range, 2> ends_of(const Range& range, bool of_bytes) {
  std::uint64_t first = range.low;
  std::uint64_t last = range.high;
  if (of_bytes && range.high > 0) {
    const std::uint64_t start = std::max<std::uint64_t>(range.low, 1);
    first = start > std::bit_floor(range.high) ? start : std::bit_ceil(start);
    last =
        std::clamp(std::bit_floor(range.high), start, start * std::bit_floor(range.high / start));
  }
  const auto text = [&](std::uint64_t end) {
    return of_bytes ? format_size(end) : std::to_string(end);
  };
  return {Range{text(range.low), range.low, first}, Range{text(range.high), last, range.high}};
}

}  // namespace

Obligation::Obligation(const Clause& clause, const Registry& registry, const ChosenParams& chosen)
    : registry_(registry), chosen_(chosen) {
  for (std::size_t dimension = 0; dimension < counted_keys.size(); ++dimension) {
    const auto found = clause.counts.find(counted_keys.at(dimension));
    if (found == clause.counts.end()) continue;
    Ranges& targets = targets_.at(dimension);
    for (const Range& range : found->second) {
      if (range.has_two_ends) {
        std::ranges::move(ends_of(range, dimension == 0), std::back_inserter(targets));
      } else {
        targets.push_back(range);
      }
    }
  }
}

std::string Obligation::series_of(CaseKey key) const {
  const bool counts_ranks = !targets_[1].empty() || !targets_[2].empty();
  key = chosen_.of(std::move(key), !counts_ranks);
  key.bytes.reset();
  // The sizes of a test without that option follow from its others.
  const Test* test = registry_.find_test(key.test);
  if (test != nullptr && std::ranges::count(test->axes, axes::sizes.name, &AnyAxis::name) == 0)
    key.params.clear();
  return counts_ranks || key.ranks == 0 ? key.text() : key.text_with_ranks();
}

void Obligation::add(const CaseRows& own, const Extent& extent) {
  if (std::ranges::all_of(targets_, &Ranges::empty)) return;
  series_[series_of(own.key)].push_back(
      {own.key.bytes.value_or(0), extent.ranks.value_or(0), extent.hosts().value_or(0)});
}

void Obligation::add_smaller(const CaseRows& own) {
  std::uint64_t& end = ends_of_logs_[series_of(own.key)];
  end = std::max(end, own.key.bytes.value_or(0));
}

std::optional<std::string> Obligation::first_unmet(const std::vector<Counts>& points,
                                                   std::size_t dimension) const {
  if (points.empty()) return "";
  if (dimension == counted_keys.size()) return std::nullopt;
  if (targets_.at(dimension).empty()) return first_unmet(points, dimension + 1);
  for (const Range& target : targets_.at(dimension)) {
    std::vector<Counts> within;
    std::ranges::copy_if(points, std::back_inserter(within),
                         [&](const Counts& point) { return target.holds(point.at(dimension)); });
    if (const std::optional<std::string> rest = first_unmet(within, dimension + 1))
      return fmt::format("{} {}{}{}", counted_keys.at(dimension), target.text,
                         rest->empty() ? "" : " and ", *rest);
  }
  return std::nullopt;
}

std::vector<std::string> Obligation::gaps() const {
  std::vector<std::string> gaps;
  for (const auto& [name, points] : series_) {
    if (const std::optional<std::string> unmet = first_unmet(points, 0))
      gaps.push_back(fmt::format("{} has no row with {}", name, *unmet));
  }
  for (const auto& log : ends_of_logs_) {
    const auto is_beyond = [&](const Range& target) { return target.low > log.second; };
    if (!series_.contains(log.first) && std::ranges::any_of(targets_[0], is_beyond))
      gaps.push_back(
          fmt::format("the log of {} ends at {} bytes", log.first, format_size(log.second)));
  }
  return gaps;
}

}  // namespace wirelap
