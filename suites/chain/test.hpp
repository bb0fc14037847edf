#pragma once

// chain: the ranks stand in a circle, and all exchange with their neighbours, step after step.
// docs/reference/tests/chain.md has the definition.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

namespace wirelap::detail::chain_test {

extern const PatternInfo pattern_info;

/// A step sends a block to the next rank, and with two `Directions` one to the previous rank too.
template <int Directions>
struct Step {
  static constexpr OperationInfo info{.name = Directions == 1 ? "shift" : "halo",
                                      .summary = Directions == 1
                                                     ? "A block to the next rank"
                                                     : "A block to each of both neighbours",
                                      .by_default = true,
                                      .of_messages = true};

  /// Returns the rank that this rank sends to (`sign` 1) or receives from (`sign` -1) in
  /// `direction`.
  static int neighbor(const Site& site, int direction, int sign) {
    return (site.rank + site.ranks + (direction == 0 ? sign : -sign)) % site.ranks;
  }
  static Layout layout(const Site& site) {
    return {Directions * site.bytes, Directions * site.bytes};
  }
  static std::array<op::Exchange, Directions> issue(const Site& site, const Slot& slot) {
    std::array<op::Exchange, Directions> all{};
    for (int way = 0; op::Exchange& exchange : all) {
      exchange = {{neighbor(site, way, 1), slot.out.block(way, site.bytes)},
                  {neighbor(site, way, -1), slot.in.block(way, site.bytes)}};
      ++way;
    }
    return all;
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    for (int way = 0; way < Directions; ++way) {
      expected.copy(slot.in.block(way, site.bytes), neighbor(site, way, -1),
                    static_cast<std::size_t>(way) * site.bytes);
    }
  }
};

using Shift = Step<1>;
using Halo = Step<2>;

template <Transport T, class Op>
class Chain final : public Pattern {
 public:
  explicit Chain(PatternParts& parts) : parts_(parts), net_(parts.net<T>()), sends_(net_, 2) {}

  Reading run(std::size_t iterations, std::span<double> laps) override {
    adopt_mode(net_, parts_.planned.key);
    line_up(net_.whole());
    Reading reading;
    if (parts_.roles.idle()) return reading;
    if (parts_.roles.meets_in_group) line_up(net_);
    net_.run(steps(iterations, laps, reading));
    return reading;
  }

 private:
  Task steps(std::size_t count, std::span<double> laps, Reading& reading) {
    Network<T>& net = net_;
    Slots& slots = parts_.slots;
    auto exchanges = Op::issue(parts_.roles.site, slots.front());
    Stopwatch watch(net, 1, laps);
    for (std::size_t step = 0; step < count; ++step) {
      if (slots.rotates()) {
        slots.rotate(slots.front());
        exchanges = Op::issue(parts_.roles.site, slots.front());
      }
      if (net.blocking()) {
        for (const op::Exchange& exchange : exchanges) net.call(exchange);
      } else {
        for (const op::Exchange& exchange : exchanges) sends_.post(exchange.send);
        for (const op::Exchange& exchange : exchanges) net.call(exchange.receive);
        co_await sends_.wait();
      }
      watch.lap(step);
    }
    reading = watch.stop(count);
  }

  PatternParts& parts_;
  Network<T>& net_;
  Window<Network<T>> sends_;
};

struct Entry : TestEntry {
  static constexpr const char* name = "chain";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    const auto add = [&]<class Op>(Op) {
      const auto make = [](PatternParts& parts) { return std::make_unique<Chain<T, Op>>(parts); };
      registry.add_kernel(
          T::family, name, std::string(Op::info.name), "",
          pattern_kernel_factory(
              {&pattern_info, &record_of<Op>, Implementation::native, make, nullptr, &team_of<T>}));
    };
    add(Shift{});
    add(Halo{});
  }
};

}  // namespace wirelap::detail::chain_test
