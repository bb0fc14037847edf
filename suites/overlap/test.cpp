#include "test.hpp"

#include "facts.hpp"
#include "parts/participants.hpp"
#include "parts/pattern_plan.hpp"
#include "parts/pattern_view.hpp"

namespace wirelap::detail::overlap_test {
namespace {

std::string size_label(const Row& row) { return row.key.bytes ? format_size(*row.key.bytes) : "-"; }

/// Returns a label such as "polls=2 work=5us  64K". Options at their defaults are left out.
std::string line_label(const Row& row) {
  CaseKey swept;
  axes::work.set(swept, axes::work.of(row));
  axes::polls.set(swept, axes::polls.of(row));
  return (swept.params.empty() ? "" : to_text(swept.params) + "  ") + size_label(row);
}

std::string work_label(const Row& row) {
  const std::uint64_t polls = axes::polls.of(row);
  return "work " + axes::work.of(row).stored().text() +
         (polls == 0 ? "" : ", polls " + std::to_string(polls));
}

Chart map_of(const char* metric) {
  return {.kind = Chart::heat_map,
          .caption = metric,
          .metric = metric,
          .takes = [](const Row& row) { return row.key.mode == Mode::nonblocking; },
          .corner = "bytes",
          .down = work_label,
          .across = size_label};
}

View view() {
  return pattern_view(
      with_percentiles(
          {.panels = {{.caption = "a step's total time in us, and the gain",
                       .columns = {{"blocking", "time", Mode::blocking, Shown::with_interval},
                                   {"nonblocking", "time", Mode::nonblocking, Shown::with_interval},
                                   {"gain", "gain", Mode::nonblocking, Shown::percent},
                                   {"nb/host", "vs_host", Mode::nonblocking}},
                       .key =
                           "A step is the operation and the work. gain: the share of the blocking "
                           "time that nonblocking saves."},
                      {.caption = "where a nonblocking step's time goes, in us",
                       .columns = {{"post", post_time, Mode::nonblocking},
                                   {"work", work_time, Mode::nonblocking},
                                   {"polls", poll_time, Mode::nonblocking},
                                   {"wait", wait_time, Mode::nonblocking},
                                   {"alone", comm_time, Mode::nonblocking}},
                       .key = "The first four are its parts, each on its slowest rank. alone: the "
                              "operation without the work."},
                      {.caption = "overlap in %",
                       .columns = {{"blocking", "overlap", Mode::blocking, Shown::percent},
                                   {"nonblocking", "overlap", Mode::nonblocking, Shown::percent}},
                       .key = "The share that is hidden of the operation or the work, whichever is "
                              "shorter. Blocking should read 0."}},
           .charts = {map_of("gain"), map_of("overlap")},
           .line = line_label,
           .line_params = {axes::work.name, axes::polls.name},
           .findings = findings,
           .answers = advice}),
      {facts::side});
}

}  // namespace

Test Entry::test() {
  return {.name = name,
          .summary = "How much of an operation hides behind computation",
          .time = std::chrono::milliseconds(150),
          .plan = plan,
          .expand = judge_group,
          .view = view(),
          .axes = pattern_axes({axes::work, axes::polls, axes::side, axes::work_kind, axes::tail}),
          .units = pattern_units({{"overlap", "1"},
                                  {"gain", "1"},
                                  {work_vs_asked, "1"},
                                  {comm_time, "s"},
                                  {work_time, "s"},
                                  {post_time, "s"},
                                  {poll_time, "s"},
                                  {wait_time, "s"}}),
          .facts = pattern_facts(),
          .participants = pattern_participants};
}

}  // namespace wirelap::detail::overlap_test
