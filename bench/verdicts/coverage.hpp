#pragma once

// Which rows a clause covers.

#include <string>
#include <vector>

#include "verdicts/clauses.hpp"

namespace wirelap {

/// How many ranks each host of a launch had. Empty if that is not known.
using RanksByHost = std::vector<std::uint64_t>;
RanksByHost ranks_by_host(const Context& context);
/// Returns text such as "4 ranks on 2 hosts".
std::string describe_hosts(const RanksByHost& hosts);

bool covers_job(const Clause& clause, const Launches& job);
/// Whether the clause selects the row's test, operation, back end, mode, params, size and ranks.
bool covers_case(const Clause& clause, const Row& row);
/// Whether the ranks of the row's launch were placed on hosts as the clause asks.
bool covers_placement(const Clause& clause, const Row& row, const RanksByHost& hosts);

}  // namespace wirelap
