#pragma once

#include <map>
#include <ranges>
#include <vector>

namespace wirelap {

/// Returns a group of items for each `key_of(item)`, in the order in which the keys first appear.
template <class Range, class KeyOf>
auto grouped(const Range& items, const KeyOf& key_of) {
  std::map<decltype(key_of(*items.begin())), std::size_t> index;
  std::vector<std::vector<std::ranges::range_value_t<Range>>> groups;
  for (const auto& item : items) {
    const auto [place, is_new] = index.try_emplace(key_of(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

}  // namespace wirelap
