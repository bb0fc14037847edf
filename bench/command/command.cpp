#include <fmt/format.h>

#include <array>
#include <wirelap/command.hpp>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "command/commands.hpp"
#include "launch/signals.hpp"
#include "measure/context.hpp"

namespace wirelap {
namespace {

struct Command {
  const char* name;
  const char* summary;
  ExitCode (*run)(const Registry&, const cli::CommandLine&);
};

constexpr std::array commands{
    Command{"run", "Measure", cli::run},
    Command{"campaign", "A whole acceptance or A/B comparison, from one file", cli::campaign},
    Command{"record", "Save an MPI program's calls, to profile and to replay", cli::record_program},
    Command{"list", "Tests and operations, and what each back end supports here", cli::list},
    Command{"info", "Libraries, providers and their limits, GPUs, clock and cores", cli::info},
    Command{"report", "Saved results as a table, CSV or HTML; or a trace's profile", cli::report},
    Command{"compare", "Whether one set of launches is faster than another", cli::compare},
    Command{"check", "Acceptance verdicts against a file of limits", cli::check},
    Command{"trend", "Each case over time, with the date of each lasting change", cli::trend},
    Command{"osu", "OSU's flags, method and output", cli::osu},
    Command{"imb", "The same for the Intel MPI Benchmarks: IMB-MPI1, IMB-NBC and IMB-RMA",
            cli::imb},
};

std::string overview() {
  std::string text =
      "Benchmarks communication on MPI and the libraries beneath it, blocking beside "
      "nonblocking.\n\n"
      "Usage: wirelap COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text +
         "\nExamples:\n"
         "  wirelap run                            latency and flood, on two ranks of this host\n"
         "  mpirun -n 16 wirelap run -o run.json   the same as one rank of a job, and saved\n"
         "  wirelap run --help                     the usual options\n";
}

ExitCode dispatch(const Registry& registry, cli::Words words) {
  if (const std::string name = words.front().substr(words.front().rfind('/') + 1);
      name.starts_with("osu_")) {
    words.front() = name;
    words.insert(words.begin(), {"wirelap", "osu"});
  } else if (name.starts_with("IMB-")) {
    words.front() = name;
    words.insert(words.begin(), {"wirelap", "imb"});
  }
  if (words.size() < 2) {
    std::fputs(overview().c_str(), stderr);
    return ExitCode::usage;
  }
  const cli::CommandLine line{words[0], words[1], {words.begin() + 2, words.end()}};
  cli::Words known{"--help", "--version"};
  for (const Command& command : commands) {
    if (line.command == command.name) return command.run(registry, line);
    known.emplace_back(command.name);
  }
  if (line.command == "--help" || line.command == "-h" || line.command == "help") {
    cli::print(overview());
  } else if (line.command == "--version") {
    cli::print(fmt::format("wirelap {}\n", facts::run::version.text(build_facts())));
  } else if (registry.find_test(line.command) != nullptr) {
    throw UsageError(fmt::format("'{0}' is a test; run it with `wirelap run {0}`", line.command));
  } else {
    throw unknown_word("command", line.command, known);
  }
  return ExitCode::ok;
}

}  // namespace

int run_command(const Registry& registry, int argc, char** argv) {
  return cli::exit_code_after([&] { return dispatch(registry, {argv, argv + argc}); });
}

}  // namespace wirelap
