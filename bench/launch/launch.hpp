#pragma once

#include <optional>
#include <wirelap/error.hpp>

#include "cli/arguments.hpp"

namespace wirelap::cli {

/// What a launcher has told this process of its job.
struct Launched {
  int rank = 0;
  std::optional<int> ranks;
};
std::optional<Launched> launched();

/// Whether `launch` started this process.
bool self_launched();
/// Whether a person is watching standard error, be it through a launcher of ours.
bool on_terminal();

/// Runs this program again with `line`, as `ranks` ranks on this host, and waits for them.
ExitCode launch(const Registry& registry, int ranks, const Words& line);

/// The processors that `launch` chose for the ranks, if it did.
std::optional<std::string> chosen_cpus();
/// Where `launch` wants its ranks to meet, if it started them without a launcher.
std::optional<std::string> chosen_rendezvous();

}  // namespace wirelap::cli
