#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap {

/// Runs the `wirelap` command over whatever `registry` holds, and returns the exit code.
int run_command(const Registry& registry, int argc, char** argv);

/// For a program with communication of its own: joins or starts a job as `wirelap run` does, and
/// calls `body` on every rank with each back end open in turn. `--timeout` applies to `body`.
int run_on_backends(const Registry& registry, int argc, char** argv, Needs needs,
                    const std::function<void(Backend&)>& body);

}  // namespace wirelap
