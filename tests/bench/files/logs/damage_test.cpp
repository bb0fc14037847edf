#include <boost/algorithm/string/replace.hpp>

#include "reading.hpp"
#include "samples.hpp"
#include "support/catch.hpp"

namespace wirelap::test {
namespace {

std::string changed(const std::string& log, const std::string& old, const std::string& now) {
  REQUIRE(log.find(old) != std::string::npos);
  return boost::replace_first_copy(log, old, now);
}

void check_sound(const std::string& log) {
  CAPTURE(log);
  const Launches launches = launches_in(log);
  CHECK(damage_text(launches) == "");
  CHECK(std::ranges::all_of(launches.runs, &Results::complete));
}

/// Checks that `log` has damage of `kind` in `line`, and that no launch of it is complete.
void check_damage(const std::string& log, Damage::Kind kind, int line) {
  const Launches launches = launches_in(log);
  CAPTURE(log, damage_text(launches), line);
  CHECK(std::ranges::any_of(launches.damage, [&](const Damage& damage) {
    return damage.kind == kind &&
           damage.text.starts_with("a.log, line " + std::to_string(line) + ": ");
  }));
  CHECK(std::ranges::none_of(launches.runs, &Results::complete));
}

std::vector<Row> rows_in(const std::string& log) { return launches_in(log).runs.at(0).rows; }

std::string sound_nccl() {
  return changed(changed(samples::nccl, "7.50      3", "7.50      0"), "3 FAILED", "0 OK");
}

constexpr const char* unknown_osu = R"(# OSU MPI Multi-threaded Latency Test v7.1
# Size       Latency (us)        Validation
1                    1.00              Pass
2                    2.00              Pass
4                    3.00              Pass
)";

constexpr const char* osu_atomics = R"(# OSU MPI_Fetch_and_op latency Test v7.4
# Datatype: MPI_INT.
# Size       Latency (us)        Validation
4                    1.00            passed
Atomic Data Validation results for Rank=0:
PASSED: All 1 combinations of ops and datatypes tested passed.
Atomic Data Validation results for Rank=1:
PASSED: All 1 combinations of ops and datatypes tested passed.
)";

}  // namespace

TEST_CASE("a launcher's words of a failure are damage, wherever they stand", "[logs]") {
  const std::string words = GENERATE(
      "a non-zero exit code. Per user-direction, the job has been aborted.",
      "mpirun noticed that process rank 1 with PID 0 on node n1 exited on signal 9 (Killed).",
      "mpirun has exited due to process rank 1 with PID 0 on",
      "The user-provided time limit for job execution has been reached:",
      "MPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD",
      "[n1:77] *** An error occurred in MPI_Send", "[n1:77] *** Process received signal ***",
      "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
      "Abort(1) on node 1 (rank 1 in comm 0): Fatal error in internal_Send: Invalid rank",
      "srun: error: n1: task 1: Exited with exit code 1", "srun: error: Node failure on n1",
      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 12:00 DUE TO TIME LIMIT ***",
      "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.0.",
      "n1: rank 3 exited with code 2", "job.sh: line 4: 77 Bus error ./osu_latency", "Killed",
      "n1: Test NCCL failure common.cu:9 'unhandled system error'",
      "# Avg bus bandwidth    : 1.5 FAILED");
  const std::string whole = "# OSU MPI Latency Test v5.8\n# Size Latency (us)\n4194304 9.00\n";
  check_damage(whole + words + "\n", Damage::failed_launch, 4);
  check_damage(words + "\n" + whole, Damage::failed_launch, 1);
  check_damage(words + "\n", Damage::failed_launch, 1);
  check_damage(changed(samples::latency, "\n2 ", "\n" + words + "\n2 "), Damage::failed_launch, 5);
  check_damage(samples::imb + words + "\n", Damage::failed_launch, 23);
  check_damage(sound_nccl() + words + "\n", Damage::failed_launch, 13);
}

TEST_CASE("warnings, and reports of success, are no damage", "[logs]") {
  const std::string words = GENERATE(
      "WARNING: There was an error initializing an OpenFabrics device.",
      "srun: job 7 queued and waiting for resources", "srun: error: ioctl(TIOCGWINSZ): No device",
      "slurmstepd: error: couldn't chdir to `/x': No such file or directory: going to /tmp instead",
      "State: COMPLETED (exit code 0)", "Exit Status: 0", "Terminated at Mon Mar  1 10:00:00 2021",
      "+ grep -c 'Segmentation fault' out", "3 failed; trying the next port",
      "!!!!  ALL BENCHMARKS SUCCESSFUL !!!!");
  check_sound(changed(samples::latency, "\n2 ", "\n" + words + "\n2 ") + words + "\n");
  check_sound(words + "\n" + samples::checked_imb + words + "\n");
  check_sound("\177ELF\nDATA VALIDATION ERROR: %s\n");
}

