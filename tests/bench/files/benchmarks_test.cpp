// Google Benchmark's JSON, as its versions 1.7 to 1.9 write it.

#include "base/words.hpp"
#include "files/read.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {
namespace {

std::string benchmark_run(const std::string& name,
                          const std::string& more = R"("real_time": 2, "time_unit": "us")") {
  return R"({"run_name": ")" + name + R"(", "run_type": "iteration", "iterations": 5, )" + more +
         "}";
}

std::vector<Row> rows_of_runs(const std::vector<std::string>& runs,
                              const std::string& context = R"("ranks": "4")") {
  return parse_results(R"({"context": {"caches": [{"level": 1}], )" + context +
                           R"(}, "benchmarks": [)" + join(runs) + "]}",
                       "b.json", metric_units(standard_tests()))
      .rows;
}

}  // namespace

TEST_CASE("a benchmark's name and label give its case") {
  const auto [name, label, wanted] = GENERATE(table<const char*, const char*, const char*>(
      {{"Halo/ring/ofi/blocking/64/manual_time", "ofi:tcp blocking",
        "halo ring ofi:tcp blocking 64 B, 4"},
       {"Halo/ring/mpi/blocking/64/3/iterations:9/repeats:2/manual_time", "mine",
        "halo ring mpi blocking 64 B arg2=3, 4"},
       {"Halo/ring/cells:64/manual_time", "mpi nonblocking wait=native",
        "halo ring mpi nonblocking cells=64 wait=native, 4"},
       {"flood/put/ofi:shm/nonblocking/8/iterations:50/window:all/manual_time", "",
        "flood put ofi:shm nonblocking 8 B iterations=50 window=all, 4"},
       {"latency/bcast/mpi/blocking/8/groups:mod:2/manual_time", "from 9 iterations",
        "latency bcast mpi blocking 8 B groups=mod:2, 4"},
       {"ordinary/-5", "", "ordinary - none blocking arg1=-5, 1"}}));
  const CaseKey key =
      rows_of_runs({benchmark_run(name, R"("label": ")" + std::string(label) + "\"")}).at(0).key;
  CHECK(key.text() + ", " + std::to_string(key.ranks) == wanted);
}

TEST_CASE("repetitions are samples, and statistics stand in only where they are missing") {
  const std::string name = "A/b/mpi/blocking/8/manual_time";
  const std::string median =
      benchmark_run(name, R"("aggregate_name": "median", "real_time": 7, "time_unit": "ms")");
  const std::string spread = benchmark_run(
      name, R"("aggregate_name": "cv", "real_time": 0.1, "zero": -NaN, "x": Infinity)");
  const Row row = only(rows_of_runs(
      {benchmark_run(
           name,
           R"("real_time": 3, "time_unit": "us", "bytes_per_second": 4e9, "Mine": 1, "time": 9)"),
       benchmark_run(name,
                     R"("real_time": 1, "time_unit": "us", "bytes_per_second": 12e9, "Mine": 2)"),
       median, spread}));
  CHECK(row.samples.size() == 2);
  CHECK(value(row, "time") == exactly(2e-6));
  CHECK(value(row, "bandwidth") == exactly(6e9));
  CHECK(row.metric("bandwidth")->unit == "B/s");
  CHECK(value(row, "mine") == exactly(1.5));
  CHECK(value(row, "time_counter") == 9);
  CHECK(row.is_unverified());
  const Row of_statistics = only(rows_of_runs({spread, median}));
  CHECK(value(of_statistics, "time") == exactly(7e-3));
  CHECK(of_statistics.samples.empty());
}

TEST_CASE("a benchmark's skip stays a skip, and its error a failure") {
  const auto row_with = [](const std::string& more) {
    return only(
        rows_of_runs({benchmark_run("A/b/manual_time"), benchmark_run("A/b/manual_time", more)}));
  };
  CHECK(row_with(R"("error_occurred": true, "error_message": "skipped: no RMA")").reason ==
        "no RMA");
  CHECK(row_with(R"("skipped": true, "skip_message": "not here")").status == Status::skipped);
  const Row failed = row_with(R"("error_occurred": true, "error_message": "no route")");
  CHECK((failed.status == Status::failed && !failed.has_wrong_data()));
  CHECK(failed.metrics.empty());
}

TEST_CASE("wrong data in any repetition makes the benchmark's row one of wrong data") {
  const std::string message = GENERATE("wrong data on rank 1: byte 5 differs", "a wrong sum");
  const auto failing = [](const std::string& why) {
    return benchmark_run("A/b/manual_time", R"("error_message": ")" + why + "\"");
  };
  const Row row = only(rows_of_runs({benchmark_run("A/b/manual_time"), failing("no route"),
                                     failing(message), failing("skipped: not now")}));
  CHECK((row.has_wrong_data() && row.reason == message && row.metrics.empty()));
  CHECK(row.reason.code == ReasonCode::wrong_data);
  CHECK(only(rows_of_runs({failing("skipped: it fetches wrong data")})).status == Status::skipped);
}

TEST_CASE("benchmarks that differ only in their timing stay apart, and others' files are refused") {
  CHECK(rows_of_runs(
            {benchmark_run("A/b/manual_time"), benchmark_run("A/b/iterations:1/manual_time")})
            .at(1)
            .key.params == Fields{{"instance", 2}});
  CHECK_THROWS_WITH(rows_of_runs({benchmark_run("A")}, R"("num_cpus": 2)"),
                    says("b.json") && says("not from wirelap::gbench::run"));
  CHECK_THROWS_WITH(rows_of_runs({benchmark_run("A", R"("time_unit": "weeks")")}), says("weeks"));
  CHECK_THROWS_WITH(rows_of_runs({benchmark_run("A", R"("real_time": -2)")}), says("negative"));
}

}  // namespace wirelap::test
