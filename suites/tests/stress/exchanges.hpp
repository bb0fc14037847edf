#pragma once

// The untimed side of stress. Each step sends on what the last one received, for as long as the
// case runs, so a check at any time finds what any earlier step has corrupted.

#include <memory>
#include <vector>
#include <wirelap/measure/backend.hpp>
#include <wirelap/measure/case_kernel.hpp>

#include "axes.hpp"

namespace wirelap::detail::stress_test {

struct Step {
  int shift;  ///< The ring's d, or the pairs' k.
  int to;
  int from;
};

/// Whose data each rank holds, after any number of steps.
class PayloadTracker {
 public:
  PayloadTracker(axes::Partners partners, int ranks) : partners_(partners), ranks_(ranks) {}

  void follow(const Step& step);
  /// Says what `buffer` holds on `rank`. An all-to-all's blocks are `bytes` long.
  void expect(int rank, Buffer buffer, std::size_t bytes, Expectation& expected) const;

 private:
  axes::Partners partners_;
  int ranks_;
  // Rank r holds the data of rank `sign_ * r + offset_`; after an all-to-all, transposed.
  int sign_ = 1;
  int offset_ = 0;
  bool transposed_ = false;
};

/// A rank's two buffers, and the steps that pass their data on.
class Exchanges {
 public:
  Exchanges(Backend& backend, const Case& planned);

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
  Backend& backend_;
  int rank_;
  int ranks_;
  std::size_t bytes_;
  std::size_t align_;
  bool checking_ = false;
  Payload payload_;
  PayloadTracker tracker_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace wirelap::detail::stress_test
