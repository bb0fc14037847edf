#include "run_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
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

bool asks_for_launches(const Arguments& arguments) {
  return arguments.options.has("launches") || arguments.options.has("output-dir");
}

/// Runs the same command once for each launch, each time with a results file of its own.
ExitCode launch_repeatedly(const Registry& registry, const CommandLine& line,
                           const Arguments& arguments) {
  namespace fs = std::filesystem;
  const Options& options = arguments.options;
  const std::uint64_t launches =
      options.get("launches", "1", [](auto text) { return parse_count(text, 1, 9999); });
  if (!options.has("output-dir"))
    throw UsageError("--launches needs --output-dir, for a file from each");
  if (options.has("output"))
    throw UsageError("-o holds one launch; use `wirelap report DIR -o FILE` afterwards");
  rehearse(registry, RunRequest(registry, arguments));
  const fs::path folder = options.given().at("output-dir");
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw UsageError(
        fmt::format("cannot make the folder '{}': {}", folder.string(), error.message()));
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (file.extension() != ".json") continue;
    throw UsageError(
        fmt::format("'{}' holds results already, which would mix with these; name another folder",
                    folder.string()));
  }
  CommandLine once{line.program, line.command, {}};
  for (auto word = line.words.begin(); word != line.words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name != "--launches" && name != "--output-dir") {
      once.words.push_back(*word);
    } else if (name == *word) {
      ++word;
    }
  }
  once.words.insert(once.words.end(), {"--quiet", "-o", ""});
  ExitCode worst = ExitCode::ok;
  for (std::uint64_t number = 1; number <= launches && worst < ExitCode::usage; ++number) {
    once.words.back() = folder / fmt::format("launch-{:04}.json", number);
    if (on_terminal()) complain(fmt::format("launch {} of {}", number, launches));
    worst =
        std::max(worst, launch(registry, JobSettings::from(options).ranks.value_or(2), once.all()));
  }
  if (worst < ExitCode::usage && !options.has("quiet"))
    report(registry, {line.program, "report", {fs::absolute(folder)}});
  return worst;
}

/// The listener's arguments, but for those that are each host's own business.
Arguments as_connected(const Syntax& syntax, const Arguments& own, const Words& listeners) {
  const Words local{"connect", "cpus", "domain", "timeout"};
  const auto refuse = [](const std::string& word) {
    return UsageError(
        fmt::format("with --connect, the listener's plan is the job's; give '{}' there", word));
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
      .summary =
          "Measures. Under mpirun or srun it is one rank of that job. Alone, it starts ranks "
          "on this host.",
      .operands = {"TEST", "[TEST...]", join(names)},
      .groups = {{"What to measure", selection_options()},
                 {"The job",
                  {{"n,ranks", "N",
                    "Ranks to start on this host, or to wait for with --listen (default 2)"},
                   {"listen", "HOST:PORT",
                    "Be rank 0 of a job without MPI; WIRELAP_TOKEN, where set, must match"},
                   {"connect", "HOST:PORT", "Join the job that listens there, and run its plan"},
                   {"cpus", "LIST",
                    "Bind a host's ranks to these processors, where the launcher did not"},
                   {"timeout", "DURATION", "Longest time without progress (default 60s)"}}},
                 {"Output",
                  {{"o,output", "FILE", "Save the results as .json, .csv or .html; repeatable"},
                   {"output-dir", "DIR", "Save each launch's results there, for compare and check"},
                   {"launches", "N", "How many launches to make for --output-dir (default 1)"},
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
      backends(requested_backends(registry, options, !job.meeting)),
      strict(options.has("strict")) {
  if (options.has("output")) outputs = arguments.repeated.at("output");
  show = [&registry, quiet = options.has("quiet"),
          per_rank = options.has("per-rank")](const Results& results) {
    if (!quiet) print(write_table(results, registry, per_rank));
    return !quiet;
  };
}

ExitCode run(const Registry& registry, const CommandLine& line) {
  const Syntax syntax = run_syntax(registry);
  if (helped(syntax, line.words)) return ExitCode::ok;
  if (!is_a_rank(registry, line.all())) {
    const Arguments own = parse(syntax, line.words);
    if (asks_for_launches(own) && !own.options.has("dry-run"))
      return launch_repeatedly(registry, line, own);
  }
  return carry_out(registry, line.all(), [&](const Words& job_line) {
    const Arguments own = parse(syntax, line.words);
    if (asks_for_launches(own) && !own.options.has("dry-run")) {
      throw UsageError(
          "--launches and --output-dir work only where wirelap starts the ranks; in a batch job, "
          "loop over the launcher with -o DIR/launch-$i.json");
    }
    if (!own.options.has("connect")) return RunRequest(registry, own);
    return RunRequest(registry, as_connected(syntax, own, {job_line.begin() + 2, job_line.end()}));
  });
}

}  // namespace wirelap::cli
