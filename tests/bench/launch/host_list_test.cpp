#include "launch/slurm.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("the first host of a Slurm list is found", "[two]") {
  CHECK(cli::first_host_in("node7") == "node7");
  CHECK(cli::first_host_in("a,b[1-2]") == "a");
  CHECK(cli::first_host_in("n[008-011,020],gpu1") == "n008");
  CHECK(cli::first_host_in("r[3,5]n[01-16]-ib") == "r3n01-ib");
  for (const char* garbled : {"", "n[1", ",a"})
    CHECK_THROWS_WITH(cli::first_host_in(garbled), says("no list of hosts"));
}

}  // namespace wirelap::test
