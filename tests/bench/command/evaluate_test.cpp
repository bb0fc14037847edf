#include <unistd.h>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

std::string browser() {
  return std::string(
             "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
             "--disable-background-networking --disable-component-update "
             "--host-resolver-rules='MAP * ~NOTFOUND' "
             "--allow-file-access-from-files --user-data-dir=profile ") +
         (::geteuid() == 0 ? "--no-sandbox " : "");
}

/// Checks that the page fits 800 pixels and loads nothing, and gives the JavaScript members
/// `wanted`.
json facts_in_browser(const Sandbox& box, const std::string& file, const std::string& wanted) {
  // The page forbids scripts, so the one that measures it stands in a page around it.
  box.write("probe.html", "<iframe id=f src=" + file +
                              R"( width=800 height=600></iframe><pre id=o></pre><script>
    onload = () => {
      const page = f.contentDocument;
      const all = what => [...page.querySelectorAll(what)];
      const drawn = what => all(what).filter(e => e.getBoundingClientRect().width > 5).length;
      const middle = e => e.getBoundingClientRect().x + e.getBoundingClientRect().width / 2;
      o.textContent = 'FACTS' + JSON.stringify({active: all('script,img,link,a:not([href^="#"]),iframe').length,
        loaded: f.contentWindow.performance.getEntriesByType('resource').length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth, )" +
                              wanted + "});};</script>");
  const std::string page = box.run(browser() + "--dump-dom probe.html").out;
  const std::size_t start = page.find("FACTS{");
  REQUIRE(start != std::string::npos);
  json facts = json::parse(page.substr(start + 5, page.find('}', start) - start - 4));
  for (const char* none : {"active", "loaded", "overflow"}) CHECK(facts[none] == 0);
  return facts;
}

}  // namespace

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
  CHECK(box.run("wirelap compare shm/launch-0001.json slow/launch-0001.json").code == 1);

  box.write("lax.toml", "[[limit]]\nmetric = 'time'\nmax = '1 s'\n");
  box.write("strict.toml", "[[limit]]\nmetric = 'time'\nmax = '1 ns'\n");
  const Outcome passed = box.run("wirelap check shm --limits lax.toml -o a.html");
  CHECK(passed.code == 0);
  CHECK_THAT(passed.out, says("PASS: 1 of 1 clause met") && says("medians of 4 launches"));
  const Outcome missed = box.run("wirelap check shm/launch-0002.json --limits strict.toml");
  CHECK(missed.code == 1);
  CHECK_THAT(missed.out, says("MISS") && says("one launch"));
  box.write("slow.toml", "[[limit]]\njob = 'slow'\nmetric = 'time'\nmin = '1 ns'\n");
  box.output_of(
      "wirelap check shm/launch-0002.json slow --limits lax.toml --limits slow.toml -o v.json");
  CHECK(box.read_json("v.json")["limits"][0]["rows"].size() == 2);
  CHECK(box.read_json("v.json")["limits"][1]["rows"].size() == 1);
  check_refusal("wirelap check absent.json --limits lax.toml", "cannot read 'absent.json'", box);
  check_refusal("wirelap report lax.toml", "lax.toml: neither wirelap's JSON, nor a log", box);
}

TEST_CASE("in a browser, a report shows its charts, fits the page and loads nothing",
          "[evaluate]") {
  const Sandbox box;
  REQUIRE(box.run("wirelap report $SOURCE/tests/formats/results-v1.json -o r.html").code == 0);
  const json facts = facts_in_browser(box, "r.html", R"(dots: drawn('.dots'), maps: drawn('.heat'),
      keys: drawn('.shades'), top: all('body>*').slice(1, 3).map(e => e.className),
      date: all('.facts td')[1].textContent, sections: all('section:not(.summary)').length,
      links: all('nav a').filter(e => page.querySelector(e.getAttribute('href'))).length)");
  CAPTURE(facts);
  CHECK(facts["dots"] >= 8);
  CHECK(facts["maps"] >= 4);
  CHECK(facts["keys"] == facts["maps"]);
  CHECK(facts["top"] == json{"context facts", "summary"});
  CHECK_THAT(facts["date"].get<std::string>(), says(" UTC"));
  CHECK(facts["links"] == facts["sections"].get<int>() + 1);
}

