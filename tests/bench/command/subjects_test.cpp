// Whose evidence is it, and is it what was asked for?

#include "evidence.hpp"

namespace wirelap::test::evidence {
namespace {

const std::string both_sizes =
    "[[limit]]\nname = 'Sizes'\nbytes = [1024, 2048]\nmetric = 'time'\nmax = '50 us'\n";

std::vector<Launch> some_launches(std::size_t count, const std::vector<std::uint64_t>& sizes) {
  static std::mt19937_64 random(1);
  std::vector<Launch> launches;
  while (launches.size() < count) launches.push_back(launch_of(sizes, 10, random));
  return launches;
}

/// Each subject's name, with whether it passes.
json subjects_in(const Sandbox& box, const std::string& operands) {
  const Outcome outcome = box.run("wirelap check --limits l.toml -o v.json " + operands);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.code <= 1);
  json subjects = json::object();
  const json verdict = box.read_json("v.json");
  for (const json& subject : verdict["subjects"])
    subjects[subject["name"].get<std::string>()] = subject["pass"];
  return subjects;
}

}  // namespace

TEST_CASE("each vendor is judged alone and by name, however its folders lie", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  const json only_c{{"C", true}, {"D", false}};
  for (const std::string vendor : {"C", "D"}) {
    const auto launches = some_launches(6, vendor == "C" ? std::vector<std::uint64_t>{1024, 2048}
                                                         : std::vector<std::uint64_t>{1024});
    write(box, "campaigns/" + vendor, files_of(Source::campaign, launches));
    write(box, "plain/" + vendor + "/pair", files_of(Source::launches, launches));
    write(box, "flat/" + vendor, files_of(Source::launches, launches));
    box.write(vendor + ".log", log_of(Source::osu, launches[0]));
    box.output_of("mkdir -p moved");
    box.output_of("cp -r campaigns/" + vendor + "/default moved/" + vendor);
    json labelled = results_of(launches[0], vendor == "C" ? "send" : "put");
    labelled["context"]["label"] = vendor;
    box.write("run-" + vendor + ".json", labelled.dump());
  }
  for (const char* operands : {"campaigns/C campaigns/D", "campaigns", "moved", "plain",
                               "plain/C plain/D", "plain/C/pair plain/D/pair", "flat",
                               "flat/C flat/D", "C.log D.log", "run-C.json run-D.json"}) {
    CAPTURE(operands);
    CHECK(subjects_in(box, operands) == only_c);
  }
  const Outcome outcome = box.run("wirelap check campaigns --limits l.toml");
  CHECK_THAT(outcome.out, says("C: PASS: 1 of 1 clause met.") && says("D: MISS") &&
                              says("has no row with bytes 2048") && !says("rovisional"));

  // A vendor's lone file may lie beside another's folder, and a log with wrong data above the jobs.
  box.output_of("sh -c 'mkdir mixed; cp run-C.json mixed; cp -r campaigns/D mixed'");
  CHECK(subjects_in(box, "mixed") == only_c);
  Launch wrong = some_launches(1, {1024})[0];
  wrong.wrong_size = 1024;
  box.write("campaigns/C/logs/osu.txt", log_of(Source::osu, wrong));
  CHECK_THAT(box.run("wirelap check campaigns/C --limits l.toml").out, says("MISS: wrong data"));

  write(box, "both/launches", files_of(Source::launches, some_launches(6, {1024, 2048})));
  box.write("both/osu.log", box.read("D.log"));
  CHECK(subjects_in(box, "both") == json{{"both", false}});

  box.write("small.json", results_of(some_launches(1, {1024})[0]).dump());
  box.write("large.json", results_of(some_launches(1, {2048})[0]).dump());
  CHECK(subjects_in(box, "small.json large.json") == json{{"small, large", true}});
}

TEST_CASE("vendors may bring different back ends, or only a log", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  const auto latency_on = [](const char* backend, const std::vector<std::uint64_t>& sizes) {
    json results = results_of(some_launches(1, sizes)[0]);
    for (json& row : results["results"]) row.update({{"test", "latency"}, {"backend", backend}});
    return results;
  };
  box.write("acme.json", latency_on("mpi", {1024, 2048}).dump());
  json raw = latency_on("ofi:verbs", {2048});
  box.write("borealis.json", raw.dump());
  box.write("corvid.log", log_of(Source::osu, some_launches(1, {512, 1024, 2048, 4096})[0]));
  CHECK(subjects_in(box, "acme.json borealis.json corvid.log") ==
        json{{"acme", true}, {"borealis", false}, {"corvid", true}});

  raw["context"]["label"] = "/b/x";
  box.write("labelled.json", raw.dump());
  CHECK(subjects_in(box, "acme.json labelled.json") == json{{"acme", true}, {"/b/x", false}});

  // A contract that tells back ends apart is about one system that has both.
  box.write("l.toml", both_sizes + "backend = 'mpi'\n");
  CHECK(subjects_in(box, "acme.json borealis.json") == json{{"acme, borealis", true}});
}

