#pragma once

// This folder keeps programs working that were written against the first release. Nothing else in
// wirelap uses the old forms: the rest of core calls these functions, and sees only the new ones.

#include <wirelap/measure/registry.hpp>

namespace wirelap::released {

/// Fill in the new fields from the old ones, and the old ones from the new.
void complete(Test& test);
void complete(BackendFamily& family);

/// An axis for each of `Test::options` that `Test::axes` lacks.
std::vector<AnyAxis> axes_for_options(const Registry& registry, const Test& test);

/// For `Registry::find_kernel`.
KernelFactory as_released(CaseKernelFactory factory);

}  // namespace wirelap::released