TEST_CASE("a file that holds only a failure spoils the logs beside it", "[logs]") {
  Launches launches;
  cli::log_reader(some_operations(), {})(
      std::to_array<std::filesystem::path>({"a.err", "a.out"}),
      [](auto& file) { return file == "a.out" ? samples::latency : "Killed \xff\n"; }, launches);
  CHECK(launches.damage ==
        std::vector<Damage>{
            {Damage::failed_launch, "a.err, line 1: the log reports a failure: 'Killed ?'"}});
  CHECK((launches.warnings.empty() && !launches.runs.at(0).complete));
}

TEST_CASE("IMB's defects verify a row, or make it one of wrong data", "[logs]") {
  const std::string& log = samples::checked_imb;
  check_sound(log);
  for (const Row& row : rows_in(log)) CHECK((row.verified == true || !row.key.bytes));
  for (const char* defect : {"0.01", "1.00", "nan"}) {
    const std::vector<Row> rows =
        rows_in(changed(log, "2.00         1.00         0.00", std::string("2.00 1.00 ") + defect));
    CHECK((rows.at(1).has_wrong_data() && rows.at(1).metrics.empty()));
    CHECK(std::ranges::count_if(rows, &Row::has_wrong_data) == 1);
  }
  CHECK(rows_in("# Benchmarking Uniband\n# #processes = 2\n"
                "#bytes #repetitions Mbytes/sec Msg/sec defects\n8 10 8.00 1000000 0.00\n")
            .at(0)
            .is_unverified());
  for (const char* words : {"!!!!  1  BENCHMARK FAILED     !!!!", "!!!!  2  BENCHMARKS FAILED !!!!",
                            "1: Error Reduce,size = 8,sample #0", "Reduce    : FAILED !!"})
    check_damage(changed(log, "# All pro", words + std::string("\n# All pro")), Damage::wrong_data,
                 42);
  // IMB may print no defects for the very size in which its check has found an error.
  CHECK(rows_in(changed(log, "\n            8 ", "\n0: Error Reduce,size = 8,sample #0\n8 "))
            .at(6)
            .is_unverified());
}

TEST_CASE("the front ends' lines for wrong data and failures are read as those", "[logs]") {
  const std::string row = "1000         1.10         1.30         1.20         0.00";
  const std::string& log = samples::checked_imb;
  CHECK(rows_in(changed(log, row, "wrong-data; byte 3 differs")).at(5).has_wrong_data());
  CHECK(rows_in(changed(log, "1000         3.10         3.30         3.20", "wrong-data; too soon"))
            .at(7)
            .has_wrong_data());
  const std::string failed = changed(log, row, "failed; no route");
  check_damage(failed, Damage::failed_launch, 34);
  CHECK((rows_in(failed).at(5).status == Status::failed && !rows_in(failed)[5].has_wrong_data()));
  check_damage(samples::latency + "DATA VALIDATION ERROR: x\n", Damage::wrong_data, 7);
  check_damage(samples::latency + "INCOMPLETE RUN: x\n", Damage::incomplete, 7);
  CHECK(rows_in(changed(samples::bandwidth, "3000.50", "nan")).at(1).has_wrong_data());
}

TEST_CASE("a figure that is negative or no number is damage in any column", "[logs]") {
  const std::string figure = GENERATE("-1.50", "nan", "-nan", "inf");
  const auto check = [&](const std::string& log, const char* old, int line) {
    check_damage(changed(log, old, figure), Damage::impossible_figure, line);
  };
  check(samples::latency, "1.30", 5);
  check(samples::bandwidth, "2048.00", 5);
  for (const char* old : {"8.00", "5.00", "4.00"}) check(samples::overlap, old, 6);
  for (const char* old : {"2.00", "5.00", "3.00"}) check(samples::imb, old, 11);
  for (const char* old : {"32.00", "4000000"}) check(samples::imb, old, 19);
  for (const char* old : {"20.48", "0.20", "0.15", "16.00", "0.19"}) check(sound_nccl(), old, 10);
  check(unknown_osu, "2.00", 4);
  CHECK(rows_in(changed(samples::latency, "1.30", figure)).size() == 3);
}

TEST_CASE("an overlap that could not be measured is only absent", "[logs]") {
  const std::string log = changed(samples::overlap, "25.00", "nan");
  check_sound(log);
  CHECK(rows_in(log).at(0).metric("overlap") == nullptr);
}

