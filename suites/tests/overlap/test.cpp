#include "test.hpp"

#include "patterns/plan.hpp"
#include "patterns/view.hpp"

namespace wirelap::detail::overlap_test {
namespace {

std::string size_label(const Row& row) { return row.key.bytes ? format_size(*row.key.bytes) : "-"; }

/// As in "polls=2 work=5us  64K", without the values that are the defaults.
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

View view() {
  return pattern_view(
      {.panels = {{"overlap, the gain over blocking code, and the nonblocking times in us",
                   {{"blocking", "overlap", Mode::blocking, Shown::percent},
                    {"nonblocking", "overlap", Mode::nonblocking, Shown::percent},
                    {"gain", "gain", Mode::nonblocking, Shown::percent},
                    {"comm", comm_time, Mode::nonblocking},
                    {"work", work_time, Mode::nonblocking}}}},
       .charts = {{.kind = Chart::heat_map,
                   .caption = "overlap",
                   .metric = "overlap",
                   .takes = [](const Row& row) { return row.key.mode == Mode::nonblocking; },
                   .corner = "bytes",
                   .down = work_label,
                   .across = size_label}},
       .line = line_label,
       .line_params = {axes::work.name, axes::polls.name},
       .findings = findings},
      {"side"});
}

}  // namespace

Test Entry::test() {
  return {.name = name,
          .summary = "How much of an operation hides behind computation",
          .time = std::chrono::milliseconds(150),
          .plan = plan,
          .expand = hold_against_blocking,
          .view = view(),
          .axes = pattern_axes({axes::work, axes::polls, axes::side, axes::work_kind}),
          .units = {{"overlap", "1"},
                    {"gain", "1"},
                    {comm_time, "s"},
                    {work_time, "s"},
                    {post_time, "s"},
                    {poll_time, "s"},
                    {wait_time, "s"},
                    {"vs_native", "1"}}};
}

}  // namespace wirelap::detail::overlap_test
