// What must hold on each real back end, through the same kernels that users run.

#include "measure/planner.hpp"
#include "measure/runner.hpp"
#include "ranks.hpp"

namespace wirelap::test {
namespace {

/// The faults of a run, where on one rank a test may say that it needs two.
std::string faults_in(const std::string& test, const Options::Given& options) {
  std::vector<Row> rows = measure(test, options);
  if (rows.empty()) return "no rows";
  if (job().size() == 1) drop_skips(rows, {"needs two ranks"});
  if (test == "datatype") drop_skips(rows, {"back end has no"});
  drop_skips(rows, {"no partitioned sends", "equal partitions", "only if every rank has one"});
  return rows.empty() ? "" : faults_of(rows);
}

}  // namespace

TEST_CASE("nothing deadlocks at 4 MiB, in any mode or direction", "[any]") {
  const Options::Given large{
      {"op", "send,exchange,put,get"}, {"sizes", "4M"}, {"samples", "1"}, {"iterations", "2"}};
  CHECK(faults_in("latency", large) == "");
  for (const auto& option : Options::Given{
           {"window", "all"}, {"bidirectional", ""}, {"wait", "native"}, {"completion", "local"}}) {
    Options::Given options = large;
    options.insert(option);
    CHECK(faults_in("flood", options) == "");
  }
}

TEST_CASE("atomics and synchronous sends are right, of every type and beyond one call's limit",
          "[any]") {
  for (const char* test : {"latency", "flood"}) {
    CHECK(faults_in(test, {{"op", "atomics,ssend"},
                           {"sizes", "8,300000"},
                           {"algorithm", "native,portable"}}) == "");
  }
  std::vector<Row> swaps = measure("latency", {{"op", "compare-swap"}, {"type", "int64"}});
  drop_skips(swaps, {"Open MPI before 4.1.5"});
  if (job().size() > 1) CHECK(faults_of(swaps) == "");
  for (const char* type : {"float", "double"}) {
    CHECK(faults_in("latency", {{"op", "accumulate,get-accumulate,fetch-add"},
                                {"sizes", "24"},
                                {"type", type}}) == "");
  }
  CHECK(faults_in("flood", {{"op", "atomics"},
                            {"sizes", "24"},
                            {"type", "int32"},
                            {"bidirectional", ""},
                            {"completion", "local"}}) == "");
}

TEST_CASE("empty operations complete", "[any]") {
  for (const char* test : {"latency", "flood"})
    CHECK(faults_in(test, {{"op", "all"}, {"sizes", "0"}}) == "");
}

TEST_CASE("a window of all outgrows the queues", "[any]") {
  CHECK(faults_in("flood", {{"op", "send,exchange,put,get"},
                            {"sizes", "8"},
                            {"window", "all"},
                            {"iterations", "3000"},
                            {"samples", "1"},
                            {"mode", "nonblocking"}}) == "");
}

TEST_CASE("every collective is right, natively and portably", "[any][many]") {
  for (const char* test : {"latency", "flood"}) {
    CHECK(faults_in(test, {{"op", "collectives"},
                           {"sizes", "8,40000"},
                           {"root", "rotate"},
                           {"algorithm", "native,portable"},
                           {"samples", "1"}}) == "");
  }
  for (const char* type : {"int32", "int64", "float"}) {
    CHECK(faults_in("latency", {{"op", "reduce,allreduce,reduce-scatter,scan"},
                                {"sizes", "0,24"},
                                {"type", type},
                                {"root", std::to_string(job().size() - 1)}}) == "");
  }
}

TEST_CASE("overlap runs over every operation", "[any]") {
  const Options::Given brief{
      {"sizes", "16K"}, {"work", "5us"}, {"samples", "1"}, {"iterations", "1"}};
  for (Options::Given options : {Options::Given{{"op", "all"}, {"polls", "0,2"}},
                                 Options::Given{{"side", "target"}, {"kernel", "memory"}}}) {
    options.insert(brief.begin(), brief.end());
    CHECK(faults_in("overlap", options) == "");
  }
}

TEST_CASE("the workloads run and their data arrives", "[any][many]") {
  CHECK(faults_in("stress",
                  {{"partners", "ring,pairwise,alltoall"}, {"sizes", "1M,1"}, {"align", "1"}}) ==
        "");
  CHECK(faults_in("datatype", {{"count", "37"}, {"block", "2"}, {"stride", "5"}}) == "");
  CHECK(faults_in("bsp", {{"max-h", "3"}}) == "");
  if (job().size() >= 4) CHECK(faults_in("congestion", {}) == "");
}

TEST_CASE("a flood's data is right after any number of windows", "[two]") {
  const Options options(briefly({{"op", "send"}, {"sizes", "8,64K"}, {"window", "3"}}));
  const Placement& placement = job().placement();
  const auto backends =
      choose_backends(job(), requested_backends(registry(), options, true), options, placement);
  Runner runner(job(), registry(), backends);
  const Test* flood = registry().find_test("flood");
  for (const Group& group : make_plan(registry(), {&flood, 1}, options, placement, backends)) {
    runner.prepare(group);
    for (const Subject& subject : runner.subjects()) {
      for (const std::size_t messages : {4U, 6U, 10U}) {
        subject.kernel->fill(100 + messages, true);
        job().barrier();
        subject.kernel->run(messages, {});
        job().barrier();
        CHECK(subject.kernel->check().value_or("") == "");
      }
    }
  }
  runner.close();
}

TEST_CASE("a timed loop makes no heap allocation", "[two]") {
  const std::vector<std::string> tests{"latency", "flood", "overlap", "stress", "datatype", "bsp"};
  const Options options(briefly({{"op", "all"},
                                 {"sizes", "8,64K"},
                                 {"window", "8"},
                                 {"max-h", "2"},
                                 {"count", "20"},
                                 {"algorithm", "native,portable"},
                                 {"iterations", "8"},
                                 {"work", "1us"},
                                 {"polls", "1"}}));
  const Placement& placement = job().placement();
  const auto backends =
      choose_backends(job(), requested_backends(registry(), options, true), options, placement);
  Runner runner(job(), registry(), backends);
  for (const Group& group : make_plan(registry(), select_tests(registry(), tests, options), options,
                                      placement, backends)) {
    runner.prepare(group);
    for (const Subject& subject : runner.subjects()) {
      subject.kernel->run(16, {});
      const std::size_t before = allocations();
      subject.kernel->run(32, {});
      const std::size_t made = allocations() - before;
      job().barrier();
      CAPTURE(subject.name);
      CHECK(made == 0);
    }
  }
  runner.close();
}

}  // namespace wirelap::test
