#pragma once

// What the declarations of facts say of whole rows.

#include <span>
#include <string>
#include <string_view>
#include <wirelap/results/fact.hpp>
#include <wirelap/results/row.hpp>

namespace wirelap {

using DeclaredFacts = std::span<const AnyFact>;

bool is_of_one_launch(std::string_view key, DeclaredFacts declared);

/// `merged` starts as the `resolved` of one of `rows`. An undeclared key stays, and if it is a flag
/// goes by the majority.
void merge_facts(Fields& merged, std::span<const Row* const> rows, DeclaredFacts declared);

/// Removes the facts and the warnings that tell only how the samples of one launch went.
void forget_launch(Row& row, DeclaredFacts declared);

/// As in "window ran as 1024", for the first param that the row falls short of. Otherwise empty.
std::string shortfall_of(const Row& row, DeclaredFacts declared);

}  // namespace wirelap
