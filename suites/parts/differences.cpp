#include "parts/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <wirelap/results/with_barrier.hpp>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail {
namespace {

constexpr double least_difference = 1.1;
/// The factor that a difference at only one or two sizes must exceed. Among many sizes a few stand
/// out by chance, and times that were not sampled in turn also differ by drift.
constexpr double least_lone_difference = 1.25;
constexpr std::size_t most_stretches_told = 3;

constexpr const char* no_difference = "same";
constexpr const char* not_settled = "";

Claim judge_ratio(Interval ratio) {
  if (ratio.low > least_difference) return {"slower", ratio};
  if (ratio.high < 1 / least_difference) return {"faster", {1 / ratio.high, 1 / ratio.low}};
  const bool is_close = ratio.low >= 1 / least_difference && ratio.high <= least_difference;
  return {is_close ? no_difference : not_settled, ratio};
}

/// The row that the ratio `metric` of `own` is over, or null if `section` lacks it.
const Row* baseline_of(const Row& own, const std::string& metric, Rows section) {
  const auto found = std::ranges::find_if(section, [&](const Row* other) {
    const CaseKey& key = other->key;
    if (key.bytes != own.key.bytes || other->metrics.contains(metric)) return false;
    if (metric != "vs_blocking") {
      return key.mode == own.key.mode &&
             (metric == "vs_native" ? key.backend == own.key.backend
                                    : metric == "vs_" + family_of(key.backend));
    }
    return key.mode == Mode::blocking && key.backend == own.key.backend &&
           std::ranges::all_of(axes::of_algorithms, [&](const char* name) {
             return text_of(key.params, name) == text_of(own.key.params, name);
           });
  });
  return found == section.end() ? nullptr : *found;
}

/// Whether the ratio `metric` shows a difference that only moves waiting into the barrier.
bool moves_waiting(const Row& row, const std::string& metric, Rows section) {
  const Metric& ratio = *row.metric(metric);
  const std::optional<double> own = share_in_call(row);
  if (!own || !ratio.ci || !ratio.value || ratio.ci->low <= 0) return false;
  const Row* baseline = baseline_of(row, metric, section);
  const std::optional<double> other = baseline != nullptr ? share_in_call(*baseline) : std::nullopt;
  if (ratio.ci->high < 1 / least_difference)
    return !is_faster_with_barrier(*ratio.value, ratio.ci->high, *own, other.value_or(1));
  return other && ratio.ci->low > least_difference &&
         !is_faster_with_barrier(1 / *ratio.value, 1 / ratio.ci->low, *other, *own);
}

std::vector<Claim> ratios_by_size(Rows rows, const std::string& metric, bool inverted,
                                  Rows section) {
  std::map<std::optional<std::uint64_t>, Interval> ratios;
  for (const Row* row : rows) {
    const Metric* own = row->metric(metric);
    if (own == nullptr) continue;
    Interval ratio = own->ci && own->ci->low > 0 && !moves_waiting(*row, metric, section)
                         ? *own->ci
                         : Interval{0, HUGE_VAL};
    if (inverted) ratio = {1 / ratio.high, 1 / ratio.low};
    Interval& all = ratios.try_emplace(row->key.bytes, ratio).first->second;
    all = hull_of(all, ratio);
  }
  if (ratios.empty()) return {};
  // A size that was skipped, or failed, must not vanish in a claim about those around it.
  for (const Row* row : rows) ratios.try_emplace(row->key.bytes, Interval{0, HUGE_VAL});
  std::vector<Claim> by_size;
  for (const auto& [bytes, ratio] : ratios) {
    by_size.push_back(judge_ratio(ratio));
    if (bytes) by_size.back().sizes = {*bytes};
  }
  return by_size;
}

std::string stretch_in_words(const Claim& own, const std::string& than, bool is_first) {
  const bool falls = own.first.low > 2 * own.last.high;
  if (!falls && own.last.low <= 2 * own.first.high)
    return fmt::format("{} times {}{}{}", span_text(own.span), own.verdict, than,
                       sizes_text(own, is_first));
  // The factor changes more than twofold over these sizes, so give it at both ends.
  return fmt::format("{} times {}{}{}, {} to {} at {}", span_text(own.first), own.verdict, than,
                     sizes_text({"", {}, {own.sizes.front()}}, is_first),
                     falls ? "falling" : "rising", span_text(own.last),
                     format_size(own.sizes.back()));
}

std::vector<Claim> shown_differences(const std::vector<Claim>& by_size) {
  std::vector<Claim> shown = merged(by_size);
  std::erase_if(shown, [&](const Claim& own) {
    const bool is_lone = by_size.size() > 3 && own.sizes.size() <= 2;
    return own.verdict == no_difference || own.verdict == not_settled ||
           (is_lone && own.span.low < least_lone_difference);
  });
  return shown;
}

/// Describes how the reference back end `family` compares with `series`. The words cover both modes
/// together, unless a difference shows only when each mode is taken alone.
std::string against_reference(const RowSeries& series, const std::string& family, Rows section) {
  const std::string metric = "vs_" + family;
  const bool is_portable = std::ranges::any_of(series.rows, [](const Row* row) {
    return facts::algorithm.find(row->resolved) == axes::Algorithm::portable;
  });
  const std::string name = series.name + (is_portable ? " with wirelap's own algorithm" : "");
  const auto differs = [&](Rows rows) {
    return !shown_differences(ratios_by_size(rows, metric, true, section)).empty();
  };
  const auto modes = grouped(series.rows, [](const Row* row) { return row->key.mode; });
  if (differs(series.rows) || std::ranges::none_of(modes, differs))
    return difference_in_words(series.rows, metric, true, name, section);
  std::vector<std::string> parts;
  for (const auto& rows : modes) {
    const std::string words =
        difference_in_words(rows, metric, true, parts.empty() ? name : "", section);
    if (!words.empty())
      parts.push_back(fmt::format("{} when {}", words, name_of(rows.front()->key.mode)));
  }
  return join(parts, "; ");
}

/// The rows at whose size and mode the reference back end `family` is shown to be slower.
std::vector<const Row*> faster_than(const std::string& family, Rows all, Rows section) {
  std::vector<const Row*> faster;
  for (const auto& rows : grouped(all, [](const Row* row) { return row->key.mode; })) {
    for (const Claim& own :
         shown_differences(ratios_by_size(rows, "vs_" + family, true, section))) {
      if (own.verdict != "slower") continue;
      std::ranges::copy_if(rows, std::back_inserter(faster), [&](const Row* row) {
        return !row->key.bytes || std::ranges::count(own.sizes, *row->key.bytes) > 0;
      });
    }
  }
  return faster;
}

/// Returns the largest factor by which `metric` falls from one size to a larger one, among the rows
/// of one mode. Returns nothing unless the intervals show a fall beyond `least_lone_difference`.
std::optional<Claim> largest_fall(std::vector<const Row*> rows, const std::string& metric) {
  std::erase_if(rows, [&](const Row* row) {
    const Metric* own = row->metric(metric);
    return own == nullptr || !own->ci || own->ci->low <= 0 || !row->key.bytes;
  });
  std::ranges::sort(rows, {}, [](const Row* row) { return row->key.bytes; });
  const auto range = [&](const Row* row) { return range_of(*row->metric(metric)); };
  std::optional<Claim> largest;
  const Row* top = rows.empty() ? nullptr : rows.front();
  for (const Row* row : rows) {
    const Interval factor{range(top).low / range(row).high, range(top).high / range(row).low};
    if (factor.low > (largest ? largest->span.low : least_lone_difference)) {
      largest = {std::string(name_of(row->key.mode)),
                 factor,
                 {top->key.bytes.value_or(0), row->key.bytes.value_or(0)}};
    }
    if (range(row).low > range(top).low) top = row;
  }
  return largest;
}

}  // namespace