TEST_CASE("clauses that come with their jobs pass only on those jobs' results", "[evidence]") {
  const Sandbox box;
  const auto job = [](const std::string& name, const std::string& run) {
    return "[[job]]\nname = '" + name + "'\nrun = '" + run + "'\n";
  };
  const std::string pair = "latency --backend mpi --mode blocking --op send --sizes ";
  box.write("l.toml", "[variables]\nsize = '4K'\n" + job("large", pair + "{size}") +
                          "[[limit]]\nmetric = 'time'\nmax = '1 s'\n");
  const auto verdict = [&](const std::string& run, const std::string& file,
                           const std::string& more = "") {
    box.output_of("wirelap run " + run + brief + " -o " + file);
    return box.run("wirelap check --limits l.toml " + file + more).out;
  };
  CHECK_THAT(verdict(pair + "8,4K", "large.json"), says("PASS: 1 of 1"));
  CHECK_THAT(verdict(pair + "4K", "other.json"), says("PASS: 1 of 1"));
  CHECK_THAT(verdict(pair + "8", "large.json", " --set size=8"), says("PASS: 1 of 1"));
  CHECK_THAT(verdict(pair + "8", "large.json"),
             says("1 of 1 clause missed") && says("they lack") && says("4096 B"));
  CHECK_THAT(verdict(pair + "4K --cache cold", "large.json"), says("1 of 1 clause missed"));
  CHECK_THAT(verdict(pair + "4K -n 3", "large.json"), says("4096 B on 2 ranks"));
  CHECK_THAT(verdict(pair + "8", "other.json"),
             says("MISS") && says("the job large has no results"));

  const std::string limits =
      job("large", pair + "8") +
      "env = { OMPI_MCA_btl = 'self,vader' }\n[[limit]]\nmetric = 'time'\nmax = '1 s'\n";
  box.write("l.toml", limits);
  CHECK_THAT(verdict(pair + "8", "large.json"), says("MISS") && says("OMPI_MCA_btl=self,vader"));
  box.output_of("OMPI_MCA_btl=self,vader wirelap run " + pair + "8" + brief + " -o large.json");
  box.output_of("wirelap check --limits l.toml large.json");
  box.write("l.toml", "launches = 7\n" + limits);
  CHECK_THAT(box.run("wirelap check --limits l.toml large.json").out,
             says("has 1 of the 7 launches"));

  const std::string lax = "[[limit]]\nmetric = 'time'\nmax = '1 s'\n";
  box.write("l.toml", job("large", pair + "8") + "launcher = 'nice -n 5 mpirun -n 2'\n" + lax);
  box.output_of("wirelap check --limits l.toml large.json");
  box.write("l.toml", job("large", pair + "8") + "launcher = 'srun -N 2'\n" + lax);
  CHECK_THAT(box.run("wirelap check --limits l.toml large.json").out, says("of another job"));
  box.write("l.toml", job("large", pair + "8") + "launcher = 'mpirun -n 2 --host n1,n2'\n" + lax);
  CHECK_THAT(box.run("wirelap check --limits l.toml large.json").out, says("of another job"));
  box.write("l.toml", "launches = 2\n" + job("large", pair + "8") + lax);
  CHECK(box.run("wirelap check --limits l.toml large.json large.json").code == 1);
  box.write("l.toml",
            "variant = [{ name = 'a' }, { name = 'b' }]\n" + job("large", pair + "8") + lax);
  box.write("vendor/a/large/1.json", box.read("large.json"));
  box.write("vendor/b/large/notes.txt", "");
  CHECK_THAT(box.run("wirelap check --limits l.toml vendor").out,
             says("the variant b has no results"));
  // Only the vendor that has the optional job is held to its clause.
  box.write("l.toml", job("large", pair + "8") + job("more", pair + "8") + "when = 'false'\n" +
                          lax + lax + "job = 'more'\n");
  for (const char* folder : {"b/large", "b/more"})
    box.write(std::string("vendor/") + folder + "/1.json", box.read("large.json"));
  CHECK(subjects_in(box, "vendor") == json{{"a", true}, {"b", true}});
  box.write("l.toml", job("large", "links --backend mpi --op latency") + lax);
  CHECK_THAT(verdict("links --backend mpi --op latency --rounds 1", "large.json"),
             says("MISS") && says("--rounds"));

  // The plans of these differ most from their rows.
  for (const std::string run :
       {"links --backend mpi --sizes 1K",
        "stress --backend mpi --partners random-pairs --patterns 2 --sizes 1K"}) {
    box.write("l.toml", job("large", run) +
                            "[[limit]]\nmode = 'nonblocking'\nmetric = 'time'\nmax = '1 s'\n");
    CHECK_THAT(verdict(run, "large.json"), says("PASS: 1 of 1"));
  }
}

