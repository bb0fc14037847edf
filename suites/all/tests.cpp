#include <algorithm>
#include <wirelap/suites/add_operation.hpp>
#include <wirelap/suites/tests.hpp>

namespace wirelap {

void add_standard_tests(Registry& registry) {
  if (registry.find_test(detail::latency_test::Entry::name) != nullptr) return;
  detail::for_each_standard_test([&](auto entry) { registry.add(entry.test()); });
}

void detail::declare_operation(Registry& registry, const OperationRecord& operation) {
  add_standard_tests(registry);
  const OperationInfo& info = operation.info;
  const auto declare = [&](std::vector<OperationEntry>& known, bool by_default) {
    const auto same = std::ranges::find(known, info.name, &OperationEntry::name);
    if (same == known.end()) {
      known.push_back({std::string(info.name), std::string(info.summary), std::string(info.group),
                       by_default, info.needs, &operation, info.only_by_name});
    } else if (record_in(*same) != &operation) {
      throw Error("two operations are named '" + same->name + "'");
    }
  };
  for_each_standard_test([&]<class Entry>(Entry) {
    if (Entry::is_pattern && Entry::takes(info))
      declare(registry.find_test(Entry::name)->operations, Entry::takes_by_default(info));
  });
}

}  // namespace wirelap
