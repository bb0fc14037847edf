#include <unistd.h>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("launches are saved, compared and checked", "[evaluate]") {
  const Sandbox box;
  const std::string run =
      "wirelap run latency --op send --sizes 8 --mode blocking --launches 4 --output-dir ";
  REQUIRE(box.run(run + "shm --backend ofi:shm").code == 0);
  check_refusal(run + "shm", "holds results already", box);
  // Made a hundred times slower on paper, which no noise in a measurement can hide.
  for (const auto& file : std::filesystem::directory_iterator(box.path() / "shm")) {
    json results = box.read_json(file.path());
    json& row = results["results"][0];
    row["metrics"]["time"]["value"] = row["metrics"]["time"]["value"].get<double>() * 100;
    row["backend"] = "ofi:other";
    results["context"]["libraries"]["ofi"] = "libfabric 9";
    box.write("slow/" + file.path().filename().string(), results.dump());
  }
  const Outcome slower = box.run("wirelap compare shm slow -o c.json -o c.html");
  CHECK(slower.code == 1);
  CHECK_THAT(slower.out, says("1 slower") && says("-> libfabric 9"));
  const json entry = box.read_json("c.json")["comparisons"][0];
  CHECK(entry["ratio"].get<double>() == Approx(100));
  CHECK(entry["verdict"] == "slower");
  CHECK(entry["bytes"] == 8);
  CHECK(box.run("wirelap compare slow shm").code == 0);
  CHECK(box.run("wirelap compare shm/launch-0001.json slow/launch-0001.json").code == 0);

  box.write("lax.toml", "[[limit]]\nmetric = 'time'\nmax = '1 s'\n");
  box.write("strict.toml", "[[limit]]\nmetric = 'time'\nmax = '1 ns'\n");
  const Outcome passed = box.run("wirelap check shm --limits lax.toml -o a.html");
  CHECK(passed.code == 0);
  CHECK_THAT(passed.out, says("PASS: 1 of 1 limits met, on the median of 4 launches"));
  const Outcome missed = box.run("wirelap check shm/launch-0002.json --limits strict.toml");
  CHECK(missed.code == 1);
  CHECK_THAT(missed.out, says("MISS") && says("one launch"));
  check_refusal("wirelap check absent.json --limits lax.toml", "cannot read 'absent.json'", box);
  check_refusal("wirelap report lax.toml", "lax.toml: not whole, valid JSON", box);
}

TEST_CASE("in a browser, a report shows its charts, fits the page and loads nothing",
          "[evaluate]") {
  const Sandbox box;
  REQUIRE(box.run("wirelap report $SOURCE/tests/released/results-v1.json -o r.html").code == 0);
  // The page forbids scripts, so the one that measures it stands in a page around it.
  box.write("probe.html",
            R"(<iframe id=f src=r.html width=800 height=600></iframe><pre id=o></pre><script>
    onload = () => {
      const page = f.contentDocument;
      const drawn = what => [...page.querySelectorAll(what)].filter(e => e.getBoundingClientRect().width > 5).length;
      o.textContent = 'FACTS' + JSON.stringify({curves: drawn('polyline'), bands: drawn('.band'), maps: drawn('.heat'),
        active: page.querySelectorAll('script,img,link,a,iframe').length,
        loaded: f.contentWindow.performance.getEntriesByType('resource').length, title: page.querySelector('h1').textContent.length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        first: page.querySelector('ul,table,figure').className});
    };</script>)");
  const std::string browser =
      std::string(
          "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
          "--disable-background-networking --disable-component-update --host-resolver-rules='MAP * "
          "~NOTFOUND' "
          "--allow-file-access-from-files --user-data-dir=profile ") +
      (::geteuid() == 0 ? "--no-sandbox " : "");
  const std::string page = box.run(browser + "--dump-dom probe.html").out;
  const std::size_t start = page.find("FACTS{");
  REQUIRE(start != std::string::npos);
  const json facts = json::parse(page.substr(start + 5, page.find('}', start) - start - 4));
  CAPTURE(facts);
  CHECK(facts["curves"] >= 8);
  CHECK(facts["bands"] >= 8);
  CHECK(facts["maps"] >= 4);
  CHECK(facts["active"] == 0);
  CHECK(facts["loaded"] == 0);
  CHECK(facts["overflow"] == 0);
  CHECK(facts["first"] == "findings");
  CHECK(box.run(browser + "--print-to-pdf=r.pdf r.html").code == 0);
  CHECK(box.read("r.pdf").starts_with("%PDF"));
}

TEST_CASE("a folder's launches are never overwritten, and what is saved beside them is none",
          "[evaluate]") {
  const Sandbox box;
  box.output_of("wirelap run latency --op send --sizes 8 --launches 2 --output-dir A" + brief);
  box.write("lax.toml", "[[limit]]\nmetric = 'time'\nmax = '1 s'\n");
  for (const char* command : {"report A", "check A --limits lax.toml", "compare A A"})
    check_refusal(std::string("wirelap ") + command + " -o A/launch-0001.json",
                  "would overwrite the input", box);
  for (int time = 0; time < 2; ++time) {
    box.output_of("wirelap report A -o A/median.json");
    box.output_of("wirelap check A --limits lax.toml -o A/verdicts.json");
  }
  const Outcome report = box.run("wirelap report A");
  CHECK_THAT(report.out, says("medians of 2 launches") && !says("contexts differ"));
  CHECK_THAT(report.err, says("'A/median.json' is a median of launches"));
  box.write("A/backup.json", box.read("A/launch-0002.json"));
  CHECK_THAT(box.run("wirelap report A").err, says("is a copy of 'A/backup.json'"));
  box.write("B/only.json", box.read("A/backup.json"));
  box.output_of("wirelap report B -o B/median.json");
  const Outcome compared = box.run("wirelap compare B B --threshold 1% --threshold 50%");
  CHECK_THAT(compared.out, says("from 1 and 1 launches"));
  CHECK_THAT(compared.err, says("--threshold takes one value"));
}

TEST_CASE("files of limits add up, and verdicts are saved whoever reads the table", "[evaluate]") {
  const Sandbox box;
  box.write("easy.toml", "[[limit]]\nop = 'send'\nmetric = 'time'\nmax = '1 s'\n");
  box.write("hard.toml", "[[limit]]\nop = 'send'\nmetric = 'time'\nmax = '1 ns'\n");
  const std::string check =
      "wirelap check " WIRELAP_SOURCE
      "/tests/released/results/flood.json --limits hard.toml --limits easy.toml";
  const Outcome both = box.run(check);
  CHECK(both.code == 1);
  CHECK_THAT(both.out, says("MISS, hard.toml, line 1") && says("PASS, easy.toml, line 1") &&
                           says("1 of 2 limits met") && !says("0.000"));
  // The reader has gone before the writer starts.
  box.write("pipe.sh", "exec 3> >(true); wait $!; " + check + " -o v.json >&3");
  CHECK(box.run("bash pipe.sh").code != 0);
  CHECK(box.read_json("v.json")["limits"].size() == 2);
}

}  // namespace wirelap::test
