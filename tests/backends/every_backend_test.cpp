// What must hold on each real back end, through the same kernels that users run.

#include <wirelap/session.hpp>

#include "base/words.hpp"
#include "measure/context.hpp"
#include "plan/selection.hpp"
#include "support/ranks.hpp"

namespace wirelap::test {
namespace {

/// `options`, with every back end of the build, also those that do not run by default.
Settings::Text on_each_backend(Settings::Text options) {
  std::vector<std::string> names;
  for (const BackendFamily& family : registry().families()) names.push_back(family.name);
  options.emplace("backend", join(names, ","));
  return options;
}

/// Runs `test`, and returns its faults. It ignores expected skips, such as "needs two ranks" in a
/// job of one.
std::string faults_in(const std::string& test, const Settings::Text& options) {
  std::vector<Row> rows = measure(test, on_each_backend(options));
  if (rows.empty()) return "no rows";
  if (job().size() == 1) drop_skips(rows, {"needs two ranks"});
  if (test == "datatype") drop_skips(rows, {"back end has no"});
  drop_skips(rows, {"no partitioned sends", "equal partitions", "only if every rank has one",
                    "UCX has atomics only on"});
  return rows.empty() && job().size() == 1 ? "" : faults_of(rows);
}

using Probe = std::function<void(CaseKernel&, const CaseKey&)>;

/// Wraps a kernel, and passes it to a probe once the kernel is calibrated.
class Probed final : public CaseKernel {
 public:
  Probed(std::unique_ptr<CaseKernel> kernel, CaseKey key, const Probe& probe)
      : kernel_(std::move(kernel)), key_(std::move(key)), probe_(probe) {}

  void allocate() override { kernel_->allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return kernel_->traits(); }
  void fill(std::uint64_t seed, bool to_check) override { kernel_->fill(seed, to_check); }
  std::size_t fill_for_batches(std::uint64_t seed, std::size_t iterations) override {
    return kernel_->fill_for_batches(seed, iterations);
  }
  std::optional<std::string> check() override { return kernel_->check(); }
  void end_checks() override { kernel_->end_checks(); }
  void check_within(const std::function<void()>& check_and_fill) override {
    kernel_->check_within(check_and_fill);
  }
  void calibrate(std::any& calibration) override {
    kernel_->calibrate(calibration);
    job().barrier();
    probe_(*kernel_, key_);
  }
  Reading run(std::size_t iterations, std::span<double> laps) override {
    return kernel_->run(iterations, laps);
  }

