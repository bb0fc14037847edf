#pragma once

// IMB-MPI1's benchmarks, in wirelap's terms.

#include <span>
#include <string>
#include <string_view>
#include <wirelap/results/row.hpp>

namespace wirelap::cli::imb_front_end {

/// The release of IMB whose defaults and output wirelap follows.
inline constexpr const char* release = "2021.11";

/// Messages in flight in Uniband and Biband.
inline constexpr std::size_t window = 256;

/// What `wirelap imb` prints in place of a case's figures. IMB itself has no such words.
inline constexpr const char* skipped_word = "skipped;";
inline constexpr const char* failed_word = "failed;";
inline constexpr const char* wrong_data_word = "wrong-data;";

enum class Kind : unsigned char {
  pair,   ///< Two ranks, and one time.
  chain,  ///< Any number of ranks, with a bandwidth.
  flood,  ///< Half the ranks send to the others, with a bandwidth and a rate.
  collective,
  reduction,  ///< A collective on floats.
  barrier
};

struct Benchmark {
  std::string_view name;
  Kind kind;
  std::string_view op;
  Mode mode = Mode::blocking;
  int messages = 1;  ///< The messages that IMB's Mbytes/sec counts for each operation.

  /// False for a benchmark whose ranks work in pairs.
  [[nodiscard]] bool runs_in_teams() const { return op != "send"; }

  /// The case of the table's line for `size`, with `groups` of `processes` each. It has no back
  /// end, and its ranks are those that take part.
  [[nodiscard]] CaseKey case_of(std::uint64_t size, int processes, int groups) const;
};

/// All benchmarks, in IMB's default order. A run that names none leaves out the floods.
std::span<const Benchmark> benchmarks();
/// Finds `name` in any letter case. Returns null if no benchmark has it.
const Benchmark* find_benchmark(std::string_view name);

}  // namespace wirelap::cli::imb_front_end
