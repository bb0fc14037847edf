#pragma once

// What the names in a results file mean, as the registry's tests and back ends declare them.

#include <map>
#include <string>
#include <wirelap/measure/registry.hpp>

namespace wirelap {

/// The unit of each metric, by its name.
using MetricUnits = std::map<std::string, std::string>;
MetricUnits metric_units(const Registry& registry);

/// The axes whose values may stand in a row's `params`, by name.
std::map<std::string, AnyAxis> param_axes(const Registry& registry);

}  // namespace wirelap
