#include <fmt/format.h>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "facts.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"
#include "trials.hpp"

namespace wirelap::detail::model_test {
namespace {

/// This compares the param's text, since a file from another release may have values that do not
/// parse.
bool has_purpose(const Row& row, Purpose kind) {
  return text_of(row.key.params, purpose.name) == purpose.to_stored(kind).text();
}

/// Returns a filter for rows of one purpose, without those that most launches did not find.
std::function<bool(const Row&)> of_kind(Purpose kind) {
  return
      [kind](const Row& row) { return has_purpose(row, kind) && !facts::rare.holds(row.resolved); };
}

std::string size_label(const Row& row) {
  const std::string first = format_size(bytes_of(&row));
  const std::optional<std::uint64_t> last = facts::last_bytes.find(row.resolved);
  return last ? first + "-" + format_size(*last) : first;
}

/// Describes a switch. The step's size is left out: it varies between launches far more than the
/// switch's place does.
std::string switch_in_words(const Row& row) {
  const Metric* step = row.metric("step");
  const Interval factor = step != nullptr ? range_of(*step) : Interval{1, 1};
  std::vector<std::string> effects;
  if (factor.low > least_sure) effects.emplace_back("slower");
  if (factor.high < 1 / least_sure) effects.emplace_back("faster");
  if (const std::optional<bool> waits = facts::waits_from_here.find(row.resolved))
    effects.emplace_back(*waits ? "sends now wait for their receive" : "sends stop waiting");
  return format_size(bytes_of(&row)) + " bytes" +
         (effects.empty() ? "" : " (" + join(effects, "; ") + ")");
}

/// Describes the switches in the rows of one mode. Returns "" if nothing was measured.
std::string switches_in_words(Rows rows) {
  std::vector<std::string> switches;
  std::vector<std::string> unsettled;
  std::vector<std::uint64_t> searched;
  bool is_fitted = false;
  for (const Row* row : rows) {
    const bool is_ok = row->status == Status::ok && !facts::rare.holds(row->resolved);
    if (of_kind(Purpose::change)(*row) && is_ok) switches.push_back(switch_in_words(*row));
    if (has_purpose(*row, Purpose::change) && !is_ok)
      add_once(unsettled, format_size(bytes_of(row)));
    if (facts::unsettled_steps.is_in(row->resolved))
      add_once(unsettled, facts::unsettled_steps.text(row->resolved));
    if (of_kind(Purpose::curve)(*row) && is_ok) searched.push_back(bytes_of(row));
    is_fitted = is_fitted || of_kind(Purpose::loggp)(*row);
  }
  if (searched.empty()) return "";
  if (searched.size() == 1)
    return "one size cannot show a change of protocol; give --sizes a range.";
  std::vector<std::string> parts;
  if (!switches.empty()) parts.push_back("the protocol changes at " + join(switches));
  if (!unsettled.empty())
    parts.push_back("a change at " + join(unsettled) + " bytes is not settled");
  if (!is_fitted) parts.emplace_back("the search did not finish, so there is no model");
  if (!parts.empty()) return join(parts, "; ") + ".";
  return fmt::format("no change of protocol was found from {} to {} bytes.",
                     format_size(std::ranges::min(searched)),
                     format_size(std::ranges::max(searched)));
}

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows)) {
    const auto modes = grouped(series.rows, [](const Row* row) { return row->key.mode; });
    for (const auto& alike : grouped(modes, switches_in_words)) {
      const std::string mode =
          alike.size() > 1 ? "" : fmt::format(", {},", name_of(alike.front().front()->key.mode));
      if (const std::string words = switches_in_words(alike.front()); !words.empty())
        sentences.push_back(fmt::format("On {}{} {}", series.name, mode, words));
    }
  }
  return sentences;
}

std::vector<Answer> poor_fits(Rows rows) {
  constexpr double most_error = 0.25;
  std::vector<Answer> answers;
  for (const RowSeries& series : split_series(rows)) {
    std::vector<std::string> ranges;
    for (const Row* row : series.rows) {
      if (row->value("fit_error") > most_error) add_once(ranges, size_label(*row));
    }
    if (ranges.empty()) continue;
    answers.push_back(
        {Answer::doubts,
         fmt::format("On {} LogGP misses by over {:g}% within {} bytes; narrow --sizes.",
                     series.name, 100 * most_error, join(ranges))});
  }
  return answers;
}

std::vector<Headline> headlines(Rows rows) {
  std::vector<Headline> cells;
  for (const RowSeries& series : split_series(rows)) {
    for (const Row* row : series.rows) {
      if (!of_kind(Purpose::loggp)(*row) || row->key.mode != series.rows.front()->key.mode)
        continue;
      const std::string line = series.name +
                               (row->key.mode == Mode::blocking ? ", " : " nonblocking, ") +
                               size_label(*row);
      for (const auto& [name, heading, scale] : {std::tuple{"L", "L, us", 1e-6},
                                                 {"o", "o, us", 1e-6},
                                                 {"g", "g, us", 1e-6},
                                                 {"G", "G, ns/B", 1e-9}})
        cells.push_back({line, heading, figure_text(*row, name, scale)});
      const std::optional<double> error = row->value("fit_error");
      cells.push_back({line, "error", error ? fmt::format("{:.0f}%", 100 * *error) : "n/m"});
    }
  }
  return cells;
}

Panel fits_in(Mode mode) {
  Panel panel{
      .caption = fmt::format("LogGP, {}: L, o and g in us, G in ns/B", name_of(mode)),
      .columns = {},
      .takes = [=](const Row& row) { return row.key.mode == mode && of_kind(Purpose::loggp)(row); },
      .series_apart = true,
      .key =
          "Half a round trip of s bytes takes L + s G, and each further send adds g + s G. o: how "
          "long a send keeps its sender busy. error: the worst miss at sizes that the fit did not "
          "use."};
  for (const char* metric : {"L", "o", "g", "G"})
    panel.columns.push_back({metric, metric, mode, Shown::with_interval});
  panel.columns.push_back({"error", "fit_error", mode, Shown::percent});
  return panel;
}

}  // namespace

View view() {
  return {.panels = {{.caption =
                          "the first size of each new protocol, and its time over the size below",
                      .columns = {{"blocking", "step", Mode::blocking, Shown::with_interval},
                                  {"nonblocking", "step", Mode::nonblocking, Shown::with_interval}},
                      .takes = of_kind(Purpose::change),
                      .series_apart = true},
                     fits_in(Mode::blocking),
                     fits_in(Mode::nonblocking)},
          .charts = {{Chart::curves, "half a round trip", "time", of_kind(Purpose::curve)}},
          .line = size_label,
          .line_params = {purpose.name, trial_number.name},
          .noted = {facts::pairs},
          .findings = findings,
          .answers = poor_fits,
          .headlines = headlines,
          .headline_notes = {"LogGP for each range of sizes, blocking unless it says otherwise"},
          .is_switch = of_kind(Purpose::change)};
}

}  // namespace wirelap::detail::model_test
