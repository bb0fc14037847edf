// The findings of overlap: whether an operation overlaps at all, and whether that takes polls.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/words.hpp"
#include "facts.hpp"
#include "parts/pattern_view.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::overlap_test {
namespace {

/// The order matters: a size that ran with several amounts of work gets the greatest verdict.
enum class Overlaps : unsigned char { no, unknown, yes };

/// Judges whether at least half of the shorter of communication and work is hidden. A yes also
/// needs an interval that rules out less than a quarter.
Overlaps judge_overlap(const Metric& overlap) {
  if (!overlap.value) return Overlaps::unknown;
  const Interval range = range_of(overlap);
  if (*overlap.value >= 0.5 - 1e-9 && range.low >= 0.25) return Overlaps::yes;
  return range.high < 0.5 ? Overlaps::no : Overlaps::unknown;
}

/// The verdict at each size, for one value of `--polls`.
struct Sweep {
  std::map<std::optional<std::uint64_t>, Overlaps> by_size;

  /// Marks as unknown a size that overlaps between two that do not, since it may be noise.
  void doubt_lone_sizes() {
    if (by_size.size() <= 3) return;
    for (auto size = std::next(by_size.begin()); std::next(size) != by_size.end(); ++size) {
      if (std::prev(size)->second != Overlaps::yes && std::next(size)->second != Overlaps::yes)
        size->second = std::min(size->second, Overlaps::unknown);
    }
  }

  [[nodiscard]] std::size_t count(Overlaps wanted) const {
    return static_cast<std::size_t>(
        std::ranges::count(by_size, wanted, [](const auto& entry) { return entry.second; }));
  }

  /// Names the sizes that overlap, as in " from 64K to 4M bytes" or " at 8 bytes, at 1M".
  [[nodiscard]] std::string where() const {
    std::vector<Claim> sizes;
    for (const auto& [bytes, overlaps] : by_size) {
      if (bytes) sizes.push_back({overlaps == Overlaps::yes ? "yes" : "", {}, {*bytes}});
    }
    std::vector<Claim> stretches = merged(sizes);
    std::erase_if(stretches, [](const Claim& own) { return own.verdict.empty(); });
    std::vector<std::string> parts;
    for (const Claim& own : longest(stretches, 3)) parts.push_back(sizes_text(own, parts.empty()));
    return join(parts, ",");
  }
};

/// Words the verdict for a series in which no size overlaps. `best` is the highest end of an
/// interval among the rows that surely hide under half.
std::string without_overlap(const std::map<std::uint64_t, Sweep>& by_polls, double best) {
  std::size_t unknown = 0;
  std::size_t all = 0;
  for (const auto& [polls, sweep] : by_polls) {
    unknown += sweep.count(Overlaps::unknown);
    all += sweep.by_size.size();
  }
  if (unknown == all) return "may or may not overlap: no case can tell";
  return fmt::format(
      "hides at most {}% of the shorter time{}{}",
      std::lround(std::max(0.0, std::ceil(100 * best - 1e-6))),
      by_polls.rbegin()->first == 0 ? " without polls" : "",
      unknown > 0 ? fmt::format(" in {} of {} cases; the others cannot tell", all - unknown, all)
                  : "");
}

std::string verdict_of(Rows series) {
  std::map<std::uint64_t, Sweep> by_polls;
  double best = -HUGE_VAL;
  bool portable = false;
  for (const Row* row : series) {
    if (row->key.mode != Mode::nonblocking) continue;
    const Metric* overlap = row->metric("overlap");
    const Overlaps own = overlap != nullptr ? judge_overlap(*overlap) : Overlaps::unknown;
    Overlaps& any = by_polls[axes::polls.of(*row)].by_size[row->key.bytes];
    any = std::max(any, own);
    if (own == Overlaps::no) best = std::max(best, range_of(*overlap).high);
    portable = portable || facts::needs_polls.holds(row->resolved);
  }
  if (by_polls.empty()) return "";

  for (auto& entry : by_polls) entry.second.doubt_lone_sizes();
  const auto count = [](const auto& entry) { return entry.second.count(Overlaps::yes); };
  const auto& [polls, sweep] = *std::ranges::max_element(by_polls, {}, count);
  const Sweep unpolled = by_polls.contains(0) ? by_polls.at(0) : Sweep{};
  const std::string polled = fmt::format("with {}{}", counted(polls, "poll"), sweep.where());
  if (unpolled.count(Overlaps::yes) > 0) {
    return fmt::format("overlaps in the background{}{}.", unpolled.where(),
                       polls == 0 ? "" : ", and " + polled);
  }
  const bool needs_polls = std::ranges::all_of(sweep.by_size, [&](const auto& size) {
    const auto own = unpolled.by_size.find(size.first);
    return size.second != Overlaps::yes ||
           (own != unpolled.by_size.end() && own->second == Overlaps::no);
  });
  const std::string text =
      sweep.count(Overlaps::yes) == 0
          ? without_overlap(by_polls, best)
          : (needs_polls ? "overlaps only when polled, " : "overlaps ") + polled;
  return text + (portable ? "; the portable algorithm needs polls on any fabric, so this is not "
                            "the fabric's doing."
                          : ".");
}

}  // namespace

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : pattern_series(rows)) {
    if (const std::string verdict = verdict_of(series.rows); !verdict.empty())
      sentences.push_back(fmt::format("On {} it {}", series.name, verdict));
  }
  return sentences;
}

}  // namespace wirelap::detail::overlap_test
