#pragma once

// These tests run as the ranks of a real job, each rank making the same calls.

#include <wirelap/plan/registry.hpp>

#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {

Job& job();
const Registry& registry();

inline std::vector<Row> measure(const std::string& test, const Settings::Text& options) {
  return measure(registry(), job(), test, briefly(options));
}

/// Opens the back end that `--backend name` means, for `use`, and closes it in good order.
void with_backend(const std::string& name, Needs needs, const std::function<void(Backend&)>& use);

/// Calls of operator new so far.
std::size_t allocations();

}  // namespace wirelap::test
