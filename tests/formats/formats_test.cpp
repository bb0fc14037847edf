// Files of format version 1, which every later wirelap must read. Releases of wirelap wrote the
// results, the verdicts and the campaign's folder, so none of those files may ever change.
//
//   results/        Results whose command gives the same cases when it is run again.
//   other-results/  Results whose cases were found by measuring, or that came from other files.
//   own-results/    Results of tests and back ends that a program added, unknown to wirelap.
//   limits/         Clauses. Each file, checked on the results of its name, gave those verdicts/.
//   traces/         A trace of `wirelap record`, and its profile.
//   benchmarks/     Google Benchmark's JSON.
//   campaign/       A campaign's file, its folder with one failed launch, and what was made of it.

#include <algorithm>
#include <set>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

namespace fs = std::filesystem;

fs::path stored_file(const std::string& name) {
  return fs::path(WIRELAP_SOURCE "/tests/formats") / name;
}

std::vector<fs::path> files_in(const char* folder) {
  std::vector<fs::path> files;
  std::ranges::copy(fs::directory_iterator(stored_file(folder)), std::back_inserter(files));
  std::ranges::sort(files);
  REQUIRE(!files.empty());
  return files;
}

/// A later release may add keys, but it may change no value and lengthen no list.
void check_only_keys_added(const json& stored, const json& now) {
  for (const json& change : json::diff(stored, now)) {
    CAPTURE(change);
    CHECK((change["op"] == "add" && !change["path"].get<std::string>().ends_with("/-")));
  }
}

/// Each stored verdict is from under six launches, which its headline now adds.
void check_same_verdict(json stored, const json& now) {
  if (stored.contains("verdict")) {
    const std::string headline = stored["verdict"].get<std::string>() + "; provisional, from ";
    CHECK(now["verdict"].get<std::string>().starts_with(headline));
    stored.erase("verdict");
  }
  check_only_keys_added(stored, now);
}

void check_same_metrics(const json& stored, const json& now) {
  for (const auto& [name, metric] : stored.items()) {
    CAPTURE(name);
    REQUIRE(now.contains(name));
    CHECK(now[name]["unit"] == metric["unit"]);
    CHECK(now[name]["better"] == metric["better"]);
  }
}

/// Another MPI has other operations, so either row may be skipped where the other is not.
void check_same_case(const json& stored, const json& now) {
  for (const char* part : {"test", "op", "backend", "mode", "bytes", "ranks", "params"})
    REQUIRE(now[part] == stored[part]);
  CHECK(now["status"] != "failed");
  if (now["status"] == "ok" && stored["status"] == "ok") {
    CHECK(now["verified"] == stored["verified"]);
    check_same_metrics(stored["metrics"], now["metrics"]);
    REQUIRE(now["per_rank"].size() == stored["per_rank"].size());
    for (std::size_t rank = 0; rank < stored["per_rank"].size(); ++rank)
      check_same_metrics(stored["per_rank"][rank]["metrics"], now["per_rank"][rank]["metrics"]);
  }
}

void check_same_facts(const json& stored, const json& now) {
  const std::set<std::string> of_the_host{"oversubscribed", "one_sided"};
  const std::set<std::string> measured{
      "alone",        "cold_bytes", "group_stands_out", "precision_met", "slow", "slowest_group",
      "slowest_rank", "span",       "work_steps",       "worst_pattern"};
  REQUIRE(now["status"] == stored["status"]);
  for (const auto& [name, value] : stored["resolved"].items()) {
    CAPTURE(name);
    if (of_the_host.contains(name)) continue;
    REQUIRE(now["resolved"].contains(name));
    // Buffers that start where MPI's window does are aligned by chance.
    const bool by_chance = name == "align" && stored["params"].contains("rma-start");
    if (!measured.contains(name) && !by_chance) CHECK(now["resolved"][name] == value);
  }
}

/// Runs the command of each file in results/ again, and gives `check_row` each pair of rows.
void check_reruns(void (*check_row)(const json& stored, const json& now)) {
  int ok_in_both = 0;
  for (const fs::path& file : files_in("results")) {
    const Sandbox box;
    const json stored = box.read_json(file);
    const json& context = stored["context"];
    const std::string command = "$MPIRUN -n " + std::to_string(context["ranks"].size()) + " " +
                                context["command"].get<std::string>();
    CAPTURE(command);
    box.output_of(command);
    const json now = box.read_json(file.filename());
    REQUIRE(now["results"].size() == stored["results"].size());
    for (std::size_t row = 0; row < stored["results"].size(); ++row) {
      CAPTURE(row);
      check_row(stored["results"][row], now["results"][row]);
      if (stored["results"][row]["status"] == "ok" && now["results"][row]["status"] == "ok")
        ++ok_in_both;
    }
  }
  // Only rows that ran both times have their metrics compared.
  CHECK(ok_in_both > 0);
}

}  // namespace

TEST_CASE("results of format version 1 open whole", "[formats]") {
  const Sandbox box;
  for (const char* folder : {"results", "other-results", "own-results"}) {
    for (const fs::path& file : files_in(folder)) {
      CAPTURE(file);
      box.output_of("wirelap report " + file.string() + " -o r.json -o r.csv -o r.html");
      const json stored = box.read_json(file);
      CHECK(box.read_json("r.json") == stored);
      CHECK(occurrences(box.read("r.csv"), "\n") == 1 + stored["results"].size());
      CHECK_THAT(box.output_of("wirelap report " + file.string()),
                 says(std::to_string(stored["results"].size()) + " rows: "));
    }
  }
}

