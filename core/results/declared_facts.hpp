#pragma once

// Applies what each `Fact` declares (`merge`, `of_one_launch`, `shortfall`) to whole rows.

#include <span>
#include <string>
#include <string_view>
#include <wirelap/results/fact.hpp>
#include <wirelap/results/row.hpp>

namespace wirelap {

using DeclaredFacts = std::span<const AnyFact>;

bool is_of_one_launch(std::string_view key, DeclaredFacts declared);

/// Merges the facts of `rows` into `merged`, which starts as the `resolved` of one of them. An
/// undeclared key keeps its value, except that a flag follows the majority.
void merge_facts(Fields& merged, std::span<const Row* const> rows, DeclaredFacts declared);

/// Removes the facts and the warnings that describe only the samples of one launch.
void forget_launch(Row& row, DeclaredFacts declared);

/// Names the first param that the run did not meet, as in "window ran as 1024". Empty if none.
std::string shortfall_of(const Row& row, DeclaredFacts declared);

/// The sum of `count` over those of `rows` that have it.
std::uint64_t total_of(const Fact<std::uint64_t>& count, std::span<const Row* const> rows);

}  // namespace wirelap
