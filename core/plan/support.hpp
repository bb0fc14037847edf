#pragma once

// The reasons for which a case is skipped.

#include <string>
#include <wirelap/plan/registry.hpp>

namespace wirelap {

/// Why the case's back end cannot run it, or nothing. The planner asks before any back end is open,
/// with the default `Limits`, which refuse nothing. The session asks again with the real ones.
Reason why_unsupported(const Registry& registry, const Case& planned, const Limits& limits = {});

/// Why a case that can run, and can have its data checked, would give no true time, or nothing.
Reason why_not_timed(const Case& planned, const Limits& limits, const Placement& placement);

}  // namespace wirelap
