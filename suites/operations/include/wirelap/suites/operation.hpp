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

/// How a collective's two buffers become one under `--in-place`; if it has a root, only there.
enum class InPlace : unsigned char { never, in_starts_out, in_is_own_block, out_is_own_block };

struct OperationInfo {
  std::string_view name;
  std::string_view summary;
  Shape shape = Shape::collective;
  std::string_view group{};
  bool by_default = false;
  Needs needs{};
  Exposes exposes = Exposes::nothing;
  bool sized = true;         ///< It moves data, and takes `--sizes` unless it is `single`.
  bool single = false;       ///< It moves one element.
  bool typed = false;        ///< It takes `--type`, and its data are numbers.
  bool rooted = false;       ///< It takes `--root`.
  bool completing = false;   ///< It takes `--completion`.
  bool integral = false;     ///< It takes no floating-point `--type`.
  bool spread = false;       ///< It needs `Site::blocks`.
  bool gridded = false;      ///< It takes `--dims`.
  bool partitioned = false;  ///< It takes `--partitions`.
  /// A collective that no rank can finish before those that it sends to have begun it. A flood of
  /// any other has barriers in it, or senders would run ever further ahead.
  bool keeps_in_step = false;
  bool reduces = false;  ///< It takes `--reduction`.
  /// For `bus_bandwidth`: how many times `bytes` must cross one rank's link, among so many ranks.
  double (*bus_blocks)(int ranks) = nullptr;
  InPlace in_place = InPlace::never;
  bool shares_out = false;    ///< `bytes` is cut into parts for the ranks. It needs `Site::counts`.
  bool of_messages = false;   ///< A collective that is plain sends and receives, and no algorithm.
  bool only_by_name = false;  ///< As in `OperationEntry`.
};

/// This rank's part in a case. Under `--groups`, ranks count within its group.
struct Site {
  static constexpr int nobody = -1;

  int rank = 0;
  int ranks = 1;
  int peer = nobody;    ///< In a pair.
  bool origin = false;  ///< It issues in its pair, or may be a collective's root.
  bool target = false;  ///< Its peer issues.
  std::size_t bytes = 0;
  ElementType type = ElementType::float64;
  Completion completion = Completion::remote;
  int partitions = 1;
  int repeats = 1;  ///< How often a checked iteration carries out the operation on each slot.
  Blocks blocks{};  ///< `bytes` for each rank, in rank order.
  Torus grid{};
  ReduceOp reduction = ReduceOp::sum;
  std::span<const int> counts{};  ///< The elements in each rank's part of `bytes`.

  /// The size of one block for each rank.
  [[nodiscard]] std::size_t all_blocks() const { return bytes * static_cast<std::size_t>(ranks); }
  /// Where this rank's block starts among them.
  [[nodiscard]] std::size_t own_block() const { return bytes * static_cast<std::size_t>(rank); }
};

/// What one operation in flight needs on this rank: bytes of buffers, and room in the queues.
struct Layout {
  std::size_t out = 0;
  std::size_t in = 0;
  std::size_t scratch = 0;  ///< For a portable algorithm, or an operation that is a coroutine.
  std::size_t fetched = 0;  ///< For what an atomic brings back.
  /// Of a portable collective: how many of its messages may reach one rank before their receives
  /// are posted. 0 stands for one from each other rank.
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

// For `OperationInfo::bus_blocks`. These are the factors of nccl-tests.
constexpr double one_block(int /*ranks*/) { return 1; }
constexpr double block_for_each_other(int ranks) { return ranks - 1; }
constexpr double scattered_and_gathered(int ranks) { return 2.0 * (ranks - 1) / ranks; }

/// `Op::BothWays` is the operation that takes its place under `--bidirectional`.
template <class Op>
concept HasBothWays = requires { typename Op::BothWays; };

/// An operation without its templates.
struct OperationRecord {
  OperationInfo info;
  Layout (*layout)(const Site&);
  void (*expect)(const Site&, const Slot&, Expectation&);
};

template <class Op>
inline constexpr OperationRecord record_of{Op::info, &Op::layout, &Op::expect};

}  // namespace detail
}  // namespace wirelap
