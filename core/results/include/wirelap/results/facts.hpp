#pragma once

// The facts that belong to no one test or back end. docs/reference/results.md explains them to
// users, and docs/reference/logs.md those of other programs' logs.

#include <array>
#include <wirelap/results/fact.hpp>

namespace wirelap {

/// Whether the NIC reaches a device's memory, or the data goes through the host's.
enum class DevicePath : unsigned char { unknown, direct, staged };

/// How a case waited that asked for the library's own wait.
enum class Waited : unsigned char { natively, by_polling };

/// Where a reduction of device memory did its arithmetic, if not on the device.
enum class ReducedOn : unsigned char { host };

namespace axes {
/// Whose algorithm runs a collective: the library's own, or wirelap's over messages.
enum class Algorithm : unsigned char { native, portable };
}  // namespace axes

}  // namespace wirelap

namespace wirelap::facts {

// How a row was sampled, and what its interval is worth.

/// Operations in a sample.
inline constexpr Fact<std::uint64_t> iterations{.name = "iterations",
                                                .shortfall = Shortfall::if_smaller};
inline constexpr Fact<std::uint64_t> passes{"passes"};
/// Seconds from the row's first sample to its last.
inline constexpr Fact<double> span{.name = "span", .of_one_launch = true};
inline constexpr Fact<bool> precision_met{.name = "precision_met", .of_one_launch = true};
/// The row missed the default precision because its passes differ.
inline constexpr Fact<bool> drifted{.name = "drifted", .merge = Merge::mark, .of_one_launch = true};
/// An unsteady machine spoiled the row.
inline constexpr Fact<bool> unsteady{
    .name = "unsteady", .merge = Merge::mark, .of_one_launch = true};
/// Seconds at the faster level, where the samples lie at two.
inline constexpr Fact<double> fast_time{
    .name = "fast_time", .merge = Merge::drop, .of_one_launch = true};
inline constexpr Fact<double> slow_time{
    .name = "slow_time", .merge = Merge::drop, .of_one_launch = true};
/// Why a metric of the row is null.
inline constexpr Fact<std::string> not_measurable{.name = "not_measurable", .merge = Merge::any};
/// Why the row measures only a part of what its key says. No clause passes on such a row.
inline constexpr Fact<std::string> partial{.name = "partial", .merge = Merge::any};
/// What the run found, where the row is no case of the plan. Another launch may find something
/// else.
inline constexpr Fact<std::string> found{"found"};
/// The row was measured again with no other traffic, for a reason that another launch may lack.
inline constexpr Fact<bool> alone{"alone"};
/// How many operations had their data checked.
inline constexpr Fact<std::uint64_t> checked{"checked"};
/// How many operations ran, timed or not.
inline constexpr Fact<std::uint64_t> all_operations{"all_operations"};
/// How many launches a median row is of, where that is fewer than its job's.
inline constexpr Fact<std::uint64_t> launches{"launches"};
/// No more than half of a median's launches discovered the row, so no verdict rests on it.
inline constexpr Fact<bool> rare{"rare"};
/// How many ranks `per_rank` had, where it is cut short.
inline constexpr Fact<std::uint64_t> ranks_timed{"ranks_timed"};

// The way that a row's data took.

/// Every pair or timed group spans hosts. Clauses rest on it, so a majority is not enough.
inline constexpr Fact<bool> across_hosts{.name = "across_hosts", .merge = Merge::all};
/// No group spans hosts.
inline constexpr Fact<bool> within_hosts{"within_hosts"};
inline constexpr Fact<Waited> wait{.name = "wait",
                                   .spellings = "native|poll, while several are in flight",
                                   .shortfall = Shortfall::if_different};
inline constexpr Fact<ReducedOn> reduced_on{.name = "reduced_on", .spellings = "host"};
/// Every row of a collective has this fact.
inline constexpr Fact<axes::Algorithm> algorithm{.name = "algorithm",
                                                 .spellings = "native|portable"};
/// How a write was confirmed, in the back end's own terms.
inline constexpr Fact<std::string> completion{"completion"};

// From a back end's `explain`, for the tests and front ends that read them.

/// Where the back end cuts an operation into several calls.
inline constexpr Fact<std::uint64_t> bytes_per_call{"bytes_per_call"};
/// Where the back end moves some bytes for an operation of none.
inline constexpr Fact<std::uint64_t> bytes_moved{"bytes_moved"};
/// Seconds that the library took to make the topology of a neighbour collective.
inline constexpr Fact<double> topology_time{"topology_time"};

// From a back end's `describe`.

/// A row with device memory has it too. In a job of several hosts, it tells of the traffic between
/// them.
inline constexpr Fact<DevicePath> device_path{.name = "device_path",
                                              .spellings = "unknown|direct|staged"};
/// The library's component for one-sided operations. A row that exposes memory has it too.
inline constexpr Fact<std::string> one_sided{"one_sided"};
inline constexpr Fact<std::string> transport{"transport"};
/// Only where several threads may call the library.
inline constexpr Fact<std::string> thread_level{"thread_level"};
inline constexpr Fact<std::string> provider{"provider"};
/// The job's NICs.
inline constexpr Fact<std::string> domain{"domain"};
/// The providers that could have served too.
inline constexpr Fact<std::string> passed_over{"passed_over"};

/// A *route* names the transports and devices that a library chose, by size: see
/// results/routes.hpp. Traffic within a host and between hosts each have their own.
struct Routes {
  [[nodiscard]] constexpr const Fact<std::string>& of(bool across) const {
    return across ? between_hosts : within_host;
  }
  Fact<std::string> within_host;
  Fact<std::string> between_hosts;
};
/// The routes of messages. A row whose operation takes others has those under the same names.
inline constexpr Routes route{{"route_within_host"}, {"route_between_hosts"}};
/// The routes of messages whose sender asks for a fast completion, as a blocking send may.
inline constexpr Routes fast_route{{"fast_route_within_host"}, {"fast_route_between_hosts"}};
/// All that the connections for messages could use, where a route does not tell.
inline constexpr Routes lanes{{"lanes_within_host"}, {"lanes_between_hosts"}};
/// The same for the connections that serve only one-sided operations.
inline constexpr Routes one_sided_lanes{{"one_sided_lanes_within_host"},
                                        {"one_sided_lanes_between_hosts"}};

// Of a row that was read from another program's log.

inline constexpr Fact<std::string> source{"source"};
inline constexpr Fact<std::string> source_method{"source_method"};
/// The params that the log does not tell.
inline constexpr Fact<std::string> assumed{"assumed"};

// Of a row that was read from Google Benchmark's JSON.

/// How the two modes were measured.
inline constexpr Fact<std::string> modes{"modes"};
/// The team's colour.
inline constexpr Fact<std::int64_t> slowest_team{"slowest_team"};

/// The facts above that merging or judging must find by name. The others merge as undeclared keys
/// do.
inline constexpr auto of_rows =
    std::to_array<AnyFact>({iterations, span, precision_met, drifted, unsteady, fast_time,
                            slow_time, not_measurable, partial, across_hosts, wait});

}  // namespace wirelap::facts

