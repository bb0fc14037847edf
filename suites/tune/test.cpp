#include "test.hpp"

#include <fmt/format.h>

#include "base/words.hpp"
#include "evidence.hpp"
#include "parts/participants.hpp"
#include "parts/pattern_plan.hpp"
#include "parts/wording.hpp"
#include "replay/axes.hpp"

namespace wirelap::detail::tune_test {
namespace {

using axes::Outcome;

/// As in " on 4 ranks", for a part of the job.
std::string ranks_of(const Row& row) {
  const std::optional<axes::Groups> groups = axes::groups.find(row);
  return groups ? " on " + counted(static_cast<std::size_t>(groups->number), "rank") : "";
}

std::string size_of_row(const Row& row) { return row.key.bytes ? format_size(*row.key.bytes) : ""; }

std::string line_of_row(const Row& row) {
  const std::uint64_t last = axes::up_to.find(row).value_or(0);
  std::string line = row.key.op + (row.key.bytes ? " " + size_of_row(row) : "");
  if (last > row.key.bytes.value_or(0)) line += " to " + format_size(last);
  line += ranks_of(row);
  const std::string candidate = candidate_of(row.key);
  return axes::outcome.find(row) || candidate == own_choice ? line : line + ", " + candidate;
}

bool is_in_table(const Row& row) {
  const std::optional<Outcome> outcome = axes::outcome.find(row);
  return outcome == Outcome::rule || outcome == Outcome::library;
}

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const Row* row : rows) {
    const Metric* gain = row->metric(speedup);
    if (gain == nullptr || !gain->value) continue;
    const std::string words =
        fmt::format("{}: {} is {} times as fast as the library's choice", line_of_row(*row),
                    candidate_of(row->key), span_text(range_of(*gain)));
    if (axes::outcome.find(*row) == Outcome::withheld) {
      sentences.push_back(fmt::format("Left on the table for {}. No rule names it, since {}.",
                                      words, facts::withheld.text(row->resolved)));
    } else if (axes::outcome.find(*row) == Outcome::portable) {
      sentences.push_back(fmt::format("For {}, and beats all of its algorithms.", words));
    }
  }
  const auto has = [&](Outcome outcome) {
    return std::ranges::any_of(rows,
                               [&](const Row* row) { return axes::outcome.find(*row) == outcome; });
  };
  if (has(Outcome::library) && !has(Outcome::rule))
    sentences.insert(sentences.begin(), "No safe algorithm surely beats the library's choice.");
  return sentences;
}

std::vector<Headline> headlines(Rows rows) {
  std::vector<Headline> cells;
  for (const Row* row : rows) {
    if (!rule_of(*row)) continue;
    cells.push_back({line_of_row(*row), "speedup", figure_text(*row, speedup, 1)});
    cells.push_back({line_of_row(*row), "winner", candidate_of(row->key)});
  }
  return cells;
}

/// `axis`, without the condition that it has in a case of `latency`.
AnyAxis always(AnyAxis axis) {
  axis.applies = nullptr;
  return axis;
}

}  // namespace

View view() {
  const auto candidate = [](const Row& row) { return candidate_of(row.key); };
  return {.panels = {{.caption = "the winners, on the clock",
                      .columns = {{"speedup", speedup, Mode::blocking, Shown::with_interval},
                                  {.heading = "winner", .metric = "", .words = candidate}},
                      .takes = is_in_table,
                      .key = "speedup: the time of the library's choice over the winner's. The "
                             "library's choice stays unless a gain of 5% is sure.",
                      .figures = "Geometric means of fresh samples, ± their 95% interval."}},
          .charts = {{.kind = Chart::heat_map,
                      .caption = "time saved over the library's choice (rules are framed, and "
                                 "other cells rest on fewer samples; * is unsafe)",
                      .metric = "gain",
                      .corner = "bytes",
                      .down =
                          [](const Row& row) {
                            return candidate_of(row.key) +
                                   (facts::withheld.is_in(row.resolved) ? " *" : "");
                          },
                      .across = size_of_row,
                      .detail = [](const Row& row) { return ": " + row.key.op + ranks_of(row); },
                      .is_marked = [](const Row& row) { return facts::wins.holds(row.resolved); }}},
          .axis = "collective and bytes",
          .line = line_of_row,
          .line_params = {axes::outcome.name, axes::up_to.name, axes::algorithm.name,
                          axes::mpi_algorithm.name, axes::mpi_segment.name, axes::groups.name,
                          axes::type.name},
          .line_names_op = true,
          .findings = findings,
          .answers = latency_test::doubts_of_clock,
          .headlines = headlines};
}

Test Entry::test() {
  AnyAxis type = axes::type;
  AnyAxis algorithm = axes::algorithm;
  type.kind = algorithm.kind = AxisKind::label;
  return {.name = name,
          .summary = "The MPI's best algorithm for each collective and size, as rules",
          .plan = plan,
          .follow_up = next_trials,
          .most_follow_ups = 2,
          .conclude = draw_conclusions,
          .view = view(),
          .axes = {AnyAxis(axes::sizes).with_default(usual_sizes), axes::trace, axes::groups,
                   always(axes::mpi_algorithm).with_default("all"),
                   always(axes::mpi_segment).with_default("0,8K,32K,128K"), always(axes::skew),
                   axes::seed, axes::passes, axes::commutative, axes::same_counts, axes::outcome,
                   axes::up_to, type, algorithm},
          .units = pattern_units({{speedup, "1"}, {"gain", "1"}, {latency_test::clock_error, "s"}}),
          .participants = pattern_participants,
          .is_fixture = false};
}

}  // namespace wirelap::detail::tune_test
