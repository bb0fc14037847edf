// One launch of the overhead benchmark: a line "name<TAB>figure<TAB>least<TAB>most" for each
// target.

#include <fmt/format.h>

#include <wirelap/standard.hpp>

#include "launch/launch.hpp"
#include "launch/rank_process.hpp"
#include "by_hand.hpp"
#include "plan/planner.hpp"
#include "measure/runner.hpp"

namespace wirelap::overhead {
namespace {

struct Target {
  std::string test;
  Options::Given options;
  double most;
  /// The metric that holds the ratio. For "vs_hand", a hand-written twin joins each case.
  std::string metric = "vs_hand";
  bool in_ns = false;  ///< It also has a bound on the nanoseconds that the path adds.
};

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const char* backend : {"mpi", "ofi:shm"}) {
    const auto small = [&](const char* ops) {
      return Options::Given{{"backend", backend}, {"op", ops}, {"sizes", "8"}};
    };
    for (const char* test : {"latency", "flood"}) {
      all.push_back({test, small("send"), 1.02});
      all.push_back({test, small("put,get"), 1.10, "vs_hand", true});
    }
  }
  Options::Given collectives{{"backend", "mpi"}, {"op", "bcast,allreduce"}, {"sizes", "8,1M"}};
  all.push_back({"latency", collectives, 1.03});
  collectives["algorithm"] = "native,portable";
  all.push_back({"latency", collectives, 1.25, "vs_native"});
  all.push_back({"stress", {{"backend", "mpi"}, {"mode", "blocking"}, {"sizes", "8,1M"}}, 1.03});
  all.push_back({"datatype", {{"backend", "mpi"}, {"mode", "blocking"}, {"op", "vector"}}, 1.03});
  // The hand-written twin of an empty superstep is MPI_Barrier.
  all.push_back({"bsp", {{"backend", "mpi"}, {"op", "put"}, {"max-h", "0"}, {"time", "30ms"}}, 2});
  return all;
}

void add_twins(Group& group) {
  for (std::size_t index = 0, count = group.cases.size(); index < count; ++index) {
    Case twin = group.cases[index];
    twin.variant = by_hand;
    twin.baselines.clear();
    group.cases[index].baselines.push_back({"vs_hand", group.cases.size()});
    group.cases.push_back(std::move(twin));
  }
}

void measure(const Registry& registry, Job& job, Target target) {
  target.options["samples"] = "200";
  const Options options(target.options);
  const auto backends =
      choose_backends(job, requested_backends(registry, options, true), options, job.placement());
  Runner runner(job, registry, backends);
  const Test* test = registry.find_test(target.test);
  for (Group& group : make_plan(registry, {&test, 1}, options, job.placement(), backends)) {
    if (text_of(group.cases.front().key.params, "series", "empty") != "empty") continue;
    if (target.metric == "vs_hand") add_twins(group);
    for (const Row& row : runner.measure(group)) {
      if (row.status != Status::ok) throw Error(row.key.text() + ": " + row.reason);
      const std::optional<double> ratio = row.value(target.metric);
      if (!ratio) continue;
      print_figure(job, row.key.text(), *ratio, {}, target.most);
      const double added = 1e9 * row.value("time").value_or(0) * (1 - 1 / *ratio);
      if (target.in_ns) print_figure(job, row.key.text() + ", ns added", added, {}, 3);
    }
  }
  runner.close();
}

}  // namespace

void print_figure(const Job& job, const std::string& name, double figure,
                  std::optional<double> least, std::optional<double> most) {
  const auto bound = [](std::optional<double> value) {
    return value ? fmt::format("{}", *value) : "";
  };
  if (job.rank() == 0)
    cli::print(fmt::format("{}\t{:.3f}\t{}\t{}\n", name, figure, bound(least), bound(most)));
}

}  // namespace wirelap::overhead

int main(int argc, char** argv) {
  using namespace wirelap;
  Registry registry = standard_registry();
  if (!cli::launched()) return static_cast<int>(cli::launch(registry, 2, {argv, argv + argc}));
  overhead::add_mpi_loops(registry);
  overhead::add_ofi_loops(registry);
  overhead::add_workload_loops(registry);
  cli::RankProcess process(registry, cli::JobSettings::from({}));
  return static_cast<int>(process.work_and_leave([&] {
    process.bind(cli::JobSettings::from({}).cpus);
    for (const auto& target : overhead::targets()) {
      if (argc < 2 || target.test == argv[1]) overhead::measure(registry, process.job(), target);
    }
    for (const char* backend : {"mpi", "ofi:shm"}) {
      if (argc < 2 || argv[1] == std::string("embedding"))
        overhead::compare_embedding(registry, process, backend);
    }
    return ExitCode::ok;
  }));
}
