#pragma once

#include <wirelap/results/fact.hpp>

namespace wirelap::detail::tune_test {

/// All candidates are screened, the good ones race, and the winners are confirmed.
enum class Stage : unsigned char { screen, race, confirm };

}  // namespace wirelap::detail::tune_test

namespace wirelap::facts {

/// The stage that a candidate's figures are from.
inline constexpr Fact<detail::tune_test::Stage> stage{.name = "stage",
                                                      .spellings = "screen|race|confirm"};
/// A rule names the candidate at this size.
inline constexpr Fact<bool> wins{"wins"};
/// Why no rule may name the algorithm.
inline constexpr Fact<std::string> withheld{"withheld"};

}  // namespace wirelap::facts
