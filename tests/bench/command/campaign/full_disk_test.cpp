#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Runs a campaign of one launch on a small disk, and resumes it once there is room again. In the
/// first attempt the launch's command is `attempt`, in which `fill` takes all the room.
void fill_and_resume(const Sandbox& box, const std::string& attempt,
                     const std::string& options = "") {
  box.write("c.toml",
            "launches = 1\n[[job]]\nname = 'pair'\nlauncher = 'bash launcher.sh " WIRELAP_MPIRUN
            " -n 2'\nrun = 'latency --op send --backend mpi --mode blocking --sizes 1K" +
                brief + options + "'\n");
  box.write("launcher.sh", R"(
    echo >>launched
    fill() { cat /dev/zero >disk/filler 2>/dev/null || true; }
    spoiled() { SPOIL='1 1' LD_PRELOAD=)" WIRELAP_BUILD R"(/tests/libspoiling_mpi.so "$@"; }
    [[ -e first ]] && exec "$@"
    )" + attempt);
  box.write("both.sh", R"(
    mkdir disk && mount -t tmpfs -o size=1m none disk || exit
    campaign() { wirelap campaign c.toml --output-dir disk/out; }
    campaign 2>errors; echo $? >first
    rm disk/filler
    campaign; echo $? >second
    cp disk/out/default/pair/1.json .)");
  box.output_of("unshare --mount bash both.sh");
  CHECK(box.read("first") == "1\n");
  CHECK_THAT(box.read("errors"), says("No space left on device") && says("resumes the campaign"));
}

}  // namespace

TEST_CASE("a launch that finished as the disk filled up is kept", "[full-disk]") {
  // In the second, the launch finds no room for its table either.
  const std::string attempt = GENERATE(R"("$@"; fill)", R"("$@"; fill; cat /dev/zero)");
  const Sandbox box;
  fill_and_resume(box, attempt);
  CHECK(box.read("second") == "0\n");
  CHECK(box.read("launched") == "\n");
  CHECK(box.read_json("1.json")["complete"] == true);
}

TEST_CASE("a full disk does not turn a launch's failure into success", "[full-disk]") {
  const Sandbox box;
  fill_and_resume(box, R"("$@"; code=$?; fill; exit $code)", " --sizes 2G --strict");
  CHECK(box.read("second") == "1\n");
  CHECK(box.read("launched") == "\n");
}

TEST_CASE("wrong data is not launched again, whether or not its row found room", "[full-disk]") {
  const std::string attempt = GENERATE(R"(spoiled "$@"; fill; exit 1)", R"(fill; spoiled "$@")");
  const Sandbox box;
  fill_and_resume(box, attempt);
  CHECK(box.read("second") == "1\n");
  CHECK(box.read("launched") == "\n");
  CHECK_THAT(box.read_json("1.json")["context"]["failure"].get<std::string>(), says("wrong data"));
}

TEST_CASE("a sound launch that found no room for its rows is made again", "[full-disk]") {
  const Sandbox box;
  fill_and_resume(box, R"(fill; "$@")");
  CHECK(box.read("second") == "0\n");
  CHECK(box.read("launched") == "\n\n");
}

}  // namespace wirelap::test
