#include <algorithm>
#include <wirelap/plan/registry.hpp>

namespace wirelap {

void Registry::add(Test test) {
  if (find_test(test.name) != nullptr) throw Error("the test '" + test.name + "' is added twice");
  tests_.push_back(std::move(test));
}

void Registry::add(BackendFamily family) {
  if (std::ranges::count(families_, family.name, &BackendFamily::name) > 0) {
    throw Error("the back end '" + family.name + "' is added twice");
  }
  families_.push_back(std::move(family));
}

void Registry::add_kernel(std::string_view family, const std::string& test, const std::string& op,
                          const std::string& variant, const CaseKernelFactory& factory) {
  kernels_[{std::string(family), test, op, variant}] = factory;
}

const Test* Registry::find_test(std::string_view name) const {
  const auto found = std::ranges::find(tests_, name, &Test::name);
  return found == tests_.end() ? nullptr : &*found;
}

Test* Registry::find_test(std::string_view name) {
  return const_cast<Test*>(std::as_const(*this).find_test(name));
}

const CaseKernelFactory* Registry::find_kernel(const Case& planned) const {
  const CaseKey& key = planned.key;
  const auto found = kernels_.find({family_of(key.backend), key.test, key.op, planned.variant});
  return found == kernels_.end() ? nullptr : &found->second;
}

std::vector<std::string> Registry::variants(const CaseKey& key) const {
  std::vector<std::string> found;
  const std::string family = family_of(key.backend);
  for (auto entry = kernels_.lower_bound({family, key.test, key.op, ""}); entry != kernels_.end();
       ++entry) {
    const auto& [own_family, test, op, variant] = entry->first;
    if (own_family != family || test != key.test || op != key.op) break;
    found.push_back(variant);
  }
  return found;
}

}  // namespace wirelap
