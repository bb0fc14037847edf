// `wirelap run`.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "command/commands.hpp"
#include "command/job_options.hpp"
#include "command/launch_folder.hpp"
#include "command/recorder.hpp"
#include "command/run_options.hpp"
#include "command/run_request.hpp"
#include "launch/launch.hpp"
#include "launch/signals.hpp"
#include "plan/selection.hpp"

namespace wirelap::cli {
namespace {

RunRequest request_of(const Registry& registry, const Arguments& arguments) {
  return {registry, make_spec(registry, arguments.operands, arguments.given), arguments};
}

bool asks_for_launches(const Arguments& arguments) {
  return (arguments.has(options::launches) || arguments.has(options::output_dir)) &&
         !arguments.value(options::dry_run);
}

/// Runs `line` once for each launch, each time with a results file of its own.
ExitCode launch_each(const Registry& registry, int ranks, Words line, std::uint64_t launches,
                     const LaunchFolder& folder) {
  const HeldSignals signals;  // A signal between two launches waits for the next.
  line.insert(line.end(), {"--quiet", "-o", ""});
  ExitCode worst = ExitCode::ok;
  std::uint64_t finished = 0;
  for (std::uint64_t number = 1; number <= launches && worst < ExitCode::usage; ++number) {
    const std::filesystem::path file = folder.file_of(number);
    line.back() = file;
    if (on_terminal()) print_progress(fmt::format("launch {} of {}", number, launches));
    worst = std::max(worst, launch(registry, ranks, line, launches));
    if (std::error_code absent; std::filesystem::exists(file, absent) && !is_unfinished(file))
      ++finished;
  }
  if (finished < launches && worst != ExitCode::usage)
    print_error(fmt::format("only {} of {} launches finished", finished, launches));
  return worst;
}

ExitCode launch_repeatedly(const Registry& registry, const CommandLine& line,
                           const Arguments& arguments) {
  const std::uint64_t launches = arguments.value(options::launches);
  if (!arguments.has(options::output_dir))
    throw UsageError("--launches needs --output-dir, for a file from each");
  if (arguments.has(options::output))
    throw UsageError("-o holds one launch; use `wirelap report DIR -o FILE` afterwards");
  if (arguments.has(options::rules)) throw UsageError("--rules holds the rules of one launch");
  if (arguments.has(options::bad_hosts))
    throw UsageError("--bad-hosts holds the hosts of one launch");
  const RunRequest request = request_of(registry, arguments);
  plan_before_launch(registry, request);
  const LaunchFolder folder(arguments.value(options::output_dir));
  CommandLine once{line.program, line.command, {}};
  for (auto word = line.words.begin(); word != line.words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name == "--summary") continue;
    if (name != "--launches" && name != "--output-dir") {
      once.words.push_back(*word);
    } else if (name == *word) {
      ++word;
    }
  }
  const ExitCode worst = launch_each(registry, request.job.ranks, once.all(), launches, folder);
  Words shown{std::filesystem::absolute(folder.path())};
  const bool briefly = arguments.value(options::summary);
  if (briefly) shown.emplace_back("--summary");
  if (worst < ExitCode::usage && (briefly || !arguments.value(options::quiet)))
    report(registry, {line.program, "report", shown});
  return worst;
}

/// The request of a rank that connects to a listener. Only the options that concern its own host
/// may be among `own`, and they replace the listener's.
RunRequest connecting_request(const Registry& registry, const Syntax& syntax,
                              const Arguments& own) {
  std::vector<AnyAxis> local = backend_options(registry);
  local.insert(local.end(), {options::connect, options::cpus, axes::device, axes::timeout});
  const auto refuse = [](const std::string& word) {
    return UsageError(
        fmt::format("with --connect, the listener's plan is the job's; give '{}' there", word));
  };
  if (!own.operands.empty()) throw refuse(own.operands.front());
  if (own.has(options::listen)) throw UsageError("give --listen or --connect, not both");
  for (const auto& [name, text] : own.given) {
    if (std::ranges::count(local, name, &AnyAxis::name) == 0) throw refuse("--" + name);
  }
  RunRequest request = request_of(registry, own);
  request.follow_listener = [&registry, syntax, own](const Words& line) {
    Arguments merged = parse(syntax, {line.begin() + 2, line.end()});
    merged.given.erase(options::listen.name);
    for (const auto& [name, text] : own.given) merged.given[name] = text;
    return request_of(registry, merged);
  };
  return request;
}

}  // namespace

RunRequest request_of_run(const Registry& registry, const Words& words) {
  const Arguments arguments = parse(run_syntax(registry), words);
  if (asks_for_launches(arguments))
    throw UsageError("--launches and --output-dir have no place in one launch");
  return request_of(registry, arguments);
}

ExitCode run(const Registry& registry, const CommandLine& line) {
  const Syntax syntax = run_syntax(registry);
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Parsed<Arguments> arguments([&] { return parse(syntax, line.words); });
  if (!is_in_a_job(registry)) {
    const Arguments& own = arguments.get();
    if (asks_for_launches(own) && !own.has(options::listen) && !own.has(options::connect))
      return launch_repeatedly(registry, line, own);
  }
  const Parsed<RunRequest> request([&] {
    const Arguments& own = arguments.get();
    if (asks_for_launches(own)) {
      throw UsageError(
          "--launches and --output-dir work only where wirelap starts the ranks; in a batch job, "
          "use `wirelap campaign`, or loop over the launcher with -o DIR/$i.json");
    }
    return own.has(options::connect) ? connecting_request(registry, syntax, own)
                                     : request_of(registry, own);
  });
  return launch_and_measure(registry, line.all(), request);
}

}  // namespace wirelap::cli