TEST_CASE("a folder's launches must be all there, distinct, and of one set-up", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  Files files = files_of(Source::launches, some_launches(7, {1024, 2048}));
  const auto change = [&](const std::function<void(json&)>& edit) {
    json results = json::parse(files.at("launch-0003.json"));
    edit(results);
    files["launch-0003.json"] = results.dump(2);
  };
  std::string expected = "PASS: 1 of 1 clause met.";
  SECTION("other hosts, as a scheduler gives") {
    change([](json& results) {
      for (json& rank : results["context"]["ranks"])
        rank["host"] = "other " + rank["host"].get<std::string>();
    });
  }
  SECTION("a row that one launch discovered") {
    change([](json& results) {
      json found = results["results"][0];
      found["params"]["pairs"] = "0:2";
      found["resolved"]["found"] = "a link";
      results["results"].push_back(found);
    });
  }
  SECTION("notes that speak of failures") {
    files["notes.txt"] = "srun: error: one: task 1: Exited with exit code 1\n";
  }
  SECTION("stopped early") {
    files.erase(files.find("launch-0004.json"), files.end());
    expected = "3 of 7 launches finished";
  }
  SECTION("copies") {
    for (auto& [path, text] : files)
      text = json::parse(files.begin()->second).dump(path.at(10) - '0');
    expected = "MISS: copied launch; 1 of 1 clause met; provisional, from 1 launch";
  }
  SECTION("copies that differ in what they have") {
    const json first = json::parse(files.begin()->second);
    for (std::size_t count = 0; auto& [path, text] : files) {
      json copy = first;
      copy["results"][0]["metrics"]["other" + std::to_string(++count)] = {{"unit", "1"},
                                                                          {"value", count}};
      text = copy.dump();
    }
    expected = "PASS: 1 of 1 clause met; provisional, from 1 launch";
  }
  SECTION("another set-up") {
    change([](json& results) { results["context"]["environment"]["OMPI_MCA_btl"] = "tcp"; });
    expected = "OMPI_MCA_btl: unset | tcp";
  }
  SECTION("a negative time") {
    change([](json& results) { results["results"][0]["metrics"]["time"]["value"] = -1; });
    expected = "MISS: impossible figure";
  }
  SECTION("a log with wrong data beside them") {
    Launch wrong = some_launches(1, {1024, 2048})[0];
    wrong.wrong_size = 2048;
    files["osu.txt"] = log_of(Source::osu, wrong);
    expected = "MISS: wrong data";
  }
  write(box, "all", files);
  const Outcome outcome = box.run("wirelap check all --limits l.toml");
  CHECK_THAT(outcome.out, says(expected));
  CHECK(outcome.code == (expected.starts_with("PASS") ? 0 : 1));
}

TEST_CASE("a link is owed only by the launches that ran on its hosts", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  const std::string elsewhere = GENERATE("three", "one");
  for (std::size_t number = 0; Launch launch : some_launches(4, {1024, 2048})) {
    launch.number = ++number;
    json results = results_of(launch);
    results["context"]["ranks"][0]["host"] = results["context"]["ranks"][1]["host"] =
        number > 2 ? elsewhere : "one";
    for (json& row : results["results"]) row["params"]["from"] = number > 2 ? "three" : "one";
    box.write("all/" + std::to_string(number) + ".json", results.dump());
  }
  CHECK_THAT(
      box.run("wirelap check all --limits l.toml").out,
      says(elsewhere == "three" ? "PASS: 1 of 1 clause met; provisional, from 2" : "only 2 of 4"));
}

