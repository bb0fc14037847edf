#include "run_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "launch.hpp"
#include "measure/planner.hpp"
#include "results/formats.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

/// The tests' options, under headings that name the tests which take them.
std::vector<OptionGroup> test_options(const Registry& registry) {
  std::vector<Option> options;
  std::map<std::string, Words> takers;
  for (const Test& test : registry.tests()) {
    for (const Option& option : test.options) {
      if (takers[option.name].empty()) options.push_back(option);
      takers[option.name].push_back(test.name);
    }
  }
  std::vector<OptionGroup> groups;
  for (const Option& option : options) {
    const std::string heading = "For " + join(takers[option.name]);
    auto group = std::ranges::find(groups, heading, &OptionGroup::heading);
    if (group == groups.end()) group = groups.insert(group, {heading, {}});
    group->options.push_back(option);
  }
  return groups;
}

}  // namespace

Syntax run_syntax(const Registry& registry) {
  Words names;
  for (const Test& test : registry.tests()) {
    names.push_back(test.name + (test.by_default ? " (default)" : ""));
  }
  Syntax syntax{
      .command = "run",
      .summary = "Measures. Under mpirun or srun it is one rank of that job. Alone, it starts ranks "
                 "on this host.",
      .operands = {"TEST", "[TEST...]", join(names)},
      .groups = {{"What to measure", selection_options()},
                 {"The job",
                  {{"n,ranks", "N", "Ranks to start on this host (default 2)"},
                   {"cpus", "LIST", "Bind a host's ranks to these processors, where the launcher did not"},
                   {"timeout", "DURATION", "Longest time without progress (default 60s)"}}},
                 {"Output",
                  {{"o,output", "FILE", "Save the results as .json or .csv; repeatable"},
                   {"label", "TEXT", "Name the run in reports"},
                   {"per-rank", "", "Print every rank's figures too"},
                   {"strict", "", "Count a skip as a failure"},
                   {"dry-run", "", "Print the plan with its memory and time, and measure nothing"},
                   {"quiet", "", "Print no table"}}}},
      .examples =
          "  wirelap run latency --op send --sizes 8 --tail\n"
          "  wirelap run flood --backend mpi,ofi:tcp --sizes 64K:4M --bidirectional\n"
          "  wirelap run latency --op collectives --algorithm native,portable --sizes 8,1M -n 4\n"
          "  mpirun -n 2 --map-by node wirelap run --backend ofi:verbs -o verbs.json\n"};
  for (const BackendFamily& family : registry.families()) {
    std::ranges::copy(family.options, std::back_inserter(syntax.groups.front().options));
  }
  std::ranges::move(test_options(registry), std::back_inserter(syntax.groups));
  return syntax;
}

RunRequest::RunRequest(const Registry& registry, const Arguments& arguments)
    : options(arguments.options),
      tests(select_tests(registry, arguments.operands, options)),
      backends(requested_backends(registry, options, true)),
      job(JobSettings::from(options)),
      ranks(options.get_if_given(
          "ranks", [](auto text) { return static_cast<int>(parse_count(text, 1, 1'000'000)); })) {
  if (options.has("output")) outputs = arguments.repeated.at("output");
  show = [&registry, quiet = options.has("quiet"),
          per_rank = options.has("per-rank")](const Results& results) {
    if (!quiet) print(write_table(results, registry, per_rank));
  };
}

ExitCode run(const Registry& registry, const CommandLine& line) {
  const auto parsed = [&] { return parse(run_syntax(registry), line.words); };
  if (std::ranges::count(line.words, "--help") + std::ranges::count(line.words, "-h") > 0) {
    if (launched().value_or(Launched{}).rank == 0) print(parse(run_syntax(registry), {"-h"}).help);
    return ExitCode::ok;
  }
  return carry_out(registry, line.all(), [&] { return RunRequest(registry, parsed()); });
}

}  // namespace wirelap::cli
