#pragma once

// Support for tests that run as the ranks of a real job. Every rank must make the same calls.

#include <wirelap/plan/registry.hpp>

#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {

Job& job();
const Registry& registry();

inline std::vector<Row> measure(const std::string& test, const Settings::Text& options) {
  return measure(registry(), job(), test, briefly(options));
}

/// One sample of 8 bytes in CUDA memory, unless `options` say otherwise.
inline std::vector<Row> measure_on_device(const std::string& backend, const std::string& test,
                                          Settings::Text options) {
  options.insert({{"backend", backend},
                  {"memory", "cuda"},
                  {"samples", "1"},
                  {"sizes", "8"},
                  {"passes", "1"}});
  return measure(test, options);
}

/// Opens the back end that `--backend name` selects, calls `use` with it, and closes it.
void with_backend(const std::string& name, Needs needs, const std::function<void(Backend&)>& use);

/// How often this thread has called operator new.
std::size_t allocations();

}  // namespace wirelap::test
