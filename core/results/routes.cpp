#include "results/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"

namespace wirelap {
namespace {

std::string stretches_text(std::span<const Stretch> stretches) {
  std::string text;
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    const Stretch& own = stretches[index];
    if (index == 0) {
      text = own.lanes;
    } else if (own.lanes != stretches[index - 1].lanes) {
      text += fmt::format(", from {} bytes {}", format_size(own.from), own.lanes);
    }
  }
  return text;
}

/// Returns nothing for a text that `route_text` did not make.
std::vector<Stretch> stretches_in(const std::string& route) {
  const std::size_t open = route.find('(');
  if (open == std::string::npos || !route.ends_with(')')) return {};
  std::vector<Stretch> stretches;
  for (const std::string& part : split(route.substr(open + 1, route.size() - open - 2), ',')) {
    const std::vector<std::string> words = split(part, ' ');
    if (stretches.empty()) {
      stretches.push_back({0, part});
      continue;
    }
    if (words.size() < 4) return {};
    try {
      stretches.push_back({parse_size(words[1]), join(std::span(words).subspan(3), " ")});
    } catch (const UsageError&) {
      return {};
    }
  }
  return stretches;
}

}  // namespace

std::string route_text(const std::string& medium, std::span<const Stretch> stretches) {
  return fmt::format("{} ({})", medium, stretches_text(stretches));
}

std::string lanes_taken(const std::string& route, const CaseKey& key, const Fields& resolved) {
  const bool is_collective = facts::algorithm.is_in(resolved);
  const std::uint64_t bytes = key.bytes.value_or(0);
  const std::uint64_t least = is_collective ? 0 : bytes;
  const std::uint64_t most = is_collective ? bytes * static_cast<std::uint64_t>(key.ranks) : bytes;
  std::vector<std::string> taken;
  for (const std::string& of_some_ranks : split(route, '|')) {
    std::vector<Stretch> stretches = stretches_in(of_some_ranks);
    while (stretches.size() > 1 && stretches[1].from <= least) stretches.erase(stretches.begin());
    std::erase_if(stretches, [&](const Stretch& own) { return own.from > most; });
    const std::string text = stretches_text(stretches);
    if (text.empty()) return "";
    add_once(taken, text);
  }
  std::ranges::sort(taken);
  return join(taken, " | ");
}

std::optional<bool> is_same_path(const std::string& one, const std::string& other) {
  if (one.empty() || other.empty()) return std::nullopt;
  if ((one + other).find(" or ") == std::string::npos) return one == other;
  const bool shares_a_lane = std::ranges::any_of(split(one, ' '), [&](const std::string& word) {
    return word.find('/') != std::string::npos &&
           other.find(word.substr(0, word.find(','))) != std::string::npos;
  });
  return shares_a_lane ? std::nullopt : std::optional(false);
}

}  // namespace wirelap
