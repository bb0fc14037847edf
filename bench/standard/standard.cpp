#include <wirelap/backends.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/tests.hpp>

namespace wirelap {

// This template is only declared, so as not to compile it twice: suites_on.cpp.in instantiates it.
template <Transport T>
void add_standard_suites(Registry& registry);

}  // namespace wirelap

void wirelap::add_standard_suites(Registry& registry) {
  add_standard_tests(registry);
  for_each_transport([&]<class T>() { add_standard_suites<T>(registry); });
}

wirelap::Registry wirelap::standard_registry() {
  Registry registry = backend_registry();
  add_standard_suites(registry);
  return registry;
}
