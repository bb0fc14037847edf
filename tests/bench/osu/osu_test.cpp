#include <iterator>
#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("OSU's flags give OSU's columns", "[osu]") {
  const Sandbox box;
  std::filesystem::create_symlink(WIRELAP_BIN "/wirelap", box.path() / "osu_latency");
  const Outcome reframe = box.run("$MPIRUN -n 2 ./osu_latency -m 8 -x 10 -i 1000 -c D D");
  CHECK(reframe.code == 0);
  CHECK(
      reframe.out.starts_with("# wirelap, with the method of osu_latency\n# Size       Avg "
                              "Latency(us)        Validation\n1  "));
  const std::string last = reframe.out.substr(reframe.out.find("\n8 ") + 1);
  CHECK(last.size() == 10 + 18 + 18 + 1);
  CHECK(last.ends_with(" Pass\n"));
  CHECK(std::stod(last.substr(10)) > 0);

  for (const auto& [arguments, heading] : std::vector<std::pair<std::string, std::string>>{
           {"bw --backend ofi -W 4 -b multiple -o bw.json", "# Size      Bandwidth (MB/s)\n"},
           {"bibw -c", "Bandwidth (MB/s)        Validation\n"},
           {"mbw_mr -n 4", "MB/s        Messages/s\n"},
           {"put_latency -s flush", "# Size          Latency (us)\n"},
           {"acc_latency -s fence -w create", "Latency (us)\n"},
           {"bibw_persistent", "Bandwidth (MB/s)\n"},
           {"multi_lat -n 4", "Avg Latency(us)\n"},
           {"neighbor_alltoall -n 3 -N cart:1:1", "Avg Latency(us)\n"},
           {"put_bibw -o put.json", "Bandwidth (MB/s)\n"},
           {"get_bw", "Bandwidth (MB/s)\n"},
           {"allreduce -f -n 3",
            "Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations\n"},
           {"barrier -z", "#  Avg Latency(us)  P50 Tail Lat(us)"},
           {"ibcast -t 2",
            "Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)\n"}}) {
    const Outcome outcome = box.run("wirelap osu " + arguments + " -m 4:16 -i 3 -x 1");
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.code == 0);
    CHECK_THAT(outcome.out, says(heading));
    CHECK(occurrences(outcome.out, "\n") == (arguments.starts_with("barrier") ? 3 : 5));
  }
  CHECK(box.read_json("bw.json")["results"][0]["resolved"]["iterations"] == 3 * 4);
  CHECK_THAT(box.run("wirelap osu fop_latency -c").out, says("\n8  ") && says("Pass\n"));
  CHECK(box.read_json("put.json")["results"][0]["params"] ==
        json{{"bidirectional", true}, {"rma-sync", "pscw"}, {"wait", "native"}, {"window", 64}});
  check_refusal("wirelap osu get_latency -s flush_local", "only for put and accumulate");
  check_refusal("wirelap osu latency -d cuda", "does not support '-d'");
  check_refusal("wirelap osu latncy", "did you mean 'latency'");
  check_refusal("wirelap osu bw -n 3", "exactly two ranks");
}

TEST_CASE("OSU's columns stay apart, and hold what OSU's could", "[osu]") {
  const auto last_line = [](const std::string& arguments) {
    const std::string table = Sandbox().output_of("wirelap osu " + arguments);
    std::istringstream line(table.substr(table.rfind('\n', table.size() - 2)));
    return std::vector<std::string>(std::istream_iterator<std::string>(line), {});
  };
  const auto tails = last_line("latency -z -i 10 -m 1");
  REQUIRE(tails.size() == 5);
  CHECK(std::stod(tails[4]) >= std::stod(tails[3]));
  CHECK(last_line("iallreduce -m 4:4 -i 1").at(4) == "nan");
  const double overlap = std::stod(last_line("iallreduce -m 4:4").at(4));
  CHECK((overlap >= 0 && overlap <= 100));
}

}  // namespace wirelap::test
