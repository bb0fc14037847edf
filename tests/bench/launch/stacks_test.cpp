// wirelap on other vendors' libraries, which take the place of those that it was built with.

#include "support/hosts.hpp"

namespace wirelap::test {
namespace {

void check_on_stack(const std::string& stack, int hosts, const std::string& script) {
  const Outcome outcome = among_hosts(Sandbox(std::chrono::minutes(10)), hosts, script, stack);
  CAPTURE(script, outcome.out, outcome.err);
  CHECK(outcome.code == 0);
}

}  // namespace

TEST_CASE("psm3 conforms and runs every test, within a host and between hosts", "[psm3]") {
  const std::string cases = " $BUILD/tests/rank-tests --order decl '[real-provider]'\n";
  const std::string is_psm3 = "on h1 wirelap info | grep '^  psm3 '\n";
  check_on_stack("psm3", 1,
                 is_psm3 + "WIRELAP_TEST_RANKS=3 on h1" + cases +
                     "on h1 env -u HOST_COUNT $SOURCE/tests/short_pass.sh wirelap --backend ofi");
  check_on_stack("psm3", 2,
                 is_psm3 + "RANKS_PER_HOST=2 across" + cases +
                     ". $SOURCE/tests/short_pass.sh wirelap --backend ofi");
}

TEST_CASE("psm3 over TCP does not stall on a reply that follows an unexpected message", "[psm3]") {
  check_on_stack("psm3", 2,
                 "across wirelap run overlap --backend ofi --op put --sizes 8000 --work 5us "
                 "--samples 1 --iterations 400 --timeout 10s -o r.json\n"
                 "grep -i PSM3_TCP_SHRTBUF_SIZE r.json");
}

TEST_CASE("Open MPI 5 runs every test between hosts", "[open-mpi-5]") {
  check_on_stack("open-mpi-5", 2,
                 "on h1 wirelap info | grep 'Open MPI v5'\n. $SOURCE/tests/short_pass.sh wirelap "
                 "--backend 'mpi,ofi:tcp;ofi_rxm'");
}

TEST_CASE("the pack for GPUs runs its checks with no network, and goes on after a failure",
          "[gpu-pack]") {
  const Sandbox box(std::chrono::minutes(10));
  box.output_of("$SOURCE/cmake/gpu/pack.sh $BUILD");
  box.output_of("tar xf wirelap-gpu-check.tar.gz");
  const auto check = [&](const std::string& variables, const std::string& names) {
    // Open MPI's own CUDA component needs more of the driver than the imitation has.
    return box.run("unshare --net sh -c 'ip link set lo up; exec \"$@\"' sh " + with_device_mpi +
                   "OMPI_MCA_opal_cuda_support=false " + variables +
                   " wirelap-gpu-check/check log '" + names + "'");
  };
  const Outcome good =
      check("", "info|ob1 messages|ucx put and get|shm messages|fixture|no device");
  CAPTURE(box.read("log"));
  CHECK(good.code == 0);
  CHECK_THAT(good.out, says("5 passed, 2 skipped, 0 failed"));
  CHECK_THAT(box.read("log"),
             says("this libfabric takes no cuda memory") && says("this UCX takes no cuda memory"));
  CHECK_THAT(box.read("log"), says("Open MPI v5") && says("Data verified in"));
  const Outcome bad = check("STAGING_MPI=pretends", "ob1 messages|no device");
  CHECK(bad.code == 1);
  CHECK_THAT(bad.out, says("1 passed, 0 skipped, 1 failed"));
  CHECK_THAT(box.read("log"), says("the host touched device memory"));
}

}  // namespace wirelap::test
