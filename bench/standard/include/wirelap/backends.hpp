#pragma once

// The back ends of this build.

#include <wirelap/each_backend.hpp>

namespace wirelap {

/// Calls `visit(network)` with the open back end's `Network`, whatever its transport. Throws
/// `Error` if the back end is not one of this build's.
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

}  // namespace wirelap
