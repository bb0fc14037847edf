#pragma once

// IMB-MPI1's command line, and the tables that it asks for.

#include <wirelap/results/results.hpp>
#include <wirelap/suites/axes.hpp>

#include "command/arguments.hpp"
#include "files/logs/imb_benchmark.hpp"

namespace wirelap::cli::imb_front_end {

Syntax syntax_of(const Registry& registry);

/// Throws `UsageError`.
Arguments parse_flags(const Registry& registry, const Words& words);

/// One benchmark on one number of processes.
struct Table {
  const Benchmark* benchmark;
  axes::Groups groups;
  std::vector<int> ranks;  ///< The ranks of all its groups, in order.
  std::vector<std::uint64_t> sizes;
  bool off_cache;

  [[nodiscard]] int processes() const { return groups.number; }
  [[nodiscard]] int group_count() const { return static_cast<int>(ranks.size()) / processes(); }
  [[nodiscard]] std::span<const int> group(int index) const;
  [[nodiscard]] CaseKey case_of(std::uint64_t size) const;
};

/// The flags' values, checked and typed.
struct Choices {
  /// Throws `UsageError`.
  explicit Choices(const Arguments& arguments);

  /// Throws `UsageError` if the flags do not fit so many ranks.
  [[nodiscard]] std::vector<Table> tables(int ranks) const;

  std::vector<const Benchmark*> chosen{};
  std::vector<std::uint64_t> sizes{};
  bool sizes_are_from_file;
  std::uint64_t most_repetitions = 1000;
  std::uint64_t most_volume = 40 << 20;
  Duration longest = std::chrono::seconds(10);
  int fewest_processes = 2;
  std::optional<int> multi{};
  int map_rows = 1;
  int map_columns = 1;
  bool off_cache;
};

/// All that IMB-MPI1 prints. `words` are the arguments, which its heading repeats. In table.cpp.
std::string output_of(const Registry& registry, const Choices& choices, const Words& words,
                      const Results& results);

}  // namespace wirelap::cli::imb_front_end
