#include "reading.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <random>
#include <regex>
#include <set>

#include "base/words.hpp"
#include "files/read.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"
#include "samples.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {
namespace {

using boost::replace_all_copy;

std::vector<Row> rows_of_log(const std::string& text, std::optional<int> ranks = {}) {
  const Launches launches = launches_in(text, ranks);
  CHECK(join(launches.warnings) + damage_text(launches) == "");
  REQUIRE(launches.runs.size() == 1);
  CHECK(launches.runs[0].complete);
  return launches.runs[0].rows;
}

std::set<std::string> rows_as_text(const Launches& launches) {
  std::set<std::string> texts;
  for (const Results& run : launches.runs) {
    for (const Row& row : run.rows) texts.insert(write_json({.rows = {row}}));
  }
  return texts;
}

const std::vector<std::string>& all_samples() {
  using namespace samples;
  static const std::vector all{latency, bandwidth, allreduce, overlap, imb, nccl};
  return all;
}

}  // namespace

TEST_CASE("OSU's figures become metrics, and nothing is invented", "[logs]") {
  const Row latency = rows_of_log(samples::latency, 64).at(3);
  CHECK(latency.key.text_with_ranks() == "latency send mpi blocking 4 B on 2 ranks");
  CHECK(value(latency, "time") == exactly(21.75e-6));
  CHECK((!latency.metrics.at("time").ci && latency.verified == false && latency.samples.empty()));
  CHECK(text_of(latency.resolved, "source") == "OSU 5.6.3 osu_latency");

  const std::vector<Row> floods = rows_of_log(samples::bandwidth);
  CHECK(text_of(floods.at(0).key.params, "memory") == "cuda:host");
  CHECK(value(floods[0], "bandwidth") == exactly(2048e6));
  CHECK(value(floods[0], "time") == exactly(0.5e-6));
  CHECK(text_of(floods[0].resolved, "assumed") == "window, buffers");
  CHECK((floods[0].verified == true && floods.at(1).has_wrong_data()));

  const Row allreduce = rows_of_log(samples::allreduce).at(1);
  CHECK(allreduce.key.text_with_ranks() ==
        "latency allreduce mpi blocking 8 B type=int32 on unknown ranks");
  CHECK(value(allreduce, "rank_mean_time") == exactly(7.5e-6));
  CHECK(allreduce.metric("time") == nullptr);
  CHECK(rows_of_log(samples::allreduce, 64).at(1).key.ranks == 64);

  const Row overlap = only(rows_of_log(samples::overlap));
  CHECK(overlap.key.text() == "overlap barrier mpi nonblocking");
  CHECK(
      (value(overlap, "overlap") == exactly(0.25) && value(overlap, "comm_time") == exactly(4e-6)));
}

TEST_CASE("IMB's rows are of the ranks that took part", "[logs]") {
  const std::vector<Row> rows = rows_of_log(samples::imb, 64);
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].key.text_with_ranks() ==
        "latency allreduce mpi blocking 8 B type=float on 4 ranks");
  CHECK((value(rows[0], "time") == exactly(5e-6) &&
         value(rows[0], "rank_mean_time") == exactly(3e-6)));
  CHECK((rows[1].status == Status::skipped && rows[1].reason == "IMB left it out: time-out"));
  // The rate that is printed is of one group, with two pairs.
  CHECK((rows[2].key.ranks == 8 && value(rows[2], "rate") == exactly(8e6) &&
         value(rows[2], "time") == exactly(0.5e-6)));
  CHECK(value(rows_of_log(replace_all_copy(samples::imb, "2019 Update 9", "4.1")).at(2),
              "bandwidth") == exactly(64 << 20));
}

