// One launch of the overhead benchmark: a line "name<TAB>figure<TAB>least<TAB>most" for each
// target. An argument picks those of one test or one back end, or "calls" or "embedding".

#include <fmt/format.h>

#include <wirelap/standard.hpp>

#include "by_hand.hpp"
#include "command/job_options.hpp"
#include "launch/launch.hpp"
#include "launch/rank_process.hpp"

namespace wirelap::overhead {
namespace {

/// How the nanoseconds that the coroutine path adds are bounded.
enum class Added : unsigned char {
  freely,
  as_well,  ///< They are at most 3, besides the ratio's own bound.
  instead,  ///< Up to 3 are allowed whatever the ratio.
};

struct Target {
  RunSpec spec;
  double most;
  /// The metric that holds the ratio. For "vs_hand", a hand-written twin joins each case.
  std::string metric = "vs_hand";
  Added added = Added::freely;
};

RunSpec spec_of(const char* test, const char* backend, const std::vector<std::string>& operations,
                const std::vector<axes::SizeRange>& sizes = {}) {
  RunSpec spec{.tests = {test}};
  spec.settings.set(axes::backend, {backend}).set(axes::op, operations).set(axes::samples, {200});
  if (!sizes.empty()) spec.settings.set(axes::sizes, sizes);
  return spec;
}

std::vector<Target> targets() {
  constexpr std::uint64_t mebibyte = 1 << 20;
  std::vector<Target> all;
  for (const char* test : {"latency", "flood"}) {
    all.push_back({spec_of(test, "mpi", {"send"}, {8}), 1.02});
    all.push_back({spec_of(test, "mpi", {"put", "get"}, {8}), 1.10, "vs_hand", Added::as_well});
    for (const Loops* loops : Loops::all()) {
      if (loops->backend == std::string("mpi")) continue;
      all.push_back({spec_of(test, loops->backend, {"send", "put", "get"}, {8}), 1.02, "vs_hand",
                     Added::instead});
    }
  }
  RunSpec collectives = spec_of("latency", "mpi", {"bcast", "allreduce"}, {8, mebibyte});
  all.push_back({collectives, 1.03});
  collectives.settings.set(axes::algorithm, {axes::Algorithm::native, axes::Algorithm::portable});
  all.push_back({collectives, 1.25, "vs_native"});
  for (RunSpec spec : {spec_of("stress", "mpi", {"exchange"}, {8, mebibyte}),
                       spec_of("datatype", "mpi", {"vector"})}) {
    spec.settings.set(axes::mode, {Mode::blocking});
    all.push_back({spec, 1.03});
  }
  // The hand-written twin of an empty superstep is MPI_Barrier.
  RunSpec bsp = spec_of("bsp", "mpi", {"put"});
  bsp.settings.set(axes::max_h, {0}).set(axes::time, {std::chrono::milliseconds(30)});
  all.push_back({bsp, 2});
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

void measure(Session& session, const Target& target) {
  Plan plan = session.plan(target.spec);
  std::erase_if(plan.groups, [](const Group& group) {
    return axes::bsp_series.find(group.cases.front()) > axes::BspSeries::empty;
  });
  if (target.metric == "vs_hand") std::ranges::for_each(plan.groups, add_twins);
  for (const Row& row : session.run(plan).rows) {
    if (row.status != Status::ok) throw Error(row.key.text() + ": " + row.reason);
    const std::optional<double> ratio = row.value(target.metric);
    if (!ratio) continue;
    constexpr double allowed_ns = 3;
    const double hand_ns = 1e9 * row.value("time").value_or(0) / *ratio;
    const bool goes_by_ns =
        target.added == Added::instead && (target.most - 1) * hand_ns < allowed_ns;
    const auto bound = [](bool holds, double most) {
      return holds ? std::optional(most) : std::nullopt;
    };
    print_figure(session.job(), row.key.text(), *ratio, {}, bound(!goes_by_ns, target.most));
    if (target.added == Added::freely) continue;
    print_figure(session.job(), row.key.text() + ", ns added", hand_ns * (*ratio - 1), {},
                 bound(goes_by_ns || target.added == Added::as_well, allowed_ns));
  }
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
  for (const overhead::Loops* loops : overhead::Loops::all()) loops->add(registry);
  overhead::add_workload_loops(registry);
  cli::RankProcess process(registry, cli::job_settings({}));
  return static_cast<int>(process.work_and_leave([&] {
    process.bind(cli::job_settings({}).cpus);
    Session session(registry, process.job());
    for (const auto& target : overhead::targets()) {
      if (argc < 2 || target.spec.tests.front() == argv[1] ||
          target.spec.settings.value(axes::backend) == argv[1])
        overhead::measure(session, target);
    }
    if (argc < 2 || argv[1] == std::string("calls")) overhead::compare_collective_calls(session);
    session.close();
    for (const overhead::Loops* loops : overhead::Loops::all()) {
      if (argc < 2 || argv[1] == std::string("embedding"))
        overhead::compare_embedding(registry, process, loops->backend);
    }
    return ExitCode::ok;
  }));
}