TEST_CASE("in a browser, lines join only neighbouring sizes, and folded tables are printed",
          "[evaluate]") {
  const Sandbox box;
  const std::string run = "wirelap run flood --op send --backend mpi --mode blocking" + brief;
  box.output_of(run + " --sizes 8,1M -o two.html");
  const std::string wanted = R"(lines: all('polyline').length, shown: drawn('.folded table'),
      dots: all('figure>svg .dots').map(e => e.getAttribute('d').split('M').length - 1),
      sizes: all('figure:first-child>svg text[text-anchor=middle]').map(e => e.textContent),
      opened: (all('details').forEach(e => e.open = true), drawn('.folded table')))";
  const json two = facts_in_browser(box, "two.html", wanted);
  CHECK(two["lines"] == 0);
  CHECK(two["dots"] == json{2, 2});
  CHECK(two["sizes"] == json{"8", "1M", "bytes", "MB/s"});

  box.output_of(run + " --sizes 1:16K,1M -o many.html");
  const json many = facts_in_browser(box, "many.html", wanted);
  CHECK(many["lines"] == 2);
  CHECK(many["dots"] == json{16, 16});
  CHECK(many["shown"] == 0);
  CHECK(many["opened"] == 2);
  box.output_of(browser() + "--print-to-pdf=r.pdf many.html");
  CHECK_THAT(box.output_of("pdftotext r.pdf -"),
             says("bandwidth in MB/s") && says("kernel_release"));
}

TEST_CASE("in a browser, heat maps line up, and a loss has another colour than nothing",
          "[evaluate]") {
  const Sandbox box;
  box.output_of("wirelap run overlap --op send --sizes 8,4K,64K -o r.json" + brief);
  json results = box.read_json("r.json");
  // One back end lacks a size.
  results["results"].erase(results["results"].size() - 1);
  for (json& row : results["results"]) {
    if (row["mode"] == "nonblocking")
      row["metrics"]["gain"]["value"] = row["bytes"] == 8 ? -0.7 : 0.0;
  }
  box.write("r.json", results.dump());
  box.output_of("wirelap report r.json -o r.html");
  const json facts = facts_in_browser(box, "r.html", R"(
      grids: new Set(all('.heat').map(e => [...e.rows[1].cells].map(c => c.offsetWidth).join())).size,
      colours: [...all('.heat')[0].rows[1].cells].slice(1).map(e => getComputedStyle(e).backgroundColor.match(/\d+/g)).map(c => c[0] - c[2]))");
  CHECK(facts["grids"] == 1);
  CHECK(facts["colours"][0] > 150);  // Of red over blue.
  CHECK(std::abs(facts["colours"][1].get<int>()) < 20);
}

TEST_CASE("in a browser, a scorecard tells its verdicts apart, and draws each limit",
          "[evaluate]") {
  const Sandbox box;
  json results = box.read_json(WIRELAP_SOURCE "/tests/formats/results/osu-bw.json");
  results["results"] = {results["results"][0]};
  results["results"][0]["metrics"]["time"].update({{"value", 1e-6}, {"ci", {0.9e-6, 1.2e-6}}});
  box.write("r.json", results.dump());
  std::string limits;
  for (const std::string most : {"2", "1.1", "0.5"})
    limits +=
        "[[limit]]\nname = '<img src=x> " + most + "'\nmetric = 'time'\nmax = '" + most + " us'\n";
  box.write("l.toml", limits);
  REQUIRE(box.run("wirelap check r.json --limits l.toml -o s.html").code == 1);
  const json facts = facts_in_browser(box, "s.html", R"(top: all('h1+p')[0].textContent,
      colours: new Set(all('.judged:not(.charted) td:last-child').map(e => getComputedStyle(e).backgroundColor)).size,
      within: all('td.bars').map(e => middle(e.querySelector('circle')) < middle(e.querySelector('.limit'))),
      bars: drawn('.interval'))");
  CHECK(facts["top"] == "MISS: 1 of 3 clauses missed; 1 borderline; provisional, from 1 launch");
  CHECK(facts["colours"] == 3);
  CHECK(facts["within"] == json{true, true, false});
  CHECK(facts["bars"] == 3);
}

