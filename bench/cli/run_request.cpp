#include "run_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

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

/// The listener's arguments, but for those that are each host's own business.
Arguments as_connected(const Syntax& syntax, const Arguments& own, const Words& listeners) {
  const Words local{"connect", "cpus", "domain", "timeout"};
  const auto refuse = [](const std::string& word) {
    return UsageError(fmt::format("with --connect, the listener's plan is the job's; give '{}' there", word));
  };
  if (!own.operands.empty()) throw refuse(own.operands.front());
  Arguments merged = parse(syntax, listeners);
  Options::Given given = merged.options.given();
  given.erase("listen");
  for (const auto& [name, value] : own.options.given()) {
    if (name == "listen") throw UsageError("give --listen or --connect, not both");
    if (std::ranges::count(local, name) == 0) throw refuse("--" + name);
    given[name] = value;
  }
  merged.options = Options(given);
  return merged;
}

}  // namespace

Syntax run_syntax(const Registry& registry) {
  Words names;
  for (const Test& test : registry.tests()) {
    names.push_back(test.name + (test.by_default ? " (default)" : ""));
  }
  Syntax syntax{
      .program = "wirelap run",
      .summary = "Measures. Under mpirun or srun it is one rank of that job. Alone, it starts ranks "
                 "on this host.",
      .operands = {"TEST", "[TEST...]", join(names)},
      .groups = {{"What to measure", selection_options()},
                 {"The job",
                  {{"n,ranks", "N", "Ranks to start on this host, or to wait for with --listen (default 2)"},
{"listen", "HOST:PORT", "Be rank 0 of a job without MPI; WIRELAP_TOKEN, where set, must match"},
{"connect", "HOST:PORT", "Join the job that listens there, and run its plan"},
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
      job(JobSettings::from(options)),
      tests(select_tests(registry, arguments.operands, options)),
      backends(requested_backends(registry, options, !job.meeting)) {
  if (options.has("output")) outputs = arguments.repeated.at("output");
  show = [&registry, quiet = options.has("quiet"),
          per_rank = options.has("per-rank")](const Results& results) {
    if (!quiet) print(write_table(results, registry, per_rank));
  };
}

ExitCode run(const Registry& registry, const CommandLine& line) {
  const Syntax syntax = run_syntax(registry);
  if (helped(syntax, line.words)) return ExitCode::ok;
  return carry_out(registry, line.all(), [&](const Words& job_line) {
    const Arguments own = parse(syntax, line.words);
    if (!own.options.has("connect")) return RunRequest(registry, own);
    return RunRequest(registry, as_connected(syntax, own, {job_line.begin() + 2, job_line.end()}));
  });
}

}  // namespace wirelap::cli
