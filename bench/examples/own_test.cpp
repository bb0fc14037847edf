// The wirelap command with one more test, `token`, in which a message goes round a ring.
// docs/developing/extending.md explains each part.

#include <wirelap/backends.hpp>
#include <wirelap/command.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/payload.hpp>

namespace token_test {
namespace {

using namespace wirelap;

template <Transport T>
class Token final : public CaseKernel {
 public:
  Token(BackendOf<T>& backend, const Case& planned)
      : backend_(backend), net_(backend.net()), key_(planned.key) {}

  void allocate() override {
    const std::size_t bytes = key_.bytes.value_or(0);
    memory_ = backend_.allocate(2 * bytes);
    out_ = memory_->buffer().block(0, bytes);
    in_ = memory_->buffer().block(1, bytes);
  }

  [[nodiscard]] CaseTraits traits() const override {
    const auto hops = static_cast<double>(net_.size());
    return {.repeats_data = true,
            .row_metrics = [hops](const Samples& /*slowest*/, const Samples& /*mean*/, Row& row) {
              row.metrics["rate"] = per_second(hops, row.metrics["time"], "1/s");
            }};
  }

  void fill(std::uint64_t seed, bool /*to_check*/) override {
    payload_ = {.pass = seed, .ranks = net_.size()};
    payload_.write(out_, net_.rank());
    payload_.spoil([&](Expectation& expected) { expected.copy(in_, previous()); });
  }
  std::optional<std::string> check() override {
    return payload_.fault([&](Expectation& expected) { expected.copy(in_, previous()); });
  }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, key_);
    line_up(net_);
    Reading reading;
    net_.run(go_round(iterations, reading));
    return reading;
  }

 private:
  [[nodiscard]] int previous() const { return (net_.rank() + net_.size() - 1) % net_.size(); }

  Task go_round(std::size_t rounds, Reading& reading) {
    const op::Send send{(net_.rank() + 1) % net_.size(), out_};
    const op::Receive receive{previous(), in_};
    const Duration start = net_.now();
    for (std::size_t round = 0; round < rounds; ++round) {
      if (net_.rank() == 0) co_await net_.perform(send);
      co_await net_.perform(receive);
      if (net_.rank() != 0) co_await net_.perform(send);
    }
    reading = Reading(net_.now() - start, static_cast<double>(rounds));
  }

  Backend& backend_;
  Network<T>& net_;
  CaseKey key_;
  std::unique_ptr<Memory> memory_;
  Buffer out_, in_;
  Payload payload_;
};

std::vector<Group> plan(const PlanRequest& request) {
  std::vector<Group> groups;
  for (Case model : request.cases(*request.operations.front())) {
    if (request.placement.ranks() < 2) model.skip = "needs two ranks";
    for (const axes::SizeRange& range : request.settings.values(axes::sizes)) {
      const std::uint64_t last = range.last.value_or(range.first);
      for (std::uint64_t bytes = range.first; bytes <= last; bytes = bytes == 0 ? 1 : 2 * bytes) {
        model.key.bytes = bytes;
        model.demands.message = bytes;
        model.memory = 2 * static_cast<double>(bytes);
        groups.push_back(request.group(model));
      }
    }
  }
  return groups;
}

std::vector<std::string> findings(Rows rows) {
  return {"The ring has " + std::to_string(rows.front()->key.ranks) + " ranks."};
}

Test test() {
  return {.name = "token",
          .summary = "A message goes round a ring",
          .operations = {{.name = "send", .summary = "From rank to rank", .by_default = true}},
          .plan = plan,
          .view = {.panels = {{"one round in us", side_by_side("time")}},
                   .charts = {{Chart::curves, "hops", "rate"}},
                   .findings = findings},
          .axes = axes::with_sampling({axes::sizes})};
}

}  // namespace
}  // namespace token_test

int main(int argc, char** argv) {
  wirelap::Registry registry = wirelap::standard_registry();
  registry.add(token_test::test());
  wirelap::for_each_transport(
      [&]<class T>() { registry.add_kernel<T, token_test::Token<T>>("token", "send"); });
  return wirelap::run_command(registry, argc, argv);
}
