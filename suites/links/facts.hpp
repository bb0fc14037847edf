#pragma once

#include <wirelap/suites/facts.hpp>

#include "axes.hpp"

namespace wirelap::facts {

inline constexpr Fact<std::uint64_t> rounds{axes::rounds.name};
/// How many rails a map of NICs has. A rail is every host's first NIC, or its second, and so on.
inline constexpr Fact<std::uint64_t> rails{"rails"};
/// How many NICs those rails have together.
inline constexpr Fact<std::uint64_t> nics{"nics"};
/// The link's rail, where there are several.
inline constexpr Fact<std::uint64_t> rail{"rail"};
/// How many hosts, NICs or ranks the link's rail has.
inline constexpr Fact<std::uint64_t> ends{"ends"};
/// Whether the link was judged slow. A run that did not finish lacks this fact.
inline constexpr Fact<bool> slow{"slow"};
/// The link is no slower than others that join two groups of hosts, as on different switches.
inline constexpr Fact<bool> far{"far"};
/// The factor of `--slower-than`.
inline constexpr Fact<double> slower_than{"slower_than"};
/// In which follow-up the row's trial was, counted from 0.
inline constexpr Fact<std::uint64_t> trial{"trial"};
/// Some ranks of the job share cores.
inline constexpr Fact<bool> oversubscribed{"oversubscribed"};
/// The link's two ranks are bound to one processor.
inline constexpr Fact<bool> one_core{"one_core"};

}  // namespace wirelap::facts
