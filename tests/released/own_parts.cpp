// The wirelap command with a test, options, an operation and a back end of its own, and with
// changes to the standard tests, all through the headers of the first release.

#include <wirelap/backends.hpp>
#include <wirelap/command.hpp>
#include <wirelap/measure/kernel.hpp>
#include <wirelap/measure/options.hpp>
#include <wirelap/measure/plan.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/add_operation.hpp>
#include <wirelap/text/units.hpp>

using namespace wirelap;

namespace {

/// An operation that is a coroutine.
struct Swap {
  static constexpr OperationInfo info{.name = "swap", .summary = "Blocks go round a ring"};

  static int previous(const Site& site) { return (site.rank + site.ranks - 1) % site.ranks; }
  static Layout layout(const Site& site) { return {.out = site.bytes, .in = site.bytes}; }
  template <Messaging Net>
  static Task issue(Net& net, const Site& site, const Slot& slot) {
    const int tag = net.next_collective_tag();
    co_await net.exchange((site.rank + 1) % site.ranks, slot.out, previous(site), slot.in, tag);
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.copy(slot.in, previous(site));
  }
};

template <Transport T>
class Relay final : public Kernel {
 public:
  Relay(BackendOf<T>& backend, const Case& planned, int weight)
      : backend_(backend),
        key_(planned.key),
        hops_(parse_count(text_of(key_.params, "h"))),
        weight_(weight) {
    if (hops_ == 13) throw Unsupported("thirteen hops are unlucky");
    traits_.passes = 2;
    traits_.step = 2;
    traits_.resolved["greeting"] = text_of(planned.settings, "greeting");
    traits_.warnings.emplace_back("a relay is only an example");
  }

  void allocate() override {
    backend_.job().set_litter(this, "relay.tmp");
    memory_ = backend_.allocate(128);
    out_ = memory_->buffer().first(8);
    in_ = memory_->buffer().slice(64, 8);
    backend_.job().set_litter(this, std::nullopt);
  }
  void fill(std::uint64_t pass, bool /*to_check*/) override {
    payload_ = {.pass = pass, .ranks = key_.ranks};
    payload_.write(out_, backend_.job().rank());
    payload_.spoil([&](Expectation& expected) { expected.copy(in_, previous()); });
  }
  std::optional<std::string> check() override {
    ++checks_;
    return payload_.fault([&](Expectation& expected) { expected.copy(in_, previous()); });
  }
  void end_checks() override { traits_.resolved["checks"] = checks_; }
  void calibrate(const Kernel* like) override {
    const auto* twin = dynamic_cast<const Relay*>(like);
    traits_.resolved["twin"] = twin != nullptr ? name_of(twin->key_.mode) : "none";
  }

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    Network<T>& net = backend_.net();
    adopt_mode(net, key_);
    line_up(net);
    const Duration start = net.now();
    net.run(hop(net, iterations * hops_));
    Timing timing{.elapsed = seconds(net.now() - start)};
    timing.lanes[0] = timing.elapsed / static_cast<double>(iterations);
    timing.lanes[Timing::lane_count - 1] = weight_ * (net.rank() + 1);
    return timing;
  }

  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override {
    row.metrics["heaviest"] = summarize(slowest.back(), "1", Better::neither);
    row.metrics["usual"] = summarize(mean.back(), "1", Better::neither);
  }
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override {
    Metrics metrics = Kernel::report_rank(own);
    metrics["weight"] = summarize(own.back(), "1", Better::neither);
    return metrics;
  }

 private:
  [[nodiscard]] int previous() const {
    return (backend_.job().rank() + key_.ranks - 1) % key_.ranks;
  }
  Task hop(Network<T>& net, std::size_t count) {
    for (std::size_t step = 0; step < count; ++step)
      co_await net.exchange((net.rank() + 1) % net.size(), out_, previous(), in_);
  }

  BackendOf<T>& backend_;
  CaseKey key_;
  std::size_t hops_;
  int weight_;
  int checks_ = 0;
  Payload payload_;
  std::unique_ptr<Memory> memory_;
  Buffer out_, in_;
};