TEST_CASE("in a browser, a tender fits the page, and its first sheet can be signed", "[evaluate]") {
  const Sandbox box;
  json results = box.read_json(WIRELAP_SOURCE "/tests/formats/results/osu-bw.json");
  std::string files;
  for (const std::string vendor : {"Acme Networks", "<img src=x>", "Corvid", "Delta"}) {
    results["context"]["label"] = vendor;
    const std::string file = std::to_string(files.size()) + ".json";
    box.write(file, results.dump());
    files += " " + file;
  }
  std::string limits;
  for (int clause = 1; clause <= 8; ++clause)
    limits += "[[limit]]\nname = 'Promise " + std::to_string(clause) +
              "'\nmetric = 'time'\nmax = '1 s'\n";
  box.write("l.toml", limits);
  box.output_of("wirelap check --limits l.toml -o t.html" + files);
  const json facts = facts_in_browser(
      box, "t.html",
      "heads: all('h1+.opening thead tr:last-child th').map(e => e.innerText.trim())");
  // The browser's dump of the facts escapes their text once.
  CHECK(facts["heads"] == json{"clause", "promised", "weight", "Acme Networks", "&lt;img src=x&gt;",
                               "Corvid", "Delta"});
  box.output_of(browser() + "--print-to-pdf=t.pdf t.html");
  CHECK_THAT(box.output_of("pdftotext -l 1 t.pdf -"),
             says("promised") && says("Promise 8") && says("geometric") && says("Signature"));
}

TEST_CASE("a comparison charts its ratios, and its commands really make it again", "[evaluate]") {
  const Sandbox box;
  const std::string run = "wirelap run latency --op send --backend mpi --sizes 8" + brief;
  box.output_of("UCX_ZCOPY_THRESH='1 k' " + run + " --launches 2 --output-dir before");
  box.output_of("mkdir after");
  for (const char* file : {" -o after/1.json", " -o after/2.json"})
    box.output_of("$MPIRUN -n 2 " + run + file);
  REQUIRE(box.run("wirelap compare before after --threshold 7% -o c.json -o c.html").code <= 1);
  CHECK(facts_in_browser(box, "c.html", "dots: drawn('circle')")["dots"] == 2);
  std::string script;
  const json first = box.read_json("c.json");
  for (const json& line : first["commands"]) script += "\n" + line.get<std::string>();
  box.write("again.sh", script + " -o again.json");
  CAPTURE(script, box.run("LAUNCHER=\"$MPIRUN -n 2\" bash again.sh").err);
  const json again = box.read_json("again.json");
  CHECK(again["base_launches"] == 2);
  CHECK(again["new_launches"] == 2);
  CHECK(again["threshold"].get<double>() == Approx(0.07));
  CHECK(again["comparisons"].size() == 2);
  CHECK_THAT(again["context_differences"].dump(), says("UCX_ZCOPY_THRESH: 1 k -> unset"));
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
  CHECK_THAT(compared.out, says("Base: B, 1 launch\n"));
  CHECK_THAT(compared.err, says("--threshold takes one value"));
}

TEST_CASE("files of limits add up, and verdicts are saved whoever reads the table", "[evaluate]") {
  const Sandbox box;
  box.write("easy.toml", "[[limit]]\nop = 'send'\nmetric = 'time'\nmax = '1 s'\n");
  box.write("hard.toml", "[[limit]]\nop = 'send'\nmetric = 'time'\nmax = '1 ns'\n");
  const std::string check =
      "wirelap check " WIRELAP_SOURCE
      "/tests/formats/results/flood.json --limits hard.toml --limits easy.toml";
  const Outcome both = box.run(check);
  CHECK(both.code == 1);
  CHECK_THAT(both.out, says("Limits: hard.toml, easy.toml") && says("1 of 2 clauses missed") &&
                           !says("0.000"));
  // The reader has gone before the writer starts.
  box.write("pipe.sh", "exec 3> >(true); wait $!; " + check + " -o v.json >&3");
  CHECK(box.run("bash pipe.sh").code != 0);
  CHECK(box.read_json("v.json")["limits"].size() == 2);
}

}  // namespace wirelap::test
