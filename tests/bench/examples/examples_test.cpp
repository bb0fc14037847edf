#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("the examples do what they say", "[embedding]") {
  const Sandbox box;
  const Outcome halo = box.run("example-halo -n 3" + short_time);
  CHECK(halo.code == 0);
  CHECK(occurrences(halo.out, "/manual_time") == 2 * 2 * 3);
  CHECK_THAT(halo.out, says("Solver/step/ofi/blocking/4096/manual_time"));
  const Outcome shift =
      box.run("example-new-operation run latency flood overlap --op shift --sizes 4K -n 3" + brief);
  CHECK_THAT(shift.out, says("12 rows: 12 ok, 0 skipped, 0 failed. Data verified in "));
  CHECK(box.run("example-asio-bridge -n 4").out ==
        "mpi: the ranks sum to 6\nofi: the ranks sum to 6\n");
}

TEST_CASE("a program runs a plan twice on a communicator of its own", "[embedding]") {
  std::istringstream lines(Sandbox().output_of("$MPIRUN -n 3 example-own-session"));
  for (const char* window : {"1", "64", "1", "64"}) {
    std::string key;
    double bandwidth = 0;
    std::getline(lines >> std::ws, key, ':');
    lines >> bandwidth;
    lines.ignore(100, '\n');
    CHECK(key == std::string("flood send mpi nonblocking 4096 B window=") + window);
    CHECK(bandwidth > 0);
  }
}

TEST_CASE("a program's own session times out, and says when MPI has ended", "[embedding]") {
  const Outcome hung = Sandbox().run("$MPIRUN -n 2 awkward-sessions hang");
  CHECK(hung.code != 0);
  CHECK_THAT(hung.err, says("timeout: rank 0 saw no progress for 1 s"));
  CHECK_THAT(Sandbox().output_of("$MPIRUN -n 2 awkward-sessions"), says("call MPI_Init"));
}

}  // namespace wirelap::test
