#include <algorithm>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("a grid is as square as it can be, and its neighbours are each other's") {
  const auto extents = [](int ranks, std::size_t dimensions) {
    const Torus grid(0, ranks, dimensions);
    return std::vector(grid.extents().begin(), grid.extents().end());
  };
  CHECK(extents(72, 2) == std::vector{9, 8});
  CHECK(extents(12, 3) == std::vector{3, 2, 2});
  CHECK(extents(7, 2) == std::vector{7, 1});
  CHECK(std::ranges::equal(Torus(0, 12, 2).neighbors(), std::array{9, 3, 2, 1}));
  CHECK(std::ranges::equal(Torus(0, 2, 2).neighbors(), std::array{1}));
  for (std::size_t dimensions = 1; dimensions <= Torus::most_dimensions; ++dimensions) {
    const int ranks = 36;
    for (int rank = 0; rank < ranks; ++rank) {
      const Torus grid(rank, ranks, dimensions);
      for (std::size_t index = 0; const int other : grid.neighbors()) {
        CHECK(Torus(other, ranks, dimensions).neighbors()[grid.opposite(index++)] == rank);
      }
    }
    CHECK(faults_of(sim::measure(ranks, {.buffers = false}, "latency",
                                 briefly({{"op", "neighbor-alltoall"},
                                          {"sizes", "8"},
                                          {"dims", std::to_string(dimensions)}}))) == "");
  }
}

}  // namespace wirelap::test
