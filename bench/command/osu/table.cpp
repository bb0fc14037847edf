// OSU's output. Its comment lines hold no number that OSU's do not, since some sites parse the
// output with patterns that are not anchored.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <wirelap/results/facts.hpp>

#include "command/front_end.hpp"
#include "command/osu/flags.hpp"
#include "files/logs/failures.hpp"

namespace wirelap::cli::osu_front_end {
namespace {

struct Field {
  std::string heading;
  std::function<std::string(const Row&)> text;
  std::size_t width = 18;
};

Field figure(std::string heading, const std::function<double(const Row&)>& value) {
  return {std::move(heading), [=](const Row& row) { return fmt::format("{:.2f}", value(row)); }};
}

Field microseconds(std::string heading, const char* metric,
                   double OverRanks::* which = &OverRanks::mean) {
  return figure(std::move(heading),
                [=](const Row& row) { return 1e6 * (OverRanks(row, metric).*which); });
}

/// Operations in a second, if each of a flood's takes `time`.
double rate_at(const Row& row, double time) {
  return row.value("rate").value_or(NAN) * row.value("time").value_or(NAN) / time;
}

double rate_of(const Row& row) { return rate_at(row, OverRanks(row, "time").mean); }

double megabytes(const Row& row, double rate) {
  return 1e-6 * static_cast<double>(row.key.bytes.value_or(0)) * rate;
}

double bandwidth_of(const Row& row) { return megabytes(row, rate_of(row)); }

/// The overlap in percent. Scripts expect a number however noisy the row is, so where the row has
/// none it is worked out from the medians, which stay near the truth.
double overlap_of(const Row& row) {
  const auto time = [&](const char* metric) { return row.value(metric).value_or(NAN); };
  const double from_medians = (time("comm_time") + time("work_time") - time("time")) /
                              std::min(time("comm_time"), time("work_time"));
  const double share = row.value("overlap").value_or(row.samples.size() > 1 ? from_medians : NAN);
  return std::clamp(100 * share, 0.0, 100.0);
}

std::vector<Field> overlap_fields(bool full) {
  const Field overall = microseconds("Overall(us)", "time");
  const Field work = microseconds("Compute(us)", "work_time");
  const Field alone = microseconds("Pure Comm.(us)", "comm_time");
  const Field overlap = figure("Overlap(%)", overlap_of);
  if (!full) return {overall, work, alone, overlap};
  return {overall,
          work,
          microseconds("Coll. Init(us)", "post_time"),
          microseconds("MPI_Test(us)", "poll_time"),
          microseconds("MPI_Wait(us)", "wait_time"),
          alone,
          microseconds("Min Comm.(us)", "comm_time", &OverRanks::least),
          microseconds("Max Comm.(us)", "comm_time", &OverRanks::most),
          overlap};
}

std::vector<Field> main_fields(const Choices& choices) {
  switch (choices.method.program.kind) {
    case Kind::rma_latency:
      return {microseconds("Latency (us)", "time")};
    case Kind::bandwidth:
      return {figure("Bandwidth (MB/s)", bandwidth_of)};
    case Kind::message_rate:
      if (!choices.prints_rate) return {figure("MB/s", bandwidth_of)};
      return {figure("MB/s", bandwidth_of), figure("Messages/s", rate_of)};
    case Kind::overlap:
      return overlap_fields(choices.full);
    default:
      if (!choices.full) return {microseconds("Avg Latency(us)", "time")};
      return {microseconds("Avg Latency(us)", "time"),
              microseconds("Min Latency(us)", "time", &OverRanks::least),
              microseconds("Max Latency(us)", "time", &OverRanks::most),
              {"Iterations",
               [](const Row& row) { return facts::iterations.text(row.resolved, "0"); }, 12}};
  }
}

std::vector<Field> fields_of(const Choices& choices) {
  const Program& program = choices.method.program;
  std::vector<Field> fields = main_fields(choices);
  if (choices.validates && program.info.sized) {
    fields.push_back({"Validation", [atomic = program.info.needs.atomics](const Row& row) {
                        if (atomic) return row.verified == true ? "passed" : "failed";
                        return row.verified == true ? "Pass" : "Fail";
                      }});
  }
  for (const int percentile : choices.percentiles) {
    const bool floods = program.floods();
    const std::string metric = choices.tail_metric(percentile).first;
    fields.push_back(
        figure(fmt::format("P{} Tail {}", percentile, floods ? "BW(MB/s)" : "Lat(us)"),
               [=](const Row& row) {
                 // With too few iterations to place a percentile, its nearest rank is the slowest
                 // of them.
                 const double time = row.value(metric).value_or(row.value("max").value_or(NAN));
                 return floods ? megabytes(row, rate_at(row, time)) : 1e6 * std::max(time, 0.0);
               }));
    if (percentile == 100) ++fields.back().width;
  }
  return fields;
}

class Output {
 public:
  Output(const Choices& choices, const Results& results)
      : choices_(choices),
        program_(choices.method.program),
        results_(results),
        rows_(results),
        ranks_(static_cast<int>(results.context.ranks.size())) {}

