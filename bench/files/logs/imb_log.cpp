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
  bool sends_bytes = true;
  std::optional<std::uint64_t> least{};
  std::optional<std::uint64_t> most{};  ///< Absent where the sizes came from a file.

  /// The size that follows 0 in a table of bytes. Returns nothing if the command does not tell.
  [[nodiscard]] std::optional<std::uint64_t> least_above_zero() const {
    const auto uses = std::ranges::count_if(
        command, [](const std::string& word) { return word.find("-msglog") != word.npos; });
    const Words ends = split(value_of("-msglog"), ':');
    const std::optional<std::uint64_t> power = count_in(ends.front());
    if (command.empty() || uses > 1 || (uses == 1 && (!power || *power > 62))) return std::nullopt;
    return std::uint64_t{1} << (ends.size() > 1 ? power.value_or(0) : 0);
  }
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

bool is_imb_end(const Line& line) { return line.after("All processes entering").has_value(); }

class ImbRun final : public RunReader {
 public:
  /// `name` lacks any "Multi-", and stands in `line`.
  ImbRun(ImbHead head, const std::string& name, std::size_t line, int ranks)
      : head_(std::move(head)), benchmark_(imb::find_benchmark(name)), processes_(ranks) {
    run_.program = std::string(trim("IMB " + head_.version));
    run_.context = head_.context;
    awaits_row_ = line;
    if (benchmark_ == nullptr || !head_.is_mpi1) run_.left_out = no_such_case;
    if (benchmark_ != nullptr && benchmark_->kind == imb::Kind::pair) processes_ = 2;
  }

  void read(const Line& line) override {
    has_ended_ = has_ended_ || is_imb_end(line) || is_imb_title(line);
    if (has_ended_) return;
    if (line.after("#repetitions")) return read_heading(line);
    if (const auto groups = line.count_after("# ("); groups && line.after("groups of")) {
      groups_ = std::clamp(*groups, 1, 1'000'000);
      processes_ = line.count_after("groups of").value_or(0);
    }
    processes_ = line.count_after("#processes =").value_or(processes_);
    if (std::int64_t{processes_} * groups_ > 100'000'000) {
      run_.left_out = "it has too many processes";
      spoil({Damage::impossible_figure, line.number, "no job has so many processes"});
    }
    if (!table_ || read_refusal(line)) return;
    const std::optional<Cells> cells = table_->read(line);
    if (!cells) return;
    if (is_cut(*cells, line)) return table_->mark_damaged(line);
    follow(cells->count("#bytes"), cells->count("Group"), line);
    was_refused_ = false;
    const bool is_wrong = !cells->word("defects").empty() && cells->number("defects") != 0.0;
    if (is_wrong) spoil(wrong_data_at(line.number));
    if ((is_wrong || is_possible(*cells, line)) && run_.left_out.empty()) add(*cells, is_wrong);
  }

  Run finish(bool ends_file) override {
    if (next_group_ > 0) miss_group(last_row_);
    // IMB ends a table at the first size that it refuses.
    if (next_size_ && next_size_ <= head_.most && !was_refused_ && last_row_ > 0) {
      spoil({Damage::incomplete, last_row_ + 1,
             fmt::format("the run stops here, before its row for {} bytes", *next_size_)});
    }
    return RunReader::finish(ends_file);
  }

 private:
  void read_heading(const Line& line) {
    std::vector<Column> columns;
    for (const std::string& word : line.words) {
      const bool is_count = word.starts_with('#') || word == "Group";
      columns.push_back({.heading = word,
                         .holds = is_count            ? Holds::count
                                  : word == "Msg/sec" ? Holds::number
                                                      : Holds::figure,
                         .may_be_any = word == "overlap[%]"});
    }
    start_table(std::move(columns));
    has_groups_ = line.words.front() == "Group";
    has_sizes_ = line.after("#bytes").has_value();
    // Under -zero_size, a head may name 0 although the tables lack it.
    if (doubles_sizes() && head_.least && head_.value_of("-zero_size").empty())
      next_size_ = head_.least == 0U ? 0 : std::max(*head_.least, element_size());
    if (run_.left_out.empty() && processes_ == 0 && benchmark_->op == "reduce-scatterv")
      run_.left_out = "its sizes depend on the ranks, which only --ranks N can tell";
  }

