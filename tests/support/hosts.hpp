#pragma once

// Runs a shell script among several test hosts.

#include "support/process.hpp"

namespace wirelap::test {

/// Runs `script` through one of the scripts in this folder. `stack` names other libraries; see
/// stack.sh.
inline Outcome run_through(const Sandbox& box, const std::string& helper, const std::string& script,
                           const std::string& stack) {
  box.write("script.sh", script);
  return box.run("SOURCE=$SOURCE BUILD=$BUILD " +
                 (stack.empty() ? "" : "$SOURCE/tests/support/stack.sh " + stack) +
                 " $SOURCE/tests/support/" + helper + " '. ./script.sh'");
}

/// Among network namespaces; see hosts.sh.
inline Outcome among_hosts(const Sandbox& box, int count, const std::string& script,
                           const std::string& stack = "") {
  return run_through(box, "hosts.sh " + std::to_string(count), script, stack);
}

/// Among the two guests that have Soft-RoCE; see guests.sh.
inline Outcome among_guests(const Sandbox& box, const std::string& script,
                            const std::string& stack = "") {
  return run_through(box, "guests.sh $SOURCE/.cache/guest", script, stack);
}

}  // namespace wirelap::test
