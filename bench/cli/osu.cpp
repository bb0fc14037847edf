// OSU's programs, flags and columns, as a mapping onto wirelap's own cases.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "results/sections.hpp"
#include "run_request.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

enum class Kind : unsigned char {
  latency,
  rma_latency,
  bandwidth,
  message_rate,
  collective,
  overlap
};

struct Program {
  Kind kind;
  std::string op;
  bool both_ways = false;

  [[nodiscard]] bool floods() const {
    return kind == Kind::bandwidth || kind == Kind::message_rate;
  }
  [[nodiscard]] bool is_collective() const {
    return kind == Kind::collective || kind == Kind::overlap;
  }
};

std::map<std::string, Program> programs(const Registry& registry) {
  std::map<std::string, Program> all{
      {"latency", {Kind::latency, "send"}},        {"bw", {Kind::bandwidth, "send"}},
      {"bibw", {Kind::bandwidth, "send", true}},   {"mbw_mr", {Kind::message_rate, "send"}},
      {"put_latency", {Kind::rma_latency, "put"}}, {"get_latency", {Kind::rma_latency, "get"}},
      {"put_bw", {Kind::bandwidth, "put"}},        {"get_bw", {Kind::bandwidth, "get"}},
      {"put_bibw", {Kind::bandwidth, "put", true}}};
  const Test* latency = registry.find_test("latency");
  for (const OperationEntry& entry :
       latency != nullptr ? latency->operations : std::vector<OperationEntry>()) {
    if (entry.group != "collectives") continue;
    std::string name = entry.name;
    std::ranges::replace(name, '-', '_');
    // OSU's reduce_scatter shares its size out among the ranks; ours is one rank's block.
    if (name == "reduce_scatter") name += "_block";
    all.insert({{name, {Kind::collective, entry.name}}, {"i" + name, {Kind::overlap, entry.name}}});
  }
  return all;
}

Syntax osu_syntax(const Registry& registry, const std::string& name, const Program* program) {
  Words names;
  for (const auto& entry : programs(registry)) names.push_back(entry.first);
  Syntax syntax{
      "wirelap osu",
      "OSU's flags, method and output. A link named osu_PROGRAM does the same.",
      {"PROGRAM", name + " [H|D H|D]", join(names)},
      {{"OSU's flags", {}}, {"Ours", {}}},
      "  mpirun -n 2 wirelap osu latency -m 8 -x 10 -i 1000 -c\n  wirelap osu bw --backend ofi\n"};
  const auto add = [&](bool applies, Option option) {
    if (program == nullptr || applies) syntax.groups[0].options.push_back(std::move(option));
  };
  const Program own = program != nullptr ? *program : Program{};
  add(true, {"m,message-size", "[MIN:]MAX", "Sizes, doubling"});
  add(true, {"i,iterations", "N", "Timed iterations"});
  add(true, {"x,warmup", "N", "Untimed iterations"});
  add(true, {"c,validation", "", "Check the data"});
  add(own.floods(), {"W,window-size", "N", "Messages in flight (default 64)"});
  add(own.floods() || own.kind == Kind::latency,
      {"b,buffer-num", "single|multiple", "One buffer (default), or one for each message"});
  add(own.kind == Kind::collective,
      {"f,full", "", "Add the fastest and slowest rank, and the iterations"});
  add(!own.floods() && own.kind != Kind::overlap, {"z,tail-lat", "", "Add percentiles"});
  add(own.kind == Kind::overlap,
      {"t,num_test_calls", "N", "Progress calls during the computation"});
  add(own.op == "put" || own.op == "get",
      {"s,sync-option", "flush|flush_local", "RMA synchronisation"});
  for (const OptionGroup& group : run_syntax(registry).groups) {
    for (const Option& option : group.options) {
      if (std::ranges::count(Words{"backend", "domain", "n,ranks", "cpus", "timeout", "o,output"},
                             option.name) > 0) {
        syntax.groups[1].options.push_back(option);
      }
    }
  }
  return syntax;
}

std::string sizes_of(const Program& program, std::string_view text) {
  const bool reduces = program.op.find("reduce") != std::string::npos;
  Words ends = split(text, ':');
  if (ends.size() == 1) ends.insert(ends.begin(), "");
  if (ends[0].empty()) ends[0] = reduces ? "4" : "1";
  if (ends[1].empty()) ends[1] = program.is_collective() ? "1M" : "4M";
  parse_sizes(join(ends, ":"));
  return join(ends, ":");
}

