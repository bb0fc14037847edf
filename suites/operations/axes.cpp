#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <numeric>
#include <set>
#include <wirelap/suites/axes.hpp>

#include "base/words.hpp"

namespace wirelap {

const detail::OperationRecord* detail::record_in(const OperationEntry& entry) {
  const auto* record = std::any_cast<const OperationRecord*>(&entry.details);
  return record != nullptr ? *record : nullptr;
}

std::uint64_t detail::parse_alignment(std::string_view text) {
  const std::uint64_t bytes = parse_size(text);
  if (std::has_single_bit(bytes) && bytes <= 1U << 30) return bytes;
  throw UsageError(
      fmt::format("'{}' is no power of two up to 1G; use one such as 1, 64 or 4K", text));
}

axes::SizeRange axes::SizeRange::parse(std::string_view text) {
  const std::vector<Size> all = parse_sizes(text);
  if (all.front().named) return all.front().bytes;
  return {all.front().bytes, parse_size(text.substr(text.find(':') + 1))};
}

Value axes::SizeRange::stored() const {
  return last ? fmt::format("{}:{}", format_size(first), format_size(*last)) : format_size(first);
}

axes::Pairs axes::Pairs::parse(std::string_view text) {
  std::set<int> taken;
  const auto take = [&](const std::string& word) {
    const auto rank = static_cast<int>(parse_count(word, 0, INT_MAX));
    if (!taken.insert(rank).second) throw UsageError(fmt::format("rank {} is named twice", rank));
    return rank;
  };
  Pairs parsed;
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> ends = split(item, ':');
    if (ends.size() != 2)
      throw UsageError(fmt::format("'{}' is not a pair; write them as in 0:3,1:2", item));
    parsed.list.push_back({take(ends[0]), take(ends[1])});
  }
  return parsed;
}

void axes::Pairs::check(const Pairs& chosen, int ranks) {
  for (const Pair& pair : chosen.list) {
    if (const int last = std::max(pair.origin, pair.target); last >= ranks)
      throw UsageError(fmt::format("there is no rank {} in a job of {}", last, ranks));
  }
}

Value axes::Pairs::stored() const {
  std::vector<std::string> items;
  for (const Pair& pair : list) items.push_back(fmt::format("{}:{}", pair.origin, pair.target));
  return join(items, ",");
}

axes::Root axes::Root::parse(std::string_view text) {
  if (text == "rotate") return {.rotates = true};
  return {static_cast<int>(parse_count(text, 0, INT_MAX))};
}

void axes::Root::check(const Root& chosen, int ranks) {
  if (chosen.rank < ranks) return;
  throw UsageError(
      fmt::format("there is no rank {} in a job of {}; name one from 0 to {}, or rotate",
                  chosen.rank, ranks, ranks - 1));
}

axes::Groups axes::Groups::parse(std::string_view text) {
  const std::vector<std::string> parts = split(lower_case(text), ':');
  const std::string& word = parts.front();
  if (parts.size() == 1 && (word == "host" || word == "rail"))
    return {word == "host" ? By::host : By::rail};
  const auto number = [&](std::size_t part) {
    return part < parts.size() ? static_cast<int>(parse_count(parts[part], 1, INT_MAX)) : 1;
  };
  if (parts.size() == 2 && (word == "mod" || word == "div"))
    return {word == "mod" ? By::mod : By::div, number(1)};
  if ((parts.size() == 2 || parts.size() == 3) && (word == "first" || word == "each"))
    return {word == "first" ? By::first : By::each, number(1), number(2)};
  throw UsageError(fmt::format(
      "'{}' is no way to group ranks; use host, rail, mod:N for N groups, or div:N for groups of N",
      text));
}

Value axes::Groups::stored() const {
  constexpr std::array names{"mod", "div", "host", "rail", "first", "each"};
  const char* name = names.at(static_cast<std::size_t>(by));
  if (by == By::host || by == By::rail) return name;
  return fmt::format("{}:{}{}", name, number, stride > 1 ? fmt::format(":{}", stride) : "");
}

std::vector<int> axes::Groups::order(int ranks) const {
  std::vector<int> all(static_cast<std::size_t>(ranks));
  std::iota(all.begin(), all.end(), 0);
  std::ranges::stable_sort(all, {}, [&](int rank) { return rank % stride; });
  if (is_exact()) {
    const int kept = number * std::min(ranks / number, by == By::first ? 1 : ranks);
    all.resize(static_cast<std::size_t>(kept));
  }
  return all;
}

}  // namespace wirelap
