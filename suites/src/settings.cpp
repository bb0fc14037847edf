#include "settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <wirelap/text/units.hpp>

#include "text/words.hpp"

namespace wirelap {

std::vector<Pair> parse_pairs(std::string_view text, int ranks) {
  std::vector<Pair> pairs;
  std::vector<bool> taken(static_cast<std::size_t>(ranks));
  const auto take = [&](const std::string& word) {
    const std::uint64_t rank = parse_count(word, 0);
    if (rank >= taken.size()) {
      throw UsageError(fmt::format("there is no rank {} in a job of {}", rank, ranks));
    }
    if (taken[rank]) throw UsageError(fmt::format("rank {} is named twice", rank));
    taken[rank] = true;
    return static_cast<int>(rank);
  };
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> ends = split(item, ':');
    if (ends.size() != 2) {
      throw UsageError(fmt::format("'{}' is not a pair; write them as in 0:3,1:2", item));
    }
    pairs.push_back({take(ends[0]), take(ends[1])});
  }
  return pairs;
}

// With the ranks in order of their hosts, two that lie half the job apart share a host only if it
// holds more than half the job.
std::vector<Pair> default_pairs(const Placement& placement) {
  std::vector<int> order(placement.host_of.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int rank) { return placement.host_of[static_cast<std::size_t>(rank)]; });
  const std::size_t count = order.size() / 2;
  const std::size_t apart = placement.hosts.size() > 1 ? order.size() - count : count;
  std::vector<Pair> pairs;
  pairs.reserve(count);
  for (std::size_t i = 0; i < count; ++i) pairs.push_back({order[i], order[i + apart]});
  return pairs;
}

std::string to_text(const std::vector<Pair>& pairs) {
  std::string text;
  for (const Pair& pair : pairs) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", pair.origin, pair.target);
  }
  return text;
}

std::vector<std::string> type_names() { return {"double", "float", "int32", "int64"}; }

ElementType type_of(const Fields& params) {
  const std::string name = text_of(params, "type");
  if (name == "int32") return ElementType::int32;
  if (name == "int64") return ElementType::int64;
  return name == "float" ? ElementType::float32 : ElementType::float64;
}

Site site_of(const CaseKey& key, int rank) {
  const auto count = [&](const char* name, std::uint64_t otherwise) {
    return parse_count(text_of(key.params, name, std::to_string(otherwise)));
  };
  return {.rank = rank,
          .ranks = key.ranks,
          .bytes = key.bytes.value_or(0),
          .type = type_of(key.params),
          .completion = key.params.contains("completion") ? Completion::local : Completion::remote,
          .partitions = static_cast<int>(count("partitions", default_partitions)),
          .grid = {rank, key.ranks, count("dims", default_dimensions)}};
}

std::vector<std::string> sync_names() { return {"flush", "lock", "fence", "pscw"}; }
std::vector<std::string> memory_names() { return {"allocate", "create"}; }

Needs needs_of(const OperationInfo& info, const Fields& params) {
  const auto place = [&](const char* name, const std::vector<std::string>& names) {
    return std::ranges::find(names, text_of(params, name, names.front())) - names.begin();
  };
  Needs needs = info.needs;
  needs.sync = static_cast<RmaSync>(place("rma-sync", sync_names()));
  needs.memory = static_cast<RmaMemory>(place("rma-memory", memory_names()));
  return needs;
}

std::size_t wanted_window(const CaseKey& key, const detail::OperationRecord& operation) {
  const std::string asked = text_of(key.params, "window");
  if (asked == "all") {
    return parse_count(
        text_of(key.params, "iterations", std::to_string(default_iterations_of_all)));
  }
  if (!asked.empty()) return parse_count(asked);
  Site busiest = site_of(key);
  busiest.origin = busiest.target = true;
  const Layout layout = operation.layout(busiest);
  constexpr std::size_t most_in_flight = std::size_t{64} << 20;
  return std::clamp<std::size_t>(most_in_flight / std::max({layout.out, layout.in, std::size_t{1}}),
                                 1, 64);
}

}  // namespace wirelap
