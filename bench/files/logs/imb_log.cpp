// The output of IMB-MPI1.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <wirelap/suites/facts.hpp>
#include <wirelap/suites/tests/flood/axes.hpp>

#include "base/words.hpp"
#include "files/logs/imb_benchmark.hpp"
#include "files/logs/reader.hpp"

namespace wirelap::cli::logs {
namespace {

namespace imb = imb_front_end;

/// The settings in the head of the output, which hold for all its tables.
struct ImbHead {
  std::string version{};
  std::string backend = "mpi";
  bool is_mpi1 = true;
  Words command{};
  ElementType reduces = ElementType::float32;
  Context context{};

  /// What follows `flag` in the command, or nothing.
  [[nodiscard]] std::string value_of(const char* flag) const {
    const auto found = std::ranges::find(command, flag);
    return command.end() - found > 1 ? *(found + 1) : "";
  }
  /// Before 2017, releases had numbers such as 4.1, and an Mbyte was a power of two.
  [[nodiscard]] double megabyte() const { return version.find('.') == 1 ? 1 << 20 : 1e6; }
};

bool is_imb_title(const Line& line) {
  return line.text.starts_with('#') && line.after("MPI Benchmark") && line.after(" part");
}

class ImbRun final : public RunReader {
 public:
  ImbRun(ImbHead head, const std::string& name, int ranks)
      : head_(std::move(head)),
        benchmark_(imb::find_benchmark(name.substr(name.starts_with("Multi-") ? 6 : 0))),
        processes_(ranks) {
    run_.program = std::string(trim("IMB " + head_.version));
    run_.context = head_.context;
    if (benchmark_ == nullptr || !head_.is_mpi1) run_.fault = no_such_case;
    if (benchmark_ != nullptr && benchmark_->kind == imb::Kind::pair) processes_ = 2;
  }

  void read(const Line& line) override {
    if (!run_.fault.empty() || has_ended_) return;
    has_ended_ = line.after("All processes entering").has_value();
    if (is_imb_title(line) && !head_.version.empty() && run_.stops_at == 0)
      run_.stops_at = line.number;
    if (line.after("#repetitions")) return read_heading(line);
    if (const auto groups = line.count_after("# ("); groups && line.after("groups of")) {
      groups_ = std::clamp(*groups, 1, 1'000'000);
      processes_ = line.count_after("groups of").value_or(0);
    }
    processes_ = line.count_after("#processes =").value_or(processes_);
    if (std::int64_t{processes_} * groups_ > 100'000'000) run_.fault = "it has too many processes";
    if (!table_ || !run_.fault.empty() || read_refusal(line)) return;
    if (const std::optional<Cells> cells = table_->read(line)) {
      is_cut(*cells, line) ? table_->mark_damaged(line) : add(*cells);
    }
  }

  /// A table without the head is an excerpt, which has no end to reach.
  Run finish(std::size_t last_line) override {
    if (!has_ended_ && !head_.version.empty() && run_.stops_at == 0) run_.stops_at = last_line;
    return RunReader::finish(last_line);
  }

 private:
  void read_heading(const Line& line) {
    std::vector<Column> columns;
    for (const std::string& word : line.words) {
      const bool is_count = word.starts_with('#') || word == "Group" || word == "Msg/sec";
      columns.push_back({word, is_count ? Holds::count : Holds::figure});
    }
    start_table(std::move(columns));
    if (processes_ == 0 && benchmark_->op == "reduce-scatterv")
      run_.fault = "its sizes depend on the ranks, which only --ranks N can tell";
  }

  /// Adds a skipped row if `line` is IMB's note on a size that it would not run, and returns
  /// whether it is.
  bool read_refusal(const Line& line) {
    const auto is_refusal = [](const std::string& word) {
      return word.starts_with("time-out") || word.starts_with("out-of-mem") ||
             word.starts_with("int-overflow") || word == "skipped;";
    };
    const auto why = std::ranges::find_if(line.words, is_refusal);
    if (why == line.words.end() || why == line.words.begin() || !count_in(*(why - 1))) return false;
    // With a line for each group, the first says it for all.
    if (why - line.words.begin() > 1 && line.words.front() != "0") return true;
    Row& row = new_row(count_in(*(why - 1)).value_or(0));
    row.status = Status::skipped;
    row.reason = "IMB left it out: " + why->substr(0, why->find_first_of(".;"));
    return true;
  }

  /// A rate is a whole number, so only the bandwidth beside it shows that it has lost digits.
  [[nodiscard]] bool is_cut(const Cells& cells, const Line& line) const {
    const std::optional<double> rate = cells.number("Msg/sec");
    const auto bytes = static_cast<double>(cells.count("#bytes"));
    if (!rate || bytes == 0) return rate && line.is_unended;
    return (*rate + 1) * bytes < 0.5e6 * (cells.number("Mbytes/sec").value_or(0) - 0.01);
  }

