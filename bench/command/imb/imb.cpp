// `wirelap imb`: from IMB's tables to a request.

#include <algorithm>
#include <iterator>
#include <set>

#include "command/commands.hpp"
#include "command/front_end.hpp"
#include "command/imb/flags.hpp"

namespace wirelap::cli {
namespace imb_front_end {
namespace {

/// IMB's counts for a size. A tenth as many repetitions warm up, and a flood counts in windows.
Counts repetitions_of(const Choices& choices, const Benchmark& benchmark, std::uint64_t size) {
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

/// The groups for one line of a table.
std::vector<Group> groups_of_size(const Registry& registry, const Plan& plan,
                                  const Placement& placement, const Choices& choices,
                                  const Table& table, std::uint64_t size) {
  const Benchmark& benchmark = *table.benchmark;
  const CaseKey of_row = table.case_of(size);
  CaseKey in_job = of_row;
  axes::groups.clear(in_job);
  if (table.processes() < placement.ranks() || table.groups.stride > 1 ||
      !benchmark.runs_in_teams()) {
    benchmark.runs_in_teams() ? axes::groups.set(in_job, table.groups)
                              : axes::pairs.set(in_job, pairs_of(table));
  }
  RunSpec spec = spec_for_case(registry, plan.spec, in_job);
  // A check needs a buffer for each message of a flood's window, which IMB's users do not expect.
  constexpr std::uint64_t most_memory_for_check = std::uint64_t{64} << 20;
  spec.settings.set(axes::no_verify,
                    {benchmark.kind == Kind::flood && size > most_memory_for_check / window});
  std::vector<Group> groups =
      groups_with_counts(registry, spec, plan, placement, repetitions_of(choices, benchmark, size));
  for (Group& group : groups) {
    // A row has the key that a line of IMB's own log gets, so that the two can be compared.
    for (Case& planned : group.cases) {
      CaseKey& key = planned.row_key.emplace(planned.key);
      axes::pairs.clear(key);
      axes::groups.clear(key);
      if (const auto teams = axes::groups.find(of_row)) axes::groups.set(key, *teams);
      key.ranks = of_row.ranks;
    }
  }
  return groups;
}

}  // namespace
}  // namespace imb_front_end

RunRequest request_of_imb(const Registry& registry, const Words& words) {
  using namespace imb_front_end;
  const Arguments arguments = parse_flags(registry, words);
  RunRequest request = front_end_request(registry, arguments);
  request.strict = false;  // The table itself reports each size that cannot run.
  const Choices choices(arguments);
  request.make_groups = [&registry, choices](const Plan& plan, const Placement& placement) {
    std::vector<Group> groups;
    for (const Table& table : choices.tables(placement.ranks())) {
      std::set<std::uint64_t> done;
      for (const std::uint64_t size : table.sizes) {
        if (!done.insert(size).second) continue;
        std::ranges::move(groups_of_size(registry, plan, placement, choices, table, size),
                          std::back_inserter(groups));
      }
    }
    return groups;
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
  const Parsed<RunRequest> request([&] { return request_of_imb(registry, words); });
  return launch_and_measure(registry, line.all(), request);
}

}  // namespace wirelap::cli
