#include <wirelap/backends.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/tests.hpp>

#include "parts.hpp"

void wirelap::add_standard_suites(Registry& registry) {
  add_standard_tests(registry);
#ifdef WIRELAP_HAS_MPI
  add_mpi_suites(registry);
#endif
#ifdef WIRELAP_HAS_OFI
  add_ofi_suites(registry);
#endif
}

wirelap::Registry wirelap::standard_registry() {
  Registry registry = backend_registry();
  add_standard_suites(registry);
  return registry;
}
