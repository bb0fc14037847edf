#include "test.hpp"

#include <fmt/format.h>

#include "base/number.hpp"
#include "facts.hpp"
#include "parts/participants.hpp"

namespace wirelap::detail::links_test {
namespace {

constexpr std::size_t most_ends_in_table = 8;

std::function<bool(const Row&)> measures(const char* op) {
  return [op](const Row& row) { return row.key.op == op; };
}

/// Returns a filter for the table. With many ends, it takes only links that were measured again, or
/// are slow.
std::function<bool(const Row&)> in_table(const char* op) {
  return [op](const Row& row) {
    const bool many = facts::ends.find(row.resolved) > most_ends_in_table;
    return row.key.op == op &&
           (!many || facts::alone.holds(row.resolved) || facts::slow.holds(row.resolved));
  };
}

std::string line_label(const Row& row) {
  if (from_of(row).empty()) return to_text(row.key.params);
  return fmt::format("{} to {}  {}", from_of(row), to_of(row),
                     format_size(row.key.bytes.value_or(0)));
}

Chart map_of(const char* op, const char* caption, const char* metric, Chart::Label detail) {
  return {.kind = Chart::heat_map,
          .caption = caption,
          .metric = metric,
          .takes = measures(op),
          .corner = "from \\ to",
          .down = from_of,
          .across = to_of,
          .detail = std::move(detail),
          .square = true};
}

/// A link is judged among all others, so every end of its survey counts. A row does not tell which
/// of a host's ranks had its NICs, and the first stand for them.
Participants ends_of_survey(const Row& row, const Placement& placement) {
  const std::size_t hosts = placement.hosts.size();
  if (axes::link_map.of(row) == LinkMap::host) return {rails_of(row.key, placement)[0], hosts > 1};
  const std::optional<std::uint64_t> nics = facts::nics.find(row.resolved);
  std::vector<int> ends = first_ranks(placement.ranks());
  if (hosts == ends.size() || nics == ends.size()) return {ends, hosts > 1};
  const std::uint64_t rails = facts::rails.find(row.resolved).value_or(0);
  std::vector<std::uint64_t> taken(hosts);
  std::erase_if(ends, [&](int rank) {
    const int host = placement.host_of[static_cast<std::size_t>(rank)];
    return ++taken[static_cast<std::size_t>(host)] > rails;
  });
  // Where hosts have unequal numbers of NICs, the row does not tell which have fewer.
  return rails == 1 || nics == ends.size() ? Participants{ends, hosts > 1} : Participants{};
}

View view() {
  const auto size = [](const Row& row) {
    return " at " + format_size(row.key.bytes.value_or(0)) + " bytes";
  };
  return {.panels = {{"half a round trip in us", side_by_side("time"), in_table("latency")},
                     {"bandwidth in MB/s", side_by_side("bandwidth"), in_table("bandwidth")}},
          .charts = {map_of("latency", "half a round trip", "time", {}),
                     map_of("bandwidth", "bandwidth", "bandwidth", size)},
          .axis = "link",
          .line = line_label,
          .line_params = {axes::link_from.name, axes::link_to.name, link_round.name,
                          link_direction.name, link_alone.name, link_beside.name},
          .line_names_op = true,
          .noted = {facts::rounds, facts::seed},
          .findings = findings};
}

}  // namespace

Test Entry::test() {
  AnyAxis sizes = AnyAxis(axes::sizes).with_default("1M");
  sizes.applies = [](const CaseKey& key, const OperationEntry&) { return key.op != "latency"; };
  AnyAxis seed = axes::seed;
  seed.applies = [](const CaseKey& key, const OperationEntry&) {
    return axes::rounds.find(key).has_value();
  };
  return {.name = name,
          .summary = "Latency and bandwidth of every pair of hosts or NICs, and which are slow",
          .operations = {{"latency", "Half a round trip of 8 bytes", "", true},
                         {"bandwidth", "A flood, each direction apart", "", true}},
          .plan = plan,
          .expand = split_rounds,
          .follow_up = suspects_among,
          // An end may be cleared only by its third trial, and then its links get theirs.
          .most_follow_ups = 6,
          .conclude = judge_links,
          .view = view(),
          .axes = axes::with_sampling({sizes, axes::link_map, axes::rounds, seed, axes::slower_than,
                                       axes::link_from, axes::link_to, axes::memory_kinds,
                                       axes::device}),
          .units = {{"vs_best", "1"}, {"vs_median", "1"}},
          .participants = in_whole_job(ends_of_survey),
          .compared_by = [](const CaseKey& key) {
            return key.op == "bandwidth" && key.bytes > 0U ? "bandwidth" : "time";
          }};
}

}  // namespace wirelap::detail::links_test

wirelap::axes::Slowdown wirelap::axes::Slowdown::parse(std::string_view text) {
  const std::optional<Quantity> given = split_quantity(text);
  if (!given || (!given->unit.empty() && given->unit != "x") || given->number < 1.01 ||
      given->number > 1000)
    throw UsageError(fmt::format("'{}' is not a factor from 1.01 to 1000, such as 1.2", text));
  return {given->number};
}
