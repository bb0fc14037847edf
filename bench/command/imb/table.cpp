// IMB-MPI1's output, with the spaces that it has at the ends of its lines.

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "command/front_end.hpp"
#include "command/imb/flags.hpp"

namespace wirelap::cli::imb_front_end {
namespace {

constexpr std::size_t column_width = 13;

std::string rule_over(std::size_t columns) {
  return "#" + std::string(columns * column_width - 1, '-') + "\n";
}

std::string mpi_version(const Registry& registry) {
  const auto mpi = std::ranges::find(registry.families(), "mpi", &BackendFamily::name);
  // The first line of the survey reads as in "standard 3.1".
  return mpi == registry.families().end() ? "none" : split(mpi->survey().front(), ' ').back();
}

std::string head_of(const Registry& registry, const Choices& choices, const Words& words,
                    const Results& results) {
  utsname system{};
  ::uname(&system);
  std::string text = fmt::format("{0}#    Intel(R) MPI Benchmarks {1}, MPI-1 part {2}\n{0}",
                                 rule_over(5), release, signature_of(results));
  for (const auto& [name, value] : std::vector<std::pair<const char*, std::string>>{
           {"Date", fmt::format("{:%a %b %e %H:%M:%S %Y}", fmt::localtime(std::time(nullptr)))},
           {"Machine", system.machine},
           {"System", system.sysname},
           {"Release", system.release},
           {"Version", system.version},
           {"MPI Version", mpi_version(registry)},
           {"MPI Thread Environment", ""}})
    text += fmt::format("# {:<22}: {}\n", name, value);
  text += "\n\n# Calling sequence was: \n\n# IMB-MPI1 ";
  for (const std::string& word : words) text += word + " ";
  text += choices.sizes_are_from_file ? "\n\n# Message lengths were user defined\n"
                                      : fmt::format(
                                            "\n\n# Minimum message length in bytes:   {}\n# "
                                            "Maximum message length in bytes:   {}\n",
                                            choices.sizes.front(), choices.sizes.back());
  text +=
      "#\n# MPI_Datatype                   :   MPI_BYTE \n"
      "# MPI_Datatype for reductions    :   MPI_FLOAT \n"
      "# MPI_Op                         :   MPI_SUM  \n# \n# \n\n# List of Benchmarks to run:\n\n";
  for (const Benchmark* benchmark : choices.chosen) text += fmt::format("# {}\n", benchmark->name);
  return text;
}

std::string lines_of_ranks(const std::string& label, std::span<const int> ranks) {
  constexpr std::size_t in_a_line = 16;
  std::string text = "# " + label;
  for (std::size_t count = 1; const int rank : ranks) {
    text += fmt::format(" {:>4}{}", rank,
                        count % in_a_line == 0 || count == ranks.size() ? "\n# " : "");
    ++count;
  }
  return text + "\n";
}

/// The lines of a table's heading that say which ranks take part.
std::string processes_of(const Table& table, int ranks) {
  std::string text;
  if (table.group_count() > 1) {
    text = fmt::format("# ( {} groups of {} processes each running simultaneous ) \n",
                       table.group_count(), table.processes());
    for (int group = 0; group < table.group_count(); ++group)
      text += lines_of_ranks(fmt::format("Group  {}: ", group), table.group(group));
  } else if (table.groups.stride > 1) {
    text = fmt::format("# #processes = {}; rank order (rowwise): \n", table.processes());
    for (std::span<const int> rest = table.ranks; !rest.empty();) {
      const std::size_t in_row =
          std::min(rest.size(), static_cast<std::size_t>(ranks / table.groups.stride));
      text += lines_of_ranks("", rest.first(in_row));
      rest = rest.subspan(in_row);
    }
  } else {
    text = fmt::format("# #processes = {} \n", table.processes());
  }
  // IMB's floods leave an odd rank out, and do not count it as waiting.
  const int known = ranks - (table.benchmark->kind == Kind::flood ? ranks % 2 : 0);
  const auto idle = static_cast<std::size_t>(known) - table.ranks.size();
  return text + (idle == 0
                     ? ""
                     : fmt::format("# ( {} waiting in MPI_Barrier)\n",
                                   counted(idle, "additional process", "additional processes")));
}

/// Each heading, and its text in the line for `row`, where the ranks took `times`.
std::vector<std::pair<std::string, std::string>> cells_of(const Choices& choices,
                                                          const Table& table, std::uint64_t size,
                                                          const Row& row, const OverRanks& times) {
  const Benchmark& benchmark = *table.benchmark;
  const bool floods = benchmark.kind == Kind::flood;
  const auto figure = [](double value) { return fmt::format("{:.2f}", value); };
  const auto operations = static_cast<double>(facts::iterations.find(row.resolved).value_or(0));
  const int pairs = floods ? table.processes() / 2 : 1;
  const double rate = benchmark.messages * pairs / times.most;
  std::vector<std::pair<std::string, std::string>> cells;
  if (benchmark.kind != Kind::barrier) cells.emplace_back("#bytes", std::to_string(size));
  cells.emplace_back("#repetitions",
                     fmt::format("{:.0f}", operations / static_cast<double>(floods ? window : 1)));
  if (benchmark.kind == Kind::pair && choices.multi != 0) {
    cells.emplace_back("t[usec]", figure(1e6 * times.most));
  } else if (!floods) {
    cells.insert(cells.end(), {{"t_min[usec]", figure(1e6 * times.least)},
                               {"t_max[usec]", figure(1e6 * times.most)},
                               {"t_avg[usec]", figure(1e6 * times.mean)}});
  }
  if (floods || benchmark.kind == Kind::pair || benchmark.kind == Kind::chain)
    cells.emplace_back("Mbytes/sec", figure(1e-6 * static_cast<double>(size) * rate));
  if (floods) cells.emplace_back("Msg/sec", fmt::format("{:.0f}", rate));
  return cells;
}

/// The end of the line for a size that has no figures, in the form of IMB's line for a skipped one.
std::string refusal_of(const Row& row) {
  const ReasonCode code = row.reason.code;
  return fmt::format(" {} {}",
                     row.has_wrong_data()                ? wrong_data_word
                     : row.status == Status::failed      ? failed_word
                     : code == ReasonCode::out_of_memory ? "out-of-mem.;"
                     : code == ReasonCode::too_large     ? "int-overflow;"
                                                         : skipped_word,
                     row.reason);
}

/// Returns an empty text if the run reached none of the table's rows.
std::string text_of_table(const Choices& choices, const Table& table, const RowsByCase& rows,
                          int ranks) {
  const bool by_group = choices.multi == 1;
  Words headings;
  std::string body;
  for (const std::uint64_t size : table.sizes) {
    const Row* row = rows.find(table.case_of(size));
    if (row == nullptr) continue;
    if (by_group) body += "\n";
    for (int group = 0; group < (by_group ? table.group_count() : 1); ++group) {
      const std::span<const int> members = by_group ? table.group(group) : table.ranks;
      const std::set<int> counted(members.begin(), members.end());
      auto cells = cells_of(choices, table, size, *row,
                            {*row, "time", [&](int rank) { return counted.contains(rank); }});
      if (by_group) cells.emplace(cells.begin(), "Group", std::to_string(group));
      const bool is_measured = row->status == Status::ok;
      headings.clear();
      for (const auto& [heading, text] : cells) {
        headings.push_back(fmt::format("{:>{}}", heading, column_width));
        if (is_measured || heading == "Group" || heading == "#bytes")
          body += fmt::format(" {:>{}}", text, column_width - 1);
      }
      body += (is_measured ? "" : refusal_of(*row)) + "\n";
    }
  }
  if (headings.empty()) return "";
  return fmt::format("\n{0}# Benchmarking {1}{2} \n{3}{0}{4}\n{5}", rule_over(headings.size()),
                     table.group_count() > 1 ? "Multi-" : "", table.benchmark->name,
                     processes_of(table, ranks), join(headings, ""), body);
}

}  // namespace

std::string output_of(const Registry& registry, const Choices& choices, const Words& words,
                      const Results& results) {
  const auto ranks = static_cast<int>(results.context.ranks.size());
  const RowsByCase rows(results);
  std::string text = head_of(registry, choices, words, results);
  for (const Table& table : choices.tables(ranks))
    text += text_of_table(choices, table, rows, ranks);
  return text + (results.complete ? "\n\n# All processes entering MPI_Finalize\n\n" : "");
}

}  // namespace wirelap::cli::imb_front_end
