#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap {

enum class LinkMap : unsigned char { host, nic };

}  // namespace wirelap

namespace wirelap::axes {

inline constexpr Axis<LinkMap> link_map{
    .name = "map",
    .placeholder = "host|nic",
    .help = "What a link joins: two hosts, or two of their NICs, given a rank on each",
    .default_text = "host",
    .kind = AxisKind::list};

inline constexpr Axis<std::uint64_t> rounds{
    .name = "rounds",
    .placeholder = "N",
    .help = "Measure each host with N others, drawn by --seed, in place of all pairs",
    .parse = count_between<1, 1'000'000'000>,
    .kind = AxisKind::setting};

/// The factor of `--slower-than`.
struct Slowdown {
  static Slowdown parse(std::string_view text);
  [[nodiscard]] Value stored() const { return factor; }

  double factor = 1;
};

inline constexpr Axis<Slowdown> slower_than{
    .name = "slower-than",
    .placeholder = "FACTOR",
    .help = "A link is slow from this many times the best links' time",
    .default_text = "1.2",
    .parse = Slowdown::parse,
    .kind = AxisKind::setting};

/// An end of a link: a host's name, "HOST/NIC", or on one host a rank.
inline constexpr Axis<Value> link_from{.name = "from",
                                       .parse = [](std::string_view text) { return Value(text); },
                                       .kind = AxisKind::label};
inline constexpr Axis<Value> link_to{
    .name = "to", .parse = link_from.parse, .kind = AxisKind::label};

}  // namespace wirelap::axes

namespace wirelap::detail::links_test {

// The axes below identify a round, which measures several links at once. A round's own row is kept
// only if the round could not be measured.

inline constexpr Axis<std::uint64_t> link_round{
    .name = "round", .parse = count_between<0, 1'000'000'000>, .kind = AxisKind::label};

enum class LinkDirection : unsigned char { up, down };
inline constexpr Axis<LinkDirection> link_direction{
    .name = "way", .placeholder = "up|down", .kind = AxisKind::label};

/// The suspect links that a trial measures again, with no other traffic.
inline constexpr Axis<axes::Pairs> link_alone{
    .name = "alone", .parse = axes::Pairs::parse, .kind = AxisKind::label};
/// The sound link that the case measures instead of the suspects, for comparison with them.
inline constexpr Axis<axes::Pairs> link_beside{
    .name = "beside", .parse = axes::Pairs::parse, .kind = AxisKind::label};

}  // namespace wirelap::detail::links_test
