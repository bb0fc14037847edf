// The summary's advice on whether to go nonblocking. It is based on `gain`, so it is given even
// where `overlap` is not measurable.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "facts.hpp"
#include "parts/pattern_view.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::overlap_test {
namespace {

// Thresholds on `gain`. The gap between the first two keeps one run from advising "go nonblocking"
// where the next advises "stay blocking".
constexpr double most_to_stay = 0.01;
constexpr double least_to_go = 0.03;
constexpr double most_to_shrug = 0.05;

constexpr std::size_t most_sizes_in_summary = 3;

constexpr const char* stay = "stay blocking";
constexpr const char* either = "either mode will do";
constexpr const char* unsettled = "not settled";

bool has_gain(const Row* row) { return row->value("gain") && row->value("time"); }

Interval gain_of(const Row* row) {
  return row->metric("gain")->ci.value_or(Interval{-HUGE_VAL, HUGE_VAL});
}

/// The microseconds that a step saves, from the gain's interval and the nonblocking time's.
Interval saved_by(const Row* row) {
  const Interval time = range_of(*row->metric("time"));
  const auto saved = [&](double gain) {
    const double share = 1e6 * gain / (1 - gain);
    return hull_of({share * time.low, share * time.low}, {share * time.high, share * time.high});
  };
  return hull_of(saved(gain_of(row).low), saved(gain_of(row).high));
}

std::string with_polls(const Row* row) {
  const std::uint64_t polls = axes::polls.of(*row);
  return polls == 0 ? "with no polls" : "with " + counted(polls, "poll");
}

struct Advice {
  Claim stretch;  ///< The verdict. Its `span` is the microseconds that a step saves.
  const Row* best;
};

/// Returns the advice for one size. `rows` are its nonblocking rows, in order of `--polls`.
Advice advice_for(Rows rows) {
  const Row* best = std::ranges::max(rows, {}, [](const Row* row) { return gain_of(row).low; });
  const double most =
      gain_of(std::ranges::max(rows, {}, [](auto* row) { return gain_of(row).high; })).high;
  const bool is_close = most < most_to_shrug && gain_of(best).low > -most_to_shrug;
  std::string verdict = most < most_to_stay ? stay : is_close ? either : unsettled;
  if (const double sure = gain_of(best).low; sure > least_to_go) {
    // Recommend the fewest polls whose gain is not surely below the best.
    best = *std::ranges::find_if(rows, [&](const Row* row) {
      return gain_of(row).low > least_to_go && gain_of(row).high >= sure;
    });
    verdict = "go nonblocking " + with_polls(best);
  }
  Advice advice{{verdict, saved_by(best)}, best};
  if (best->key.bytes) advice.stretch.sizes = {*best->key.bytes};
  return advice;
}

std::string effect_in_words(Interval saved) {
  if (saved.low > 0) return fmt::format("saves {} us a step", span_text(saved));
  if (saved.high < 0)
    return fmt::format("costs {} us a step", span_text({-saved.high, -saved.low}));
  return fmt::format("saves at most {} us a step, and costs at most {}", rounded_up(saved.high),
                     rounded_up(std::abs(saved.low)));
}

std::string sentence_for(const Advice& advice) {
  const std::string& verdict = advice.stretch.verdict;
  if (!advice.best->metric("gain")->ci) return "not settled, since there are too few samples.";
  const bool goes = verdict != stay && verdict != either && verdict != unsettled;
  return fmt::format(
      "{}{} {}{}.", verdict, goes ? ", which" : "; nonblocking " + with_polls(advice.best),
      effect_in_words(advice.stretch.span), verdict == unsettled ? "; raise --time" : "");
}

/// Sums up many sizes in one sentence: the three longest ranges of sizes with firm advice, and a
/// count of the other sizes.
std::string overview_of(const std::vector<Claim>& by_size) {
  const auto is_open = [](const Claim& own) {
    return own.verdict == either || own.verdict == unsettled;
  };
  std::vector<Claim> firm = merged(by_size);
  std::erase_if(firm, is_open);
  std::vector<std::string> parts;
  std::size_t told = 0;
  for (const Claim& own : longest(firm, 3)) {
    const bool is_sure = own.span.low > 0 || own.span.high < 0;
    parts.push_back(own.verdict + sizes_text(own, parts.empty()) +
                    (is_sure ? fmt::format(" (nonblocking {})", effect_in_words(own.span)) : ""));
    told += own.sizes.size();
  }
  for (const char* verdict : {either, unsettled}) {
    const auto count =
        static_cast<std::size_t>(std::ranges::count(by_size, verdict, &Claim::verdict));
    if (count > 0) parts.push_back(fmt::format("{} at {}", verdict, counted(count, "size")));
    told += count;
  }
  if (told < by_size.size())
    parts.push_back(fmt::format("see the table for {} more", by_size.size() - told));
  return join(parts, "; ") + ".";
}

void add_advice(const std::string& series, Rows of_one_work, std::vector<Answer>& answers) {
  std::map<std::optional<std::uint64_t>, std::vector<const Row*>> by_size;
  for (const Row* row : of_one_work) by_size[row->key.bytes].push_back(row);
  const std::string subject = fmt::format("On {} with {} of work", series,
                                          axes::work.of(*of_one_work.front()).stored().text());
  const bool are_many = by_size.size() > most_sizes_in_summary;
  std::vector<Claim> stretches;
  for (auto& [bytes, rows] : by_size) {
    std::ranges::sort(rows, {}, [](const Row* row) { return axes::polls.of(*row); });
    std::erase_if(rows, std::not_fn(has_gain));
    if (rows.empty()) {
      stretches.push_back({unsettled});
      continue;
    }
    const Advice advice = advice_for(rows);
    answers.push_back(
        {are_many ? Answer::details : Answer::modes,
         fmt::format("{}{}: {}", subject, sizes_text(advice.stretch, true), sentence_for(advice))});
    stretches.push_back(advice.stretch);
  }
  if (are_many) answers.push_back({Answer::modes, subject + ": " + overview_of(stretches)});
}

void add_missed_work(const RowSeries& series, std::vector<Answer>& answers) {
  std::vector<const Row*> missed;
  std::ranges::copy_if(series.rows, std::back_inserter(missed), [](const Row* row) {
    return facts::work_missed.holds(row->resolved) && row->value(work_vs_asked);
  });
  if (missed.empty()) return;
  const Row& worst = *std::ranges::max(missed, {}, [](const Row* row) {
    return std::abs(std::log(row->value(work_vs_asked).value_or(1)));
  });
  answers.push_back(
      {Answer::doubts,
       fmt::format("On {} the work is far off in {}:{} it is {} times the {} asked for.",
                   series.name, counted(missed.size(), "case"),
                   worst.key.bytes ? " at " + format_size(*worst.key.bytes) + " bytes" : "",
                   span_text(range_of(*worst.metric(work_vs_asked))),
                   axes::work.of(worst).stored().text())});
}

}  // namespace

std::vector<Answer> advice(Rows rows) {
  std::vector<Answer> answers;
  for (const RowSeries& series : pattern_series(rows)) {
    const auto work = [](const Row* row) { return text_of(row->key.params, axes::work.name); };
    for (const auto& alike : grouped(series.rows, work)) {
      if (std::ranges::any_of(alike, has_gain)) add_advice(series.name, alike, answers);
    }
    add_missed_work(series, answers);
  }
  const auto is_measured = [](const Row* row) { return row->status == Status::ok; };
  if (std::ranges::any_of(rows, is_measured) && std::ranges::none_of(rows, has_gain))
    answers.push_back({Answer::modes, "No row has a gain, so there is no advice; run both modes."});
  return answers;
}

}  // namespace wirelap::detail::overlap_test