std::string difference_in_words(Rows rows, const std::string& metric, bool inverted,
                                const std::string& other, Rows section) {
  const std::vector<Claim> by_size = ratios_by_size(rows, metric, inverted, section);
  if (by_size.empty()) return "";
  std::vector<std::string> parts;
  for (const Claim& own : longest(shown_differences(by_size), most_stretches_told)) {
    const bool is_first = parts.empty();
    parts.push_back(
        stretch_in_words(own, is_first && !other.empty() ? " than " + other : "", is_first));
  }
  if (!parts.empty()) return join(parts);
  const auto close = std::ranges::count(by_size, no_difference, &Claim::verdict);
  if (2 * close < std::ssize(by_size))
    return "not settled" + (other.empty() ? "" : " against " + other) +
           (close > 0 ? " at most sizes" : "");
  std::string text = "within 10%" + (other.empty() ? "" : " of " + other);
  if (close < std::ssize(by_size)) text += fmt::format(" at {} of {} sizes", close, by_size.size());
  return text;
}

std::vector<Answer> compare_series(std::span<const RowSeries> all, Rows section) {
  std::vector<Answer> answers;
  std::vector<std::string> families;
  for (const RowSeries& series : all) add_once(families, family_in(series));
  std::vector<std::string> by_mode;
  for (const RowSeries& series : all) {
    for (const std::string& family : families) {
      if (const std::string words = against_reference(series, family, section); !words.empty())
        answers.push_back({Answer::backends, fmt::format("{} is {}.", family, words), series.rows,
                           faster_than(family, series.rows, section)});
    }
    if (const std::string words = difference_in_words(series.rows, "vs_host", false, "host memory");
        !words.empty())
      answers.push_back(
          {Answer::findings, fmt::format("On {}, device memory is {}.", series.name, words)});
    const std::string words = difference_in_words(series.rows, "vs_blocking", false, "", section);
    if (!words.empty())
      by_mode.push_back(
          fmt::format("on {} {}{}", series.name, by_mode.empty() ? "is " : "", words));
  }
  if (!by_mode.empty())
    answers.push_back({Answer::modes, "nonblocking " + join(by_mode, "; ") + "."});
  return answers;
}

