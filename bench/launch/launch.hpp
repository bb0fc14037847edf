#pragma once

#include <optional>
#include <wirelap/error.hpp>
#include <wirelap/plan/registry.hpp>

#include "launch/console.hpp"
#include "launch/launchers.hpp"

namespace wirelap::cli {

/// Whether `launch` started this process.
bool self_launched();
/// For ranks that it started, where a batch system had given them more hosts.
std::optional<std::string> allocation_warning(const Placement& placement);
/// Whether a person is watching standard error, be it through a launcher of ours.
bool on_terminal();

/// Runs this program again with `line`, as `ranks` ranks on this host, and waits for them.
ExitCode launch(const Registry& registry, int ranks, const Words& line);

/// The processors that `launch` chose for the ranks, if it did.
std::optional<std::string> chosen_cpus();
/// Where `launch` wants its ranks to meet, if it started them without a launcher.
std::optional<std::string> chosen_rendezvous();

}  // namespace wirelap::cli
