#include <wirelap/standard.hpp>
#include <wirelap/suites/tests.hpp>

#include "parts.hpp"
#ifdef WIRELAP_HAS_MPI
#include <wirelap/mpi/backend.hpp>
#endif
#ifdef WIRELAP_HAS_OFI
#include <wirelap/ofi/backend.hpp>
#endif

wirelap::Registry wirelap::standard_registry() {
  Registry registry;
  add_standard_tests(registry);
#ifdef WIRELAP_HAS_MPI
  mpi::add_backend(registry);
  add_mpi_suites(registry);
#endif
#ifdef WIRELAP_HAS_OFI
  ofi::add_backend(registry);
  add_ofi_suites(registry);
#endif
  return registry;
}
