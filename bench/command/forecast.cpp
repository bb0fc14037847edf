#include "command/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "measure/policies.hpp"
#include "plan/planner.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

/// Expected seconds for a part of a group's work. Each case counts with the longer of two times:
/// that of `sweeps` over its buffers, at a speed that most fabrics reach, and `share` of its
/// sampling time or of the operations that the user has fixed.
double expected_time(const Group& group, double sweeps, double share) {
  constexpr double bytes_per_second = 5e9;
  constexpr double cost_with_check = 4;  // Of an operation that is filled and checked by itself.
  const Sampling& sampling = group.sampling;
  double total = 0;
  for (const Case& planned : group.cases) {
    if (!planned.skip.empty()) continue;
    const double per_operation =
        (1e-6 + static_cast<double>(planned.key.bytes.value_or(0)) / bytes_per_second) *
        (axes::verify_all.of(planned) ? cost_with_check : 1);
    const double fixed =
        static_cast<double>(planned.iterations.value_or(sampling.iterations.value_or(0))) *
        static_cast<double>(sampling.samples.value_or(sampling.passes)) * per_operation *
        (sampling.verify ? 1 + share_to_check : 1);
    total += std::max(share * std::max(seconds(sampling.time), fixed),
                      sweeps * planned.memory / bytes_per_second *
                          (axes::verify_all.of(planned) ? cost_with_check : 1));
  }
  return total;
}

// Sweeps over a case's buffers: once for the data check and the pilot, and then for the samples.
constexpr double sweeps_once = 4;
constexpr double sweeps_sampling = 10;

double expected_time(const Group& group) {
  return expected_time(group, sweeps_once, 0) + expected_time(group, sweeps_sampling, 1);
}

std::string name_of(const Group& group) {
  const CaseKey& key = group.cases.front().key;
  return key.test + " " + key.op;
}

}  // namespace

double expected_seconds(std::span<const Group> plan) {
  double total = 0;
  for (const Group& group : plan) total += expected_time(group);
  return total;
}

std::string describe_plan(std::span<const Group> plan, const Placement& placement) {
  std::vector<const Group*> groups;
  for (const Group& group : plan) groups.push_back(&group);
  Grid grid =
      Grid::with_headings("", {"test", "back ends", "bytes", "rows", "memory/rank", "time"});
  std::vector<std::string> skips;
  std::size_t all_rows = 0;
  double all_time = 0;
  double most_memory = 0;
  for (const auto& alike : grouped(groups, [](const Group* group) { return name_of(*group); })) {
    std::vector<std::string> backends;
    std::vector<std::string> sizes;
    std::size_t rows = 0;
    double time = 0;
    double memory = 0;
    for (const Group* group : alike) {
      for (const Case& planned : group->cases) {
        add_once(backends, planned.key.backend);
        if (planned.key.bytes) add_once(sizes, format_size(*planned.key.bytes));
        if (!planned.skip.empty()) add_once(skips, name_of(*group) + ": " + planned.skip);
      }
      rows += group->cases.size();
      time += expected_time(*group);
      memory = std::max(memory, memory_of(*group, 1));
    }
    grid.add_line({name_of(*alike.front()), join(backends, ","), abridged(sizes),
                   std::to_string(rows), format_memory(memory), format_seconds(time)});
    all_rows += rows;
    all_time += time;
    most_memory = std::max(most_memory, memory);
  }
  std::string text = to_text(grid) + "\n";
  for (const std::string& skip : skips) text += paragraph("Would skip " + skip);
  return text +
         paragraph(fmt::format(
             "{} rows on {} ranks: up to {} of buffers per rank, and about {} on a fast "
             "fabric.",
             all_rows, placement.ranks(), format_memory(most_memory), format_seconds(all_time)));
}

ProgressBar::ProgressBar(std::span<const Group> plan, bool visible)
    : visible_(visible), total_(expected_seconds(plan)) {}

void ProgressBar::starting(const Group& group, std::size_t pass, std::size_t passes) {
  const double visit = (pass == 1 ? expected_time(group, sweeps_once, 0) : 0) +
                       expected_time(group, sweeps_sampling, 1) / static_cast<double>(passes);
  const double before = std::exchange(done_, done_ + visit);
  total_ = std::max(total_, done_);  // A test may follow up on its plan.
  const Duration now = monotonic_now();
  if (!visible_ || now < next_drawing_ || total_ == 0) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  constexpr std::size_t width = 24;
  // The forecast is trusted as much as two seconds of experience are.
  const double left = (total_ - before) * (seconds(now - start_) + 2) / (before + 2);
  const std::optional<std::uint64_t> bytes = group.cases.front().key.bytes;
  std::fputs(fmt::format("\r[{:<{}}] {:3.0f}%  pass {} of {}  {:.0f} s left  {} {}\x1b[K",
                         std::string(static_cast<std::size_t>(width * before / total_), '#'), width,
                         100 * before / total_, pass, passes, left, name_of(group),
                         bytes ? format_size(*bytes) : "")
                 .c_str(),
             stderr);
}

void ProgressBar::clear() const {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace wirelap::cli