  [[nodiscard]] std::string text() const {
    std::string text = program_.is_one_sided() ? "" : head();
    for (const ElementType type : choices_.types) {
      if (choices_.sizes_for(type, ranks_).empty()) continue;
      if (program_.is_one_sided()) text += head();
      if (program_.info.sized && program_.name != "get_acc_latency") {
        text += fmt::format("# Datatype: {}.\n", std::ranges::find(datatypes, type, [](auto& own) {
                                                   return own.first;
                                                 })->second);
      }
      text += places_line();
      text += choices_.windows.size() > 1 ? tables_by_window(type) : table(type);
    }
    if (choices_.validates && program_.info.needs.atomics) text += atomic_verdicts();
    return text + failure_line();
  }

 private:
  [[nodiscard]] const Row* row_for(ElementType type, std::uint64_t size,
                                   std::uint64_t window) const {
    Method method = choices_.method;
    method.type = type;
    method.window = window;
    return rows_.find(method.case_of(size, choices_.active_of(ranks_)));
  }

  [[nodiscard]] std::string head() const {
    const std::string title = title_line(program_, results_, choices_.accelerator);
    const Method& method = choices_.method;
    if (program_.is_one_sided()) {
      return title + fmt::format("# Window creation: {}\n# Synchronization: {}\n",
                                 window_calls.at(static_cast<std::size_t>(method.memory)),
                                 sync_calls.at(static_cast<std::size_t>(method.sync)));
    }
    if (program_.kind == Kind::message_rate) {
      const bool varies = choices_.windows.size() > 1;
      return title + fmt::format("# [ pairs: {} ] [ window size: {} ]\n{}",
                                 choices_.active_of(ranks_) / 2,
                                 varies ? "varied" : std::to_string(method.window),
                                 varies ? "\n# Uni-directional Bandwidth (MB/sec)\n" : "");
    }
    return (program_.info.gridded ? topology() : "") + "\n" + title +
           (program_.kind == Kind::overlap
                ? "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
                : "");
  }

  /// The line that says where the buffers lie. OSU 7.5 prints it only for one-sided programs. The
  /// others get the line of OSU's earlier releases, or host memory would stand under a device's
  /// title.
  [[nodiscard]] std::string places_line() const {
    if (choices_.accelerator == MemoryKind::host || program_.is_collective()) return "";
    const auto place = [](MemoryKind kind) {
      return kind == MemoryKind::host ? "HOST (H)" : "DEVICE (D)";
    };
    const auto [origin, target] = choices_.method.buffers;
    return program_.is_one_sided() ? fmt::format("# Rank 0 Memory on {} and Rank 1 Memory on {}\n",
                                                 place(origin), place(target))
                                   : fmt::format("# Send Buffer on {} and Receive Buffer on {}\n",
                                                 place(origin), place(target));
  }

