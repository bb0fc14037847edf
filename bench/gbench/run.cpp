#include <fmt/format.h>
#include <unistd.h>

#include <wirelap/gbench.hpp>
#include <wirelap/job/together.hpp>
#include <wirelap/suites/tests/stress/axes.hpp>

#include "cli/recorder.hpp"
#include "cli/run_options.hpp"
#include "cli/run_request.hpp"
#include "gbench/reporter.hpp"
#include "gbench/trials.hpp"
#include "job/host.hpp"
#include "launch/launch.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"
#include "present/formats.hpp"
#include "results/context.hpp"
#include "results/files.hpp"
#include "text/words.hpp"

namespace wirelap::gbench {
namespace {

using cli::Words;

/// The command line, split between Google Benchmark and wirelap.
struct Flags {
  Flags(int argc, char** argv) {
    for (const std::string word : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
      (word.starts_with("--benchmark_") || word.starts_with("--v=") ? theirs : ours)
          .push_back(word);
    }
  }

  /// A flag of Google Benchmark's, which may also come from the environment.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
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

  /// Everything that steers Google Benchmark.
  [[nodiscard]] std::string all_settings() const {
    Words variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (std::string_view(*entry).starts_with("BENCHMARK_")) variables.emplace_back(*entry);
    }
    std::ranges::sort(variables);
    return "'" + std::string(trim(join(variables, " ") + " " + join(theirs, " "))) + "'";
  }

  Words theirs;
  Words ours;
};

/// `wirelap run`'s, without what Google Benchmark decides.
cli::Syntax syntax_of(const Registry& registry, const std::string& program) {
  cli::Syntax syntax = cli::run_syntax(registry);
  syntax.program = program.substr(program.rfind('/') + 1);
  syntax.summary =
      "Google Benchmarks over several ranks. It takes every --benchmark_ flag but random "
      "interleaving.";
  syntax.operands.help = registry.tests().empty()
                             ? "None in this program; use --benchmark_filter"
                             : "The tests whose cases to register (default all)";
  syntax.examples = fmt::format(
      "  mpirun -n 4 {0} --benchmark_filter=mpi/blocking\n  {0} --benchmark_list_tests\n",
      syntax.program);
  Words dropped{cli::options::listen.name, cli::options::connect.name, axes::tail.name,
                axes::duration.name};
  for (const AnyAxis& option : std::vector<AnyAxis>{
           cli::options::output_dir, cli::options::launches, cli::options::per_rank,
           cli::options::summary, cli::options::strict, cli::options::dry_run, cli::options::quiet})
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
    arguments.operands.push_back(test.name);
  }
  RunSpec spec = make_spec(registry, arguments.operands, arguments.given);
  if (!spec.settings.has(axes::op)) spec.settings.set(axes::op, {"all"});
  return {registry, spec, arguments};
}

Watchdog* usage_watchdog = nullptr;

/// Left alone, Google Benchmark answers a bad value with its usage and exit code 0.
void refuse_flags() {
  usage_watchdog->end(ExitCode::usage,
                      "a --benchmark_ flag or BENCHMARK_ variable has a bad value");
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
  // It keeps a pointer to the program's name.
  static Words words;
  words = flags.theirs;
  // The launcher gives its ranks a terminal whether or not there is one.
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

/// Gives what adds wirelap's own context to Google Benchmark's, once. It is too long for a console.
/// Collective.
std::function<void()> context_adder(Job& job, const Registry& registry, const Plan& plan,
                                    Mode mode) {
  Context context = make_context(job, registry, plan.spec);
  Words backends;
  for (const BackendChoice& choice : plan.backends)
    context.backends[backends.emplace_back(choice.name)];
  context.run[benchmark_keys::warnings] = join(job.placement().warnings, "\n");
  context.run[benchmark_keys::backends] = join(backends, ",");
  context.run[benchmark_keys::mode] = name_of(mode);
  context.run[benchmark_keys::checks_data] = !plan.spec.settings.value(axes::no_verify);
  return [text = std::make_shared<std::string>(write_json({context}))] {
    if (!text->empty())
      benchmark::AddCustomContext(benchmark_keys::context, std::exchange(*text, ""));
  };
}

ExitCode run_benchmarks(cli::RankProcess& process, const Registry& registry,
                        const cli::RunRequest& request, const Flags& flags) {
  Job& job = process.job();
  Session session(registry, job);
  RunSpec spec = request.spec;
  spec.command = process.line();
  const Plan plan = session.plan(spec);
  drop_fixtures_outside(plan);
  cli::warn_of_ignored_options(job, request, plan);
  const Settings& settings = plan.spec.settings;
  const Mode mode = settings.has(axes::mode) ? settings.value(axes::mode) : Mode::nonblocking;
  const std::function<void()> add_context = context_adder(job, registry, plan, mode);
  Trials trials(process, session, plan, mode);
  trials.add_cases();
  benchmark::AddCustomContext(benchmark_keys::ranks, std::to_string(job.size()));
  if (job.placement().self_launched)
    benchmark::AddCustomContext("launcher", "none: wirelap started the ranks itself");
  for (const BackendFamily& family : registry.families())
    benchmark::AddCustomContext(family.name, family.version());
  for (const std::string& warning : job.placement().warnings) {
    if (job.rank() == 0) cli::print_warning(warning);
  }
  Reporter display(flags.value("format").value_or("console"), job.rank() == 0);
  Reporter file(flags.value("out_format").value_or("json"));
  display.on_benchmark_end = [&] { trials.end_benchmark(); };
  display.before_json = file.before_json = add_context;
  Transcript transcript;
  if (job.rank() == 0 && !request.outputs.empty()) file.transcript = &transcript;
  cli::Recorder recorder(registry, request.outputs, [](const Results&) {});
  const auto save = [&](bool complete) {
    const std::optional<Results> results = transcript.results(registry, complete);
    return !results || recorder.finish(&*results);
  };
  const std::string file_name = job.rank() == 0 ? flags.value("out").value_or("") : "";
  process.watchdog().on_abort([&] {
    display.flush();
    file.flush();
    save(false);
  });
  const bool has_file = !file_name.empty() || file.transcript != nullptr;
  const std::size_t matched =
      benchmark::RunSpecifiedBenchmarks(&display, has_file ? &file : nullptr);
  process.watchdog().on_abort({});
  trials.close();
  benchmark::ClearRegisteredBenchmarks();
  const auto fail = [&](const std::string& why) {
    if (job.rank() == 0) cli::print_error(why);
    return ExitCode::failed;
  };
  if (!save(true)) return ExitCode::failed;
  if (file.lost_output())
    return fail(fmt::format("cannot write '{}'; is the disk full?", file_name));
  if (display.lost_output()) return fail("cannot write to standard output");
  if (display.all_skipped()) return fail("no benchmark could run: all were skipped");
  return matched == 0 || display.any_failed() || trials.failed() ? ExitCode::failed : ExitCode::ok;
}

}  // namespace

int run(int argc, char** argv, const Registry& registry) {
  return cli::exit_code_after([&] {
    const Flags flags(argc, argv);
    if (cli::print_help_if_asked(syntax_of(registry, argv[0]), flags.ours)) return ExitCode::ok;
    const auto make = [&](const Words& /*line*/) { return request_of(registry, argv[0], flags); };
    return cli::as_ranks(registry, {argv, argv + argc}, make,
                         [&](cli::RankProcess& process, const cli::RunRequest& request) {
                           initialize_benchmark(process, argv[0], flags, request.outputs);
                           return run_benchmarks(process, registry, request, flags);
                         });
  });
}

}  // namespace wirelap::gbench
