#pragma once

// The back ends of this build.

#include <wirelap/plan/registry.hpp>
#ifdef WIRELAP_HAS_MPI
#include <wirelap/mpi/backend.hpp>
#include <wirelap/mpi/transport.hpp>
#endif
#ifdef WIRELAP_HAS_OFI
#include <wirelap/ofi/backend.hpp>
#include <wirelap/ofi/transport.hpp>
#endif

namespace wirelap {

/// Calls `visit.template operator()<T>()` for each transport, as in `[&]<class T>() { ... }`.
template <class Visit>
void for_each_transport([[maybe_unused]] Visit visit) {
#ifdef WIRELAP_HAS_MPI
  visit.template operator()<mpi::Transport>();
#endif
#ifdef WIRELAP_HAS_OFI
  visit.template operator()<ofi::Transport>();
#endif
}

/// Calls `visit(network)` with the open back end's `Network`, whichever its type.
template <class Visit>
void with_network(Backend& backend, Visit visit) {
  bool known = false;
  for_each_transport([&]<class T>() {
    auto* typed = dynamic_cast<BackendOf<T>*>(&backend);
    if (typed == nullptr) return;
    known = true;
    visit(typed->net());
  });
  if (!known) throw Error("this back end is not one of the build's own");
}

/// Every back end, and no test.
inline Registry backend_registry() {
  Registry registry;
#ifdef WIRELAP_HAS_MPI
  mpi::add_backend(registry);
#endif
#ifdef WIRELAP_HAS_OFI
  ofi::add_backend(registry);
#endif
  return registry;
}

}  // namespace wirelap