  [[nodiscard]] bool doubles_sizes() const { return has_sizes_ && head_.is_mpi1 && head_.most; }

  /// Where the type is not known, this is the most that an element could have.
  [[nodiscard]] std::uint64_t element_size() const {
    if (benchmark_ != nullptr && benchmark_->kind == imb::Kind::reduction)
      return size_of(head_.reduces);
    return benchmark_ != nullptr && head_.sends_bytes ? 1 : sizeof(double);
  }

  void miss_group(std::size_t line) {
    spoil({Damage::incomplete, line, fmt::format("group {} lacks a row here", next_group_)});
  }

  /// Notes a line of the table, and spoils the run if a size or a group is missing before it.
  void follow(std::uint64_t size, std::uint64_t group, const Line& line) {
    awaits_row_ = 0;
    last_row_ = line.number;
    if (has_groups_) {
      if (group != next_group_) miss_group(line.number);
      next_group_ = (group + 1) % static_cast<std::uint64_t>(groups_);
    }
    if (!doubles_sizes()) return;
    if (next_size_ && size > *next_size_) miss_size(*next_size_, line.number);
    next_size_ = size > 0 ? 2 * size : head_.least_above_zero();
    if (next_size_ && size == 0) next_size_ = std::max(*next_size_, element_size());
  }

  /// Adds a row without figures if `line` tells why a size has none, and returns whether it does.
  bool read_refusal(const Line& line) {
    const auto why = std::ranges::find_if(line.words, [](auto& word) { return !count_in(word); });
    if (why == line.words.end()) return false;
    const bool is_wrong = *why == imb::wrong_data_word;
    const bool has_failed = is_wrong || *why == imb::failed_word;
    if (!has_failed && *why != imb::skipped_word && !why->starts_with("time-out") &&
        !why->starts_with("out-of-mem") && !why->starts_with("int-overflow"))
      return false;
    if (why - line.words.begin() < (has_groups_ ? 1 : 0) + (has_sizes_ ? 1 : 0)) return false;
    const std::uint64_t size = has_sizes_ ? count_in(*(why - 1)).value_or(0) : 0;
    const std::uint64_t group = has_groups_ ? count_in(line.words.front()).value_or(0) : 0;
    follow(size, group, line);
    was_refused_ = true;
    if (has_failed) {
      spoil(is_wrong ? wrong_data_at(line.number)
                     : Flaw{Damage::failed_launch, line.number, "this case failed"});
    }
    // With a line for each group, the first says it for all.
    if (group > 0 || !run_.left_out.empty()) return true;
    Row& row = new_row(size);
    if (is_wrong) {
      set_wrong_data(row);
    } else if (has_failed) {
      row.status = Status::failed;
      row.verified.reset();
      row.reason = "the log reports a failure";
    } else {
      row.status = Status::skipped;
      row.reason = "IMB left it out: " + why->substr(0, why->find_first_of(".;"));
    }
    return true;
  }

