#pragma once

#include "support/catch.hpp"
#include "support/other_tool.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;
using Tool = OtherTool;

inline std::vector<Row> replay(int ranks, const sim::Model& model, const std::string& trace,
                               Settings::Text options = {}) {
  options.insert({{"trace", trace}, {"samples", "1"}});
  return sim::measure(ranks, model, "replay", options);
}

/// Each step is an exchange, 1 us of unpacking, an allreduce, and then 99 us of work.
inline void write_solver(Tool& tool, int steps) {
  for (const int rank : {0, 1}) {
    tool.call(rank, "MPI_Init", {}, 1s);
    for (int step = 0; step < steps; ++step) {
      tool.call(rank, "MPI_Sendrecv",
                {Tool::send(1 - rank, 20'000), Tool::receive(1 - rank, 20'000)}, 0us);
      tool.work(rank, 1us);
      tool.call(rank, "MPI_Allreduce", {Tool::collective(OTF2_COLLECTIVE_OP_ALLREDUCE, 8, 8)}, 0us);
      tool.work(rank, 99us);
    }
    tool.call(rank, "MPI_Finalize", {}, 1s);
  }
}

}  // namespace wirelap::test
