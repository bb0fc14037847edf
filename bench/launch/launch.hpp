#pragma once

// Starts ranks on this host, for a wirelap that no launcher has started.

#include <cstdint>
#include <optional>
#include <wirelap/error.hpp>
#include <wirelap/plan/registry.hpp>

#include "launch/console.hpp"
#include "launch/launchers.hpp"

namespace wirelap::cli {

/// Whether a launcher started this process, or the program has joined a job by itself.
bool is_in_a_job(const Registry& registry);
/// Whether `launch` started this process.
bool self_launched();
/// The warning for ranks that `launch` started on one host, if a batch system had given the job
/// more.
std::optional<std::string> allocation_warning(const Placement& placement);
/// Whether standard error is a terminal. In a rank that `launch` started, that of its parent
/// counts.
bool on_terminal();

/// Runs this program again with `line`, as `ranks` ranks on this host, and waits for them. Their
/// `planned_launches` gives `one_of`.
ExitCode launch(const Registry& registry, int ranks, const Words& line,
                std::optional<std::uint64_t> one_of = {});

/// Tells a launch how many were planned with it. It is named as `error_file_variable` is.
inline constexpr const char* planned_launches_variable = "OMPI_WIRELAP_PLANNED_LAUNCHES";
std::optional<std::uint64_t> planned_launches();

/// The processors that `launch` chose for the ranks, if it did.
std::optional<std::string> chosen_cpus();
/// Where `launch` wants its ranks to meet, if it started them without a launcher.
std::optional<std::string> chosen_rendezvous();

}  // namespace wirelap::cli
