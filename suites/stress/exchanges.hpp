#pragma once

// The untimed side of stress. Each step forwards what the previous step received, for as long as
// the case runs, so a check at any time finds what any earlier step has corrupted.

#include <memory>
#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/plan/backend.hpp>

#include "axes.hpp"

namespace wirelap::detail::stress_test {

// The names of metrics.
inline constexpr const char* rank_bandwidth = "rank_bandwidth";
inline constexpr const char* worst_pattern_bandwidth = "worst_pattern_bandwidth";
inline constexpr const char* best_pattern_bandwidth = "best_pattern_bandwidth";

/// Returns the ranks in the order of the case's random pattern. With several hosts, no two
/// neighbours share a host, and ranks are left out if need be. Random pairs are the first two
/// ranks, the next two, and so on.
std::vector<int> random_ring(const CaseKey& key, const Placement& placement);

/// Returns the ranks that exchange in any step of the case, or in any of its random patterns.
Participants exchanging_ranks(const CaseKey& key, const Placement& placement);

struct Step {
  int shift;  ///< A ring sends to rank + shift, and pairs exchange with shift - rank.
  int to;
  int from;
};

/// The ranks among which a rank's data goes round: all of them, a random ring, or a pair.
struct Circle {
  [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
  /// Returns the rank at `place`, which wraps round at either end.
  [[nodiscard]] int at(int place) const {
    return ranks[static_cast<std::size_t>((place % size() + size()) % size())];
  }

  std::vector<int> ranks;
  int own = 0;  ///< This rank's index in `ranks`.
};

/// Works out whose data this rank should hold after any number of steps.
class PayloadTracker {
 public:
  PayloadTracker(axes::Partners partners, const Circle& circle)
      : partners_(partners), circle_(&circle) {}

  void follow(const Step& step);
  /// Adds to `expected` what `buffer` should hold now, in blocks of `bytes`.
  void expect(Buffer buffer, std::size_t bytes, Expectation& expected) const;

 private:
  axes::Partners partners_;
  const Circle* circle_;
  // Place p holds the data of place `sign_ * p + offset_`; after an all-to-all, transposed.
  int sign_ = 1;
  int offset_ = 0;
  bool transposed_ = false;
};

/// How many blocks each of a rank's buffers has: one for each rank that it sends to in a step.
int blocks_in_buffer(axes::Partners partners, int ranks);

/// A rank's two buffers, and the steps that pass their data on.
class Exchanges {
 public:
  Exchanges(Backend& backend, const Case& planned);
  Exchanges(const Exchanges&) = delete;  // `tracker_` points to `circle_`.
  Exchanges& operator=(const Exchanges&) = delete;

  // These four implement the functions of `CaseKernel` with the same names.
  void allocate();
  [[nodiscard]] CaseTraits traits() const;
  void fill(std::uint64_t seed);
  [[nodiscard]] std::optional<std::string> check() const;

  /// Follows the data through the steps just taken, and adds the bytes sent to `reading`.
  void advance(std::size_t steps, Reading& reading);

  axes::Partners partners;
  std::size_t messages;     ///< How many messages of the case's size make one block.
  std::vector<Step> cycle;  ///< The steps, which repeat.
  std::size_t next = 0;     ///< The next step's index in `cycle`.
  Buffer out;
  Buffer in;

 private:
  void draw_circle(const Case& planned);
  [[nodiscard]] CaseTraits traits_of_pattern() const;

  Backend& backend_;
  int rank_;
  int ranks_;
  std::size_t bytes_;  ///< The size of a block.
  std::size_t align_;
  MemoryKind kind_;
  bool is_random_;
  bool across_hosts_;
  std::size_t active_ranks_;  ///< The ranks that a random pattern does not leave out.
  std::string drawn_;
  Circle circle_;
  Payload payload_;
  PayloadTracker tracker_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace wirelap::detail::stress_test
