#pragma once

// The facts that several tests have. A test's own are in its folder, in facts.hpp.

#include <wirelap/results/facts.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap {

enum class PagesObtained : unsigned char { normal, mixed, huge };

}  // namespace wirelap

namespace wirelap::facts {

// Who took part, and how.

/// As `--pairs` would name them. In a large job the list is cut short.
inline constexpr Fact<std::string> pairs{axes::pairs.name};
inline constexpr Fact<std::string> idle_ranks{"idle_ranks"};
/// The extents of a neighbour collective's grid, as in "4x2".
inline constexpr Fact<std::string> grid{"grid"};
inline constexpr Fact<std::uint64_t> neighbors{"neighbors"};
inline constexpr Fact<std::uint64_t> seed{axes::seed.name};
/// The rank whose time a collective's is.
inline constexpr Fact<std::uint64_t> slowest_rank{"slowest_rank"};

// Under `--groups`.

inline constexpr Fact<std::uint64_t> group_count{"group_count"};
/// A number, or a range such as "2 to 3".
inline constexpr Fact<Value> group_ranks{"group_ranks"};
/// How many groups had one rank.
inline constexpr Fact<std::uint64_t> untimed_groups{"untimed_groups"};
/// The group's host or number.
inline constexpr Fact<Value> slowest_group{"slowest_group"};
/// The intervals show the slowest group to take over 10% longer than any other.
inline constexpr Fact<bool> group_stands_out{"group_stands_out"};

// The buffers that a case got.

inline constexpr Fact<std::uint64_t> align{.name = axes::align.name,
                                           .shortfall = Shortfall::if_smaller};
inline constexpr Fact<axes::Cache> cache{.name = axes::cache.name,
                                         .spellings = axes::cache.placeholder};
inline constexpr Fact<std::uint64_t> cold_bytes{"cold_bytes"};
inline constexpr Fact<PagesObtained> pages{.name = axes::pages.name,
                                           .spellings = "normal|mixed|huge",
                                           .shortfall = Shortfall::if_different};
inline constexpr Fact<double> huge_share{"huge_share"};

}  // namespace wirelap::facts
