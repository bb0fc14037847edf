#pragma once

// Runs a command that is not ours to trust: it may hang, and its processes may outlive it.

#include <functional>

#include "launch/signals.hpp"
#include "launch/spawn.hpp"

namespace wirelap::cli {

/// How long a command has to end by itself, once it is asked to.
inline constexpr Duration time_to_end = std::chrono::seconds(5);

struct Ending {
  int code = 0;              ///< As `exit_code_in` gives it.
  bool hung = false;         ///< We ended it for that,
  bool interrupted = false;  ///< or because of a signal.
};

/// Waits for `child`, and asks `has_hung` about once a second. None of its processes on this host
/// is left afterwards, even if this one is killed meanwhile.
Ending supervise(const Child& child, const HeldSignals& signals,
                 const std::function<bool()>& has_hung);

}  // namespace wirelap::cli