TEST_CASE("nccl-tests' collective is told by its name, or else by its columns", "[logs]") {
  const std::vector<Row> rows = rows_of_log(samples::nccl);
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].key.text_with_ranks() ==
        "latency allgather nccl blocking 1024 B memory=cuda type=float on 4 ranks");
  CHECK(value(rows[0], "bus_bandwidth") == exactly(3 * 1024 / 20.48e-6));
  CHECK((value(rows[2], "bus_bandwidth") == exactly(6e9) &&
         value(rows[2], "rank_mean_time") == exactly(500e-6)));
  CHECK((rows[2].verified == true && rows[3].has_wrong_data() &&
         rows[3].key.params.contains("in-place")));
  CHECK(launches_in(samples::nccl).runs.at(0).context.ranks.at(2).host == "two");

  const std::string whole =
      std::regex_replace(samples::nccl, std::regex(R"((\.\d\d)      \d\b)"), "$1 N/A");
  CHECK_THAT(launches_in(whole).warnings.at(0),
             says("line 7: it may be all_gather_perf or alltoall_perf"));
  CHECK(launches_in("$ srun build/alltoall_perf -b 8\n" + whole).runs.at(0).rows.at(0).key.op ==
        "alltoall");
}

TEST_CASE("a log as people save it gives the rows of a clean one", "[logs]") {
  const std::string noise =
      "\n2 more processes have sent help message help-mpi-btl.txt / default\n"
      "[1700000000.123456] [node7:4242 :0] ucp_context.c:1 UCX WARN 2 devices\n";
  for (const std::string& clean : all_samples()) {
    for (const std::string& saved :
         {replace_all_copy(clean, "\n", "\r\n"), replace_all_copy(clean, "\n", "\r"),
          "\xef\xbb\xbf" + clean, replace_all_copy(clean, "\n", noise),
          "me@login:~$ srun -N 2 ./bench\n=== Job 4711 ===\n" + clean +
              "\nreal\t0m5.711s\n17 tasks ended in 0.5 s\n",
          "> " + replace_all_copy(clean, "\n", "\n> "),
          replace_all_copy(clean, "\n", "\x1b[0m\n\x1b[32m"),
          " 0: " + replace_all_copy(clean, "\n", "\n 0: "),
          "[1,0]<stdout>:" + replace_all_copy(clean, "\n", "\n[1,0]<stdout>:"),
          replace_all_copy(clean, "  ", "\t"), replace_all_copy(clean, "  ", "\xc2\xa0 ")}) {
      CAPTURE(saved);
      CHECK(rows_as_text(launches_in(saved)) == rows_as_text(launches_in(clean)));
      CHECK(join(launches_in(saved).warnings) + damage_text(launches_in(saved)) == "");
    }
  }
}

TEST_CASE("a log that is cut anywhere gives no wrong row", "[logs]") {
  for (const std::string& clean : all_samples()) {
    const std::set<std::string> whole = rows_as_text(launches_in(clean));
    for (std::size_t end = 0; end < clean.size(); ++end) {
      for (const char* after : {"", "\nsrun: error: task 0: Killed\n"}) {
        const std::string cut = clean.substr(0, end) + after;
        CAPTURE(cut);
        CHECK(std::ranges::includes(whole, rows_as_text(launches_in(cut))));
      }
    }
  }
}

TEST_CASE("a damaged row is named by its line, and leaves the results incomplete", "[logs]") {
  const std::string& log = samples::latency;
  for (const auto& [text, line] : std::vector<std::pair<std::string, int>>{
           {log.substr(0, log.size() - 2), 6},
           {log.substr(0, log.size() - 10), 6},
           {replace_all_copy(log, "1.30", "1.3[node7] warning"), 5},
           {replace_all_copy(log, "1.30", "[node7] warning\n1.30"), 5},
           {replace_all_copy(log, "\n2 ", "\nno newline: 2 "), 5},
           {replace_all_copy(log, "1.30", "1,30"), 5},
           {replace_all_copy(log, "\n2 ", "\n2[node7] warning\n"), 5},
           {log + "2   1.40\n", 7}}) {
    CAPTURE(text);
    const Launches launches = launches_in(text);
    CHECK_THAT(damage_text(launches),
               says("a.log, line " + std::to_string(line) + ": this row is cut short"));
    CHECK(!launches.runs.at(0).complete);
  }
  CHECK(!launches_in(log + "# OSU MPI Bandwidth Test v5.6.3\n").runs.at(0).complete);
  CHECK_THAT(damage_text(launches_in(log.substr(log.find("# Size")))), says("line 1: no title"));
  CHECK_THAT(launches_in(log + replace_all_copy(log, "MPI Latency", "MPI Multi-threaded Latency"))
                 .warnings.at(0),
             says("line 7: wirelap has no case like"));
}

