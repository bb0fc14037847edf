#pragma once

// Which links are slow.

#include <span>
#include <string>
#include <vector>
#include <wirelap/results/view.hpp>

namespace wirelap {

inline std::string from_of(const Row& row) { return text_of(row.key.params, "from"); }
inline std::string to_of(const Row& row) { return text_of(row.key.params, "to"); }

/// A line "BACKEND OP BYTES PAIR" for each link to measure again, alone.
std::string suspects_among(std::span<const Row> measured);

/// A link's figure alone replaces the one in company, and only then may it be called slow.
void conclude_links(std::vector<Row>& rows);

std::string link_verdict(Rows series);

}  // namespace wirelap
