#pragma once

// Valid command lines, drawn from the registry's tests, operations and axes.

#include <string>
#include <wirelap/plan/registry.hpp>

namespace wirelap::test {

/// The words after `wirelap run`. A seed always gives the same line. Throws if an axis has no
/// values to draw from, so that a new option cannot be forgotten.
std::string generated_line(const Registry& registry, unsigned seed);

}  // namespace wirelap::test
