#pragma once

// Keys of `Context::run` that several parts read. docs/reference/results.md explains each.

#include <array>
#include <string_view>

#include "results/imported.hpp"

namespace wirelap::run_keys {

/// The highest load of any host at the start.
inline constexpr const char* load = "load_average";
/// The warning of a run whose passes disagree. Other runs lack it.
inline constexpr const char* unsteady = "unsteady";
/// Present where wirelap started the ranks itself.
inline constexpr const char* self_launched = "self_launched";
/// How many launches a median is of. A launch lacks it.
inline constexpr const char* launches = "launches";
/// In a median of launches whose ranks lay differently over the hosts.
inline constexpr const char* mixed_hosts = "mixed_hosts";

// A campaign adds these to each launch.
inline constexpr const char* campaign = "campaign";
/// Anew each time that the command is started, so equal only for launches that took turns.
inline constexpr const char* campaign_id = "campaign_id";
inline constexpr const char* campaign_command = "campaign_command";
inline constexpr const char* job = "job";
inline constexpr const char* variant = "variant";
inline constexpr const char* launch_command = "launch_command";
/// Why the launch counts as failed. Other launches lack it.
inline constexpr const char* failure = "failure";

/// These tell which launch this is and how it went, and not how it was set up.
inline constexpr std::array<std::string_view, 10> of_one_launch{
    imported::files, "date",           "label", unsteady, campaign,
    campaign_id,     campaign_command, job,     variant,  failure};

}  // namespace wirelap::run_keys