TEST_CASE("a campaign's folder takes no launch from elsewhere", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  Files files = files_of(Source::campaign, some_launches(2, {1024, 2048}));
  std::string expected = "is the launch default/send/2";
  SECTION("of another round") { files["default/send/1.json"].swap(files["default/send/2.json"]); }
  SECTION("of a campaign under other variables") {
    for (auto& [path, text] : files) {
      if (path == "manifest") continue;
      json results = json::parse(text);
      results["context"]["campaign_command"] = path.starts_with("default/put")
                                                   ? "env FI_A=1 wirelap campaign c.toml"
                                                   : "wirelap campaign c.toml";
      text = results.dump();
    }
    expected = "MISS: mixed set-ups";
  }
  write(box, "out", files);
  CHECK_THAT(box.run("wirelap check out --limits l.toml").out, says(expected) && says("MISS"));
}

TEST_CASE("every format has the warnings, and says where a verdict is provisional", "[evidence]") {
  const Sandbox box;
  box.write("l.toml", both_sizes);
  Files files = files_of(Source::launches, some_launches(2, {1024, 2048}));
  json warned = json::parse(files.begin()->second);
  warned["results"][0]["warnings"] = {"ranks share cores"};
  files.begin()->second = warned.dump();
  write(box, "two", files);
  box.output_of("wirelap report two -o two/median.json");
  const Outcome outcome =
      box.run("wirelap check two --limits l.toml -o v.json -o v.csv -o v.xml -o v.html");
  CHECK(outcome.code == 0);
  CHECK(outcome.err.empty());
  for (const std::string& text : {outcome.out, box.read("v.json"), box.read("v.csv"),
                                  box.read("v.xml"), box.read("v.html")}) {
    CHECK_THAT(text, says("PASS: 1 of 1 clause met; provisional, from 2 launches") &&
                         says("ranks share cores") && says("is a median of launches"));
  }
  CHECK_THAT(box.output_of("wirelap report two"), says("their launches' range") && !says("95%"));
}

TEST_CASE("a flood is compared by its rate, with the figure that a scorecard has", "[evidence]") {
  const Sandbox box;
  std::vector<Launch> launches = some_launches(7, {1024});
  launches[0].times[1024] *= 3;
  write(box, "base", files_of(Source::launches, launches));
  for (Launch& launch : launches) launch.times[1024] *= 4;
  write(box, "new", files_of(Source::launches, launches));
  box.write("l.toml", "[[limit]]\nmetric = 'rate'\nmin = '1 /s'\n");
  box.output_of("wirelap check base --limits l.toml -o v.json");
  CHECK_THAT(box.run("wirelap compare base new -o c.json").out,
             says("rate in millions a second") && says("1 slower"));
  const json compared = box.read_json("c.json")["comparisons"].at(0);
  CHECK(compared["base"] == box.read_json("v.json")["limits"][0]["rows"][0]["value"]);
  CHECK(compared["ratio"].get<double>() == Approx(4));
  CHECK_THAT(box.output_of("wirelap compare new base --metric Rank_Mean_Time"),
             says("rank_mean_time in us") && says("1 faster"));
  write(box, "new/more", files_of(Source::launches, launches));
  check_refusal("wirelap compare base new", "'new' holds both results and folders of them", box);
  std::filesystem::remove_all(box.path() / "new/more");
  check_refusal("wirelap compare base new --metric rat", "did you mean 'rate'", box);
}

TEST_CASE("a clause takes a campaign's variables, and the results do not choose their values",
          "[evidence]") {
  const Sandbox box;
  box.write("c.toml",
            "launches = 1\n[variables]\nmost = '1 ns'\nsize = 8\n[[job]]\nname = 'pair'\n"
            "run = 'latency --op send --backend ofi:shm --sizes {size}" +
                brief +
                "'\n"
                "[[limit]]\nname = 'at {size} B {small}'\nbytes = ['{size}']\nmetric = 'time'\nmax "
                "= '{most}'\n");
  const Outcome outcome = box.run("wirelap campaign c.toml --set 'most=1 s' --output-dir out");
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, says("at 8 B {small}") && says("<= 1 s"));
  CHECK_THAT(outcome.err, !says("no command"));
  CHECK(box.run("wirelap check out --limits c.toml").code == 1);
  CHECK(box.run("wirelap check out --limits c.toml --set 'most=1 s'").code == 0);
}

}  // namespace wirelap::test::evidence
