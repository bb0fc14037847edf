#pragma once

// The keys of `Context::run` that tell how one launch went, and not how it was set up.

namespace wirelap::run_keys {

/// The highest load of any host at the start.
inline constexpr const char* load = "load_average";
/// The warning of a run whose passes disagree. Other runs lack it.
inline constexpr const char* unsteady = "unsteady";

}  // namespace wirelap::run_keys
