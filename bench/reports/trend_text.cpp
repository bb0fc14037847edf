// A trend for people.

#include "reports/trend_text.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <wirelap/results/statistics.hpp>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "reports/about_jobs.hpp"
#include "reports/sections.hpp"
#include "reports/verdicts.hpp"

namespace wirelap {
namespace {

std::string with_unit(const CaseTrend& own, double figure) {
  const std::string& unit = own.history->unit;
  return format_number(in_table_unit(figure, unit)) + " " + table_unit(unit);
}

std::string times_text(double ratio) {
  return fmt::format("{} times {}", format_number(std::max(ratio, 1 / ratio)),
                     ratio > 1 ? "worse" : "better");
}

/// A chart in one line. Its full height is at least a quarter, so that noise stays flat.
std::string sparkline_of(std::span<const double> figures) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t width = std::min<std::size_t>(figures.size(), 14);
  std::vector<double> heights;
  for (std::size_t place = 0; place < width; ++place) {
    heights.push_back(std::log(median(figures.first((place + 1) * figures.size() / width)
                                          .subspan(place * figures.size() / width))));
  }
  const auto [low, high] = std::ranges::minmax(heights);
  const double span = std::max(high - low, std::log(1.25));
  std::string line;
  for (const double height : heights)
    line += blocks.at(
        static_cast<std::size_t>(std::max(0.0, 3.5 + 8 * (height - (low + high) / 2) / span)));
  return line;
}

Tone tone_of(const CaseTrend& own) {
  if (own.is_worse()) return Tone::bad;
  if (own.latest != CaseTrend::in_line) return Tone::doubtful;
  return own.levels.size() > 1 ? Tone::good : Tone::plain;
}

Grid table_of_cases(const Trend& trend, std::span<const CaseTrend* const> cases) {
  Grid grid = Grid::with_headings("Each case, from its first figure to its latest",
                                  {"case", "over time", "latest", "verdict"});
  grid.columns[1].left = true;
  for (const CaseTrend* own : cases) {
    const std::vector<double>& figures = own->history->figures;
    grid.add_line({name_of(trend, *own), sparkline_of(figures), with_unit(*own, figures.back()),
                   verdict_on(trend, *own)},
                  tone_of(*own));
  }
  return grid;
}

/// A figure that differs from those before it: the first of a level, or the latest.
struct Step {
  const CaseTrend* own;
  std::size_t index;
  double ratio;

  [[nodiscard]] std::size_t occasion() const { return own->history->occasions[index]; }
};

/// What the steps of one day have in common, and what else changed then.
std::string sentence_on(const Trend& trend, const std::vector<Step>& steps) {
  std::vector<std::string> parts;
  for (const auto& alike : grouped(steps, [](const Step& step) { return step.ratio > 1; })) {
    const Step most = std::ranges::max(
        alike, {}, [](const Step& step) { return std::abs(std::log(step.ratio)); });
    parts.push_back(
        alike.size() == 1
            ? fmt::format("{} became {}", name_of(trend, *most.own), times_text(most.ratio))
            : fmt::format("{} cases became up to {}", alike.size(), times_text(most.ratio)));
  }
  const auto changes_before = [&](std::size_t launches) {
    std::vector<std::string> changes;
    for (const auto& alike : grouped(steps, [](const Step& step) { return step.occasion(); })) {
      const std::vector<std::size_t>& occasions = alike.front().own->history->occasions;
      if (alike.front().index <= launches) continue;
      const std::size_t index = alike.front().index - launches;
      for (const std::string& change :
           changes_of_context(*trend.history, occasions[index - 1], occasions[index]))
        add_once(changes, change);
    }
    return join(changes, "; ");
  };
  const std::string start = join(parts, ", and ") + ". ";
  if (const std::string then = changes_before(0); !then.empty())
    return start + "Changed then: " + then + ".";
  // The first launch after a change may have met a fast spell, which hid the change.
  if (const std::string earlier = changes_before(1); !earlier.empty())
    return start + "Changed one launch earlier: " + earlier + ".";
  return start + "Nothing in the context changed then.";
}

void add_changes(const Trend& trend, Assessment& assessment) {
  std::vector<Step> steps;
  for (const CaseTrend& own : trend.cases) {
    for (const Level& level : std::span(own.levels).subspan(1))
      steps.push_back({&own, level.begin, level.ratio});
  }
  if (steps.empty()) return;
  std::ranges::stable_sort(steps, {}, &Step::occasion);
  const auto day = [&](const Step& step) { return day_of(time_of(trend, *step.own, step.index)); };
  Grid grid = Grid::with_headings("Lasting changes", {"case", "date", "before", "after", "change"});
  for (const Step& step : steps) {
    const auto level = std::ranges::find(step.own->levels, step.index, &Level::begin);
    grid.add_line(
        {name_of(trend, *step.own), day(step), with_unit(*step.own, std::prev(level)->figure),
         with_unit(*step.own, level->figure), times_text(step.ratio)},
        step.ratio > 1 ? Tone::bad : Tone::good);
  }
  assessment.tables.push_back(std::move(grid));
  for (const std::vector<Step>& alike : grouped(steps, day))
    assessment.findings.push_back(day(alike.front()) + ": " + sentence_on(trend, alike));
}

/// Tells of the cases that are out of line, by the day of their last figures.
void add_latest_steps(const Trend& trend, Assessment& assessment) {
  const auto last_day = [&](const Step& step) {
    return day_of(time_of(trend, *step.own, step.own->history->figures.size() - 1));
  };
  std::vector<Step> steps;
  for (const CaseTrend& own : trend.cases) {
    if (own.latest != CaseTrend::in_line)
      steps.push_back({&own, own.history->figures.size() - own.latest_count, own.latest_ratio});
  }
  std::ranges::stable_sort(steps, {}, last_day);
  const auto kind = [&](const Step& step) {
    return std::pair(last_day(step), step.own->latest == CaseTrend::too_early);
  };
  for (const std::vector<Step>& alike : grouped(steps, kind)) {
    const auto [day, is_unclear] = kind(alike.front());
    assessment.findings.push_back(fmt::format(
        "{} of {}, {}: {}",
        day == day_of(trend.history->occasions.back().time) ? "The latest launch,"
                                                            : "The last launch of some cases,",
        day,
        is_unclear ? "stands out, but it takes ten earlier ones to tell that from noise"
                   : "is out of line",
        sentence_on(trend, alike)));
  }
}

/// Empty if `add_latest_steps` tells of it.
std::string finding_on_latest(const Trend& trend) {
  const std::string day = day_of(trend.history->occasions.back().time);
  bool is_compared = false;
  for (const CaseTrend& own : trend.cases) {
    const std::size_t count = own.history->figures.size();
    if (day_of(time_of(trend, own, count - 1)) != day) continue;
    if (own.latest != CaseTrend::in_line) return "";
    is_compared = is_compared || count > 1;
  }
  const std::string latest = "The latest launch, of " + day;
  if (!trend.damage.empty()) return latest + ", cannot pass, since the evidence is damaged.";
  const auto has_lapsed = [](const CaseTrend& own) { return !own.history->lapse.empty(); };
  if (std::ranges::any_of(trend.cases, has_lapsed))
    return latest + ", lacks figures that earlier ones had.";
  return latest + (is_compared ? ", is in line with those before it."
                               : ", has no case that an earlier one has, so nothing is compared.");
}

}  // namespace

