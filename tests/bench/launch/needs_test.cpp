// The scripts that decide whether a test is skipped, on stand-ins for the programs that they probe.

#include "support/process.hpp"

namespace wirelap::test {
namespace {

constexpr int skip_code = 77;

/// Runs `command` under needs.sh, where the shell script `script` stands in for `program`.
Outcome with_stand_in(const std::string& program, const std::string& script,
                      const std::string& needs, const std::string& command = "echo ran") {
  const Sandbox box;
  for (const char* present : {"ip", "slurmctld", "slurmd", "srun"})
    box.write(std::string("bin/") + present, "#!/bin/sh\n");
  box.write("bin/" + program, "#!/bin/sh\n" + script + "\n");
  box.output_of("chmod -R +x bin");
  return box.run("PATH=$PWD/bin:$PATH $SOURCE/tests/support/needs.sh wirelap " + needs + " " +
                 command);
}

}  // namespace

TEST_CASE("another stack is a skip, and a probe or a test that fails is a failure", "[needs]") {
  const std::string version_4 = "echo 'mpi: Open MPI v4.1.4'";
  CHECK(with_stand_in("wirelap", version_4, "open-mpi,open-mpi-4").out == "ran\n");
  const Outcome other =
      with_stand_in("wirelap", "echo 'mpi: Open MPI v5.0.1'", "open-mpi,open-mpi-4");
  CHECK(other.code == skip_code);
  CHECK(other.out == "skipped: these tests need Open MPI 4\n");
  CHECK(with_stand_in("wirelap", "exit 1", "open-mpi-4").code == 1);
  CHECK(with_stand_in("wirelap", version_4, "open-mpi-4", "sh -c 'exit 77'").code == 1);
  CHECK(with_stand_in("wirelap", version_4, "open-mpi-3").code == 2);
}

TEST_CASE("test hosts that are not permitted are a skip, and broken ones a failure", "[needs]") {
  for (const char* need : {"hosts", "slurm"}) {
    CAPTURE(need);
    const Outcome refused = with_stand_in(
        "unshare", "echo 'unshare: unshare failed: Operation not permitted' >&2; exit 1", need);
    CHECK(refused.code == skip_code);
    CHECK_THAT(refused.err, says("need root"));
    const Outcome broken =
        with_stand_in("unshare", "echo 'unshare: unrecognized option' >&2; exit 1", need);
    CHECK(broken.code == 1);
    CHECK_THAT(broken.err, says("unrecognized option"));
    // Namespaces are permitted, and the hosts then fail to come up.
    CHECK(with_stand_in("unshare", "case \"$*\" in *--inside*) exit 1; esac", need).code == 1);
  }
}

}  // namespace wirelap::test