/// The facts of `Context::run`.
namespace wirelap::facts::run {

inline constexpr Fact<std::string> command{"command"};
inline constexpr Fact<std::string> label{.name = "label", .of_one_launch = true};
inline constexpr Fact<std::string> date{.name = "date", .of_one_launch = true};

// The build.
inline constexpr Fact<std::string> version{"version"};
inline constexpr Fact<std::string> commit{"commit"};
inline constexpr Fact<std::string> compiler{"compiler"};
inline constexpr Fact<std::string> build{"build"};

// The hosts. Where ranks differ, each value stands once, as in "0 | 1".
inline constexpr Fact<std::string> processor{"processor"};
inline constexpr Fact<std::string> kernel_release{"kernel_release"};
inline constexpr Fact<std::string> system{"system"};
inline constexpr Fact<std::string> governor{"governor"};
inline constexpr Fact<std::string> huge_page_policy{"huge_page_policy"};
inline constexpr Fact<std::string> numa_nodes{"numa_nodes"};
/// The highest load of any host at the start.
inline constexpr Fact<double> load_average{"load_average"};
/// The warning of a run whose passes disagree.
inline constexpr Fact<std::string> unsteady{.name = "unsteady", .of_one_launch = true};
/// wirelap started the ranks itself.
inline constexpr Fact<bool> self_launched{"self_launched"};

/// How many launches a median is of. A launch lacks it.
inline constexpr Fact<std::uint64_t> launches{"launches"};
/// The ranks of a median's launches lay differently over the hosts.
inline constexpr Fact<bool> mixed_hosts{"mixed_hosts"};

/// What was wrong with the files that these results were made from, a line for each.
inline constexpr Fact<std::string> damage{.name = "damage", .of_one_launch = true};
/// How many rows a finished run had, without those that it found. It shows if any are removed.
inline constexpr Fact<std::uint64_t> cases{.name = "cases", .of_one_launch = true};
/// How many launches the run is one of, by `--launches` or by its campaign.
inline constexpr Fact<std::uint64_t> planned_launches{.name = "planned_launches",
                                                      .of_one_launch = true};

// A campaign adds these to each launch.
inline constexpr Fact<std::string> campaign{.name = "campaign", .of_one_launch = true};
/// Anew each time that the command is started, so equal only for launches that took turns.
inline constexpr Fact<std::string> campaign_id{.name = "campaign_id", .of_one_launch = true};
inline constexpr Fact<std::string> campaign_command{.name = "campaign_command",
                                                    .of_one_launch = true};
inline constexpr Fact<std::string> job{.name = "job", .of_one_launch = true};
inline constexpr Fact<std::string> variant{.name = "variant", .of_one_launch = true};
inline constexpr Fact<std::string> launch_command{"launch_command"};
/// The launch's round.
inline constexpr Fact<std::uint64_t> launch_number{.name = "launch_number", .of_one_launch = true};
/// A digest of the program and its environment, which is equal for launches of one set-up.
inline constexpr Fact<std::string> setup{.name = "setup", .of_one_launch = true};
/// Why the launch counts as failed.
inline constexpr Fact<std::string> failure{.name = "failure", .of_one_launch = true};

/// The programs whose logs the results were read from.
inline constexpr Fact<std::string> imported{"imported"};
/// The names of those logs.
inline constexpr Fact<std::string> imported_from{.name = "imported_from", .of_one_launch = true};

/// The facts above that merging must find by name.
inline constexpr auto of_runs = std::to_array<AnyFact>(
    {label, date, unsteady, campaign, campaign_id, campaign_command, job, variant, launch_number,
     setup, failure, imported_from, damage, cases, planned_launches});

}  // namespace wirelap::facts::run