  Row& new_row(std::uint64_t size) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 36;
    CaseKey key = benchmark_->case_of(std::min(size, largest), processes_, groups_);
    key.backend = head_.backend;
    if (benchmark_->kind == imb::Kind::reduction) axes::type.set(key, head_.reduces);
    if (const auto window = count_in(head_.value_of("-window_size"));
        window > 0 && axes::window.find(key))
      axes::window.set(key, window.value_or(1));
    if (const std::string cache = head_.value_of("-off_cache");
        !cache.empty() && cache != "0" && key.bytes) {
      axes::cache.set(key, axes::Cache::cold);
      axes::buffers.clear(key);
    }
    if (const std::string memory = head_.value_of("-mem_alloc_type");
        !memory.empty() && memory != "cpu")
      key.params[axes::memory_kinds.name] = lower_case(memory);
    const bool each_call = key.test == "latency" && benchmark_->runs_in_teams();
    Row& row = add_row(key, std::string(benchmark_->name),
                       std::string("the mean of one stretch of repetitions") +
                           (each_call && key.bytes ? ", with a read of the clock in each" : ""));
    if (each_call) facts::algorithm.set(row.resolved, axes::Algorithm::native);
    return row;
  }

  void add(const Cells& cells) {
    const std::uint64_t size = cells.count("#bytes");
    const bool floods = benchmark_->kind == imb::Kind::flood;
    const int streams = floods ? processes_ / 2 * benchmark_->messages : 1;
    const double printed = cells.number("Mbytes/sec").value_or(0) * head_.megabyte();
    // Of a flood's two figures, the larger has the more digits.
    const double rate = cells.number("Mbytes/sec") > cells.number("Msg/sec") && size > 0
                            ? printed / static_cast<double>(size)
                            : cells.number("Msg/sec").value_or(0);
    const double most =
        floods ? (rate > 0 ? 1e6 * streams / rate : 0)
               : cells.number("t_max[usec]").value_or(cells.number("t[usec]").value_or(0));
    // Each group has a line under -multi 1. The slowest stands for the row.
    const bool is_first = cells.count("Group") == 0 || run_.rows.empty();
    Row& row = is_first ? new_row(size) : run_.rows.back();
    if (row.status != Status::ok) return;
    if (is_first) means_.clear();
    means_.push_back(cells.number("t_avg[usec]").value_or(most));
    // Without t_avg, IMB prints only the slowest time, which is the mean if one rank is timed.
    if (cells.number("t_avg[usec]") || benchmark_->name == "PingPong" ||
        (benchmark_->name == "Uniband" && row.key.ranks == 2))
      set_time(row, "rank_mean_time",
               std::reduce(means_.begin(), means_.end()) / static_cast<double>(means_.size()));
    if (const auto least = cells.number("t_min[usec]");
        least && *least / 1e6 < row.value("rank_min_time").value_or(HUGE_VAL))
      set_time(row, "rank_min_time", least);
    if (most / 1e6 < row.value("time").value_or(0)) return;
    set_time(row, "time", most);
    facts::iterations.set(row.resolved, cells.count("#repetitions") *
                                            (floods ? axes::window.of(row).count.value_or(1) : 1));
    // wirelap counts all groups of a flood, and both ways of a chain.
    const int factor = floods ? groups_ : benchmark_->name == "PingPing" ? 2 : 1;
    set_speed(row, "bandwidth", "B/s", factor * printed);
    if (floods) set_speed(row, "rate", "1/s", factor * rate);
  }

  ImbHead head_;
  const imb::Benchmark* benchmark_;
  int processes_;
  int groups_ = 1;
  std::vector<double> means_;
  bool has_ended_ = false;
};

class ImbFormat final : public Format {
 public:
  explicit ImbFormat(int ranks) : ranks_(ranks) {}

  std::unique_ptr<RunReader> run_at(const Line& line) override {
    if (line.words.empty()) return nullptr;
    if (std::exchange(command_follows_, line.after("# Calling sequence").has_value()))
      head_.command = line.words;
    if (is_imb_title(line)) {
      head_ = {.backend = backend_in(line), .is_mpi1 = line.after("MPI-1 part").has_value()};
      const std::string rest = line.after("MPI Benchmark").value_or("");
      const std::string version =
          rest.substr(std::min(rest.find_first_of("0123456789"), rest.size()));
      head_.version = version.substr(0, version.find_first_of(" ,"));
    }
    if (const auto date = line.after("# Date :")) facts::run::date.set(head_.context.run, *date);
    if (const auto release = line.after("# Release :"))
      facts::run::kernel_release.set(head_.context.run, *release);
    if (const auto type = line.after("for reductions :")) {
      head_.reduces = type == "MPI_CHAR"     ? ElementType::int8
                      : type == "MPI_INT"    ? ElementType::int32
                      : type == "MPI_DOUBLE" ? ElementType::float64
                                             : ElementType::float32;
    }
    const std::optional<std::string> name = line.after("# Benchmarking ");
    if (!name || name->find(' ') != std::string::npos) return nullptr;
    return std::make_unique<ImbRun>(head_, *name, ranks_);
  }

 private:
  int ranks_;
  ImbHead head_;
  bool command_follows_ = false;
};

}  // namespace

std::unique_ptr<Format> imb_format(int ranks) { return std::make_unique<ImbFormat>(ranks); }

}  // namespace wirelap::cli::logs