std::vector<Group> plan_relay(const PlanRequest& request) {
  const Options& options = request.options;
  // `--count` is also an option of the standard datatype test, which would refuse these values.
  std::vector<std::string> counts = options.choices("count", "one,two", {"one", "two", "unlucky"});
  if (request.follow_up) counts = {*request.follow_up};
  std::vector<Group> groups;
  for (const std::string& count : counts) {
    Case model{.key = {.op = request.operations.front()->name, .bytes = 8},
               .variant = options.has("heavy") ? "heavy" : "",
               .settings = {{"greeting", options.choice("greeting", {"hello", "hi"})}}};
    model.key.params["h"] = count == "one" ? 1 : count == "two" ? 2 : count == "again" ? 3 : 13;
    groups.push_back(request.group(model));
  }
  return groups;
}

Test relay_test() {
  std::vector<Option> options = sampling_options();
  options.push_back({"count", "LIST", "Hops, in words"});
  options.push_back({"greeting", "hello|hi", "What the kernel is told"});
  options.push_back({"heavy", "", "Use the heavy kernel"});
  return {.name = "relay",
          .summary = "Hops round a ring",
          .time = std::chrono::milliseconds(2),
          .options = options,
          .operations = {{"hop", "One step", "", true}},
          .plan = plan_relay,
          .expand =
              [](std::vector<Row>& rows, const Placement& placement) {
                for (Row& row : rows) row.resolved["hosts"] = placement.hosts.size();
              },
          .follow_up = [](std::span<const Row> /*rows*/) { return "again"; },
          .conclude =
              [](std::vector<Row>& rows) {
                Row& fit = rows.emplace_back(Row{.key = rows.front().key});
                fit.key.params.clear();
                fit.metrics = {{"g", {"s", Better::lower, 1e-6}}, {"l", {"s", Better::lower, 0}}};
              },
          .view = {.panels = {{"time in us", side_by_side("time")}},
                   .charts = {{Chart::fits, "time over hops", "time"}},
                   .axis = "hops",
                   .line = [](const Row& row) { return text_of(row.key.params, "h", "fit"); },
                   .line_params = {"h"},
                   .noted = {"greeting"},
                   .findings =
                       [](Rows rows) {
                         std::string names;
                         for (const auto& series : by_series(rows))
                           names += " " + series_of(*series.front());
                         return std::vector{"Relayed on" + names + "."};
                       }}};
}

/// The standard flood under another name, from its options, plan and kernels, with a fixed window.
void add_borrowed_flood(Registry& registry) {
  const Test& flood = *registry.find_test("flood");
  registry.add(Test{.name = "borrowed",
                    .summary = "A flood with a window of two",
                    .options = flood.options,
                    .operations = flood.operations,
                    .plan = [plan = flood.plan](const PlanRequest& request) {
                      const PlanRequest as_flood{
                          request.registry,   request.options,  request.placement, "flood",
                          request.operations, request.backends, request.sampling};
                      std::vector<Group> groups = plan(as_flood);
                      for (Group& group : groups) {
                        for (Case& planned : group.cases) {
                          planned.key.test = "borrowed";
                          planned.key.params["window"] = 2;
                        }
                      }
                      return groups;
                    }});
  for (const char* family : {"mpi", "ofi"}) {
    if (!registry.has_kernel(family, "flood", "send")) continue;
    registry.add_kernel(family, "borrowed", "send", "",
                        *registry.find_kernel({.key = {"flood", "send", family}}));
  }
}

/// libfabric's shm under another name, with an option.
void add_own_backend(Registry& registry) {
  const BackendFamily ofi = registry.families().back();
  registry.add(BackendFamily{
      .name = "own",
      .options = {{"motto", "TEXT", "Becomes a warning"}},
      .choices =
          [ofi](const std::string&, const Options& options, const Placement& placement) {
            BackendChoice choice = ofi.choices("shm", options, placement).front();
            choice.name = "own";
            choice.warnings.push_back(
                options.get("motto", "none", [](auto text) { return std::string(text); }));
            return std::vector{choice};
          },
      .version = [] { return "1"; },
      .survey = [] { return std::vector<std::string>{}; }});
  registry.add_kernel("own", "relay", "hop", "",
                      kernel_factory<ofi::Transport, Relay<ofi::Transport>>(1));
}

}  // namespace

int main(int argc, char** argv) {
  Registry registry = standard_registry();
  registry.add(relay_test());
  for_each_transport([&]<class T>() {
    add_operation<Swap, T>(registry);
    registry.add_kernel<T, Relay<T>>("relay", "hop", "", 1);
    registry.add_kernel<T, Relay<T>>("relay", "hop", "heavy", 10);
  });
  add_borrowed_flood(registry);
  add_own_backend(registry);
  return run_command(registry, argc, argv);
}
