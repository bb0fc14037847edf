#pragma once

// The axes that several tests share. A test's own axes are in axes.hpp in its folder.

#include <array>
#include <optional>
#include <vector>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/plan/test.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

/// Returns null if the entry has no `OperationRecord`. Those from `add_operation` all have one.
const OperationRecord* record_in(const OperationEntry& entry);

std::uint64_t parse_alignment(std::string_view text);

/// An `Axis::applies` that selects the operations whose `OperationInfo` has `Flag` set.
template <bool OperationInfo::* Flag>
bool where(const CaseKey& /*key*/, const OperationEntry& entry) {
  return record_in(entry) != nullptr && record_in(entry)->info.*Flag;
}
/// An `Axis::applies` that selects the operations of one of `Shapes`.
template <Shape... Shapes>
bool where_shape(const CaseKey& /*key*/, const OperationEntry& entry) {
  return record_in(entry) != nullptr && ((record_in(entry)->info.shape == Shapes) || ...);
}

/// An `Axis::applies` that selects the operations that move data, or have no `OperationInfo`.
inline bool where_data_moves(const CaseKey& /*key*/, const OperationEntry& entry) {
  return record_in(entry) == nullptr || record_in(entry)->info.sized;
}

}  // namespace wirelap::detail

namespace wirelap::axes {

/// One size in bytes, or the sizes that double from `first` up to `last`.
struct SizeRange {
  SizeRange(std::uint64_t bytes) : first(bytes) {}  // NOLINT(google-explicit-constructor)
  SizeRange(std::uint64_t from, std::uint64_t to) : first(from), last(to) {}
  static SizeRange parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  std::uint64_t first;
  std::optional<std::uint64_t> last;
};

inline constexpr Axis<SizeRange> sizes{
    .name = "sizes",
    .placeholder = "LIST",
    .help = "Bytes, as in 8,4K,1:4M, where a:b doubles from a to b",
    .default_text = "1:4M",
    .parse = SizeRange::parse,
    .kind = AxisKind::list,
    .applies =
        [](const CaseKey& /*key*/, const OperationEntry& entry) {
          const detail::OperationRecord* record = detail::record_in(entry);
          return record == nullptr || (record->info.sized && !record->info.single);
        },
    .in_params = false};

/// A value of `--pairs`. No rank is in more than one pair.
struct Pairs {
  struct Pair {
    int origin;
    int target;
  };
  static Pairs parse(std::string_view text);
  static void check(const Pairs& pairs, int ranks);
  [[nodiscard]] Value stored() const;

  std::vector<Pair> list;
};

inline constexpr Axis<Pairs> pairs{
    .name = "pairs",
    .placeholder = "A:B,...",
    .help = "Which ranks pair up, origin first; / separates pairings (default: all, across hosts)",
    .parse = Pairs::parse,
    .applies = [](auto& key,
                  auto& entry) { return !detail::where_shape<Shape::collective>(key, entry); },
    .check = Pairs::check,
    .picks_ranks = true,
    .separator = '/'};

inline constexpr Axis<Completion> completion{
    .name = "completion",
    .placeholder = "remote|local",
    .help = "A put or accumulate ends when visible at the target, or when its source is free",
    .default_text = "remote",
    .applies = detail::where<&OperationInfo::completing>};

inline constexpr Axis<ElementType> type{
    .name = "type",
    .placeholder = "int32|int64|float|double|int8",
    .help =
        "The element type of reductions and atomics. Without it, compare-swap takes int32, and the "
        "other atomics int64",
    .default_text = "double",
    .applies = detail::where<&OperationInfo::typed>,
    // Networks do their atomics on integers, and most leave other numbers to software. A swap of 64
    // bits crashes an MPI that is in wide use.
    .default_for = [](const OperationEntry& entry) {
      if (detail::where<&OperationInfo::integral>({}, entry)) return ElementType::int32;
      return entry.needs.atomics ? ElementType::int64 : ElementType::float64;
    }};

/// A collective's root: one rank, or each in turn.
struct Root {
  static Root parse(std::string_view text);
  static void check(const Root& root, int ranks);
  [[nodiscard]] Value stored() const { return rotates ? Value("rotate") : Value(rank); }

  int rank = 0;
  bool rotates = false;
};

inline constexpr Axis<Root> root{.name = "root",
                                 .placeholder = "N|rotate",
                                 .help = "The root of rooted collectives",
                                 .default_text = "0",
                                 .parse = Root::parse,
                                 .applies = detail::where<&OperationInfo::rooted>,
                                 .check = Root::check};

/// A value of `--groups`: how the ranks split into groups, which all run a collective at once.
struct Groups {
  enum class By : unsigned char { mod, div, host, rail, first, each };
  static Groups parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  By by = By::host;
  int number = 1;  ///< The N in `mod:N`, `div:N`, `first:N` or `each:N`.
  /// `first:N:S` and `each:N:S` count the ranks as 0, S, 2S and so on, then 1, S + 1 and so on.
  int stride = 1;

