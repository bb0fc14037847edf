#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// A bare number, which every version of Google Benchmark takes.
const std::string short_time = " --benchmark_min_time=0.001 --benchmark_color=false";

}  // namespace

TEST_CASE("wirelap-gbench runs cases on two and three ranks, with one report", "[embedding]") {
  const Sandbox box;
  const std::string launch = GENERATE("wirelap-gbench", "$MPIRUN -n 3 wirelap-gbench");
  const Outcome outcome = box.run(
      launch + short_time +
      " --sizes 8 --max-h 1 --benchmark_repetitions=2 --benchmark_out=g.json --benchmark_filter='"
      "^(latency/send|flood/put|overlap/bcast|stress/exchange|datatype/vector|bsp/get)/.*/"
      "nonblocking'");
  CAPTURE(outcome.err);
  REQUIRE(outcome.code == 0);
  CHECK(occurrences(outcome.out, "latency/send/mpi/nonblocking/8/manual_time_mean") == 1);
  CHECK_THAT(outcome.out, says("skipped: the ofi back end has no 'vector'"));
  std::map<std::string, json> runs;
  const json report = box.read_json("g.json");
  for (const json& run : report["benchmarks"]) runs[run["name"].get<std::string>()] = run;
  const json& flood = runs["flood/put/ofi:shm/nonblocking/8/manual_time"];
  CHECK(flood["bytes_per_second"].get<double>() ==
        Approx(flood["bandwidth"].get<double>()).epsilon(0.01));
  CHECK(flood["items_per_second"].get<double>() ==
        Approx(1e9 / flood["real_time"].get<double>()).epsilon(0.01));
  CHECK(runs["overlap/bcast/mpi/nonblocking/8/manual_time"].contains("comm_time"));
  CHECK(runs.contains("bsp/get/mpi/nonblocking/h:1/series:count/manual_time"));
}

TEST_CASE("no flag or variable hangs the benchmarks", "[embedding]") {
  const Outcome listed =
      Sandbox().run("wirelap-gbench latency --op send --sizes 8 --benchmark_list_tests");
  CHECK(listed.code == 0);
  CHECK(occurrences(listed.out, "\n") == 4);
  check_refusal("wirelap-gbench --benchmark_enable_random_interleaving", "random interleaving");
  check_refusal("BENCHMARK_ENABLE_RANDOM_INTERLEAVING=1 $MPIRUN -n 2 wirelap-gbench",
                "random interleaving");
  check_refusal("$MPIRUN -n 1 wirelap-gbench : -n 1 env BENCHMARK_FILTER=x wirelap-gbench",
                "BENCHMARK_FILTER=x");
  check_refusal("wirelap-gbench --benchmark_out=missing/g.json", "cannot write");
  check_refusal("wirelap-gbench --benchmark_fliter=x", "does not know");
}

TEST_CASE("fixtures work on a program's own communicator, and one rank's trouble ends cleanly",
          "[embedding]") {
  const Sandbox box;
  const std::string command =
      "$MPIRUN -n 3 awkward-benchmarks" + short_time + " --benchmark_filter=";
  const Outcome good = box.run(command + "'ordinary|good' --backend ofi");
  CHECK(good.code == 0);
  CHECK(occurrences(good.out, "ordinary") == 1);
  CHECK(occurrences(good.out, "ranks=2 ofi:shm nonblocking") == 2);
  const Outcome skipping = box.run(command + "skips");
  CHECK(skipping.code == 1);
  CHECK_THAT(skipping.out, says("rank 1 skipped"));
  const Outcome throwing = box.run(command + "throws");
  CHECK(throwing.code != 0);
  CHECK_THAT(throwing.err, says("rank 1, in Plain/throws: out of luck"));
}

TEST_CASE("the examples do what they say", "[embedding]") {
  const Sandbox box;
  const Outcome halo = box.run("example-halo -n 3" + short_time);
  CHECK(halo.code == 0);
  CHECK(occurrences(halo.out, "ranks=3") == 2 * 2 * 3);
  CHECK_THAT(halo.out, says("Halo/ring/ofi/blocking/512/manual_time"));
  const Outcome shift =
      box.run("example-new-operation run latency flood overlap --op shift --sizes 4K -n 3" + brief);
  CHECK_THAT(shift.out, says("12 rows: 12 ok, 0 skipped, 0 failed. All data verified."));
  CHECK(box.run("example-asio-bridge -n 4").out ==
        "mpi: the ranks sum to 6\nofi: the ranks sum to 6\n");
}

TEST_CASE("the installed tree can be moved, and serves programs, consumers and packages",
          "[package]") {
  const Sandbox box;
  box.output_of("cmake --install $BUILD --prefix first");
  box.output_of("mv first moved");
  CHECK(box.run("grep -rlF -e $SOURCE -e $PWD/first moved --include='*.cmake' --include='*.hpp'")
            .out == "");
  CHECK_THAT(box.output_of("moved/bin/wirelap run --sizes 8" + brief), says("24 ok"));

  // The examples, and each public header alone.
  box.output_of(
      "cmake -S $SOURCE/tests/consumer -B installed -G Ninja -DCMAKE_PREFIX_PATH=$PWD/moved");
  box.output_of("cmake --build installed");
  CHECK_THAT(box.output_of("installed/examples/example-halo --benchmark_filter=/64/" + short_time),
             says("ranks=2"));

  box.output_of("cpack --config $BUILD/CPackConfig.cmake -B packages");
  if (occurrences(box.output_of("wirelap info"), "launcher /usr/bin/") > 0) {
    CHECK_THAT(box.output_of("dpkg-deb --field packages/*.deb Depends"),
               says("libfabric1") && says("libhwloc") && says("mpi"));
  }
  CHECK_THAT(box.output_of("tar tf packages/*.tar.gz"),
             says("bin/wirelap-gbench") && says("wirelap-config.cmake"));
}

TEST_CASE("FetchContent brings the libraries, without the tests or the flags", "[package]") {
  const Sandbox box;
  box.write("commit.sh", R"(set -e
    mkdir repository
    cd "$1"
    cp -r CMakeLists.txt cmake core backends suites bench tests "$OLDPWD/repository"
    cd "$OLDPWD/repository"
    git init -q -b main . && git add . && git -c user.name=test -c user.email=test@localhost commit -qm copy)");
  REQUIRE(box.run("bash commit.sh $SOURCE").code == 0);
  // Without MPI, so this is also a build that has to start its own ranks.
  const Outcome configured = box.run(
      "cmake -S $SOURCE/tests/consumer -B fetched -G Ninja -DFETCH_FROM=file://$PWD/repository "
      "-DWIRELAP_MPI=OFF "
      "-DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
      "-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON "
      "-DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON");
  CAPTURE(configured.err);
  REQUIRE(configured.code == 0);
  REQUIRE(box.run("cmake --build fetched --target example-new-operation").code == 0);
  for (const json& entry : box.read_json("fetched/compile_commands.json")) {
    const std::string command = entry["command"];
    CHECK(occurrences(command, "_test.cpp") == 0);
    if (occurrences(command, "example-") > 0) CHECK(occurrences(command, " -W") == 0);
  }
  const Outcome run =
      box.run("fetched/examples/example-new-operation run --op shift,put --sizes 8 -n 3" + brief);
  CHECK(run.code == 0);
  CHECK_THAT(run.out, says("8 ok") && says("ofi:shm") && says("debug build"));
  CHECK(occurrences(box.run("ldd fetched/examples/example-new-operation").out, "libmpi") == 0);
}

}  // namespace wirelap::test
