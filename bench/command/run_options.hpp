#pragma once

// The options that say what to do with the results.

#include "command/arguments.hpp"
#include "files/folders.hpp"

namespace wirelap::cli {
namespace options {

inline constexpr auto output = repeatable_option(
    "output", "FILE", "Save the results as .json, .csv, .html or .prom; repeatable", 'o');
inline constexpr auto output_dir =
    text_option("output-dir", "DIR", "Save each launch's results there, for compare and check");
inline constexpr Axis<std::uint64_t> launches{.name = "launches",
                                              .placeholder = "N",
                                              .help = "How many launches to make for --output-dir",
                                              .default_text = "1",
                                              .parse = count_between<1, most_launches>,
                                              .kind = AxisKind::setting};
inline constexpr auto rules =
    text_option("rules", "FILE", "For tune: write Open MPI's rules file there");
inline constexpr auto fail_if_slow =
    flag_option("fail-if-slow", "For links: exit with 1 if a link is slow");
inline constexpr auto bad_hosts =
    text_option("bad-hosts", "FILE", "For links: list the slow and the lost hosts there");
inline constexpr auto label = text_option("label", "TEXT", "Name the run in reports");
inline constexpr auto per_rank = flag_option("per-rank", "Print every rank's figures too");
inline constexpr auto summary = flag_option("summary", "Print only the summary");
inline constexpr auto strict = flag_option("strict", "Count a skip as a failure");
inline constexpr auto check_counters =
    flag_option("check-counters", "Fail if a NIC counted errors or retransmissions");
inline constexpr auto dry_run =
    flag_option("dry-run", "Print the plan with its memory and time, and measure nothing");
inline constexpr auto quiet = flag_option("quiet", "Print no table");
inline constexpr Axis<Percentage> threshold{.name = "threshold",
                                            .placeholder = "PERCENT",
                                            .help = "The smallest difference that counts",
                                            .default_text = "5%",
                                            .parse = Percentage::parse,
                                            .kind = AxisKind::setting};

}  // namespace options

/// The back ends' own options that say how to open them, such as the NIC.
std::vector<AnyAxis> backend_options(const Registry& registry);

/// The tests' options, under headings that name the tests which take them.
std::vector<OptionGroup> test_options(const Registry& registry);

Syntax run_syntax(const Registry& registry);

/// Prints the tables, or the summary alone. Returns whether that included the results' warnings.
bool print_results(const Results& results, const Registry& registry, const Arguments& arguments);

}  // namespace wirelap::cli
