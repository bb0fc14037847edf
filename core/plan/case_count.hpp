#pragma once

#include <cstddef>

namespace wirelap {

/// Counts the cases that this thread plans, so that lists which multiply are refused before they
/// fill the memory. Where these objects nest, the count is that of the outermost.
class CaseCount {
 public:
  CaseCount();
  CaseCount(const CaseCount&) = delete;
  CaseCount& operator=(const CaseCount&) = delete;
  ~CaseCount();

  /// Throws `OverLimit` unless there is room for so many more cases, in a job of `ranks`.
  static void expect(std::size_t cases, int ranks);
  /// `expect`, for cases that have been made.
  static void add(std::size_t cases, int ranks);
};

}  // namespace wirelap
