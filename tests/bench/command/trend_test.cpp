#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// A real launch with two cases.
json launch_for_history(const Sandbox& box) {
  box.output_of("wirelap run latency --op send --backend mpi --sizes 8 -o seed.json" + brief);
  return box.read_json("seed.json");
}

/// `launch` on a day of March 2026, with its first case's time.
json on_day(json launch, int day, double time) {
  launch["context"]["date"] =
      (day < 10 ? "2026-03-0" : "2026-03-") + std::to_string(day) + "T02:00:00Z";
  for (json& row : launch["results"]) row["metrics"]["time"]["value"] = 1e-6 + day * 1e-10;
  launch["results"][0]["metrics"]["time"]["value"] = time + day * 1e-10;
  return launch;
}

}  // namespace

TEST_CASE("trend names the date of a step, and what changed then", "[history]") {
  const Sandbox box;
  json launch = launch_for_history(box);
  // The names are in another order than the dates.
  for (int day = 1; day <= 8; ++day) {
    launch["context"]["kernel_release"] = day < 6 ? "6.1" : "<b>6.8";
    launch["context"]["load_average"] = day;
    box.write("nightly/" + std::to_string(day * 3 % 8) + ".json",
              on_day(launch, day, day < 6 ? 1e-6 : 30e-6).dump());
  }
  box.write("nightly/copy.json", box.read("nightly/3.json"));
  box.write("nightly/README", "notes");
  const Outcome outcome =
      box.run("wirelap trend nightly -o nightly/t.json -o t.html -o t.csv -o t.md");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("▁▁▁▁▁███") && says("worse since 2026-03-06") &&
                              says("30.0 times worse") && says("kernel_release") &&
                              !says("load_average") && says("is in line") &&
                              says("MISS: 1 of 2 cases is worse than before."));
  const json change = box.read_json("nightly/t.json")["cases"][0]["changes"].at(0);
  CHECK(change["date"] == "2026-03-06T02:00:00Z");
  CHECK(change["context"] == json{"kernel_release: 6.1 -> <b>6.8"});
  CHECK(occurrences(box.read("t.html"), "<figure>") == 2);
  CHECK_THAT(box.read("t.html"), says(">2026-03-01<") && !says("<b>"));
  CHECK(occurrences(box.read("t.csv"), "\n2026-03-0") == 16);
  CHECK(box.run("wirelap trend nightly").out == outcome.out);
  CHECK(box.run("wirelap trend nightly/3.json nightly/6.json nightly/1.json").code == 0);
  check_refusal("wirelap trend nightly -o nightly/3.json", "would overwrite", box);

  box.write("nightly/7.json", on_day(launch, 5, 1e-6).dump());
  CHECK_THAT(box.run("wirelap trend nightly").out, says("Changed one launch earlier"));
}

TEST_CASE(
    "trend fails on a latest launch that has failed or is cut short, and not on an earlier one",
    "[history]") {
  const Sandbox box;
  const json launch = launch_for_history(box);
  json failed = launch;
  failed["results"][0].update({{"status", "failed"}, {"reason", "no route"}});
  json cut = launch;
  cut["complete"] = false;
  box.write("h/1.json", on_day(launch, 1, 1e-6).dump());
  box.write("h/2.json", on_day(failed, 2, 1e-6).dump());
  Outcome outcome = box.run("wirelap trend h");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("failed since 2026-03-02") && says("no route"));
  box.write("h/3.json", on_day(cut, 3, 1e-6).dump());
  outcome = box.run("wirelap trend h");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("MISS: the results are incomplete"));
  box.write("h/4.json", on_day(launch, 4, 1e-6).dump());
  CHECK(box.run("wirelap trend h").code == 0);

  json undated = launch;
  undated["context"].erase("date");
  box.write("h/5.json", undated.dump());
  check_refusal("wirelap trend h", "h/5.json: the launch has no date", box);
  box.output_of("mkdir empty");
  check_refusal("wirelap trend empty", "no .json file of results in empty", box);
  check_refusal("wirelap trend absent", "cannot read 'absent'", box);
}

TEST_CASE("each campaign's folder is one point of a trend, for each variant and job", "[history]") {
  const Sandbox box;
  box.write(
      "c.toml",
      "launches = 2\n[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\n[[job]]\nname = 'pair'\n"
      "run = 'latency --op send --backend ofi:shm --mode blocking --sizes 8" +
          brief + "'\n");
  for (const std::string night : {"mon", "tue"})
    box.output_of("wirelap campaign c.toml --output-dir h/" + night);
  CHECK(box.run("wirelap trend h -o t.csv").code <= 1);
  for (const char* job : {",a/pair,", ",b/pair,"}) CHECK(occurrences(box.read("t.csv"), job) == 2);

  // A night without any results is the worst, and a sound one after it mends that.
  box.write("dead.toml", box.read("c.toml") + "launcher = 'false'\n");
  CHECK(box.run("wirelap campaign dead.toml --output-dir h/wed").code == 1);
  const Outcome outcome = box.run("wirelap trend h");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("h/wed/a/pair: the job has no results") && !says("in line"));
  box.output_of("touch -d 2020-01-01 h/wed");
  CHECK_THAT(box.run("wirelap trend h").out, !says("incomplete"));
}

TEST_CASE("trend tells which launch is out of line, and when nothing was compared", "[history]") {
  const Sandbox box;
  json launch = launch_for_history(box);
  box.write("h/1.json", on_day(launch, 1, 1e-6).dump());
  box.write("h/2.json", on_day(launch, 2, 20e-6).dump());
  for (json& row : launch["results"]) row["bytes"] = 16;
  box.write("h/3.json", on_day(launch, 3, 1e-6).dump());
  CHECK_THAT(box.run("wirelap trend h").out,
             says("some cases, of 2026-03-02, is out of line") &&
                 says("of 2026-03-03, has no case that an earlier one has"));
}

}  // namespace wirelap::test
