// `wirelap osu`: from OSU's flags to a request, and the two programs that measure no operation.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "command/commands.hpp"
#include "command/front_end.hpp"
#include "command/osu/flags.hpp"
#include "launch/launch.hpp"

namespace wirelap::cli {
namespace osu_front_end {
namespace {

struct Schedule {
  std::size_t samples;
  RunSpec::Counts counts;
};

/// OSU's counts, which are lower above 8 KiB. A flood counts in windows.
Schedule schedule_of(const Choices& choices, const Method& method, std::uint64_t size) {
  using Counts = RunSpec::Counts;
  const Program& program = method.program;
  const bool large = size > 8192;
  const Counts usual = program.floods()          ? (large ? Counts{20, 2} : Counts{100, 10})
                       : program.is_collective() ? (large ? Counts{100, 10} : Counts{1000, 100})
                                                 : (large ? Counts{1000, 10} : Counts{10000, 100});
  const std::size_t iterations = choices.iterations.value_or(usual.iterations);
  std::size_t samples = 1;
  // One stall would spoil the overlap of a single mean.
  if (program.kind == Kind::overlap && iterations >= 10) samples = 10;
  // OSU has a barrier before each of their iterations, as wirelap has before each sample.
  if (program.has_many_pairs()) samples = std::min<std::size_t>(iterations, 100'000);
  const std::size_t window = program.floods() ? method.window : 1;
  return {samples,
          {window * ((iterations + samples - 1) / samples),
           window * choices.warmup.value_or(usual.warmup)}};
}

/// The first half of the ranks that take part pair up with the second, wherever they lie.
void pair_up(RunSpec& spec, int active) {
  axes::Pairs pairs;
  for (int rank = 0; rank < active / 2; ++rank) pairs.list.push_back({rank, rank + active / 2});
  spec.settings.set(axes::pairs, {pairs});
  spec.name_row = [active](CaseKey& key) {
    axes::pairs.clear(key);
    key.ranks = active;
  };
}

/// The rows do not name that choice, so that they pair up with those of any release.
void start_at_window(RunSpec& spec) {
  spec.settings.set(axes::rma_start, {axes::RmaStart::window});
  spec.name_row = [](CaseKey& key) { axes::rma_start.clear(key); };
}

RunSpec spec_of(const Registry& registry, const RunSpec& base, const Choices& choices,
                const Method& method, std::uint64_t size, int ranks) {
  const Schedule schedule = schedule_of(choices, method, size);
  RunSpec spec = spec_for_case(registry, base, method.case_of(size, ranks), schedule.counts);
  spec.settings.set(axes::samples, {schedule.samples}).set(axes::no_verify, {!choices.validates});
  if (method.program.has_many_pairs()) pair_up(spec, choices.active_of(ranks));
  if (method.program.is_one_sided() && method.is_on_mpi && method.memory == RmaMemory::allocate)
    start_at_window(spec);
  if (choices.percentiles.empty()) return spec;
  spec.settings.set(axes::tail, {true});
  spec.tail_of_mean = true;
  spec.percentiles = {{"max", 1}};
  for (const int percentile : choices.percentiles)
    spec.percentiles.push_back(choices.tail_metric(percentile));
  return spec;
}

std::vector<RunSpec> parts_of(const Registry& registry, const RunSpec& base, const Choices& choices,
                              int ranks) {
  Method method = choices.method;
  const Program& program = method.program;
  if (ranks != 2 && program.takes_two_ranks())
    throw UsageError(fmt::format("osu_{} takes exactly two ranks", program.name));
  if (ranks < 2) throw UsageError(fmt::format("osu_{} takes at least two ranks", program.name));
  if (choices.active_of(ranks) > ranks)
    throw UsageError(fmt::format("-p: {} ranks make no more pairs than {}", ranks, ranks / 2));
  if (const auto most = choices.limited_size(ranks); most && *most < choices.sizes.first)
    throw UsageError(fmt::format("-M leaves no size: it allows at most {} bytes", *most));
  if (choices.sizes_for(choices.types.front(), ranks).empty() && choices.types.size() == 1)
    throw UsageError("-m leaves no size that holds an element; raise it, or give -T mpi_char");
  std::vector<RunSpec> parts;
  std::set<std::string> cases;
  for (const ElementType type : choices.types) {
    method.type = type;
    for (const std::uint64_t size : choices.sizes_for(type, ranks)) {
      for (const std::uint64_t window : choices.windows) {
        method.window = window;
        if (cases.insert(method.case_of(size, ranks).text()).second)
          parts.push_back(spec_of(registry, base, choices, method, size, ranks));
      }
    }
  }
  return parts;
}

RunRequest request_of(const Registry& registry, const Program& program, const Words& words) {
  const Arguments arguments = parse_flags(registry, program, words);
  RunRequest request = front_end_request(registry, arguments);
  const Choices choices(program, arguments);
  if (choices.method.buffers.has_device())
    request.spec.settings.set(axes::memory_kinds, {choices.method.buffers});
  if (arguments.has(axes::device))
    request.spec.settings.set(axes::device, {arguments.value(axes::device)});
  request.spec.parts = [&registry, base = request.spec, choices](int ranks) {
    return parts_of(registry, base, choices, ranks);
  };
  request.show = [=,
                  has_d = std::ranges::count(arguments.operands, "D") > 0](const Results& results) {
    print(output_of(choices, results));
    if (const auto most = choices.limited_size(static_cast<int>(results.context.ranks.size())))
      print_warning(
          fmt::format("-M limits the sizes to {} bytes; raise it for larger ones", *most));
    if (choices.accelerator == MemoryKind::host) {
      if (has_d) print_warning("D is ignored, and the buffers are in host memory");
    } else if (arguments.operands.empty() && !program.is_collective()) {
      print_warning("as with OSU, the buffers are in host memory unless `D D` follows -d");
    }
    return false;
  };
  return request;
}

/// osu_hello and osu_init.
ExitCode tell_of_start(const Registry& registry, const Program& program, Job& job) {
  std::string text = fmt::format("This is a test with {} processes\n", job.size());
  if (program.kind == Kind::init) {
    const std::optional<Launcher>& launcher = registry.launcher();
    if (!launcher || !launcher->time_to_initialize)
      throw UsageError("osu_init needs a build with MPI");
    const double own = 1e3 * seconds(launcher->time_to_initialize());
    std::array sum{own};
    job.reduce(sum, Reduction::sum);
    const double least = -job.max(-own);
    text = fmt::format("nprocs: {}, min: {:.0f} ms, max: {:.0f} ms, avg: {:.0f} ms\n", job.size(),
                       least, job.max(own), sum[0] / job.size());
  }
  Results start;
  if (self_launched()) facts::run::self_launched.set(start.context.run, true);
  if (job.rank() == 0) print(title_line(program, start) + text);
  return ExitCode::ok;
}

/// The one that the first word names, with or without "osu_".
Program program_in(const Registry& registry, const Words& words) {
  const std::string word = words.empty() ? "" : words.front();
  const std::string name = word.starts_with("osu_") ? word.substr(4) : word;
  Words names;
  for (const auto& [known, program] : programs(registry)) {
    if (known == name) return program;
    names.push_back(known);
  }
  throw unknown_word("OSU program", name, names);
}

}  // namespace
}  // namespace osu_front_end

RunRequest request_of_osu(const Registry& registry, const Words& words) {
  const osu_front_end::Program program = osu_front_end::program_in(registry, words);
  if (!program.measures()) throw UsageError(fmt::format("osu_{} gives no results", program.name));
  return osu_front_end::request_of(registry, program, {words.begin() + 1, words.end()});
}

ExitCode osu(const Registry& registry, const CommandLine& line) {
  using namespace osu_front_end;
  // Bad words are refused further on, where a job's ranks do so together.
  std::optional<Program> program;
  bool wants_version = false;
  const auto flags = [&] { return Words(line.words.begin() + 1, line.words.end()); };
  try {
    program = program_in(registry, line.words);
    wants_version = asks_for_version(parse_flags(registry, *program, flags()));
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
  if (print_help_if_asked(syntax_of(registry, program ? &*program : nullptr), line.words))
    return ExitCode::ok;
  if (program && wants_version) {
    if (launched().value_or(Launched{}).rank == 0) print(title_line(*program, {}));
    return ExitCode::ok;
  }
  if (!program || program->measures()) {
    return launch_and_measure(registry, line.all(), [&](const Words& /*line*/) {
      return request_of_osu(registry, line.words);
    });
  }
  return as_ranks(
      registry, line.all(),
      [&](const Words& /*line*/) { return osu_front_end::request_of(registry, *program, flags()); },
      [&](RankProcess& process, const RunRequest& /*request*/) {
        return tell_of_start(registry, *program, process.job());
      });
}

}  // namespace wirelap::cli
