// `--start clock`, apart from its timed loop.

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <wirelap/text/units.hpp>

#include "parts/draws.hpp"
#include "parts/pattern_view.hpp"
#include "parts/wording.hpp"
#include "test.hpp"

namespace wirelap::axes {

Skew Skew::parse(std::string_view text) {
  const double most = text == "0" ? 0 : parse_seconds(text);
  if (most < 0 || most > 1) throw UsageError(fmt::format("'{}' is not from 0 to 1s", text));
  return {Duration(std::llround(most * 1e9))};
}

Value Skew::stored() const {
  for (const auto& [unit, each] : {std::pair{"ms", 1'000'000}, {"us", 1000}}) {
    if (most.count() % each == 0) return fmt::format("{}{}", most.count() / each, unit);
  }
  return fmt::format("{}ns", most.count());
}

}  // namespace wirelap::axes

namespace wirelap::detail::latency_test {
namespace {

constexpr double small_error = 0.1;

bool has_large_error(const Row& row) {
  return row.value(clock_error) > small_error * row.value("time").value_or(HUGE_VAL);
}

void add_clock_metrics(const Samples& slowest, const Samples& mean, Row& row) {
  const Series& shares = slowest.at(void_share);
  if (std::ranges::count(slowest.at(has_given_up), 0) < std::ssize(shares)) {
    row.status = Status::failed;
    row.reason =
        "in 200 rounds on end some rank started late, so --start clock has no time; give each "
        "rank a core of its own";
    row.metrics.clear();
    row.samples.clear();
    row.per_rank.clear();
    return;
  }
  row.metrics["rank_mean_time"] = time_metric(mean.at(own_time));
  row.metrics[clock_error] = time_metric(slowest.at(clock_error));
  row.resolved[void_share] =
      std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
  if (!has_large_error(row)) return;
  row.warnings.emplace_back(
      "the ranks' clocks may differ by over 10% of some rows' time; trust those rows only to "
      "within their clock_error");
}

}  // namespace

Duration delay_of(const Case& planned, int rank) {
  const auto most = static_cast<std::size_t>(axes::skew.of(planned).most.count());
  Draws draws(axes::seed.of(planned), static_cast<std::uint64_t>(rank));
  return Duration(draws.below(most + 1));
}

void RoundTotals::add(const std::optional<RoundTimes>& round) {
  if (!round) {
    ++void_;
    return;
  }
  if (!laps_.empty()) laps_[done_] = seconds(round->group) - clock_cost_;
  sums_.group += round->group;
  sums_.own += round->own;
  ++done_;
}

Reading RoundTotals::reading(Duration end, Duration error_of_clock, bool gave_up) const {
  const auto rounds = static_cast<double>(done_);
  Reading reading;
  reading.elapsed = seconds(end - start_);
  reading.time = seconds(sums_.group) / rounds - clock_cost_;
  reading.set(own_time, seconds(sums_.own) / rounds - clock_cost_);
  reading.set(clock_error, seconds(error_of_clock));
  reading.set(void_share, static_cast<double>(void_) / static_cast<double>(void_ + done_));
  reading.set(has_given_up, gave_up ? 1 : 0);
  return reading;
}

void describe_clock(CaseTraits& traits) {
  traits.series = {own_time, clock_error, void_share, has_given_up};
  traits.rank_metrics = [](const Samples& own) {
    return CaseTraits::time_only({{"time", own.at(own_time)}});
  };
  traits.row_metrics = [others = traits.row_metrics](const Samples& slowest, const Samples& mean,
                                                     Row& row) {
    others(slowest, mean, row);
    add_clock_metrics(slowest, mean, row);
  };
}

std::vector<Answer> doubts_of_clock(Rows rows) {
  double largest = 0;
  std::optional<std::uint64_t> up_to;
  for (const Row* row : rows) {
    if (!has_large_error(*row)) continue;
    largest = std::max(largest, row->value(clock_error).value_or(0));
    up_to = std::max(up_to, row->key.bytes);
  }
  if (largest == 0) return {};
  return {{Answer::details,
           fmt::format("The ranks' clocks may be off by up to {}, which is over 10% of the time{}.",
                       format_seconds(largest),
                       up_to ? " of rows up to " + format_size(*up_to) + " bytes" : "")}};
}

}  // namespace wirelap::detail::latency_test