TEST_CASE("a run that was ended between two rows is incomplete", "[logs]") {
  const auto without = [](const std::string& log, const char* end) {
    return log.substr(0, log.find(end));
  };
  for (const std::string& text :
       {without(samples::nccl, "# Out of"), without(samples::imb, "# All pro"),
        without(samples::imb, "# All pro") + samples::imb}) {
    CAPTURE(text);
    CHECK_THAT(damage_text(launches_in(text)), says("the run stops here"));
    CHECK(!launches_in(text).runs.at(0).complete);
  }
}

TEST_CASE("what stands around a table lends it no program, and no verdict that it lacks",
          "[logs]") {
  const std::string untitled = samples::bandwidth.substr(samples::bandwidth.find("# Size"));
  const Launches launches = launches_in(samples::latency + untitled);
  CHECK_THAT(damage_text(launches), says("line 7: no title"));
  CHECK(rows_as_text(launches) == rows_as_text(launches_in(samples::latency)));
  CHECK(
      rows_of_log("for t in all_gather_perf all_reduce_perf ; do\n" + samples::nccl).at(0).key.op ==
      "allgather");
  CHECK(rows_of_log("./reduce_perf\n" + samples::nccl).at(0).key.op == "allgather");
  CHECK(rows_of_log(samples::bandwidth + "FAILED: on the target\n").at(0).has_wrong_data());
  CHECK_THAT(join(launches_in(samples::allreduce + samples::allreduce, 4).warnings),
             says("the same ranks"));
}

TEST_CASE("runs of one case are launches, and runs of others join them", "[logs]") {
  using namespace samples;
  const Launches launches = launches_in(latency + bandwidth + latency + imb + latency);
  REQUIRE(launches.runs.size() == 3);
  CHECK((launches.runs[0].rows.size() == 4 + 2 + 4 && launches.runs[2].rows.size() == 4));
  CHECK(text_of(launches.runs[0].context.run, "imported") == "OSU 5.6.3, OSU 7.2, IMB 2019");
}

TEST_CASE("whatever is done to a log, its rows can be saved, read and shown", "[logs]") {
  const std::vector<std::string> pieces{"\n",
                                        " ",
                                        "#",
                                        "-",
                                        ".",
                                        "0",
                                        "nan",
                                        "1e999",
                                        "99999999999999999999",
                                        "4294967297",
                                        std::string(1, '\0'),
                                        "\xff",
                                        "<b>",
                                        "\n# Size x)\n",
                                        "\n#repetitions\n"};
  for (unsigned seed = 1; seed <= 1500; ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&](const auto& among) { return among[random() % among.size()]; };
    std::string text = seed % 5 == 0 ? samples::checked_imb : pick(all_samples());
    text += pick(all_samples());
    for (std::size_t edits = 1 + random() % 6; edits > 0 && !text.empty(); --edits) {
      const std::size_t place = random() % text.size();
      const std::string other = text.substr(random() % text.size(), 60);
      text.replace(place, random() % 12, random() % 3 == 0 ? other : pick(pieces));
    }
    CAPTURE(seed, text);
    for (const Results& run :
         launches_in(text, seed % 2 == 0 ? std::optional(3) : std::nullopt).runs) {
      const std::string saved = write_json(run);
      CHECK(write_json(parse_results(saved, "a.json", metric_units(some_operations()))) == saved);
      if (seed % 10 == 0) CHECK_THAT(write_html(run, some_operations()), !says("<b>"));
      CHECK(!write_table(run, some_operations()).empty());
    }
  }
}

}  // namespace wirelap::test