  /// A back end without topologies takes no time to make one.
  [[nodiscard]] std::string topology() const {
    const Fields& first = results_.rows.front().resolved;
    const double time = facts::topology_time.find(first).value_or(0);
    return fmt::format("Dimensions size = {} \nTime took to create topology graph:{:.2f} us.\n",
                       ranks_, 1e6 * time);
  }

  [[nodiscard]] std::string table(ElementType type) const {
    std::vector<Field> fields = fields_of(choices_);
    const bool sized = program_.info.sized;
    if (!sized) fields.front().width = fields.front().heading.size() + 2;
    std::string text = sized ? "# Size    " : "";
    for (const Field& field : fields) text += fmt::format("{:>{}}", field.heading, field.width);
    text.front() = '#';
    for (const std::uint64_t size : choices_.sizes_for(type, ranks_)) {
      const Row* row = row_for(type, size, choices_.method.window);
      if (row == nullptr || (row->status != Status::ok && !row->has_wrong_data())) continue;
      text += sized ? fmt::format("\n{:<10}", size) : "\n";
      for (const Field& field : fields)
        text +=
            fmt::format(" {:>{}}", field.text(*row), std::min<std::size_t>(field.width, 18) - 1);
    }
    return text + "\n";
  }

  [[nodiscard]] std::string tables_by_window(ElementType type) const {
    const auto table_of = [&](double (*value)(const Row&)) {
      std::string text = "#      ";
      for (const std::uint64_t window : choices_.windows) text += fmt::format("  {:>10}", window);
      for (const std::uint64_t size : choices_.sizes_for(type, ranks_)) {
        text += fmt::format("\n{:<7}", size);
        for (const std::uint64_t window : choices_.windows) {
          const Row* row = row_for(type, size, window);
          text += fmt::format("  {:>10.2f}", row != nullptr ? value(*row) : NAN);
        }
      }
      return text + "\n";
    };
    return table_of(bandwidth_of) +
           (choices_.prints_rate ? "\n# Message Rate Profile\n" + table_of(rate_of) : "");
  }

  [[nodiscard]] std::string atomic_verdicts() const {
    const std::string rule = std::string(43, '-') + "\n";
    const bool passed =
        std::ranges::all_of(results_.rows, [](const Row& row) { return row.verified == true; });
    std::string text;
    for (int rank = 0; rank < ranks_; ++rank) {
      text += fmt::format(
          "{0}Atomic Data Validation results for Rank={1}:\n{2}\n{0}", rule, rank,
          passed ? fmt::format("PASSED: All {} combinations of ops and datatypes tested passed.",
                               choices_.types.size())
                 : "FAILED: standard error tells why.");
    }
    return text;
  }

  /// Without this line, a table that lacks its last rows would look like one of a run with `-m`.
  [[nodiscard]] std::string failure_line() const {
    const std::vector<Row>& rows = results_.rows;
    if (std::ranges::any_of(rows, &Row::has_wrong_data))
      return fmt::format("{}: standard error tells where.\n", logs::wrong_data_words);
    if (results_.complete && std::ranges::count(rows, Status::ok, &Row::status) == std::ssize(rows))
      return "";
    return fmt::format("{}: not every case was measured, and standard error tells why.\n",
                       logs::incomplete_words);
  }

  const Choices& choices_;
  const Program& program_;
  const Results& results_;
  RowsByCase rows_;
  int ranks_;
};

}  // namespace

std::string title_line(const Program& program, const Results& results, MemoryKind accelerator) {
  std::string title = program.title;
  if (accelerator != MemoryKind::host)
    title.insert(title.find(' '), accelerator == MemoryKind::cuda ? "-CUDA" : "-ROCM");
  return fmt::format("# OSU {} Test v{} {}\n", title, release, signature_of(results));
}

std::string output_of(const Choices& choices, const Results& results) {
  return Output(choices, results).text();
}

}  // namespace wirelap::cli::osu_front_end