TEST_CASE("a run that is left out is a warning if it is sound, and else damage", "[logs]") {
  const std::string imb = boost::replace_all_copy(samples::checked_imb, "Reduce", "Reduce_local");
  const std::string nccl = changed(sound_nccl(), "Rank  3 Group  0", "Rank  3 Group  1");
  for (const std::string& log :
       {std::string(unknown_osu), imb, nccl,
        std::string("# OSU MPI Hello World Test v7.1\nThis is a test with 2 processes\n"),
        std::string("# OSU MPI Other Test v7.5\n# Size Parts Latency(us)\n8 2 1.00\n")}) {
    check_sound(log);
    CHECK_THAT(join(launches_in(log).warnings), says("so the run is left out"));
  }
  check_damage(changed(unknown_osu, "2.00              Pass", "2.00 Fail"), Damage::wrong_data, 4);
  check_damage(changed(unknown_osu, "3.00              Pass", "3.00"), Damage::incomplete, 5);
  check_damage(changed(imb, "1.20         0.00", "1.20 1.00"), Damage::wrong_data, 34);
  check_damage(changed(nccl, "0.19      0", "0.19 5"), Damage::wrong_data, 10);
  check_damage(changed(nccl, "0 OK", "1 FAILED"), Damage::wrong_data, 12);
  check_damage(nccl.substr(0, nccl.find("# Out of")), Damage::incomplete, 11);
  // A row with wrong data is left out where its size does not rise.
  check_damage(changed(samples::bandwidth, "\n2048 ", "\n512 "), Damage::wrong_data, 6);
}

TEST_CASE("a log that is cut at any byte has damage, unless OSU's ends between rows", "[logs]") {
  const auto [log, first_mark, is_open_ended] = GENERATE(table<std::string, std::string, bool>(
      {{samples::latency, "# OSU MPI", true},
       {changed(samples::bandwidth, "Fail", "Pass"), "# OSU MPI", true},
       {samples::overlap, "# OSU MPI", true},
       {unknown_osu, "# OSU MPI", true},
       {osu_atomics, "# OSU MPI", false},
       {samples::checked_imb, "MPI-1 part", false},
       {samples::imb, "MPI-1 part", false},
       {sound_nccl(), "# nThread", false}}));
  check_sound(log);
  // Only the last line's own words are needed of it.
  const std::size_t last =
      log.find("entering") != log.npos ? log.find("entering") + 8 : log.size() - 1;
  for (std::size_t end = log.find(first_mark) + first_mark.size(); end < last; ++end) {
    const std::string cut = log.substr(0, end);
    const std::vector<std::string> lines = split(cut, '\n');
    const bool follows_a_row = lines.size() > 1 && lines.back().empty() &&
                               lines[lines.size() - 2].find_first_of("0123456789") == 0;
    CAPTURE(cut);
    CHECK(launches_in(cut).damage.empty() == (is_open_ended && follows_a_row));
    CHECK(launches_in(samples::allreduce + cut).runs.at(0).complete ==
          (is_open_ended && follows_a_row));
  }
  check_damage(samples::latency.substr(0, samples::latency.size() - 1), Damage::incomplete, 6);
}

TEST_CASE("a row that is taken out leaves damage", "[logs]") {
  const auto without_line = [](const std::string& log, int line) {
    std::vector<std::string> lines = split(log, '\n');
    lines.erase(lines.begin() + line - 1);
    return join(lines, "\n");
  };
  for (const int line : {4, 5})
    check_damage(without_line(samples::latency, line), Damage::incomplete, line);
  check_damage(without_line(unknown_osu, 4), Damage::incomplete, 4);
  for (const int line : {21, 22, 23, 24, 25, 26, 27, 33, 34, 35})
    check_damage(without_line(samples::checked_imb, line), Damage::incomplete, line);
  check_damage(without_line(samples::checked_imb, 28), Damage::incomplete, 27);
  check_damage(without_line(samples::checked_imb, 40), Damage::incomplete, 37);
  for (const int line : {9, 10, 11})
    check_damage(without_line(sound_nccl(), line), Damage::incomplete, 11);
  check_damage(changed(samples::checked_imb, "# (Multi-)Reduce\n", "# (Multi-)Reduce\n# Bcast\n"),
               Damage::incomplete, 16);
  check_damage("# Collective test starting: gather_perf\n# nThread 1\n" + sound_nccl(),
               Damage::incomplete, 3);
}

TEST_CASE("sizes that a run never planned, or that IMB refused, are not missed", "[logs]") {
  check_sound(changed(samples::allreduce, "\n4 ", "\n0 1.00\n4 "));
  const std::string& imb = samples::checked_imb;
  check_sound(imb.substr(0, imb.find("1000         1.10")) + "time-out.; too slow\n" +
              imb.substr(imb.find("# Benchmarking Barrier")));
  check_sound(changed(
      changed(imb, "# Maximum message length in bytes:   8", "# Message lengths were user defined"),
      "8         1000         2.10", "9000 1000 2.10"));
  const std::string steps = "minBytes 4 maxBytes 4000000 step: 1000(factor)";
  check_sound(changed(sound_nccl(), steps, "minBytes 0 maxBytes 5000000 step: 2000000(bytes)"));
  check_sound(changed(changed(sound_nccl(), "maxBytes 4000000", "maxBytes 8000000000"),
                      "#       size",
                      "# Reducing maxBytes to 5000000 due to memory limitation\n# size"));
}

}  // namespace wirelap::test
