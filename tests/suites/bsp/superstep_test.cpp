#include <wirelap/suites/bsp.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("a misuse of BSP is an error that names it") {
  const auto misuse = [](const std::function<void(bsp::Superstep&, bsp::Bytes, int)>& calls) {
    sim::run(2, {}, [&](auto& backend) {
      const auto staging = backend.allocate(256);
      std::array<std::byte, 8> area{};
      bsp::Process process(backend.net(), staging->buffer());
      process.push_reg(area);
      backend.net().run(process.sync());
      calls(process, area, backend.net().rank());
      backend.net().run(process.sync());
    });
  };
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto area, int) { bsp.put(1, area, area.data(), 1); }),
                    says("8 bytes at 1 of an area of 8"));
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto area, int) { bsp.send(2, {}, area); }),
                    says("no rank 2"));
  CHECK_THROWS_WITH(misuse([](auto& bsp, auto, int rank) { bsp.set_tagsize(rank == 0 ? 4 : 8); }),
                    says("collective"));
}

}  // namespace wirelap::test
