#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "parts/differences.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::replay_test {
namespace {

/// A call that holds less of a gain is not named.
constexpr double least_share_of_gain = 0.1;

bool is_recorded(const Row* row) { return axes::calls.of(*row) == axes::Calls::recorded; }

std::string line_of_row(const Row& row) {
  Fields own = row.key.params;
  std::erase_if(own, [](const auto& param) {
    return param.first == axes::calls.name || std::ranges::count(axes::of_calls, param.first) == 0;
  });
  return own.empty() ? "run" : to_text(own);
}

std::string percent_text(double share) {
  return fmt::format("{:.0f}%", std::round(100 * share) + 0.0);
}

/// "4.02 s (4.00 s to 4.05 s)".
std::string time_text(const Metric& time) {
  return format_seconds(time.value.value_or(0)) +
         (time.ci ? fmt::format(" ({} to {})", format_seconds(time.ci->low),
                                format_seconds(time.ci->high))
                  : "");
}

std::string prediction_of(const std::string& series, const Row& row) {
  return fmt::format("On {}, {} takes {}, {} of it in communication. As recorded it took {}.",
                     series, facts::program.text(row.resolved, "the program"),
                     time_text(*row.metric("time")),
                     percent_text(row.value(comm_time).value_or(0) / row.value("time").value_or(1)),
                     format_seconds(row.value(recorded_time).value_or(0)));
}

/// Names the calls that lose the most time from `recorded` to `overlapped`.
std::string holders_of_gain(const Row& recorded, const Row& overlapped) {
  std::vector<std::pair<double, std::string>> saved;
  double all = 0;
  for (const auto& [name, metric] : recorded.metrics) {
    const double own = metric.value.value_or(0) - overlapped.value(name).value_or(0);
    if (!name.starts_with(time_in) || own <= 0) continue;
    saved.emplace_back(own, name.substr(time_in.size()));
    all += own;
  }
  std::ranges::sort(saved, std::greater());
  std::vector<std::string> parts;
  for (const auto& [own, name] : saved) {
    if (own >= least_share_of_gain * all)
      parts.push_back(fmt::format("{} ({})", name, percent_text(own / all)));
  }
  return parts.empty() ? "" : " The time is saved in " + join(parts) + ".";
}

std::string gain_of(const std::string& series, const Row& recorded, const Row& row) {
  const Metric& gain = *row.metric("gain");
  const Interval range = range_of(gain);
  const std::optional<Percentage> independent = axes::independent.find(row);
  const std::optional<std::uint64_t> polls = axes::replay_polls.find(row);
  const std::string start = fmt::format(
      "On {}, {}going nonblocking ({}{})", series,
      independent ? fmt::format("if {} of the work and all calls of a phase are independent, ",
                                independent->stored().text())
                  : "",
      axes::order.of(row) == axes::Order::recorded ? "in the recorded order" : "receives first",
      polls ? ", " + counted(*polls, "poll") + " a phase" : "");
  if (range.high <= 0)
    return fmt::format("{} gains nothing: it costs {}{}.", start, independent ? "" : "at least ",
                       percent_text(-*gain.value));
  return fmt::format(
      "{} gains {}{}{}.{}", start, independent ? "" : "at most ", percent_text(*gain.value),
      gain.ci ? fmt::format(" ({} to {})", percent_text(range.low), percent_text(range.high)) : "",
      range.low > 0 ? holders_of_gain(recorded, row) : "");
}

std::vector<Answer> answers(Rows rows) {
  std::vector<Answer> all;
  std::vector<const Row*> as_recorded;
  for (const RowSeries& series : split_series(rows)) {
    const auto recorded = std::ranges::find_if(series.rows, is_recorded);
    if (recorded == series.rows.end() || !(*recorded)->value("time")) continue;
    as_recorded.push_back(*recorded);
    all.push_back({Answer::findings, prediction_of(series.name, **recorded)});
    for (const Row* row : series.rows) {
      if (row->value("gain"))
        all.push_back({Answer::modes, gain_of(series.name, **recorded, *row)});
    }
  }
  std::ranges::move(compare_series(split_series(as_recorded)), std::back_inserter(all));
  return all;
}

}  // namespace

View view() {
  return {
      .panels = {{.caption = "the whole run in seconds",
                  .columns = {{"recorded", "time", Mode::blocking, Shown::seconds},
                              {"comm", comm_time, Mode::blocking, Shown::seconds},
                              {"overlapped", "time", Mode::nonblocking, Shown::seconds},
                              {"gain", "gain", Mode::nonblocking, Shown::percent}},
                  .key =
                      "recorded, overlapped: the replay with those calls. comm: its time in "
                      "communication, as a mean over the ranks. gain: the share of the time that "
                      "overlapped calls save."}},
      .axis = "",
      .line = line_of_row,
      .line_params = {axes::of_calls.begin(), axes::of_calls.end()},
      .line_names_op = true,
      .noted = {facts::program, facts::across_hosts, facts::receives_ahead, facts::partial},
      .answers = answers};
}

}  // namespace wirelap::detail::replay_test
