// The output of nccl-tests.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/facts.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "files/logs/reader.hpp"

namespace wirelap::cli::logs {
namespace {

struct NcclProgram {
  const char* name;
  const char* op;
  bool reduces;
  bool rooted;
  bool counts_blocks;  ///< The count column is one rank's block, and the size is all blocks.
  bool checks_in_place;

  [[nodiscard]] bool is_chain() const { return op == std::string_view("shift"); }
};

constexpr std::array nccl_programs{
    NcclProgram{"all_reduce_perf", "allreduce", true, false, false, true},
    NcclProgram{"sendrecv_perf", "shift", true, false, false, false},
    NcclProgram{"reduce_scatter_perf", "reduce-scatter", true, false, true, true},
    NcclProgram{"reduce_perf", "reduce", true, true, false, true},
    NcclProgram{"broadcast_perf", "bcast", false, true, false, true},
    NcclProgram{"all_gather_perf", "allgather", false, false, true, true},
    NcclProgram{"alltoall_perf", "alltoall", false, false, true, false},
    NcclProgram{"gather_perf", "gather", false, true, true, true},
    NcclProgram{"scatter_perf", "scatter", false, true, true, true}};

/// Returns 0 for a type that is not known.
std::uint64_t bytes_in_type(const std::string& name) {
  if (name == "half" || name == "bfloat16") return 2;
  if (name == "float" || name.ends_with("int32")) return 4;
  if (name == "double" || name.ends_with("int64")) return 8;
  return name.ends_with("int8") || name.starts_with("f8") || name.starts_with("fp8") ? 1 : 0;
}

/// The settings in the lines above a table.
struct NcclHead {
  Words programs{};  ///< The programs named in the last line that names any.
  std::vector<Place> devices{};
  int ranks = 0;
  bool has_groups = false;
  std::string memory = "cuda";
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::uint64_t step = 0;
  bool multiplies = false;

  /// The rows that each type, reduction and root has. Returns 0 if the head does not tell.
  [[nodiscard]] std::uint64_t count_of_sizes() const {
    const std::uint64_t first = std::min(least, most);
    if (step == 0 || !multiplies) return step == 0 ? 0 : (most - first) / step + 1;
    std::uint64_t count = 0;
    for (std::uint64_t rest = first > 0 && step > 1 ? most / first : 0; rest > 0; rest /= step)
      ++count;
    return count;
  }
};

class NcclRun final : public RunReader {
 public:
  NcclRun(const Registry& registry, NcclHead head, int ranks, const Line& heading)
      : registry_(registry), head_(std::move(head)), ranks_(head_.ranks > 0 ? head_.ranks : ranks) {
    run_.program = "nccl-tests";
    awaits_row_ = heading.number;
    if (std::ssize(head_.devices) == ranks_) run_.context.ranks = head_.devices;
    run_.tells_ranks = head_.ranks > 0;
    if (head_.has_groups) run_.left_out = "its ranks ran in several groups, which is not read";
    std::vector<Column> columns;
    for (const std::string& word : std::span(heading.words).subspan(1)) {
      const bool is_count = word == "size" || word == "count";
      const bool is_word = word == "type" || word == "redop" || word == "timestamp";
      // A timestamp is a date and a time.
      columns.resize(columns.size() + (word == "timestamp" ? 2 : 1), {word,
                                                                      is_count  ? Holds::count
                                                                      : is_word ? Holds::word
                                                                                : Holds::number,
                                                                      false, word == "root"});
      if (word == "time") times_.push_back(columns.size() - 1);
    }
    if (times_.empty()) run_.left_out = "it has the processor's times, and not the collective's";
    start_table(std::move(columns));
  }

  void read(const Line& line) override {
    if (verdict_) return;
    last_line_ = line.number;
    verdict_ = line.after("Out of bounds values :");
    if (verdict_ && !verdict_->ends_with("OK") && !verdict_->ends_with("FAILED")) verdict_.reset();
    const std::optional<Cells> cells = table_->read(line);
    if (!cells) return;
    awaits_row_ = 0;
    ++row_count_;
    bool is_wrong = false;
    for (std::size_t from = 0; from < line.words.size(); ++from)
      is_wrong = is_wrong || cells->number("#wrong", from).value_or(0) != 0;
    if (is_wrong) spoil(wrong_data_at(line.number));
    if ((!is_wrong && !is_possible(*cells, line)) || cells->count("count") == 0) return;
    bytes_in_type(cells->word("type")) > 0 ? lines_.push_back(*cells) : table_->mark_damaged(line);
  }

