#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace wirelap {

/// A value for each sample of a case, in the order they were taken. A *pass* is one visit to the
/// case. Its samples share the machine's state of that moment, so a series records where passes
/// end. For a figure that is worked out sample by sample, copy a series and overwrite its values.
struct Series : std::vector<double> {
  using vector::vector;
  /// Plain values make one pass.
  // NOLINTNEXTLINE(google-explicit-constructor): statistics take those too.
  Series(std::vector<double> values) : vector(std::move(values)) {}

  /// Ends a pass, which holds the values that were added since the last call.
  void end_pass() { pass_ends.push_back(size()); }

  /// Each pass's values. Any values after the last `end_pass` form a pass too.
  [[nodiscard]] std::vector<std::span<const double>> passes() const {
    std::vector<std::span<const double>> all;
    std::size_t start = 0;
    for (const std::size_t end : pass_ends) {
      if (end <= start || end > size()) continue;
      all.emplace_back(data() + start, end - start);
      start = end;
    }
    if (start < size()) all.emplace_back(data() + start, size() - start);
    return all;
  }

  std::vector<std::size_t> pass_ends{};
};

}  // namespace wirelap
