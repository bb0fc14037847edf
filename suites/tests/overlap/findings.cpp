#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "patterns/view.hpp"
#include "test.hpp"
#include "text/words.hpp"

namespace wirelap::detail::overlap_test {
namespace {

/// Half of the shorter time is hidden, and the interval rules out much less.
bool overlaps(const Metric& overlap) {
  return overlap.value.value_or(0) >= 0.5 - 1e-9 && (!overlap.ci || overlap.ci->low >= 0.25);
}

/// For each measurable size, whether any amount of work overlaps.
struct Sweep {
  std::map<std::optional<std::uint64_t>, bool> by_size;

  /// In a sweep of many sizes, one that overlaps between two that do not is taken for noise.
  void drop_lone_sizes() {
    if (by_size.size() <= 3) return;
    for (auto size = std::next(by_size.begin()); std::next(size) != by_size.end(); ++size) {
      if (!std::prev(size)->second && !std::next(size)->second) size->second = false;
    }
  }

  [[nodiscard]] std::vector<std::string> sizes() const {
    std::vector<std::string> good;
    for (const auto& [bytes, holds] : by_size) {
      if (holds) good.push_back(format_size(bytes.value_or(0)));
    }
    return good;
  }

  /// " from 64K", or " at 8, 16 only".
  [[nodiscard]] std::string where() const {
    if (!by_size.begin()->first || sizes().empty()) return "";
    const auto holds = [](const auto& entry) { return entry.second; };
    const auto first = std::ranges::find_if(by_size, holds);
    if (std::all_of(first, by_size.end(), holds))
      return fmt::format(" from {} bytes", sizes().front());
    return fmt::format(" at {} bytes only", join(sizes()));
  }
};

std::string verdict_of(Rows series) {
  std::map<std::uint64_t, Sweep> by_polls;
  std::optional<double> best;
  bool portable = false;
  for (const Row* row : series) {
    if (row->key.mode != Mode::nonblocking || !row->value("overlap")) continue;
    bool& holds = by_polls[axes::polls.of(*row)].by_size[row->key.bytes];
    holds = holds || overlaps(*row->metric("overlap"));
    best = std::max(best, row->value("overlap"));
    portable = row->resolved.contains("needs_polls");
  }
  if (!best) return "has no measurable nonblocking row, so nothing can be said of its overlap.";

  for (auto& entry : by_polls) entry.second.drop_lone_sizes();
  const auto count = [](const auto& entry) { return entry.second.sizes().size(); };
  const auto& [polls, sweep] = *std::ranges::max_element(by_polls, {}, count);
  const bool unpolled = by_polls.contains(0);
  const bool background = unpolled && !by_polls.at(0).sizes().empty();
  const std::string polled =
      fmt::format("with {} poll{}{}", polls, polls == 1 ? "" : "s", sweep.where());
  if (background) {
    return fmt::format("overlaps in the background{}{}.", by_polls.at(0).where(),
                       polls == 0 ? "" : ", and " + polled);
  }
  std::string text;
  if (!sweep.sizes().empty()) {
    text = (unpolled ? "overlaps only when polled, " : "overlaps ") + polled;
  } else {
    text = fmt::format("does not overlap{} (at best {}%)",
                       by_polls.rbegin()->first == 0 ? " without polls" : "",
                       std::lround(100 * *best));
  }
  return text + (portable ? "; the portable algorithm needs polls on any fabric, so this is not "
                            "the fabric's doing."
                          : ".");
}

}  // namespace

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : pattern_series(rows)) {
    sentences.push_back(fmt::format("{} on {} {}", series.rows.front()->key.op, series.name,
                                    verdict_of(series.rows)));
  }
  return sentences;
}

}  // namespace wirelap::detail::overlap_test
