#pragma once

// Who took part in a row. The row may be from any file, so nothing here trusts it.

#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// Pairs ranks across hosts as far as possible.
axes::Pairs default_pairs(const Placement& placement);

std::vector<int> first_ranks(int count);
bool spans_hosts(std::span<const int> ranks, const Placement& placement);

/// Each of `groups` communicates within itself. A group of one rank has no traffic, and is left
/// out.
Participants participants_in(const std::vector<std::vector<int>>& groups,
                             const Placement& placement);
/// Throws `UsageError` if the placement lacks a rank of `pairs`.
Participants participants_in(const axes::Pairs& pairs, const Placement& placement);

/// Makes a `Test::participants` for a test whose keys count all ranks of the job. Where a row does
/// not tell who took part, `find` returns no ranks or throws `UsageError`.
decltype(Test::participants) in_whole_job(Participants (*find)(const Row&, const Placement&));

/// The `Test::participants` of the tests that run an operation in pairs or as a collective.
std::optional<Participants> pattern_participants(const Registry& registry, const Row& row,
                                                 const Placement& placement);

}  // namespace wirelap::detail
