#pragma once

// An operation is a struct of static members: `info`, `layout`, `issue` and `expect`. Every pattern
// runs it, in both modes and on every back end. docs/developing/extending.md has an example.

#include <cstddef>
#include <string_view>
#include <wirelap/suites/payload.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap {

/// Who takes part in an operation, and so how a pattern drives it.
enum class Shape : unsigned char {
  message,     ///< The origin issues, and the target awaits the operation's `arrival`.
  mutual,      ///< Both ranks of a pair issue.
  one_sided,   ///< The origin issues, and the target only keeps the library progressing.
  collective,  ///< All ranks issue.
};

/// Which of a slot's buffers the peer reaches through `Slot::remote`.
enum class Exposes : unsigned char { nothing, out, in };

/// How a collective's `in` and `out` overlap under `--in-place`. If the collective has a root, they
/// overlap only on the root.
enum class InPlace : unsigned char { never, in_starts_out, in_is_own_block, out_is_own_block };

/// An operation's name and properties. The flags decide which axes apply to it.
struct OperationInfo {
  std::string_view name;
  std::string_view summary;
  Shape shape = Shape::collective;
  std::string_view group{};
  bool by_default = false;
  Needs needs{};
  Exposes exposes = Exposes::nothing;
  bool sized = true;         ///< Moves data, and takes `--sizes` unless it is `single`.
  bool single = false;       ///< Moves one element.
  bool typed = false;        ///< Takes `--type`, and its data are numbers.
  bool rooted = false;       ///< Takes `--root`.
  bool completing = false;   ///< Takes `--completion`.
  bool integral = false;     ///< Takes no floating-point `--type`.
  bool spread = false;       ///< Needs `Site::blocks`, as scatterv does.
  bool gridded = false;      ///< Takes `--dims`.
  bool partitioned = false;  ///< Takes `--partitions`.
  /// No rank can finish this collective before the ranks that it sends to have begun it. `flood`
  /// puts barriers between other collectives, or their senders would run ever further ahead.
  bool keeps_in_step = false;
  bool reduces = false;  ///< Takes `--reduction`.
  /// Returns how many times `bytes` must cross one rank's link. Null if there is no
  /// `bus_bandwidth`.
  double (*bus_blocks)(int ranks) = nullptr;
  InPlace in_place = InPlace::never;
  bool shares_out = false;    ///< Splits `bytes` among the ranks, and needs `Site::counts`.
  bool of_messages = false;   ///< A collective that is plain sends and receives, and no algorithm.
  bool only_by_name = false;  ///< Neither its `group` nor `--op all` selects the operation.
};

/// This rank's part in a case. Under `--groups`, `rank` and `ranks` refer to its group of ranks.
struct Site {
  static constexpr int nobody = -1;

  int rank = 0;
  int ranks = 1;
  int peer = nobody;  ///< The other rank of the pair.
  /// This rank issues in its pair. In a collective, this rank may be the root, or there is no root.
  bool origin = false;
  bool target = false;  ///< The peer issues, or this rank is in the collective.
  std::size_t bytes = 0;
  ElementType type = ElementType::float64;
  Completion completion = Completion::remote;
  int partitions = 1;
  int repeats = 1;  ///< How often the operation has run on the slot that is being checked.
  Blocks blocks{};  ///< A size of `bytes` and an offset for each rank, in rank order.
  Torus grid{};
  ReduceOp reduction = ReduceOp::sum;
  std::span<const int> counts{};  ///< The elements in each rank's part of `bytes`.

  /// The size of one block for each rank.
  [[nodiscard]] std::size_t all_blocks() const { return bytes * static_cast<std::size_t>(ranks); }
  /// The offset of this rank's block within `all_blocks()`.
  [[nodiscard]] std::size_t own_block() const { return bytes * static_cast<std::size_t>(rank); }
};

/// What one operation in flight needs on this rank: bytes of buffers, and room in the queues.
struct Layout {
  std::size_t out = 0;
  std::size_t in = 0;
  std::size_t scratch = 0;  ///< Working space for a portable algorithm or a coroutine.
  std::size_t fetched = 0;  ///< Room for the old values that an atomic fetches.
  /// How many messages of a portable collective may reach one rank before their receives are
  /// posted. 0 stands for one message from each other rank.
  std::size_t early_messages = 0;
};

/// The buffers of one operation in flight.
struct Slot {
  Buffer out;  ///< Filled with this rank's data, and never written by the operation.
  Buffer in;
  Buffer scratch;
  Buffer fetched;
  Remote remote;
  int root = 0;
};

namespace detail {

// Values for `OperationInfo::bus_blocks`. They are the factors that nccl-tests uses.
constexpr double one_block(int /*ranks*/) { return 1; }
constexpr double block_for_each_other(int ranks) { return ranks - 1; }
constexpr double scattered_and_gathered(int ranks) { return 2.0 * (ranks - 1) / ranks; }

/// `Op::BothWays` is the operation that takes its place under `--bidirectional`.
template <class Op>
concept HasBothWays = requires { typename Op::BothWays; };

/// An operation's `info`, `layout` and `expect`, for code that is not a template over the
/// operation.
struct OperationRecord {
  OperationInfo info;
  Layout (*layout)(const Site&);
  void (*expect)(const Site&, const Slot&, Expectation&);
};

template <class Op>
inline constexpr OperationRecord record_of{Op::info, &Op::layout, &Op::expect};

}  // namespace detail
}  // namespace wirelap
