#pragma once

// What the stages have measured, arranged by collective, size and candidate.

#include <array>
#include <map>
#include <set>

#include "test.hpp"

namespace wirelap::detail::tune_test {

// A candidate is known by its name in the table. These two are none of the library's algorithms.
inline const std::string own_choice = "the library's choice";
inline const std::string portable_choice = "wirelap's portable algorithm";

inline constexpr std::size_t samples_in_pass = 3;

std::string candidate_of(const CaseKey& key);

/// The candidates to measure at one size, beside the library's choice.
struct Trial {
  std::string op;
  std::string groups;
  std::uint64_t bytes = 0;
  std::vector<std::string> candidates{};  ///< The screen ignores these, and takes all.
};

std::string pack_trials(Stage stage, const std::vector<Trial>& trials);

/// The rows with a time, at one size.
struct Point {
  using Rows = std::map<std::string, const Row*>;

  [[nodiscard]] const Rows& in(Stage stage) const {
    return by_stage.at(static_cast<std::size_t>(stage));
  }

  std::uint64_t bytes = 0;
  std::array<Rows, 3> by_stage{};
};

/// One collective on one kind of communicator.
struct Problem {
  std::string op;
  std::string groups;
  std::vector<Point> points{};  ///< In order of size. The library's choice was screened at each.
  std::set<std::string> withheld{};  ///< The candidates that no rule may name.
  std::set<std::string> failed{};    ///< Those whose algorithm failed, at any size or segment size.
  std::set<std::string> failed_early{};  ///< Those that did so before the last stage.
};

/// The operation and the groups, which the rows of one problem share.
inline std::pair<std::string, std::string> problem_key(const Row& row) {
  return {row.key.op, text_of(row.key.params, axes::groups.name)};
}

/// The result points into `rows`.
std::vector<Problem> problems_in(std::span<const Row> rows);

/// Whether a range may span the sizes between these two, which were not measured.
inline bool are_neighbors(const Point& smaller, const Point& larger) {
  return larger.bytes <= 2 * smaller.bytes;
}

/// A candidate that may win from the point `first` to the point `last`.
struct Proposal {
  axes::Outcome outcome;
  std::string candidate;
  std::size_t first = 0;
  std::size_t last = 0;
  /// At each of those points, what it must beat besides the library's choice.
  std::vector<std::string> rivals{};

  [[nodiscard]] std::size_t length() const { return last - first + 1; }
};

/// What the screen and the race suggest, in *chains* of proposals of which each begins where the
/// last one ends. The rows of the last stage play no part.
std::vector<std::vector<Proposal>> chains_of(const Problem& problem);

}  // namespace wirelap::detail::tune_test