Arguments as_run(const Program& program, Arguments osu) {
  const Options& flags = osu.options;
  Options::Given given{{"op", program.op}, {"backend", "mpi"}, {"type", "int32"}, {"samples", "1"}};
  for (const char* name : {"backend", "domain", "ranks", "cpus", "timeout", "output"}) {
    if (flags.has(name)) given[name] = flags.given().at(name);
  }
  if (given["backend"].find(',') != std::string::npos)
    throw UsageError("--backend: OSU's output has room for one");
  given["sizes"] =
      flags.get("message-size", "", [&](auto text) { return sizes_of(program, text); });
  given["mode"] = program.floods() || program.kind == Kind::overlap ? "nonblocking" : "blocking";
  if (!flags.has("validation")) given["no-verify"] = "";
  if (flags.choice("sync-option", {"flush", "flush_local"}) == "flush_local")
    given["completion"] = "local";
  if (flags.has("tail-lat")) given["tail"] = "";
  if (flags.has("num_test_calls")) given["polls"] = flags.given().at("num_test_calls");
  const bool single = flags.choice("buffer-num", {"single", "multiple"}) == "single";
  if (program.floods()) {
    given.insert({{"window", flags.get("window-size", "64",
                                       [](auto text) {
                                         return std::to_string(parse_count(text, 1, 1'000'000));
                                       })},
                  {"buffers", single ? "shared" : "distinct"},
                  {"wait", "native"}});
    if (program.both_ways) given["bidirectional"] = "";
  }
  for (const std::string& word : osu.operands) {
    if (word != "H" && word != "D")
      throw UsageError(
          fmt::format("'{}' is not supported; only H and D may follow the flags", word));
  }
  osu.operands = {program.floods()                ? "flood"
                  : program.kind == Kind::overlap ? "overlap"
                                                  : "latency"};
  osu.options = Options(given);
  return osu;
}

std::string table_of(const std::string& name, const Program& program, const Options& flags,
                     const Results& results) {
  struct Field {
    const char* heading;
    std::function<double(const Row&)> value;
  };
  const auto scaled = [](const char* metric, double scale) {
    return [=](const Row& row) { return row.value(metric).value_or(NAN) * scale; };
  };
  const auto over_ranks = [](auto combine) {
    return [=](const Row& row) {
      std::vector<double> times;
      for (const RankMetrics& own : row.per_rank)
        times.push_back(1e6 * own.metrics.at("time").value.value_or(NAN));
      return times.empty() ? NAN : combine(times);
    };
  };
  const auto mean = over_ranks(
      [](auto& times) { return summarize(times, "", Better::lower).mean.value_or(NAN); });
  const std::map<Kind, std::vector<Field>> columns{
      {Kind::latency, {{"Avg Latency(us)", scaled("time", 1e6)}}},
      {Kind::rma_latency, {{"Latency (us)", scaled("time", 1e6)}}},
      {Kind::bandwidth, {{"Bandwidth (MB/s)", scaled("bandwidth", 1e-6)}}},
      {Kind::message_rate,
       {{"MB/s", scaled("bandwidth", 1e-6)}, {"Messages/s", scaled("rate", 1)}}},
      {Kind::collective, {{"Avg Latency(us)", mean}}},
      {Kind::overlap,
       {{"Overall(us)", scaled("time", 1e6)},
        {"Compute(us)", scaled("work_time", 1e6)},
        {"Pure Comm.(us)", scaled("comm_time", 1e6)},
        {"Overlap(%)", scaled("overlap", 100)}}}};
  std::vector<Field> fields = columns.at(program.kind);
  const bool full = flags.has("full");
  if (full) {
    fields.push_back(
        {"Min Latency(us)", over_ranks([](auto& times) { return std::ranges::min(times); })});
    fields.push_back(
        {"Max Latency(us)", over_ranks([](auto& times) { return std::ranges::max(times); })});
  }
  std::vector<Field> tails;
  if (flags.has("tail-lat")) {
    tails = {{"P50 Tail Lat(us)", scaled("p50", 1e6)},
             {"P90 Tail Lat(us)", scaled("p90", 1e6)},
             {"P99 Tail Lat(us)", scaled("p99", 1e6)}};
  }
  const bool sized = program.op != "barrier";
  const auto line = [&](const Row* row) {
    std::string text = !sized           ? ""
                       : row == nullptr ? "# Size    "
                                        : fmt::format("{:<10}", row->key.bytes.value_or(0));
    const auto add = [&](const std::vector<Field>& some) {
      for (const Field& field : some)
        text += row == nullptr ? fmt::format("{:>18}", field.heading)
                               : fmt::format("{:18.2f}", field.value(*row));
    };
    add(fields);
    if (full)
      text += fmt::format("{:>12}",
                          row == nullptr ? "Iterations" : text_of(row->resolved, "iterations"));
    if (flags.has("validation") && sized)
      text += fmt::format("{:>18}", row == nullptr          ? "Validation"
                                    : row->verified == true ? "Pass"
                                                            : "Fail");
    add(tails);
    if (row == nullptr) text.front() = '#';
    return text + "\n";
  };
  // No number stands in a comment, since some sites' patterns are not anchored.
  std::string text = fmt::format("# wirelap, with the method of osu_{}\n", name) + line(nullptr);
  for (const Row& row : results.rows) {
    if (row.status != Status::skipped) text += line(&row);
  }
  return text;
}

