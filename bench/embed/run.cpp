#include <fmt/format.h>

#include <wirelap/gbench.hpp>

#include "base/words.hpp"
#include "command/run_request.hpp"
#include "embed/command_line.hpp"
#include "embed/reporter.hpp"
#include "embed/trials.hpp"
#include "files/benchmark_keys.hpp"
#include "files/write.hpp"
#include "launch/signals.hpp"
#include "measure/context.hpp"
#include "measure/counter_watch.hpp"
#include "reports/formats.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap::gbench {
namespace {

using cli::Words;

/// The run's context, with the facts that the fixtures' rows need. Collective.
Context fixture_context(Job& job, const Registry& registry, const Plan& plan, Mode mode) {
  Context context = make_context(job, registry, plan.spec);
  Words backends;
  for (const BackendChoice& choice : plan.backends)
    context.backends[backends.emplace_back(choice.name)];
  facts::fixture::warnings.set(context.run, join(job.placement().warnings, "\n"));
  facts::fixture::backends.set(context.run, join(backends, ","));
  facts::fixture::mode.set(context.run, mode);
  facts::fixture::checks_data.set(context.run, !plan.spec.settings.value(axes::no_verify));
  return context;
}

/// Returns a function that adds `context` to Google Benchmark's own, once. Only a JSON reporter
/// calls it, since the text is too long for a console.
std::function<void()> context_adder(const Context& context) {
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
  fit_fixtures_to(plan);
  cli::warn_of_ignored_options(job, request, plan);
  const Settings& settings = plan.spec.settings;
  const Mode mode = settings.has(axes::mode) ? settings.value(axes::mode) : Mode::nonblocking;
  Context context = fixture_context(job, registry, plan, mode);
  Trials trials(process, session, plan, mode);
  trials.add_cases();
  benchmark::AddCustomContext(benchmark_keys::ranks, std::to_string(job.size()));
  if (job.placement().self_launched)
    benchmark::AddCustomContext("launcher", "none: wirelap started the ranks itself");
  for (const auto& [family, version] : libraries_in_use(registry))
    benchmark::AddCustomContext(family, version.text());
  if (job.rank() == 0) {
    std::ranges::for_each(job.placement().warnings, cli::print_warning);
    std::ranges::for_each(job.placement().device_warnings, cli::print_warning);
    for (const BackendChoice& choice : plan.backends)
      std::ranges::for_each(choice.warnings, cli::print_warning);
  }
  Reporter display(flags.value("format").value_or("console"), job.rank() == 0);
  Reporter file(flags.value("out_format").value_or("json"));
  display.on_benchmark_end =
      file.on_benchmark_end = [&](const std::string& name) { return trials.end_benchmark(name); };
  display.before_json = file.before_json = context_adder(context);
  Transcript transcript(registry, request.outputs, context, job.size());
  if (job.rank() == 0 && !request.outputs.empty()) file.transcript = &transcript;
  const std::string file_name = job.rank() == 0 ? flags.value("out").value_or("") : "";
  process.watchdog().on_abort([&] {
    display.flush();
    file.flush();
    transcript.finish(false);
  });
  const bool has_file = !file_name.empty() || file.transcript != nullptr;
  const CounterWatch counters(job, plan.backends);
  const std::size_t matched =
      benchmark::RunSpecifiedBenchmarks(&display, has_file ? &file : nullptr);
  process.watchdog().on_abort({});
  trials.close();
  context.counters = counters.risen();
  transcript.set_context(context);
  if (const std::string risen = counter_warning(context); !risen.empty()) cli::print_warning(risen);
  benchmark::ClearRegisteredBenchmarks();
  const auto fail = [&](const std::string& why) {
    if (job.rank() == 0) cli::print_error(why);
    return ExitCode::failed;
  };
  if (!transcript.finish(true)) return ExitCode::failed;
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
    const cli::Parsed<cli::RunRequest> parsed([&] { return request_of(registry, argv[0], flags); });
    return cli::as_ranks(registry, {argv, argv + argc}, parsed,
                         [&](cli::RankProcess& process, const cli::RunRequest& request) {
                           initialize_benchmark(process, argv[0], flags, request.outputs);
                           return run_benchmarks(process, registry, request, flags);
                         });
  });
}

}  // namespace wirelap::gbench
