// OSU's programs and flags, as a mapping onto wirelap's own cases.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "osu_table.hpp"
#include "run_request.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

using namespace osu_interface;

void add_collectives(const Registry& registry, std::map<std::string, Program>& all) {
  const Test* latency = registry.find_test("latency");
  if (latency == nullptr) return;
  for (const OperationEntry& entry : latency->operations) {
    if (entry.group != "collectives" || entry.name == "scan") continue;
    std::string name = entry.name;
    std::ranges::replace(name, '-', '_');
    // OSU's reduce_scatter shares its size out among the ranks; ours is one rank's block.
    if (name == "reduce_scatter") name += "_block";
    all.insert({{name, {Kind::collective, entry.name}}, {"i" + name, {Kind::overlap, entry.name}}});
    if (name.find('_') == std::string::npos)
      all[name + "_persistent"] = {Kind::collective, entry.name, {{"persistent", ""}}};
  }
}

std::map<std::string, Program> programs(const Registry& registry) {
  const Options::Given both_ways{{"bidirectional", ""}};
  std::map<std::string, Program> all{
      {"latency", {Kind::latency, "send"}},
      {"multi_lat", {Kind::pairs_latency, "send"}},
      {"bw", {Kind::bandwidth, "send"}},
      {"bibw", {Kind::bandwidth, "send", both_ways}},
      {"mbw_mr", {Kind::message_rate, "send"}},
      {"put_latency", {Kind::rma_latency, "put"}},
      {"get_latency", {Kind::rma_latency, "get"}},
      {"acc_latency", {Kind::rma_latency, "accumulate"}},
      {"get_acc_latency", {Kind::rma_latency, "get-accumulate"}},
      {"fop_latency", {Kind::rma_latency, "fetch-add", {{"type", "int64"}}}},
      {"cas_latency", {Kind::rma_latency, "compare-swap"}},
      {"put_bw", {Kind::bandwidth, "put"}},
      {"get_bw", {Kind::bandwidth, "get"}},
      {"put_bibw", {Kind::bandwidth, "put", both_ways}}};
  for (const std::string name : {"latency", "bw", "bibw"}) {
    (all[name + "_persistent"] = all.at(name)).options["persistent"] = "";
  }
  add_collectives(registry, all);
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
  add((own.floods() && !own.is_one_sided()) || own.kind == Kind::latency,
      {"b,buffer-num", "single|multiple", "One buffer (default), or one for each message"});
  add(own.kind == Kind::collective,
      {"f,full", "", "Add the fastest and slowest rank, and the iterations"});
  add(!own.floods() && own.kind != Kind::overlap, {"z,tail-lat", "", "Add percentiles"});
  add(own.kind == Kind::overlap,
      {"t,num_test_calls", "N", "Progress calls during the computation"});
  add(own.is_one_sided(),
      {"s,sync-option", "flush|flush_local|lock|fence|pscw", "RMA synchronisation"});
  add(own.is_one_sided(), {"w,win-options", "allocate|create", "How the window is made"});
  add(own.op.starts_with("neighbor"),
      {"N,neighborhood", "cart:1:1", "The topology: a ring, and no other"});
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
  Words ends = split(text, ':');
  if (ends.size() == 1) ends.insert(ends.begin(), "");
  if (ends[0].empty()) ends[0] = "1";
  if (ends[1].empty()) ends[1] = program.is_collective() ? "1M" : "4M";
  parse_sizes(join(ends, ":"));
  return join(ends, ":");
}

std::pair<std::string, std::string> synchronisation_of(const Program& program, const Options& flags,
                                                       const std::string& backend) {
  if (!flags.has("sync-option")) {
    const bool active = program.op == "put" && program.options.contains("bidirectional");
    return {"rma-sync", active && backend == "mpi" ? "pscw" : "flush"};
  }
  const std::string sync =
      flags.choice("sync-option", {"flush", "flush_local", "lock", "fence", "pscw"});
  if (sync != "flush_local") return {"rma-sync", sync};
  if (program.op == "put" || program.op == "accumulate") return {"completion", "local"};
  throw UsageError("-s flush_local is supported only for put and accumulate; use -s flush");
}

Arguments as_run(const Program& program, Arguments osu) {
  const Options& flags = osu.options;
  Options::Given given = program.options;
  given.insert(
      {{"op", program.op}, {"backend", "mpi"}, {"type", "int32"}, {"dims", "1"}, {"samples", "1"}});
  for (const char* name : {"backend", "domain", "ranks", "cpus", "timeout", "output"}) {
    if (flags.has(name)) given[name] = flags.given().at(name);
  }
  if (given["backend"].find(',') != std::string::npos)
    throw UsageError("--backend: OSU's output has room for one");
  given["sizes"] =
      flags.get("message-size", "", [&](auto text) { return sizes_of(program, text); });
  given["mode"] = program.floods() || program.kind == Kind::overlap ? "nonblocking" : "blocking";
  if (!flags.has("validation")) given["no-verify"] = "";
  given.insert(synchronisation_of(program, flags, given["backend"]));
  given["rma-memory"] = flags.choice("win-options", {"allocate", "create"});
  // In more dimensions OSU's neighbours include the diagonal ones, and ours do not.
  static_cast<void>(flags.choice("neighborhood", {"cart:1:1"}));
  if (flags.has("tail-lat")) given["tail"] = "";
  if (flags.has("num_test_calls")) given["polls"] = flags.given().at("num_test_calls");
  const bool single =
      flags.choice("buffer-num", {"single", "multiple"}) == "single" && !program.is_one_sided();
  if (program.floods()) {
    given.insert({{"window", flags.get("window-size", "64",
                                       [](auto text) {
                                         return std::to_string(parse_count(text, 1, 1'000'000));
                                       })},
                  {"buffers", single ? "shared" : "distinct"},
                  {"wait", "native"}});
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
    if (key.ranks != 2 && program.takes_two_ranks()) {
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