  Run finish(bool ends_file) override {
    if (!lines_.empty() && run_.left_out.empty()) choose_program();
    for (const Cells& cells : program_ != nullptr ? lines_ : std::vector<Cells>{}) {
      add(cells, false);
      if (times_.size() > 1) add(cells, true);
    }
    // Sizes are rounded to whole elements and blocks, so the rows are only counted.
    if (const std::uint64_t sizes = head_.count_of_sizes(); !verdict_) {
      spoil(stop_at(last_line_));
    } else if (sizes > 0 && row_count_ % sizes != 0) {
      spoil({Damage::incomplete, last_line_,
             fmt::format("the table above has {}, but its head plans {}",
                         counted(row_count_, "row"), counted(sizes, "size"))});
    }
    // Older releases give each row its largest error, and judge only all of them.
    if (verdict_.value_or("").ends_with("FAILED") &&
        std::ranges::none_of(run_.rows, &Row::has_wrong_data))
      std::ranges::for_each(run_.rows, set_wrong_data);
    return RunReader::finish(ends_file);
  }

 private:
  [[nodiscard]] bool may_be_of(const NcclProgram& program, const Cells& cells) const {
    const std::string reduction = cells.word("redop");
    const bool counts_blocks =
        cells.count("size") > cells.count("count") * bytes_in_type(cells.word("type"));
    const auto is_checked = [&](std::size_t from) {
      return cells.word("#wrong", from) + cells.word("error", from) != "N/A";
    };
    return program.rooted == (cells.number("root") >= 0) &&
           program.counts_blocks == counts_blocks &&
           program.reduces == (!reduction.empty() && reduction != "none") &&
           (!is_checked(0) || times_.size() < 2 ||
            program.checks_in_place == is_checked(times_[1])) &&
           (!program.is_chain() || cells.number("busbw") == cells.number("algbw"));
  }

  /// Only newer releases print their name, but the columns tell most programs apart.
  void choose_program() {
    Words fitting;
    for (const NcclProgram& own : nccl_programs) {
      const auto fits = [&](const Cells& cells) { return may_be_of(own, cells); };
      if (std::ranges::all_of(lines_, fits)) fitting.emplace_back(own.name);
    }
    // A name above the table may be of another run, so the columns come first.
    Words names = head_.programs;
    if (!fitting.empty())
      std::erase_if(
          names, [&](const std::string& name) { return std::ranges::count(fitting, name) == 0; });
    if (names.empty()) names = fitting;
    const auto* found = std::ranges::find(nccl_programs, join(names), &NcclProgram::name);
    if (found != nccl_programs.end()) program_ = found;
    if (program_ != nullptr) return;
    run_.left_out =
        names.size() < 2
            ? no_such_case
            : fmt::format("it may be {}, and no line above it, such as '# {}', says which",
                          join(names, " or "), names.front());
  }

  void add(const Cells& cells, bool in_place) {
    const bool is_chain = program_->is_chain();
    CaseKey key{.test = is_chain ? "chain" : "latency",
                .op = program_->op,
                .backend = "nccl",
                .bytes = cells.count("count") * bytes_in_type(cells.word("type")),
                .ranks = ranks_,
                .params = {{axes::memory_kinds.name, head_.memory}}};
    const std::string reduction = lower_case(cells.word("redop"));
    if (cells.word("type") != "double")
      key.params[axes::type.name] = lower_case(cells.word("type"));
    if (program_->reduces && !is_chain && !reduction.empty() && reduction != "sum")
      key.params[axes::reduction.name] = reduction;
    if (const std::uint64_t root = cells.count("root"); root > 0)
      key.params[axes::root.name] = root;
    axes::in_place.set(key, in_place);

    const std::size_t from = times_[in_place ? 1 : 0];
    Row& row = add_row(key, program_->name,
                       "the mean of calls that are queued in a row, and over the ranks");
    if (!is_chain) facts::algorithm.set(row.resolved, axes::Algorithm::native);
    set_time(row, "rank_mean_time", cells.number("time", from));
    if (const std::optional<double> time = row.value("rank_mean_time")) {
      const double bandwidth = static_cast<double>(key.bytes.value_or(0)) / *time;
      set_speed(row, "bandwidth", "B/s", is_chain ? 2 * bandwidth : bandwidth);
      // Below 1 GB/s the two decimals of busbw are too few, and the time has more digits.
      const double printed = 1e9 * cells.number("busbw", from).value_or(0);
      if (!is_chain)
        set_speed(row, "bus_bandwidth", "B/s",
                  printed >= 1e9 || ranks_ == 0 ? printed : bandwidth * bus_blocks());
    }
    if (const std::optional<double> wrong = cells.number("#wrong", from)) {
      row.verified = true;
      if (*wrong != 0) set_wrong_data(row);
    }
    if (cells.number("error", from)) row.verified = verdict_.has_value();
  }

