#include "test.hpp"

#include <fmt/format.h>

#include "evidence.hpp"
#include "parts/participants.hpp"
#include "parts/pattern_plan.hpp"
#include "parts/wording.hpp"
#include "replay/axes.hpp"

namespace wirelap::detail::tune_test {
namespace {

using axes::Outcome;

/// As in "bcast", or "bcast on 4 ranks" for a part of the job.
std::string collective_of(const Row& row) {
  const std::optional<axes::Groups> groups = axes::groups.find(row);
  return row.key.op + (groups ? fmt::format(" on {} ranks", groups->number) : "");
}

std::string size_of_row(const Row& row) { return row.key.bytes ? format_size(*row.key.bytes) : ""; }

std::string line_of_row(const Row& row) {
  const std::uint64_t last = axes::up_to.find(row).value_or(0);
  std::string line = collective_of(row) + (row.key.bytes ? " " + size_of_row(row) : "");
  if (last > row.key.bytes.value_or(0)) line += " to " + format_size(last);
  return axes::outcome.find(row) ? line : line + ", " + candidate_of(row.key);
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
  return sentences;
}

/// `axis`, without the condition that it has in a case of `latency`.
AnyAxis always(AnyAxis axis) {
  axis.applies = nullptr;
  return axis;
}

}  // namespace

View view() {
  const auto candidate = [](const Row& row) { return candidate_of(row.key); };
  return {
      .panels = {{.caption = "the winners, on the clock",
                  .columns = {{"speedup", speedup, Mode::blocking, Shown::with_interval},
                              {.heading = "winner", .metric = "", .words = candidate}},
                  .takes = is_in_table,
                  .key = "speedup: the time of the library's choice over the winner's, on fresh "
                         "samples. The library's choice stays unless a gain of 5% is sure."}},
      .charts = {{.kind = Chart::heat_map,
                  .caption = "time saved over the library's choice",
                  .metric = "gain",
                  .corner = "bytes",
                  .down = candidate,
                  .across = size_of_row,
                  .detail = [](const Row& row) { return " in " + collective_of(row); }}},
      .axis = "collective and bytes",
      .line = line_of_row,
      .line_params = {axes::outcome.name, axes::up_to.name, axes::algorithm.name,
                      axes::mpi_algorithm.name, axes::mpi_segment.name, axes::groups.name,
                      axes::type.name},
      .line_names_op = true,
      .answers = [](Rows rows) {
        std::vector<Answer> answers = latency_test::doubts_of_clock(rows);
        for (std::string& text : findings(rows))
          answers.push_back({Answer::details, std::move(text)});
        return answers;
      }};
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
          .axes = {axes::sizes, axes::trace, axes::groups,
                   AnyAxis(axes::mpi_algorithm).with_default("all"),
                   AnyAxis(axes::mpi_segment).with_default("0,8K,32K,128K"), always(axes::skew),
                   axes::seed, axes::passes, axes::commutative, axes::same_counts, axes::outcome,
                   axes::up_to, type, algorithm},
          .units = pattern_units({{speedup, "1"}, {"gain", "1"}, {latency_test::clock_error, "s"}}),
          .participants = pattern_participants,
          .is_fixture = false};
}

}  // namespace wirelap::detail::tune_test
