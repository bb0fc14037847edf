// Tests the build's check of includes. A room is a source folder, such as core/plan. The rooms are
// ordered, and a file may include only from its own room and from earlier ones.

#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Returns the build's error for a tree in which `file` includes `header`, or "" if there is none.
std::string objection(const std::string& file, const std::string& header) {
  const Sandbox box;
  for (const char* other :
       {"core/base/words.hpp", "core/plan/include/wirelap/measure/plan.hpp",
        "core/measure/sampler.hpp", "backends/mpi/include/wirelap/mpi/transport.hpp",
        "suites/flood/axes.hpp", "bench/verdicts/compare.hpp", "bench/reports/grid.hpp"}) {
    box.write(other, "#pragma once\n");
  }
  box.write(file, "#include " + header + "\n");
  const Outcome outcome = box.run("cmake -DSOURCE=$PWD -P $BUILD/check_rooms.cmake 2>&1 | xargs");
  CHECK((box.run("cmake -DSOURCE=$PWD -P $BUILD/check_rooms.cmake").code == 0) ==
        (outcome.out == "\n"));
  return outcome.out.substr(0, outcome.out.size() - 1);
}

}  // namespace

TEST_CASE("a file may include from its own room, and from those before it", "[rooms]") {
  CHECK(objection("core/plan/a.cpp", "\"base/words.hpp\"") == "");
  CHECK(objection("core/plan/a.cpp", "<wirelap/measure/plan.hpp>") == "");
  CHECK(objection("suites/links/a.cpp", "<wirelap/suites/tests/flood/axes.hpp>") == "");
  CHECK(objection("bench/reports/a.cpp", "\"verdicts/compare.hpp\"") == "");
  CHECK(objection("bench/embed/a.cpp", "<wirelap/mpi/transport.hpp>") == "");
  CHECK(objection("backends/ofi/a.cpp", "<rdma/fabric.h>") == "");
}

TEST_CASE("the build refuses an include that points back", "[rooms]") {
  CHECK_THAT(objection("core/plan/a.cpp", "\"measure/sampler.hpp\""),
             says("core/measure comes after core/plan"));
  CHECK_THAT(objection("core/job/a.hpp", "<wirelap/measure/plan.hpp>"),
             says("core/plan comes after core/job"));
  CHECK_THAT(objection("core/measure/a.cpp", "\"reports/grid.hpp\""),
             says("bench/reports comes after core/measure"));
  CHECK_THAT(objection("suites/parts/a.cpp", "<wirelap/suites/tests/flood/axes.hpp>"),
             says("suites/flood comes after suites/parts"));
  CHECK_THAT(objection("bench/verdicts/a.cpp", "\"reports/grid.hpp\""),
             says("bench/reports comes after bench/verdicts"));
}

TEST_CASE("the build refuses a back end's headers, and ways round the rooms", "[rooms]") {
  CHECK_THAT(objection("backends/mpi/a.cpp", "<rdma/fabric.h>"), says("belongs to backends/ofi"));
  CHECK_THAT(objection("suites/flood/test.hpp", "<mpi.h>"), says("belongs to backends/mpi"));
  for (const char* file : {"suites/flood/a.cpp", "backends/ofi/a.cpp"})
    CHECK_THAT(objection(file, "<wirelap/mpi/transport.hpp>"), says("only bench may know"));
  CHECK_THAT(objection("core/base/a.cpp", "\"../measure/sampler.hpp\""), says("a path with .."));
  CHECK_THAT(objection("core/extra/a.cpp", "<vector>"), says("lies in no room"));
}

}  // namespace wirelap::test
