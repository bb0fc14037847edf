#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

inline constexpr Axis<bool> round_trip{
    .name = "round-trip",
    .help = "Under fence or pscw, the target answers each access; the time is half of both",
    .applies = [](const CaseKey& key, const OperationEntry& /*entry*/) {
      return is_active(rma_sync.of(key));
    }};

}  // namespace wirelap::axes