  /// A rate is a whole number, so only the bandwidth beside it shows that it has lost digits.
  [[nodiscard]] bool is_cut(const Cells& cells, const Line& line) const {
    const std::optional<double> rate = cells.number("Msg/sec");
    const auto bytes = static_cast<double>(cells.count("#bytes"));
    if (!rate || bytes == 0) return rate && line.is_unended;
    return *rate >= 0 &&
           (*rate + 1) * bytes < 0.5e6 * (cells.number("Mbytes/sec").value_or(0) - 0.01);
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

  void add(const Cells& cells, bool is_wrong) {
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
    const bool is_first = std::exchange(size_of_row_, size) != size || cells.count("Group") == 0;
    Row& row = is_first ? new_row(size) : run_.rows.back();
    if (is_wrong) set_wrong_data(row);
    if (row.status != Status::ok) return;
    // IMB prints no defects for its floods because it does not check them.
    if (cells.number("defects") && !floods) row.verified = true;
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
  std::optional<std::uint64_t> size_of_row_;  ///< The size of the last row that has figures.
  std::vector<double> means_;
  bool has_groups_ = false;
  bool has_sizes_ = false;
  std::optional<std::uint64_t> next_size_;
  std::uint64_t next_group_ = 0;
  std::size_t last_row_ = 0;
  bool was_refused_ = false;  ///< The last row has no figures.
  bool has_ended_ = false;
};

class ImbFormat final : public Format {
 public:
  explicit ImbFormat(int ranks) : ranks_(ranks) {}

  std::unique_ptr<RunReader> run_at(const Line& line) override {
    if (line.words.empty()) return nullptr;
    read_command(line);
    read_list(line);
    if (is_imb_title(line)) {
      if (awaits_end_) flaws_.push_back(stop_at(line.number));
      listed_.clear();
      head_ = {.backend = backend_in(line), .is_mpi1 = line.after("MPI-1 part").has_value()};
      const std::string rest = line.after("MPI Benchmark").value_or("");
      const std::string version =
          rest.substr(std::min(rest.find_first_of("0123456789"), rest.size()));
      head_.version = version.substr(0, version.find_first_of(" ,"));
      awaits_end_ = head_.is_mpi1;
    }
    if (const auto size = line.after("# Minimum message length in bytes:"))
      head_.least = count_in(*size);
    if (const auto size = line.after("# Maximum message length in bytes:"))
      head_.most = count_in(*size);
    if (const auto type = line.after("# MPI_Datatype :"))
      head_.sends_bytes = type == "MPI_BYTE" || type == "MPI_CHAR";
    if (const auto date = line.after("# Date :")) facts::run::date.set(head_.context.run, *date);
    if (const auto release = line.after("# Release :"))
      facts::run::kernel_release.set(head_.context.run, *release);
    if (const auto type = line.after("for reductions :")) {
      head_.reduces = type == "MPI_CHAR"     ? ElementType::int8
                      : type == "MPI_INT"    ? ElementType::int32
                      : type == "MPI_DOUBLE" ? ElementType::float64
                                             : ElementType::float32;
    }
    std::optional<std::string> name = line.after("# Benchmarking ");
    if (!name || name->find(' ') != std::string::npos) return nullptr;
    if (name->starts_with("Multi-")) name->erase(0, name->find('-') + 1);
    listed_.erase(lower_case(*name));
    in_command_ = in_list_ = false;
    // A table without the head is an excerpt, which has no end to reach.
    awaits_end_ = awaits_end_ || !head_.version.empty();
    return std::make_unique<ImbRun>(head_, *name, line.number, ranks_);
  }

  std::vector<Flaw> finish(std::size_t last_line) override {
    if (awaits_end_) flaws_.push_back(stop_at(last_line));
    return std::move(flaws_);
  }

 private:
  /// Some releases break the command into several lines.
  void read_command(const Line& line) {
    if (line.after("essage length") || line.after("# MPI_Datatype")) in_command_ = false;
    if (in_command_ && line.words.front() == "#")
      head_.command.insert(head_.command.end(), line.words.begin() + 1, line.words.end());
    if (!line.after("# Calling sequence")) return;
    in_command_ = true;
    head_.command.clear();
  }

  /// Keeps the benchmarks that the head lists, and at the run's end misses those without a table.
  void read_list(const Line& line) {
    if (in_list_ && line.words.size() == 2 && line.words.front() == "#") {
      const std::string& word = line.words.back();
      const std::string name = word.substr(word.starts_with("(Multi-)") ? word.find(')') + 1 : 0);
      listed_[lower_case(name)] = {Damage::incomplete, line.number,
                                   "the head lists this benchmark, but it has no table"};
    }
    if (line.after("# List of Benchmarks to run")) in_list_ = head_.is_mpi1;
    if (!is_imb_end(line)) return;
    for (const auto& [name, flaw] : std::exchange(listed_, {})) flaws_.push_back(flaw);
    awaits_end_ = in_list_ = false;
  }

  int ranks_;
  ImbHead head_;
  bool in_command_ = false;
  bool in_list_ = false;
  bool awaits_end_ = false;
  std::map<std::string, Flaw> listed_;
  std::vector<Flaw> flaws_;
};

}  // namespace

std::unique_ptr<Format> imb_format(int ranks) { return std::make_unique<ImbFormat>(ranks); }

}  // namespace wirelap::cli::logs
