#include "tests.hpp"

#include <algorithm>
#include <wirelap/suites/add_operation.hpp>
#include <wirelap/suites/tests.hpp>

#include "settings.hpp"

namespace wirelap {

void add_standard_tests(Registry& registry) {
  if (registry.find_test("latency") != nullptr) return;
  for (const auto make : {latency_test, flood_test, overlap_test, stress_test, datatype_test,
                          bsp_test, links_test, congestion_test})
    registry.add(make());
}

void detail::declare_operation(Registry& registry, const OperationRecord& operation) {
  add_standard_tests(registry);
  const OperationInfo& info = operation.info;
  for (const char* pattern : {"latency", "flood", "overlap"}) {
    std::vector<OperationEntry>& known = registry.find_test(pattern)->operations;
    const auto same = std::ranges::find(known, info.name, &OperationEntry::name);
    if (same == known.end()) {
      known.push_back({std::string(info.name), std::string(info.summary), std::string(info.group),
                       info.by_default, info.needs, &operation});
    } else if (std::any_cast<const OperationRecord*>(same->details) != &operation) {
      throw Error("two operations are named '" + same->name + "'");
    }
  }
}

std::string without_two_ranks(int ranks) {
  return ranks < 2 ? "needs two ranks, and the job has one; start it with -n 2" : "";
}

Option pairs_option() {
  return {"pairs", "A:B,...", "Which ranks pair up, origin first (default: all, across hosts)"};
}

std::optional<std::string> chosen_pairs(const PlanRequest& request) {
  return request.options.get_if_given(
      "pairs", [&](auto text) { return to_text(parse_pairs(text, request.placement.ranks())); });
}

Option sizes_option() {
  return {"sizes", "LIST",
          "Bytes, as in 8,4K,1:4M, where a:b doubles from a to b (default 1:4M; links 1M)"};
}

std::vector<Option> with_sampling(std::vector<Option> more) {
  std::ranges::move(sampling_options(), std::back_inserter(more));
  return more;
}

}  // namespace wirelap
