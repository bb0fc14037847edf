#include "embed/command_line.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <wirelap/job/together.hpp>
#include <wirelap/suites/tests/stress/axes.hpp>

#include "base/words.hpp"
#include "command/job_options.hpp"
#include "command/recorder.hpp"
#include "command/run_options.hpp"
#include "files/output_file.hpp"
#include "job/host.hpp"
#include "launch/launch.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap::gbench {
namespace {

using cli::Words;

Watchdog* usage_watchdog = nullptr;

/// Left alone, Google Benchmark answers a bad value with its usage and exit code 0.
void refuse_flags() {
  usage_watchdog->end(ExitCode::usage,
                      "a --benchmark_ flag or BENCHMARK_ variable has a bad value");
}

/// The options that fixtures follow, unless a test has brought one of that name.
std::vector<AnyAxis> fixture_options(const Registry& registry) {
  std::vector<AnyAxis> own{axes::memory_kinds, axes::device};
  for (const cli::OptionGroup& group : cli::test_options(registry)) {
    std::erase_if(own, [&](const AnyAxis& axis) {
      return std::ranges::count(group.options, axis.name, &AnyAxis::name) > 0;
    });
  }
  return own;
}

}  // namespace

Flags::Flags(int argc, char** argv) {
  for (const std::string word : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    (word.starts_with("--benchmark_") || word.starts_with("--v=") ? theirs : ours).push_back(word);
  }
}

std::optional<std::string> Flags::value(const std::string& name) const {
  std::string variable = "BENCHMARK_" + name;
  std::ranges::transform(variable, variable.begin(),
                         [](unsigned char c) { return std::toupper(c); });
  std::optional<std::string> found = environment(variable.c_str());
  for (const std::string& word : theirs) {
    const std::string flag = "--benchmark_" + name;
    if (word == flag) found = "true";
    if (word.starts_with(flag + "=")) found = word.substr(flag.size() + 1);
  }
  return found;
}

std::string Flags::all_settings() const {
  Words variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("BENCHMARK_")) variables.emplace_back(*entry);
  }
  std::ranges::sort(variables);
  return "'" + std::string(trim(join(variables, " ") + " " + join(theirs, " "))) + "'";
}

cli::Syntax syntax_of(const Registry& registry, const std::string& program) {
  cli::Syntax syntax = cli::run_syntax(registry);
  syntax.basics = nullptr;
  syntax.groups.push_back({"For fixtures", fixture_options(registry)});
  syntax.program = program.substr(program.rfind('/') + 1);
  syntax.summary =
      "Google Benchmarks over several ranks. It takes every --benchmark_ flag but random "
      "interleaving.";
  syntax.operands.help =
      registry.tests().empty()
          ? "None in this program; use --benchmark_filter"
          : "The tests whose cases to register (default: all but replay and tune)";
  syntax.examples = fmt::format(
      "  mpirun -n 4 {0} --benchmark_filter=mpi/blocking\n  {0} --benchmark_list_tests\n",
      syntax.program);
  Words dropped{cli::options::listen.name, cli::options::connect.name, axes::tail.name,
                axes::duration.name};
  for (const AnyAxis& option : std::vector<AnyAxis>{
           cli::options::output_dir, cli::options::launches, cli::options::rules,
           cli::options::per_rank, cli::options::summary, cli::options::strict,
           cli::options::check_counters, cli::options::dry_run, cli::options::quiet})
    dropped.push_back(option.name);
  for (const AnyAxis& axis : axes::with_sampling()) dropped.push_back(axis.name);
  for (cli::OptionGroup& group : syntax.groups) {
    std::erase_if(group.options,
                  [&](const AnyAxis& axis) { return std::ranges::count(dropped, axis.name) > 0; });
  }
  std::erase_if(syntax.groups, [](const auto& group) { return group.options.empty(); });
  return syntax;
}

cli::RunRequest request_of(const Registry& registry, const std::string& program,
                           const Flags& flags) {
  const std::string interleaving =
      lower_case(flags.value("enable_random_interleaving").value_or("no"));
  if (std::ranges::count(Words{"0", "f", "n", "false", "no", "off"}, interleaving) == 0) {
    throw UsageError(
        "random interleaving would give each rank an order of its own; leave it off, or "
        "use `wirelap run`, which interleaves");
  }
  cli::Arguments arguments = cli::parse(syntax_of(registry, program), flags.ours);
  if (registry.tests().empty() && !arguments.operands.empty()) {
    throw UsageError(fmt::format(
        "this program has only its own benchmarks; choose them with --benchmark_filter={}",
        arguments.operands.front()));
  }
  for (const Test& test : arguments.operands.empty() ? registry.tests() : std::vector<Test>()) {
    if (test.is_fixture && !test.load) arguments.operands.push_back(test.name);
  }
  RunSpec spec = make_spec(registry, arguments.operands, arguments.given);
  for (const AnyAxis& option : fixture_options(registry)) {
    if (arguments.has(option)) spec.settings.set_text(option, arguments.given.at(option.name));
  }
  if (!spec.settings.has(axes::op)) spec.settings.set(axes::op, {"all"});
  return {registry, spec, arguments};
}

void initialize_benchmark(cli::RankProcess& process, std::string program, const Flags& flags,
                          const Words& outputs) {
  Job& job = process.job();
  require_same(job, flags.all_settings(), "set of benchmark flags and variables",
               "give all the same, and pass variables on with the launcher");
  const std::string file = flags.value("out").value_or("");
  together(job, [&] {
    if (job.rank() != 0) return;
    cli::check_outputs(outputs);
    if (!file.empty()) check_writable(file);
    const auto place_of = [](const std::string& name) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
    };
    for (const std::string& output : outputs) {
      if (!file.empty() && place_of(output) == place_of(file))
        throw UsageError(
            fmt::format("-o and --benchmark_out both name '{}'; give one of them", file));
    }
  });
  // The words are static because Google Benchmark keeps a pointer to the program's name.
  static Words words;
  words = flags.theirs;
  // The launcher gives its ranks a pseudo-terminal even if the user has no terminal.
  if (cli::self_launched() && !cli::on_terminal() && !flags.value("color"))
    words.emplace_back("--benchmark_color=false");
  words.insert(words.begin(), std::move(program));
  // Only the reporter of a file gets every repetition, whatever the display shows.
  if (file.empty() && !outputs.empty()) words.emplace_back("--benchmark_out=/dev/null");
  if (job.rank() != 0) words.emplace_back("--benchmark_out=");
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  usage_watchdog = &process.watchdog();
  benchmark::Initialize(&argc, argv.data(), refuse_flags);
  if (argc > 1) throw UsageError(fmt::format("Google Benchmark does not know '{}'", argv[1]));
}

}  // namespace wirelap::gbench
