// What the first release offered must go on working. The programs beside this file were written
// against it, and it wrote the results and the verdicts. None of them ever changes.

#include <algorithm>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const char* folder) {
  std::vector<fs::path> files;
  std::ranges::copy(fs::directory_iterator(fs::path(WIRELAP_SOURCE "/tests/formats") / folder),
                    std::back_inserter(files));
  std::ranges::sort(files);
  REQUIRE(!files.empty());
  return files;
}

void check_same_metrics(const json& stored, const json& now) {
  for (const auto& [name, metric] : stored.items()) {
    CAPTURE(name);
    REQUIRE(now.contains(name));
    CHECK(now[name]["unit"] == metric["unit"]);
    CHECK(now[name]["better"] == metric["better"]);
  }
}

void check_same_row(const json& stored, const json& now, bool same_libraries) {
  for (const char* part : {"test", "op", "backend", "mode", "bytes", "ranks", "params"})
    REQUIRE(now[part] == stored[part]);
  // Another MPI has other operations.
  if (same_libraries) CHECK(now["status"] == stored["status"]);
  CHECK(now["status"] != "failed");
  if (now["status"] != "ok" || stored["status"] != "ok") return;
  CHECK(now["verified"] == stored["verified"]);
  check_same_metrics(stored["metrics"], now["metrics"]);
  REQUIRE(now["per_rank"].size() == stored["per_rank"].size());
  for (std::size_t rank = 0; rank < stored["per_rank"].size(); ++rank)
    check_same_metrics(stored["per_rank"][rank]["metrics"], now["per_rank"][rank]["metrics"]);
  for (const auto& [name, value] : stored["resolved"].items()) {
    const bool measured = name == "precision_met" || name == "slowest_rank" || name == "slow" ||
                          name == "alone" || name == "work_steps";
    const bool of_this_host = name == "oversubscribed" || name == "one_sided";
    CAPTURE(name);
    if (!same_libraries || of_this_host) continue;
    REQUIRE(now["resolved"].contains(name));
    if (!measured) CHECK(now["resolved"][name] == value);
  }
}

/// Runs the command that made `file` again, with the programs of `folder`, and gives its results.
json check_rerun(const Sandbox& box, const fs::path& file, const std::string& folder = "") {
  const json stored = box.read_json(file);
  const json& context = stored["context"];
  const std::string command = "$MPIRUN -n " + std::to_string(context["ranks"].size()) + " " +
                              folder + context["command"].get<std::string>();
  CAPTURE(command);
  box.output_of(command);
  json now = box.read_json(file.filename());
  REQUIRE(now["results"].size() == stored["results"].size());
  for (std::size_t row = 0; row < stored["results"].size(); ++row) {
    CAPTURE(row);
    check_same_row(stored["results"][row], now["results"][row],
                   now["context"]["libraries"] == context["libraries"]);
  }
  return now;
}

}  // namespace

TEST_CASE("the first release's results open whole", "[formats]") {
  const Sandbox box;
  for (const char* folder : {"results", "own-results"}) {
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

TEST_CASE("the first release's limits select the same rows, with the same verdicts", "[formats]") {
  const Sandbox box;
  for (const fs::path& limits : files_in("limits")) {
    CAPTURE(limits);
    const fs::path folder = limits.parent_path().parent_path();
    const std::string name = limits.stem().string() + ".json";
    const Outcome outcome = box.run("wirelap check " + (folder / "results" / name).string() +
                                    " --limits " + limits.string() + " -o v.json");
    const json stored = box.read_json(folder / "verdicts" / name);
    CHECK(outcome.code == (stored["pass"] == true ? 0 : 1));
    // Later releases may add keys.
    for (const json& change : json::diff(stored, box.read_json("v.json"))) {
      CAPTURE(change);
      CHECK((change["op"] == "add" && !change["path"].get<std::string>().ends_with("/-")));
    }
  }
}

TEST_CASE("the first release's command lines give the same cases and metrics", "[formats]") {
  for (const fs::path& file : files_in("results")) check_rerun(Sandbox(), file);
}

}  // namespace wirelap::test