  [[nodiscard]] double bus_blocks() const {
    const Test* test = registry_.find_test("latency");
    if (test == nullptr) return 0;
    const auto entry = std::ranges::find(test->operations, program_->op, &OperationEntry::name);
    return entry == test->operations.end() ? 0 : detail::record_in(*entry)->info.bus_blocks(ranks_);
  }

  const Registry& registry_;
  NcclHead head_;
  int ranks_;
  std::vector<std::size_t> times_;  ///< The time columns: out of place, then in place.
  const NcclProgram* program_ = nullptr;
  std::vector<Cells> lines_;
  std::size_t row_count_ = 0;  ///< With the rows that `lines_` leaves out.
  std::size_t last_line_ = 0;
  std::optional<std::string> verdict_;  ///< The "Out of bounds values" that end the table.
};

class NcclFormat final : public Format {
 public:
  NcclFormat(const Registry& registry, int ranks) : registry_(registry), ranks_(ranks) {}

  std::unique_ptr<RunReader> run_at(const Line& line) override {
    if (line.text.starts_with("# size count type")) {
      lines_of_head_ = 0;
      return std::make_unique<NcclRun>(registry_, std::exchange(head_, {}), ranks_, line);
    }
    follow_head(line);
    if (line.text.starts_with("# nThread")) {
      head_ = {.programs = head_.programs,
               .least = size_after(line, "minBytes"),
               .most = size_after(line, "maxBytes"),
               .step = size_after(line, "step:"),
               .multiplies = line.after("(factor)").has_value()};
    }
    if (line.after("# Reducing maxBytes")) head_.most = size_after(line, "maxBytes to");
    if (const auto device = line.after("# Rank "))
      read_device({"# Rank " + *device, line.number, false});
    // A command or a newer release's first line names the program. So does the previous run's last
    // line, which must not count.
    Words names;
    for (const std::string& word : line.after("concluded") ? Words{} : line.words) {
      const std::string name = word.substr(word.rfind('/') + 1);
      const std::size_t end = name.find("_perf");
      const std::string suffix = end == std::string::npos ? "none" : name.substr(end + 5);
      if (suffix.empty() || suffix == "_mpi") add_once(names, name.substr(0, end + 5));
    }
    if (!names.empty()) head_.programs = names;
    return nullptr;
  }

  std::vector<Flaw> finish(std::size_t last_line) override {
    if (lines_of_head_ > 0) flaws_.push_back(stop_at(last_line));
    return std::move(flaws_);
  }

 private:
  static std::uint64_t size_after(const Line& line, std::string_view label) {
    return leading_number<std::uint64_t>(line.after(label).value_or("")).value_or(0);
  }

  /// A head that starts anew shows that the run before it never came to its table.
  void follow_head(const Line& line) {
    constexpr std::array starts{"# nccl-tests version", "# Collective test starting", "# nThread"};
    for (std::size_t index = 0; index < starts.size(); ++index) {
      if (!line.text.starts_with(starts.at(index))) continue;
      if (index < lines_of_head_) flaws_.push_back(stop_at(line.number));
      lines_of_head_ = index + 1;
    }
  }

  /// Reads a line such as "# Rank 3 Group 0 Pid 77 on node2 device 3 [0x07] NVIDIA A100".
  void read_device(const Line& line) {
    const std::optional<int> rank = line.count_after("# Rank");
    const std::optional<std::string> place = line.after(" on ");
    if (!rank || !place || !line.after(" Pid ")) return;
    head_.ranks = std::max(head_.ranks, *rank + 1);
    head_.devices.emplace_back().host = split(*place, ' ').front();
    head_.has_groups = head_.has_groups || line.count_after(" Group ") > 0;
    if (line.after(" AMD ")) head_.memory = "rocm";
  }

  const Registry& registry_;
  int ranks_;
  NcclHead head_;
  std::size_t lines_of_head_ = 0;  ///< How far `follow_head` has come in a head without a table.
  std::vector<Flaw> flaws_;
};

}  // namespace

std::unique_ptr<Format> nccl_format(const Registry& registry, int ranks) {
  return std::make_unique<NcclFormat>(registry, ranks);
}

}  // namespace wirelap::cli::logs
