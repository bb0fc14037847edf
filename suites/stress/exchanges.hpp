#pragma once

// The untimed side of stress. Each step sends on what the last one received, for as long as the
// case runs, so a check at any time finds what any earlier step has corrupted.

#include <memory>
#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/plan/backend.hpp>

#include "axes.hpp"

namespace wirelap::detail::stress_test {

// Metrics.
inline constexpr const char* rank_bandwidth = "rank_bandwidth";
inline constexpr const char* worst_pattern_bandwidth = "worst_pattern_bandwidth";
inline constexpr const char* best_pattern_bandwidth = "best_pattern_bandwidth";

/// The ranks in the order of the case's pattern. Given several hosts, no two neighbours share one,
/// and ranks are left out where that takes it. Random pairs are the first two, the next two and so
/// on.
std::vector<int> random_ring(const Case& planned, const Placement& placement);

struct Step {
  int shift;  ///< The ring's d, or the pairs' k.
  int to;
  int from;
};

/// The ranks among which a rank's data goes round: all of them, a random ring, or a pair.
struct Circle {
  [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
  /// `place` may lie beyond either end.
  [[nodiscard]] int at(int place) const {
    return ranks[static_cast<std::size_t>((place % size() + size()) % size())];
  }

  std::vector<int> ranks;
  int own = 0;  ///< This rank's place.
};

/// Whose data this rank holds, after any number of steps.
class PayloadTracker {
 public:
  PayloadTracker(axes::Partners partners, const Circle& circle)
      : partners_(partners), circle_(&circle) {}

  void follow(const Step& step);
  /// Says what `buffer` holds, in blocks of `bytes`.
  void expect(Buffer buffer, std::size_t bytes, Expectation& expected) const;

 private:
  axes::Partners partners_;
  const Circle* circle_;
  // Place p holds the data of place `sign_ * p + offset_`; after an all-to-all, transposed.
  int sign_ = 1;
  int offset_ = 0;
  bool transposed_ = false;
};

/// How many blocks of the case's size each of a rank's buffers has.
int blocks_in_buffer(axes::Partners partners, int ranks);

/// A rank's two buffers, and the steps that pass their data on.
class Exchanges {
 public:
  Exchanges(Backend& backend, const Case& planned);
  Exchanges(const Exchanges&) = delete;  // Its tracker points into it.
  Exchanges& operator=(const Exchanges&) = delete;

  // As in `CaseKernel`.
  void allocate();
  [[nodiscard]] CaseTraits traits() const;
  void fill(std::uint64_t seed, bool to_check);
  std::optional<std::string> check();

  /// The steps that a batch should take: one where a check follows.
  [[nodiscard]] std::size_t steps_for(std::size_t iterations) const {
    return checking_ ? 1 : iterations;
  }
  /// Follows the data through the steps just taken, and adds the bytes sent to `reading`.
  void advance(std::size_t steps, Reading& reading);

  axes::Partners partners;
  std::vector<Step> cycle;  ///< The steps, which repeat.
  std::size_t next = 0;     ///< In the cycle.
  Buffer out;
  Buffer in;

 private:
  void draw_circle(const Case& planned);
  [[nodiscard]] CaseTraits traits_of_pattern() const;

  Backend& backend_;
  int rank_;
  int ranks_;
  std::size_t bytes_;
  std::size_t align_;
  MemoryKind kind_;
  bool is_random_;
  std::size_t active_ranks_;  ///< Those that a random pattern does not leave out.
  std::string drawn_;
  Circle circle_;
  bool checking_ = false;
  Payload payload_;
  PayloadTracker tracker_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace wirelap::detail::stress_test
