#pragma once

// The tests declare these two as well. A back end may not include their header, and core may not
// name their options.

#include <wirelap/results/facts.hpp>

namespace wirelap::facts::mpi {

enum class Confirmed : unsigned char { flush, local };
inline constexpr Fact<Confirmed> completion{.name = "completion", .spellings = "flush|local"};

enum class Algorithm : unsigned char { native, portable };
inline constexpr Fact<Algorithm> algorithm{.name = "algorithm", .spellings = "native|portable"};

}  // namespace wirelap::facts::mpi