 private:
  std::unique_ptr<CaseKernel> kernel_;
  CaseKey key_;
  const Probe& probe_;
};

/// Runs `tests` with each kernel probed, and returns the number of kernels.
int probe_kernels(const std::string& tests, const Settings::Text& options, const Probe& probe) {
  int count = 0;
  Registry probed = registry();
  Session session(probed, job());
  const Plan plan = session.plan(make_spec(probed, {tests}, briefly(on_each_backend(options))));
  for (const Group& group : plan.groups) {
    for (const Case& each : group.cases) {
      probed.add_kernel(family_of(each.key.backend), each.key.test, each.key.op, each.variant,
                        [&](Backend& backend, const Case& planned) {
                          ++count;
                          return std::make_unique<Probed>(
                              (*registry().find_kernel(planned))(backend, planned), planned.key,
                              probe);
                        });
    }
  }
  session.run(plan);
  return count;
}

}  // namespace

TEST_CASE("nothing deadlocks at 4 MiB, in any mode or direction", "[any]") {
  const Settings::Text large{
      {"op", "send,exchange,put,get"}, {"sizes", "4M"}, {"samples", "1"}, {"iterations", "2"}};
  CHECK(faults_in("latency", large) == "");
  for (const auto& option : Settings::Text{
           {"window", "all"}, {"bidirectional", ""}, {"wait", "native"}, {"completion", "local"}}) {
    Settings::Text options = large;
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

TEST_CASE("a compare-and-swap of 64 bits is right", "[two-to-four]") {
  std::vector<Row> swaps =
      measure("latency", on_each_backend({{"op", "compare-swap"}, {"type", "int64"}}));
  drop_skips(swaps, {"Open MPI before 4.1.5"});
  CHECK(faults_of(swaps) == "");
}

TEST_CASE("empty operations complete", "[any]") {
  for (const char* test : {"latency", "flood"})
    CHECK(faults_in(test, {{"op", every_operation}, {"sizes", "0"}}) == "");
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
    CHECK(faults_in(test, {{"op", every_collective},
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

TEST_CASE("collectives are right in groups, and as minima and maxima", "[three-or-more]") {
  for (const char* test : {"latency", "flood", "overlap"}) {
    Settings::Text options{{"op", every_collective}, {"groups", "mod:2"},
                           {"reduction", "min"},     {"sizes", "40000"},
                           {"root", "rotate"},       {"algorithm", "native,portable"},
                           {"samples", "1"},         {"iterations", "1"}};
    if (test == std::string("overlap")) options["op"] = "allreduce";
    CHECK(faults_in(test, options) == "");
  }
  CHECK(faults_in("latency", {{"op", "reduce,allreduce,reduce-scatter,scan"},
                              {"reduction", "min,max"},
                              {"type", "int32,int64,float,double"},
                              {"sizes", "8"},
                              {"samples", "1"}}) == "");
}

TEST_CASE("senders to a root do not outrun its queues", "[any]") {
  CHECK(faults_in("flood", {{"op", "gather,reduce,gatherv,scan"},
                            {"sizes", "8"},
                            {"iterations", "2000"},
                            {"samples", "1"}}) == "");
}

TEST_CASE("overlap runs over every operation", "[any]") {
  const Settings::Text brief{
      {"sizes", "16K"}, {"work", "5us"}, {"samples", "1"}, {"iterations", "1"}};
  for (Settings::Text options : {Settings::Text{{"op", every_operation}, {"polls", "0,2"}},
                                 Settings::Text{{"side", "target"}, {"kernel", "memory"}}}) {
    options.insert(brief.begin(), brief.end());
    CHECK(faults_in("overlap", options) == "");
  }
}

TEST_CASE("data arrives in cold, misaligned and huge buffers", "[two]") {
  for (const char* test : {"latency", "flood", "overlap"}) {
    Settings::Text options{{"op", "send,put,get,fetch-add,allreduce"},
                           {"sizes", "4104"},
                           {"align", "8,4M"},
                           {"pages", "normal,huge"}};
    if (test == std::string("flood")) options["window"] = "2";
    CHECK(faults_in(test, options) == "");
  }
  CHECK(faults_in(
            "latency",
            {{"op", "send,get,allreduce"}, {"sizes", "1M"}, {"cache", "cold"}, {"samples", "1"}}) ==
        "");
}

TEST_CASE("the workloads run and their data arrives", "[any][many]") {
  CHECK(faults_in("stress",
                  {{"partners", "ring,pairwise,alltoall"}, {"sizes", "1M,1"}, {"align", "1"}}) ==
        "");
  CHECK(faults_in("stress", {{"partners", "random-ring,random-pairs"}, {"patterns", "2"}}) == "");
  CHECK(faults_in("datatype", {{"count", "37"}, {"block", "2"}, {"stride", "5"}}) == "");
  CHECK(faults_in("bsp", {{"max-h", "3"}}) == "");
}

TEST_CASE("congestion runs and its data arrives", "[four-or-more]") {
  CHECK(faults_in("congestion", {}) == "");
}

TEST_CASE("a flood's data is right after any number of windows", "[two]") {
  const auto probe = [](CaseKernel& kernel, const CaseKey& /*key*/) {
    for (const std::size_t messages : {4U, 6U, 10U}) {
      kernel.fill(100 + messages, true);
      job().barrier();
      kernel.run(messages, {});
      job().barrier();
      CHECK(kernel.check().value_or("") == "");
    }
  };
  CHECK(probe_kernels("flood",
                      {{"op", "send"}, {"sizes", "8,64K"}, {"window", "3"}, {"passes", "2"}},
                      probe) == 8 * std::ssize(registry().families()));
}

TEST_CASE("a timed loop makes no heap allocation", "[two]") {
  const auto probe = [](CaseKernel& kernel, const CaseKey& key) {
    kernel.run(16, {});
    const std::size_t before = allocations();
    kernel.run(32, {});
    const std::size_t made = allocations() - before;
    job().barrier();
    CAPTURE(key.text());
    CHECK(made == 0);
  };
  CHECK(probe_kernels("latency,flood,overlap,stress,datatype,bsp",
                      {{"op", every_operation},
                       {"sizes", "8,64K"},
                       {"window", "8"},
                       {"max-h", "2"},
                       {"count", "20"},
                       {"algorithm", "native,portable"},
                       {"iterations", "8"},
                       {"work", "1us"},
                       {"polls", "1"}},
                      probe) > 500);
}

TEST_CASE("the context keeps tuning variables, and no others and no secrets", "[two]") {
  const std::array<const char*, 8> variables{
      "FI_PROVIDER=verbs", "HOME=/home/x",  "OMPI_MCA_btl=self,tcp",
      "WIRELAP_TOKEN=s",   "FI_OPX_UUID=1", "OMPI_MCA_orte_precondition_transports=k",
      "UCX_AUTH_KEY=s",    nullptr};
  CHECK(to_text(tuning_variables(variables.data(), registry().families())) ==
        "FI_PROVIDER=verbs OMPI_MCA_btl=self,tcp");
}

TEST_CASE("each way of waiting is compared with blocking, and libfabric with the first", "[two]") {
  const auto rows = measure("latency", {{"op", "send"}, {"sizes", "8"}, {"wait", "native,poll"}});
  REQUIRE(rows.size() == 5);
  const auto ratio = [&](std::size_t row, std::size_t over) {
    return ratio_metric(rows[row].samples, rows[over].samples).value;
  };
  CHECK(rows[1].key.text() == "latency send mpi nonblocking 8 B wait=native");
  CHECK(rows[2].key.text() == "latency send mpi nonblocking 8 B");
  CHECK(rows[1].value("vs_blocking") == ratio(1, 0));
  CHECK(rows[2].value("vs_blocking") == ratio(2, 0));
  CHECK(rows[3].value("vs_mpi") == ratio(3, 0));
  CHECK(rows[4].value("vs_mpi") == ratio(4, 1));
  const auto overlaps = measure(
      "overlap", {{"op", "send"}, {"sizes", "64K"}, {"wait", "poll,native"}, {"backend", "mpi"}});
  REQUIRE(overlaps.size() > 2);
  for (const Row& row : overlaps)
    CHECK(row.resolved.at("work_steps") == overlaps.at(2).resolved.at("work_steps"));
}

}  // namespace wirelap::test
