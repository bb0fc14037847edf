// OSU's flags, as a `RunSpec`.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/suites/tests/flood/axes.hpp>
#include <wirelap/suites/tests/overlap/axes.hpp>

#include "cli/commands.hpp"
#include "cli/run_options.hpp"
#include "cli/run_request.hpp"
#include "osu/program.hpp"
#include "plan/selection.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

using namespace osu_front_end;

/// A flag with a parser, or with an enumeration's names.
template <class T>
constexpr Axis<T> osu_flag(char letter, const char* name, const char* placeholder, const char* help,
                           const char* otherwise = "", T (*parse)(std::string_view) = nullptr) {
  return {.name = name,
          .placeholder = placeholder,
          .help = help,
          .default_text = otherwise,
          .parse = parse,
          .kind = AxisKind::setting,
          .letter = letter};
}

enum class BufferCount : unsigned char { single, multiple };
enum class Sync : unsigned char { flush, lock, fence, pscw, flush_local };
/// In more dimensions OSU's neighbours include the diagonal ones, and ours do not.
enum class Topology : unsigned char { ring };

namespace flags {
constexpr auto sizes = text_option("message-size", "[MIN:]MAX", "Sizes, doubling", 'm');
constexpr auto iterations =
    osu_flag('i', "iterations", "N", "Timed iterations", "", count_between<1, 1'000'000'000>);
constexpr auto warmup =
    osu_flag('x', "warmup", "N", "Untimed iterations", "", count_between<0, 1'000'000'000>);
constexpr auto validation = flag_option("validation", "Check the data", 'c');
constexpr auto window =
    osu_flag('W', "window-size", "N", "Messages in flight", "64", count_between<1, 1'000'000>);
constexpr auto buffers = osu_flag<BufferCount>('b', "buffer-num", "single|multiple",
                                               "One buffer, or one for each message", "single");
constexpr auto full =
    flag_option("full", "Add the fastest and slowest rank, and the iterations", 'f');
constexpr auto tail = flag_option("tail-lat", "Add percentiles", 'z');
constexpr auto polls = osu_flag('t', "num_test_calls", "N", "Progress calls during the computation",
                                "0", axes::polls.parse);
constexpr auto sync =
    osu_flag<Sync>('s', "sync-option", "flush|lock|fence|pscw|flush_local", "RMA synchronisation");
constexpr auto memory = osu_flag<RmaMemory>('w', "win-options", "allocate|create",
                                            "How the window is made", "allocate");
constexpr auto topology =
    osu_flag<Topology>('N', "neighborhood", "cart:1:1", "The topology: a ring, and no other");
}  // namespace flags

/// `program` is null for the flags of all programs.
Syntax osu_syntax(const Registry& registry, const std::string& name, const Program* program) {
  Words names;
  for (const auto& entry : programs(registry)) names.push_back(entry.first);
  std::vector<AnyAxis> theirs{flags::sizes, flags::iterations, flags::warmup, flags::validation};
  const auto add = [&](bool applies, const AnyAxis& flag) {
    if (program == nullptr || applies) theirs.push_back(flag);
  };
  const Program own = program != nullptr ? *program : Program{};
  add(own.floods(), flags::window);
  add((own.floods() && !own.is_one_sided()) || own.kind == Kind::latency, flags::buffers);
  add(own.kind == Kind::collective, flags::full);
  add(!own.floods() && own.kind != Kind::overlap, flags::tail);
  add(own.kind == Kind::overlap, flags::polls);
  add(own.is_one_sided(), flags::sync);
  add(own.is_one_sided(), flags::memory);
  add(own.op.starts_with("neighbor"), flags::topology);
  AnyAxis backend = axes::backend;
  backend.kind = AxisKind::setting;
  backend.placeholder = "NAME";
  backend.help = "One back end, as NAME or NAME:PROVIDER (default mpi)";
  std::vector<AnyAxis> ours = backend_options(registry);
  ours.insert(ours.begin(), backend);
  ours.insert(ours.end(), {options::ranks, options::cpus, axes::timeout, options::output});
  return {
      "wirelap osu",
      "OSU's flags, method and output. A link named osu_PROGRAM does the same.",
      {"PROGRAM", name + " [H|D H|D]", join(names)},
      {{"OSU's flags", theirs}, {"Ours", ours}},
      "  mpirun -n 2 wirelap osu latency -m 8 -x 10 -i 1000 -c\n  wirelap osu bw --backend ofi\n"};
}

axes::SizeRange sizes_of(const Program& program, const Arguments& osu) {
  Words ends = split(osu.find(flags::sizes).value_or(""), ':');
  if (ends.size() == 1) ends.insert(ends.begin(), "");
  if (ends[0].empty()) ends[0] = "1";
  if (ends[1].empty()) ends[1] = program.is_collective() ? "1M" : "4M";
  try {
    return axes::SizeRange::parse(join(ends, ":"));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", flags::sizes.name, error.what()));
  }
}

void set_synchronisation(Settings& settings, const Program& program, const Arguments& osu) {
  const bool active =
      program.op == "put" && program.both_ways && settings.value(axes::backend) == "mpi";
  const Sync sync = osu.find(flags::sync).value_or(active ? Sync::pscw : Sync::flush);
  if (sync != Sync::flush_local) {
    settings.set(axes::rma_sync, {static_cast<RmaSync>(sync)});
  } else if (program.op == "put" || program.op == "accumulate") {
    settings.set(axes::completion, {Completion::local});
  } else {
    throw UsageError("-s flush_local is supported only for put and accumulate; use -s flush");
  }
}

/// One stall would spoil the overlap of a single mean, so enough iterations are cut into ten.
std::size_t samples_of(const Program& program, const Arguments& osu) {
  return program.kind == Kind::overlap && osu.find(flags::iterations).value_or(100) >= 10 ? 10 : 1;
}

/// OSU's counts, which are lower above 8 KiB. A flood counts in windows.
std::function<RunSpec::Counts(std::uint64_t)> counts_of(const Program& program,
                                                        const Arguments& osu) {
  return [program, samples = samples_of(program, osu), timed = osu.find(flags::iterations),
          untimed = osu.find(flags::warmup),
          window = program.floods() ? osu.value(flags::window) : 1](std::uint64_t bytes) {
    using Counts = RunSpec::Counts;
    const bool large = bytes > 8192;
    const Counts usual = program.floods() ? (large ? Counts{20, 2} : Counts{100, 10})
                         : program.is_collective()
                             ? (large ? Counts{100, 10} : Counts{1000, 100})
                             : (large ? Counts{1000, 10} : Counts{10000, 100});
    return Counts{window * ((timed.value_or(usual.iterations) + samples - 1) / samples),
                  window * untimed.value_or(usual.warmup)};
  };
}

RunSpec spec_of(const Registry& registry, const Program& program, const Arguments& osu) {
  const bool overlaps = program.kind == Kind::overlap;
  RunSpec spec{.tests = {program.floods() ? "flood"
                         : overlaps       ? "overlap"
                                          : "latency"},
               .counts = counts_of(program, osu),
               .percentiles = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}};
  Settings& settings = spec.settings;
  settings.set(axes::backend, {"mpi"});
  for (const AnyAxis& ours : run_axes(registry, {})) {
    if (osu.has(ours)) settings.set_text(ours, osu.given.at(ours.name));
  }
  if (settings.values(axes::backend).size() > 1)
    throw UsageError("--backend: OSU's output has room for one");
  static_cast<void>(osu.find(flags::topology));
  settings.set(axes::op, {program.op})
      .set(axes::sizes, {sizes_of(program, osu)})
      .set(axes::mode, {program.floods() || overlaps ? Mode::nonblocking : Mode::blocking})
      .set(axes::type, {program.op == "fetch-add" ? ElementType::int64 : ElementType::int32})
      .set(axes::dims, {1})
      .set(axes::persistent, {program.persistent})
      .set(axes::rma_memory, {osu.value(flags::memory)})
      .set(axes::samples, {samples_of(program, osu)})
      .set(axes::passes, {1})
      .set(axes::no_verify, {!osu.value(flags::validation)});
  set_synchronisation(settings, program, osu);
  if (osu.value(flags::tail)) settings.set(axes::tail, {true});
  if (overlaps) settings.set(axes::polls, {osu.value(flags::polls)});
  const bool single = osu.value(flags::buffers) == BufferCount::single && !program.is_one_sided();
  if (program.floods()) {
    settings.set(axes::window, {osu.value(flags::window)})
        .set(axes::buffers, {single ? axes::Buffers::shared : axes::Buffers::distinct})
        .set(axes::bidirectional, {program.both_ways})
        .set(axes::wait, {Wait::native});
  }
  return spec;
}

RunRequest request_of(const Registry& registry, const std::string& name, const Program& program,
                      const Words& words) {
  Arguments osu;
  try {
    osu = parse(osu_syntax(registry, name, &program), words);
  } catch (const UnknownOption& unknown) {
    throw UsageError(fmt::format("osu_{} does not support '{}' here; see `wirelap osu {} --help`",
                                 name, unknown.word, name));
  }
  for (const std::string& word : osu.operands) {
    if (word != "H" && word != "D")
      throw UsageError(
          fmt::format("'{}' is not supported; only H and D may follow the flags", word));
  }
  RunRequest request(registry, spec_of(registry, program, osu), osu);
  request.strict = true;
  request.check_ranks = [=](int ranks) {
    if (ranks != 2 && program.takes_two_ranks())
      throw UsageError(fmt::format("osu_{} takes exactly two ranks", name));
  };
  const ExtraColumns extra{osu.value(flags::full), osu.value(flags::validation),
                           osu.value(flags::tail)};
  request.show = [=,
                  on_device = std::ranges::count(osu.operands, "D") > 0](const Results& results) {
    print(table_of(name, program, extra, results));
    if (on_device) print_warning("D is ignored, and the buffers are in host memory");
    return false;
  };
  return request;
}

/// The first word, without "osu_".
std::string program_named_in(const Words& words) {
  const std::string name = words.empty() ? "" : words.front();
  return name.starts_with("osu_") ? name.substr(4) : name;
}

}  // namespace

RunRequest request_of_osu(const Registry& registry, const Words& words) {
  const std::map<std::string, Program> known = programs(registry);
  const std::string name = program_named_in(words);
  Words names;
  for (const auto& entry : known) names.push_back(entry.first);
  if (!known.contains(name)) throw unknown_word("OSU program", name, names);
  return request_of(registry, name, known.at(name), {words.begin() + 1, words.end()});
}

ExitCode osu(const Registry& registry, const CommandLine& line) {
  const std::map<std::string, Program> known = programs(registry);
  const std::string name = program_named_in(line.words);
  const Program* program = known.contains(name) ? &known.at(name) : nullptr;
  if (print_help_if_asked(osu_syntax(registry, program != nullptr ? name : "PROGRAM", program),
                          line.words))
    return ExitCode::ok;
  return launch_and_measure(registry, line.all(), [&](const Words& /*line*/) {
    return request_of_osu(registry, line.words);
  });
}

}  // namespace wirelap::cli
