// From a log's runs to launches.

#include "logs/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/suites/tests/flood/axes.hpp>
#include <wirelap/suites/tests/latency/axes.hpp>

#include "logs/reader.hpp"
#include "results/imported.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace logs {
namespace {

/// Runs of different cases join in one launch. Each further run of a case goes to a later one.
class Sorter {
 public:
  explicit Sorter(Launches& launches) : launches_(launches) {}

  void add(Run run, const std::filesystem::path& file, std::size_t first_line) {
    const auto tell = [&](std::size_t line, const std::string& what) {
      launches_.warnings.push_back(fmt::format("{}, line {}: {}", file.string(), line, what));
    };
    std::ranges::sort(run.damaged_lines);
    if (!run.damaged_lines.empty()) {
      const std::size_t more = run.damaged_lines.size() - 1;
      tell(run.damaged_lines.front(),
           fmt::format("this row is cut short, damaged or out of order, and is left out{}",
                       more > 0 ? fmt::format(", as are {} more up to line {}", more,
                                              run.damaged_lines.back())
                                : ""));
    } else if (!run.fault.empty() || run.rows.empty()) {
      tell(first_line,
           run.fault.empty() ? "this run has no rows" : run.fault + ", so the run is left out");
    }
    if (!run.fault.empty()) return;
    const bool is_whole = run.damaged_lines.empty() && !run.rows.empty();
    // A table that goes through its sizes again is another run.
    std::set<std::string> seen;
    std::vector<Row> rows;
    for (Row& row : run.rows) {
      if (seen.contains(row.key.text_with_ranks())) {
        place(std::exchange(rows, {}), run, file);
        seen.clear();
      }
      seen.insert(row.key.text_with_ranks());
      rows.push_back(std::move(row));
    }
    if (rows.empty()) {
      lacks_a_run_ = true;
    } else if (Results& launch = place(std::move(rows), run, file); !is_whole) {
      launch.complete = false;
    }
  }

  void finish() {
    if (lacks_a_run_ && !launches_.runs.empty()) launches_.runs.back().complete = false;
  }

 private:
  Results& place(std::vector<Row> rows, const Run& run, const std::filesystem::path& file) {
    std::size_t index = 0;
    for (const Row& row : rows) index = std::max(index, next_launch_[row.key.text_with_ranks()]);
    if (index >= most_launches)
      throw UsageError(
          fmt::format("{}: over the limit of {} runs of one case", file.string(), most_launches));
    if (index == launches_.runs.size()) {
      launches_.runs.push_back({.context = run.context, .complete = true, .name = launches_.name});
      launches_.files.push_back(file);
    }
    Results& launch = launches_.runs[index];
    join_contexts(launch.context, run, file);
    for (Row& row : rows) {
      next_launch_[row.key.text_with_ranks()] = index + 1;
      launch.rows.push_back(std::move(row));
    }
    return launch;
  }

  /// Only what holds for every run stays.
  static void join_contexts(Context& context, const Run& run, const std::filesystem::path& file) {
    if (!std::ranges::equal(context.ranks, run.context.ranks, {}, &Place::host, &Place::host))
      context.ranks.clear();
    std::erase_if(context.run, [&](const auto& fact) {
      return fact.first != imported::programs && fact.first != imported::files &&
             fact.second.text() != text_of(run.context.run, fact.first);
    });
    for (const auto& [key, name] : {std::pair{imported::programs, run.program},
                                    {imported::files, file.filename().string()}}) {
      const std::string so_far = text_of(context.run, key);
      if ((", " + so_far + ", ").find(", " + name + ", ") == std::string::npos)
        context.run[key] = so_far + (so_far.empty() ? "" : ", ") + name;
    }
  }

  Launches& launches_;
  std::map<std::string, std::size_t> next_launch_;
  bool lacks_a_run_ = false;
};

void read_log(const Registry& registry, int ranks, const std::filesystem::path& file,
              std::string_view text, Sorter& sorter) {
  const std::array formats{osu_format(registry, ranks), imb_format(ranks),
                           nccl_format(registry, ranks)};
  std::unique_ptr<RunReader> current;
  std::size_t first_line = 0;
  const auto end_run = [&] {
    if (current) sorter.add(current->finish(), file, first_line);
  };
  // A lone carriage return ends lines only in a file that has no other ending.
  const char ending = text.find('\n') == text.npos ? '\r' : '\n';
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = text.find(ending);
    const Line line(text.substr(0, end), number, end == text.npos);
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
    for (const std::unique_ptr<Format>& format : formats) {
      std::unique_ptr<RunReader> next = format->run_at(line);
      if (!next) continue;
      end_run();
      current = std::move(next);
      first_line = number;
    }
    if (current) current->read(line);
  }
  end_run();
}

}  // namespace
}  // namespace logs

LogReader log_reader(const Registry& registry, std::optional<int> ranks) {
  return [&registry, ranks](std::span<const std::filesystem::path> files, const TextOf& text_in,
                            Launches& launches) {
    logs::Sorter sorter(launches);
    for (const std::filesystem::path& file : files)
      logs::read_log(registry, ranks.value_or(0), file, text_in(file), sorter);
    sorter.finish();
  };
}

std::vector<std::string> params_of_method() {
  return {axes::window.name,      axes::buffers.name,   axes::wait.name,
          axes::acknowledge.name, axes::type.name,      axes::rma_sync.name,
          axes::rma_memory.name,  axes::rma_start.name, axes::round_trip.name};
}

}  // namespace wirelap::cli
