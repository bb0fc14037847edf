// Files for other tools, read by those tools.

#include "support/process.hpp"

namespace wirelap::test {
namespace {

const std::string awkward_name = R"(=1|*a* <i>"q" \ `c` [l](x) _u_ @me www.a.b &amp; #1)";

/// Writes l.toml, and a.json and b.json with a time of 1 and of 30 us, all with awkward names.
void write_two_bids(const Sandbox& box) {
  box.output_of(
      "wirelap run latency --op send --backend mpi --mode blocking --sizes 8,16 -o a.json" + brief);
  json results = box.read_json("a.json");
  for (const auto& [file, time] : {std::pair{"a.json", 1e-6}, {"b.json", 30e-6}}) {
    results["context"]["label"] = awkward_name + file;
    results["results"][0]["metrics"]["time"].update({{"value", time}, {"ci", {time, time}}});
    box.write(file, results.dump());
  }
  const std::string clause =
      "[[limit]]\nname = '" + awkward_name + "'\nmetric = 'time'\nbytes = 8\nmax = '2 us'\n";
  box.write("l.toml", clause + clause);
}

}  // namespace

TEST_CASE("a results CSV ends in the date, the host and the MPI", "[exports]") {
  const Sandbox box;
  box.output_of(
      "wirelap run latency --op send --sizes 8 --backend ofi:shm,mpi --label night -o r.csv -o "
      "r.json" +
      brief);
  const json context = box.read_json("r.json")["context"];
  const auto text = [](const json& value) { return value.get<std::string>(); };
  CHECK_THAT(
      box.read("r.csv"),
      says(",resolved,warnings,date,host,hosts,job,variant,mpi,library\nnight,") &&
          says("," + text(context["date"]) + "," + text(context["ranks"][0]["host"]) + ",1,,,") &&
          says(text(context["libraries"]["mpi"])) && says(text(context["libraries"]["ofi"])));
}

TEST_CASE("compare writes CSV and JUnit, and a failure shows in each", "[exports]") {
  const Sandbox box;
  write_two_bids(box);
  box.write("=b.json", box.read("b.json"));
  CHECK(box.run("wirelap compare a.json =b.json -o c.csv -o c.xml").code == 1);
  CHECK_THAT(box.read("c.csv"),
             says("\na,latency,send,mpi,blocking,8,2,,mpi,time,s,1e-06,3e-05,") &&
                 says(",slower,false,\"'=b.json against"));
  CHECK_THAT(box.read("c.xml"),
             says(R"(tests="2" failures="1")") && says("<failure message=\"slower"));
  json lacking = box.read_json("a.json");
  lacking["results"][1].update({{"status", "skipped"}, {"reason", "none"}});
  box.write("lacking.json", lacking.dump());
  CHECK(box.run("wirelap compare a.json lacking.json -o c.csv -o c.xml").code == 1);
  CHECK_THAT(box.read("c.csv"), says(",only in base,false,"));
  CHECK_THAT(box.read("c.xml"), says(R"(failures="1")") && says("1 failed, skipped or lost"));
}

TEST_CASE("users' text stays text in Markdown", "[exports]") {
  const Sandbox box;
  write_two_bids(box);
  CHECK(box.run("wirelap check a.json b.json --limits l.toml -o s.md").code == 1);
  box.write("1. *a*.json", box.read("a.json"));
  CHECK(box.run("wirelap compare '1. *a*.json' b.json -o c.md").code == 1);
  const std::string render = "cmark-gfm --unsafe -e table -e autolink -e strikethrough ";
  const std::string card = box.output_of(render + "s.md");
  const std::string shown =
      R"(=1|*a* &lt;i&gt;&quot;q&quot; \ `c` [l](x) _u_ @<!-- -->me www.a.b &amp;amp; #1)";
  CHECK_THAT(card, says("<td>" + shown + "</td>") && says("<th>" + shown + "b.json</th>") &&
                       says("<td>MISS 30.00 us</td>"));
  const std::string comparison = box.output_of(render + "c.md");
  CHECK_THAT(comparison, says("<td>slower</td>") && says("against the base 1. *a*.json"));
  for (const char* markup : {"<em>", "<i>", "<a ", "<ol"})
    CHECK(occurrences(card + comparison, markup) == 0);
}

TEST_CASE("promtool and node_exporter take results and scorecards side by side", "[exports]") {
  const Sandbox box;
  write_two_bids(box);
  box.write("text/one.prom", "");
  const std::string inode = box.output_of("stat -c %i text/one.prom");
  box.output_of("wirelap report a.json -o text/one.prom");
  CHECK(box.output_of("stat -c %i text/one.prom") != inode);
  box.output_of("wirelap report a.json b.json -o text/two.prom");
  box.output_of(
      "wirelap run latency flood --op send --sizes 8 --label 'x\ny\xff' -o text/run.prom" + brief);
  CHECK(box.run("wirelap check a.json b.json --limits l.toml -o text/card.prom").code == 1);
  CHECK(box.output_of("ls -A text") == "card.prom\none.prom\nrun.prom\ntwo.prom\n");
  for (const std::string file : {"card", "one", "run", "two"})
    CHECK(box.output_of("promtool check metrics <text/" + file + ".prom 2>&1").empty());

  const std::string address = FreePort().address();
  const Sandbox::Running exporter = box.start(
      "prometheus-node-exporter --collector.disable-defaults --collector.textfile "
      "--collector.textfile.directory=text --web.listen-address=" +
      address + " 2>exporter.log");
  REQUIRE(eventually([&] { return occurrences(box.read("exporter.log"), "TLS is disabled") > 0; }));
  box.write("scrape.sh",
            R"(exec 3<>"/dev/tcp/${1/://}"; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3)");
  const std::string scraped = box.output_of("bash scrape.sh " + address);
  CHECK_THAT(box.read("exporter.log"), !says("level=error"));
  CHECK_THAT(scraped, says("node_textfile_scrape_error 0") && says(R"(<i>\"q\" \\ `c`)") &&
                          says("x\\ny\ufffd"));
  CHECK(occurrences(scraped, "\nwirelap_") ==
        occurrences(box.output_of("cat text/*"), "\nwirelap_"));
  CHECK_THAT(box.read("text/one.prom"),
             says(R"(wirelap_case_seconds{file="one",test="latency",op="send",backend="mpi",)"
                  R"(mode="blocking",bytes="8",ranks="2",metric="time"} 1e-06)"));
  CHECK(occurrences(scraped, "\nwirelap_clause_pass{") == 4);
}

}  // namespace wirelap::test
