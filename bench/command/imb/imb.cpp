// `wirelap imb`: from IMB's tables to a request.

#include <algorithm>
#include <set>

#include "command/commands.hpp"
#include "command/front_end.hpp"
#include "command/imb/flags.hpp"

namespace wirelap::cli {
namespace imb_front_end {
namespace {

/// A tenth as many repetitions warm up. A flood counts in windows.
RunSpec::Counts repetitions_of(const Choices& choices, const Benchmark& benchmark,
                               std::uint64_t size) {
  const std::uint64_t timed = size == 0 ? choices.most_repetitions
                                        : std::clamp<std::uint64_t>(choices.most_volume / size, 1,
                                                                    choices.most_repetitions);
  const std::uint64_t untimed = std::max(timed / 10, std::min<std::uint64_t>(timed, 10));
  const std::size_t each = benchmark.kind == Kind::flood ? window : 1;
  return {timed * each, untimed * each, choices.longest};
}

/// In each group, the first half pairs up with the second.
axes::Pairs pairs_of(const Table& table) {
  axes::Pairs pairs;
  for (int index = 0; index < table.group_count(); ++index) {
    const std::span<const int> group = table.group(index);
    const std::size_t half = group.size() / 2;
    for (std::size_t place = 0; place < half; ++place)
      pairs.list.push_back({group[place], group[place + half]});
  }
  return pairs;
}

RunSpec spec_of(const Registry& registry, const RunSpec& base, const Choices& choices,
                const Table& table, std::uint64_t size, int ranks) {
  const Benchmark& benchmark = *table.benchmark;
  const CaseKey of_row = table.case_of(size);
  CaseKey in_job = of_row;
  axes::groups.clear(in_job);
  if (table.processes() < ranks || table.groups.stride > 1 || !benchmark.runs_in_teams()) {
    benchmark.runs_in_teams() ? axes::groups.set(in_job, table.groups)
                              : axes::pairs.set(in_job, pairs_of(table));
  }
  RunSpec spec = spec_for_case(registry, base, in_job, repetitions_of(choices, benchmark, size));
  // A check would need a buffer for each message of the window.
  spec.settings.set(axes::no_verify, {benchmark.kind == Kind::flood});
  spec.name_row = [of_row](CaseKey& key) {
    axes::pairs.clear(key);
    axes::groups.clear(key);
    if (const auto groups = axes::groups.find(of_row)) axes::groups.set(key, *groups);
    key.ranks = of_row.ranks;
  };
  return spec;
}

}  // namespace
}  // namespace imb_front_end

RunRequest request_of_imb(const Registry& registry, const Words& words) {
  using namespace imb_front_end;
  const Arguments arguments = parse_flags(registry, words);
  RunRequest request = front_end_request(registry, arguments);
  request.strict = false;  // The table tells of each size that cannot run.
  const Choices choices(arguments);
  request.spec.parts = [&registry, base = request.spec, choices](int ranks) {
    std::vector<RunSpec> parts;
    for (const Table& table : choices.tables(ranks)) {
      std::set<std::uint64_t> done;
      for (const std::uint64_t size : table.sizes) {
        if (done.insert(size).second)
          parts.push_back(spec_of(registry, base, choices, table, size, ranks));
      }
    }
    return parts;
  };
  request.show = [&registry, choices, words](const Results& results) {
    print(output_of(registry, choices, words, results));
    return false;
  };
  return request;
}

ExitCode imb(const Registry& registry, const CommandLine& line) {
  Words words = line.words;
  std::ranges::replace(words, std::string("-help"), "--help");
  if (print_help_if_asked(imb_front_end::syntax_of(registry), words)) return ExitCode::ok;
  return launch_and_measure(registry, line.all(),
                            [&](const Words& /*line*/) { return request_of_imb(registry, words); });
}

}  // namespace wirelap::cli