std::vector<Answer> compare_forced(std::span<const RowSeries> forced, Rows section) {
  std::vector<Answer> answers;
  bool has_ratios = false;
  for (const RowSeries& series : forced) {
    for (const auto& rows : grouped(series.rows, [](const Row* row) { return row->key.mode; })) {
      const std::vector<Claim> by_size = ratios_by_size(rows, "vs_native", false, section);
      has_ratios = has_ratios || !by_size.empty();
      if (std::ranges::count(shown_differences(by_size), "faster", &Claim::verdict) == 0) continue;
      answers.push_back({Answer::findings,
                         fmt::format("{} {} is {}.", name_of(rows.front()->key.mode), series.name,
                                     difference_in_words(rows, "vs_native", false,
                                                         "the library's choice", section))});
    }
  }
  if (answers.empty() && has_ratios)
    return {{Answer::findings, "No algorithm is shown to be faster than the library's choice."}};
  return answers;
}

std::vector<Answer> waiting_in_barrier(Rows section) {
  std::set<std::uint64_t> sizes;
  for (const Row* row : section) {
    const auto is_moved = [&](const auto& metric) {
      return metric.first.starts_with("vs_") && moves_waiting(*row, metric.first, section);
    };
    if (std::ranges::any_of(row->metrics, is_moved)) sizes.insert(row->key.bytes.value_or(0));
  }
  if (sizes.empty()) return {};
  return {{Answer::details,
           fmt::format("At {}, some calls differ in time, and with the barrier after each they are "
                       "not shown to. Waiting may only have moved; --start clock tells.",
                       sizes.size() == 1 ? format_size(*sizes.begin()) + " bytes"
                                         : counted(sizes.size(), "size"))}};
}

std::vector<Answer> falls_with_size(std::span<const RowSeries> all, const std::string& metric) {
  std::vector<Answer> answers;
  for (const RowSeries& series : all) {
    std::optional<Claim> worst;
    for (const auto& rows : grouped(series.rows, [](const Row* row) { return row->key.mode; })) {
      const std::optional<Claim> fall = largest_fall(rows, metric);
      if (fall && (!worst || fall->span.low > worst->span.low)) worst = fall;
    }
    if (!worst) continue;
    answers.push_back(
        {Answer::doubts,
         fmt::format("{} {} on {} falls by {} times from {} to {} bytes.", worst->verdict, metric,
                     series.name, span_text(worst->span), format_size(worst->sizes.front()),
                     format_size(worst->sizes.back()))});
  }
  return answers;
}

}  // namespace wirelap::detail