std::string day_of(std::time_t time) { return fmt::format("{:%Y-%m-%d}", fmt::gmtime(time)); }

std::time_t time_of(const Trend& trend, const CaseTrend& own, std::size_t index) {
  return trend.history->occasions[own.history->occasions[index]].time;
}

std::string name_of(const Trend& trend, const CaseTrend& own) {
  const CaseHistory& history = *own.history;
  const bool ranks_differ =
      std::ranges::any_of(trend.history->cases, [&](const CaseHistory& other) {
        return other.key.ranks != history.key.ranks && other.job == history.job;
      });
  return (history.job.empty() ? "" : history.job + ": ") +
         (ranks_differ ? history.key.text_with_ranks() : history.key.text());
}

std::string verdict_on(const Trend& trend, const CaseTrend& own) {
  const auto since = [&](const Level& level) { return day_of(time_of(trend, own, level.begin)); };
  const std::string& lapse = own.history->lapse;
  if (!lapse.empty()) {
    return fmt::format("{} since {}", lapse.substr(0, lapse.find(':')),
                       day_of(trend.history->occasions[own.history->lapse_began].time));
  }
  if (own.worse_from) return "worse since " + since(own.levels[*own.worse_from]);
  if (own.latest == CaseTrend::worse) return "latest is out of line";
  if (own.latest == CaseTrend::better) return "latest is far better";
  if (own.latest == CaseTrend::too_early) return "latest is unclear";
  return own.levels.size() > 1 ? "better since " + since(own.levels.back()) : "no change";
}

std::string headline_of(const Trend& trend) {
  const auto worse =
      static_cast<std::size_t>(std::ranges::count_if(trend.cases, &CaseTrend::is_worse));
  return fmt::format("{}: {}{} of {} {} worse than before", trend.passes() ? "PASS" : "MISS",
                     trend.damage.empty() ? "" : headline_of(trend.damage.front()) + "; ",
                     worse > 0 ? std::to_string(worse) : "none",
                     counted(trend.cases.size(), "case"), worse > 1 ? "are" : "is");
}

Assessment assessment_of(const Trend& trend) {
  const History& history = *trend.history;
  std::vector<const CaseTrend*> cases;
  std::vector<std::string> lapses;
  std::size_t most_figures = 0;
  for (const CaseTrend& own : trend.cases) {
    cases.push_back(&own);
    most_figures = std::max(most_figures, own.history->figures.size());
    if (!own.history->lapse.empty())
      lapses.push_back(name_of(trend, own) + " " + own.history->lapse);
  }
  std::ranges::stable_sort(cases, std::greater(),
                           [](const CaseTrend* own) { return tone_of(*own); });
  Assessment assessment{
      .title = "Trend",
      .verdict = headline_of(trend),
      .tone = trend.passes() ? Tone::good : Tone::bad,
      .about = {{"Dates", fmt::format("{} to {}, with up to {} of a case",
                                      day_of(history.occasions.front().time),
                                      day_of(history.occasions.back().time),
                                      counted(most_figures, "figure"))},
                {"Threshold", fmt::format("{:g}%", 100 * trend.threshold)}},
      .warnings = history.warnings,
      .tables = {table_of_cases(trend, cases)},
      .legend =
          "A change is lasting if it holds for three launches or more, and is dated by the "
          "first of those. Before and after are medians. Dates are in UTC.",
      .lists = {{"Damage", texts_of(trend.damage)}, {"No longer measured", lapses}},
      .charts = charts_of(trend, cases)};
  add_changes(trend, assessment);
  if (most_figures < 8)
    assessment.findings.emplace_back(
        "With fewer than eight launches, only a tenfold change can be told from noise.");
  add_latest_steps(trend, assessment);
  if (const std::string latest = finding_on_latest(trend); !latest.empty())
    assessment.findings.push_back(latest);
  return assessment;
}

}  // namespace wirelap