  /// Whether every group has exactly `number` ranks. Such groups do not wait for each other, and
  /// the ranks that are left over idle.
  [[nodiscard]] bool is_exact() const { return by == By::first || by == By::each; }
  /// Returns the ranks that are in a group, in the order in which they are assigned to groups.
  [[nodiscard]] std::vector<int> order(int ranks) const;
};

inline constexpr Axis<Groups> groups{
    .name = "groups",
    .placeholder = "mod:N|div:N|host|rail|first:N|each:N",
    .help =
        "Run collectives in groups, all at once: ranks with the same rank % N, rank / N, "
        "host, or place on their host; or only the first N, or each whole N",
    .parse = Groups::parse,
    .applies = detail::where_shape<Shape::collective>,
    .picks_ranks = true};

inline constexpr Axis<ReduceOp> reduction{.name = "reduction",
                                          .placeholder = "sum|min|max",
                                          .help = "How reductions combine the ranks' numbers",
                                          .default_text = "sum",
                                          .applies = detail::where<&OperationInfo::reduces>};

inline constexpr Axis<bool> in_place{
    .name = "in-place",
    .help = "MPI: a collective's result replaces its source, by MPI_IN_PLACE",
    .applies = [](const CaseKey& /*key*/, const OperationEntry& entry) {
      const detail::OperationRecord* record = detail::record_in(entry);
      return record != nullptr && record->info.in_place != InPlace::never;
    }};

inline constexpr Axis<std::uint64_t> seed{
    .name = "seed",
    .placeholder = "N",
    .help = "Chooses the random partners, rounds or delays; the same seed draws the same ones",
    .default_text = "1",
    .parse = count_between<0, INT64_MAX>};

/// This axis is in a case's key only if the case is portable and its back end also has a native
/// implementation.
inline constexpr Axis<Algorithm> algorithm{
    .name = facts::algorithm.name,
    .placeholder = facts::algorithm.spellings,
    .help = "Collectives and ssend: the library's own or wirelap's (default: native if it has one)",
    .kind = AxisKind::list,
    .applies =
        [](const CaseKey& key, const OperationEntry& entry) {
          return detail::where_shape<Shape::collective>(key, entry) || entry.name == "ssend";
        },
    .chosen_by_run = true};

/// A case has the algorithm's name, even if the user gave its number.
inline constexpr Axis<std::string> mpi_algorithm{
    .name = "mpi-algorithm",
    .placeholder = "all|LIST",
    .help = "MPI: its own algorithms for a collective, by name or number, beside its own choice",
    .kind = AxisKind::list,
    .applies = [](const CaseKey& key,
                  const OperationEntry& /*entry*/) { return key.params.contains("mpi-algorithm"); },
    .is_hypothetical = true};

inline constexpr Axis<SizeRange> mpi_segment{
    .name = "mpi-segment",
    .placeholder = "LIST",
    .help =
        "Open MPI: the bytes of the pieces that those algorithms cut a message into; 0 for none",
    .default_text = "0",
    .parse = SizeRange::parse,
    .kind = AxisKind::list,
    .applies = mpi_algorithm.applies};

/// The params that tell a collective's algorithms apart. The library's own choice has none.
inline constexpr std::array of_algorithms{algorithm.name, mpi_algorithm.name, mpi_segment.name};

inline constexpr Axis<std::uint64_t> dims{
    .name = "dims",
    .placeholder = "N",
    .help = "Dimensions of the grid of a step or a neighbour collective, 1 to 4",
    .default_text = "2",
    .parse = count_between<1, Torus::most_dimensions>,
    .applies = detail::where<&OperationInfo::gridded>};

inline constexpr Axis<bool> persistent{
    .name = "persistent",
    .help = "MPI: set sends and collectives up once, and start them each time",
    .applies = [](auto& key, auto& entry) {
      return !detail::where_shape<Shape::one_sided>(key, entry) &&
             !detail::where<&OperationInfo::partitioned>(key, entry);
    }};

inline constexpr Axis<std::uint64_t> partitions{
    .name = "partitions",
    .placeholder = "N",
    .help = "The parts of a psend",
    .default_text = "8",
    .parse = count_between<1, 1'000'000>,
    .applies = detail::where<&OperationInfo::partitioned>};

inline constexpr Axis<RmaSync> rma_sync{
    .name = "rma-sync",
    .placeholder = "flush|lock|fence|pscw|lock-exclusive|lock-all|flush-local",
    .help = "MPI: what completes one-sided operations",
    .default_text = "flush",
    .applies = detail::where_shape<Shape::one_sided>};

inline constexpr Axis<RmaMemory> rma_memory{.name = "rma-memory",
                                            .placeholder = "allocate|create|dynamic",
                                            .help = "MPI: the call that makes the window",
                                            .default_text = "allocate",
                                            .applies = detail::where_shape<Shape::one_sided>};

enum class RmaStart : unsigned char { page, window };

inline constexpr Axis<RmaStart> rma_start{
    .name = "rma-start",
    .placeholder = "page|window",
    .help = "MPI: the target's buffers start on a page, or wherever MPI's window does",
    .default_text = "page",
    .applies = detail::where_shape<Shape::one_sided>};

enum class Cache : unsigned char { warm, cold };

inline constexpr Axis<Cache> cache{
    .name = "cache",
    .placeholder = "warm|cold",
    .help = "Use the same buffers again, or rotate through more than the last cache holds",
    .default_text = "warm",
    .applies = detail::where_data_moves};

inline constexpr Axis<std::uint64_t> align{.name = "align",
                                           .placeholder = "N",
                                           .help = "Align the buffers to N bytes; 1 misaligns them",
                                           .default_text = "64",
                                           .parse = detail::parse_alignment,
                                           .applies = detail::where_data_moves};

}  // namespace wirelap::axes
