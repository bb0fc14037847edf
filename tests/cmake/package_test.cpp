#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("the installed tree can be moved, and serves programs, consumers and packages",
          "[package]") {
  const Sandbox box;
  box.output_of("cmake --install $BUILD --prefix first");
  box.output_of("mv first moved");
  CHECK(box.run("grep -rlF -e $SOURCE -e $PWD/first moved --include='*.cmake' --include='*.hpp'")
            .out == "");
  CHECK_THAT(box.output_of("moved/bin/wirelap run --sizes 8" + brief), says("24 ok"));

  // A link for each of OSU's programs, and a real one stays.
  const std::string links = "moved/libexec/osu-micro-benchmarks/mpi";
  CHECK(box.output_of("find " + links + " -type l -printf '%f\\n' | sort") ==
        box.output_of("wirelap osu --help | sed -n '/^  PROGRAM/,/^$/ p' | grep -oE '[a-z_]+' | "
                      "sed 's/^/osu_/' | sort"));
  CHECK_THAT(box.output_of(links + "/pt2pt/persistent/osu_bw_persistent -v"),
             says("Bandwidth Persistent"));
  CHECK_THAT(box.output_of("moved/libexec/imb/IMB-MPI1 -h"), says("-msglog"));
  box.write("other/libexec/imb/IMB-MPI1", "real");
  box.output_of("cmake --install $BUILD --prefix other");
  CHECK(box.read("other/libexec/imb/IMB-MPI1") == "real");

  // The examples, and every public header.
  box.output_of(
      "cmake -S $SOURCE/tests/cmake/consumer -B installed -G Ninja -DCMAKE_PREFIX_PATH=$PWD/moved");
  box.output_of("cmake --build installed");
  CHECK_THAT(box.output_of("installed/examples/example-halo --benchmark_filter=/64/" + short_time),
             says("ofi:shm nonblocking"));
  box.output_of("diff -r $SOURCE/bench/examples moved/share/doc/wirelap/bench/examples");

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
  const Outcome configured = box.run(
      "cmake -S $SOURCE/tests/cmake/consumer -B fetched -G Ninja "
      "-DFETCH_FROM=file://$PWD/repository "
      "-DWIRELAP_MPI=OFF "
      "-DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
      "-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON "
      "-DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON");
  CAPTURE(configured.err);
  REQUIRE(configured.code == 0);
  for (const json& entry : box.read_json("fetched/compile_commands.json")) {
    const std::string command = entry["command"];
    CHECK(occurrences(command, "_test.cpp") == 0);
    if (occurrences(command, "example-") > 0) CHECK(occurrences(command, " -W") == 0);
  }
  // The smallest consumer. tests/bundle.sh builds all of wirelap without MPI, and runs it.
  CHECK(box.output_of("cmake --build fetched --target uses-core").find("wirelap_suites") ==
        std::string::npos);
  CHECK(box.output_of("fetched/uses-core") == "4096\n");
  box.output_of("cmake --build fetched --target example-new-operation -- -n");
}

}  // namespace wirelap::test