TEST_CASE("Google Benchmark's stored JSON gives the results that it gave", "[formats]") {
  const Sandbox box;
  for (const auto& [file, results] :
       {std::pair{"halo.json", "halo.json"}, {"flood.json", "flood-benchmarks.json"}}) {
    CAPTURE(file);
    box.output_of("wirelap report " + (stored_file("benchmarks") / file).string() + " -o r.json");
    check_only_keys_added(box.read_json(stored_file("other-results") / results),
                          box.read_json("r.json"));
  }
}

TEST_CASE("stored limits select the same rows, with the same verdicts", "[formats]") {
  const Sandbox box;
  for (const fs::path& limits : files_in("limits")) {
    CAPTURE(limits);
    fs::copy(limits, box.path());
    const std::string name = limits.stem().string() + ".json";
    const fs::path results =
        stored_file(fs::exists(stored_file("results") / name) ? "results" : "other-results") / name;
    const Outcome outcome = box.run("wirelap check " + results.string() + " --limits " +
                                    limits.filename().string() + " -o v.json");
    const json stored = box.read_json(stored_file("verdicts") / name);
    CHECK(outcome.code == (stored["pass"] == true ? 0 : 1));
    check_same_verdict(stored, box.read_json("v.json"));
  }
}

TEST_CASE("stored command lines give the same cases and metrics", "[formats]") {
  check_reruns(check_same_case);
}

TEST_CASE("on the libraries that they ran on, stored command lines give the same skips and facts",
          "[stored-libraries]") {
  check_reruns(check_same_facts);
}

TEST_CASE("a campaign's folder of format version 1 opens whole, with the same verdicts",
          "[formats]") {
  const Sandbox box;
  fs::copy(stored_file("campaign"), box.path(), fs::copy_options::recursive);
  int opened = 0;
  for (const auto& entry : fs::recursive_directory_iterator(box.path() / "folder")) {
    if (entry.path().extension() != ".json") continue;
    ++opened;
    CAPTURE(entry.path());
    box.output_of("wirelap report " + entry.path().string() + " -o r.json");
    CHECK(box.read_json("r.json") == box.read_json(entry.path()));
  }
  CHECK(opened > 0);
  CHECK_THAT(box.run("wirelap report folder").out, says("4 rows: 4 ok") && says("INCOMPLETE"));

  CHECK(box.run("wirelap check folder --limits campaign.toml -o v.json").code == 1);
  check_same_verdict(box.read_json("verdicts.json"), box.read_json("v.json"));

  CHECK(box.run("wirelap compare folder/usual folder/eager -o c.json").code == 1);
  json stored = box.read_json("comparison.json").flatten();
  json now = box.read_json("c.json").flatten();
  // The stored times are geometric means. They are now the medians that the scorecard has.
  const json rows = box.read_json("verdicts.json")["limits"][0]["rows"];
  stored.update({{"/comparisons/0/base_time", rows[0]["value"]},
                 {"/comparisons/0/new_time", rows[1]["value"]},
                 {"/comparisons/1/base_time", 6.93092e-7},
                 {"/comparisons/1/new_time", 7.13426e-7}});
  // These figures pass through logarithms, whose last digit differs between C libraries.
  for (const auto& [path, figure] : stored.items()) {
    if (figure.is_number_float() && now.at(path).get<double>() == exactly(figure.get<double>()))
      now[path] = figure;
  }
  check_only_keys_added(stored.unflatten(), now.unflatten());
}

TEST_CASE("a campaign resumes from a stored folder, and repeats no launch that finished",
          "[formats]") {
  const Sandbox box;
  fs::copy(stored_file("campaign"), box.path(), fs::copy_options::recursive);
  box.write("launcher.sh", "echo \"$*\" >>launched\nexec " WIRELAP_MPIRUN " \"$@\"\n");
  const std::string command = "wirelap campaign campaign.toml --set size=16 --output-dir folder";
  const Outcome resumed = box.run(command);
  CAPTURE(resumed.err);
  CHECK(resumed.code == 1);
  CHECK_THAT(resumed.out, says("MISS: 2 of 3 clauses missed") && says("failed, and was repeated"));
  CHECK(box.read_json("folder/eager/osu/3.json")["complete"] == true);
  CHECK(box.run(command).code == 1);
  CHECK(occurrences(box.read("launched"), "\n") == 1);
  // Only the failed launch's files may have changed.
  const std::string against_stored = "diff -r $SOURCE/tests/formats/campaign/folder";
  box.output_of(against_stored + "/usual folder/usual");
  box.output_of(against_stored + "/eager/pair folder/eager/pair");
  box.output_of(against_stored + "/eager/osu folder/eager/osu --exclude='3.*'");
}

TEST_CASE("a row of an unknown test that ran with less than was asked misses its clause",
          "[formats]") {
  const Sandbox box;
  json results = box.read_json(WIRELAP_SOURCE "/tests/formats/own-results/relay.json");
  box.write("limits.toml", "[[limit]]\ntest = 'relay'\nh = 2\nmetric = 'time'\nmax = '100 s'\n");
  for (const int depth : {64, 16}) {
    for (json& row : results["results"]) {
      row["params"]["depth"] = 64;
      row["resolved"]["depth"] = depth;
    }
    box.write("r.json", results.dump());
    CHECK_THAT(box.run("wirelap check r.json --limits limits.toml").out,
               says(depth == 64 ? "PASS" : "depth ran as 16"));
  }
}

TEST_CASE("a stored trace has the same profile, and is replayed", "[formats]") {
  const Sandbox box;
  const std::string trace = stored_file("traces/everything");
  box.output_of("wirelap report " + trace + " -o profile.json");
  check_only_keys_added(box.read_json(stored_file("traces/profile.json")),
                        box.read_json("profile.json"));
  CHECK_THAT(box.output_of("wirelap run replay --samples 1 --trace " + trace), says("2 ok"));
}

}  // namespace wirelap::test