RunRequest request_of(const Registry& registry, const std::string& name, const Program& program,
                      const Words& words) {
  const Syntax syntax = osu_syntax(registry, name, &program);
  Arguments osu;
  try {
    osu = parse(syntax, words);
  } catch (const UnknownOption& unknown) {
    throw UsageError(fmt::format("osu_{} does not support '{}' here; see `wirelap osu {} --help`",
                                 name, unknown.word, name));
  }
  RunRequest request(registry, as_run(program, osu));
  const auto count = [&](const char* flag, std::uint64_t least) {
    return osu.options.get_if_given(
        flag, [&](auto text) { return parse_count(text, least, 1'000'000'000); });
  };
  const std::size_t window =
      program.floods() ? parse_count(request.options.given().at("window")) : 1;
  request.adjust = [=, timed = count("iterations", 1), untimed = count("warmup", 0)](Group& group) {
    const CaseKey& key = group.cases.front().key;
    if (key.ranks != 2 && !program.is_collective() && program.kind != Kind::message_rate) {
      throw UsageError(fmt::format("osu_{} takes exactly two ranks", name));
    }
    const bool large = key.bytes.value_or(0) > 8192;
    using Counts = std::pair<std::size_t, std::size_t>;
    const Counts counts = program.floods() ? (large ? Counts{20, 2} : Counts{100, 10})
                          : program.is_collective()
                              ? (large ? Counts{100, 10} : Counts{1000, 100})
                              : (large ? Counts{1000, 10} : Counts{10000, 100});
    group.sampling.iterations = window * timed.value_or(counts.first);
    group.sampling.warmup = window * untimed.value_or(counts.second);
    group.sampling.percentiles = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}};
  };
  request.strict = true;
  request.show = [=, flags = osu.options,
                  on_device = std::ranges::count(osu.operands, "D") > 0](const Results& results) {
    print(table_of(name, program, flags, results));
    if (on_device) complain("warning: D is ignored, and the buffers are in host memory");
    return false;
  };
  return request;
}

}  // namespace

ExitCode osu(const Registry& registry, const CommandLine& line) {
  const std::map<std::string, Program> known = programs(registry);
  std::string name = line.words.empty() ? "" : line.words.front();
  if (name.starts_with("osu_")) name.erase(0, 4);
  const Program* program = known.contains(name) ? &known.at(name) : nullptr;
  if (helped(osu_syntax(registry, program != nullptr ? name : "PROGRAM", program), line.words))
    return ExitCode::ok;
  return carry_out(registry, line.all(), [&](const Words& /*line*/) {
    Words names;
    for (const auto& entry : known) names.push_back(entry.first);
    if (program == nullptr) throw unknown_word("OSU program", name, names);
    return request_of(registry, name, *program, {line.words.begin() + 1, line.words.end()});
  });
}

}  // namespace wirelap::cli
