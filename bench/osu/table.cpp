#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <wirelap/measure/statistics.hpp>

#include "osu/program.hpp"
#include "results/run_keys.hpp"

namespace wirelap::cli::osu_front_end {

std::string table_of(const std::string& name, const Program& program, ExtraColumns extra,
                     const Results& results) {
  struct Field {
    const char* heading;
    std::function<double(const Row&)> value;
  };
  const auto scaled = [](const char* metric, double scale) {
    return [=](const Row& row) { return row.value(metric).value_or(NAN) * scale; };
  };
  const auto over_ranks = [](auto combine) {
    return [=](const Row& row) {
      std::vector<double> times;
      for (const RankMetrics& own : row.per_rank)
        times.push_back(1e6 * own.metrics.at("time").value.value_or(NAN));
      return times.empty() ? NAN : combine(times);
    };
  };
  // With too few iterations to place a percentile, its nearest rank is the slowest of them.
  const auto tail = [](const char* metric) {
    return [=](const Row& row) {
      return 1e6 * row.value(metric).value_or(row.value("max").value_or(NAN));
    };
  };
  // Scripts expect a number here whatever the noise. One from medians is near the truth even then.
  const auto overlap = [](const Row& row) {
    const auto time = [&](const char* metric) { return row.value(metric).value_or(NAN); };
    const double from_medians = (time("comm_time") + time("work_time") - time("time")) /
                                std::min(time("comm_time"), time("work_time"));
    const double share = row.value("overlap").value_or(row.samples.size() > 1 ? from_medians : NAN);
    return std::clamp(100 * share, 0.0, 100.0);
  };
  const auto mean = over_ranks(
      [](auto& times) { return summarize(times, "", Better::lower).mean.value_or(NAN); });
  const std::map<Kind, std::vector<Field>> columns{
      {Kind::latency, {{"Avg Latency(us)", scaled("time", 1e6)}}},
      {Kind::pairs_latency, {{"Avg Latency(us)", mean}}},
      {Kind::rma_latency, {{"Latency (us)", scaled("time", 1e6)}}},
      {Kind::bandwidth, {{"Bandwidth (MB/s)", scaled("bandwidth", 1e-6)}}},
      {Kind::message_rate,
       {{"MB/s", scaled("bandwidth", 1e-6)}, {"Messages/s", scaled("rate", 1)}}},
      {Kind::collective, {{"Avg Latency(us)", mean}}},
      {Kind::overlap,
       {{"Overall(us)", scaled("time", 1e6)},
        {"Compute(us)", scaled("work_time", 1e6)},
        {"Pure Comm.(us)", scaled("comm_time", 1e6)},
        {"Overlap(%)", overlap}}}};
  std::vector<Field> fields = columns.at(program.kind);
  const bool full = extra.full;
  if (full) {
    fields.push_back(
        {"Min Latency(us)", over_ranks([](auto& times) { return std::ranges::min(times); })});
    fields.push_back(
        {"Max Latency(us)", over_ranks([](auto& times) { return std::ranges::max(times); })});
  }
  std::vector<Field> tails;
  if (extra.tail) {
    tails = {{"P50 Tail Lat(us)", tail("p50")},
             {"P90 Tail Lat(us)", tail("p90")},
             {"P99 Tail Lat(us)", tail("p99")}};
  }
  const bool sized = program.op != "barrier";
  const auto line = [&](const Row* row) {
    std::string text = !sized           ? ""
                       : row == nullptr ? "# Size    "
                                        : fmt::format("{:<10}", row->key.bytes.value_or(0));
    const auto add = [&](const std::vector<Field>& some) {
      for (const Field& field : some)
        text += row == nullptr ? fmt::format("{:>18}", field.heading)
                               : fmt::format(" {:>17.2f}", field.value(*row));
    };
    add(fields);
    if (full)
      text += fmt::format("{:>12}",
                          row == nullptr ? "Iterations" : text_of(row->resolved, "iterations"));
    if (extra.validation && sized)
      text += fmt::format("{:>18}", row == nullptr          ? "Validation"
                                    : row->verified == true ? "Pass"
                                                            : "Fail");
    add(tails);
    if (row == nullptr) text.front() = '#';
    return text + "\n";
  };
  // No number stands in a comment, since some sites' patterns are not anchored.
  const bool self_launched = results.context.run.contains(run_keys::self_launched);
  std::string text = fmt::format("# wirelap, with the method of osu_{}{}\n", name,
                                 self_launched ? ", on ranks that it started itself" : "") +
                     line(nullptr);
  for (const Row& row : results.rows) {
    if (row.status != Status::skipped) text += line(&row);
  }
  return text;
}

}  // namespace wirelap::cli::osu_front_end
