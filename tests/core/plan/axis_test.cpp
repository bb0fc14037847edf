#include <wirelap/session.hpp>
#include <wirelap/suites/tests/flood/axes.hpp>

#include "base/words.hpp"
#include "plan/selection.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

enum class Colour : unsigned char { red, green, blue };

constexpr Axis<Colour> colour{
    .name = "colour", .placeholder = "red|green|blue", .default_text = "green"};
constexpr Axis<std::uint64_t> shade{
    .name = "shade",
    .placeholder = "N",
    .default_text = "1",
    .parse = count_between<1, 100'000>,
    .applies = [](const CaseKey& key, auto&) { return colour.of(key) != Colour::blue; }};

/// The params of each case that a test with those two axes is given.
std::string swept(const Settings::Text& options) {
  std::vector<std::string> params;
  Registry registry;
  registry.add(BackendFamily{
      .name = "any", .find = [](auto&&...) { return std::vector<BackendChoice>{{"any"}}; }});
  registry.add(Test{.name = "paint",
                    .summary = "",
                    .operations = {{"wall", "", "", true}},
                    .plan =
                        [&](const PlanRequest& request) {
                          const std::vector<Case> cases =
                              request.cases(*request.operations.front());
                          for (const Case& each : cases) params.push_back(to_text(each.key.params));
                          return std::vector{request.group(cases, {}, {})};
                        },
                    .axes = {colour, shade}});
  Session session(registry);
  static_cast<void>(session.plan(make_spec(registry, {"paint"}, options)));
  return join(params, "|");
}

}  // namespace

TEST_CASE("lists are crossed where their axes apply, and a default stays out of the key") {
  CHECK(swept({}) == "");
  CHECK(swept({{"colour", "green"}, {"shade", "1"}}) == "");
  CHECK(swept({{"colour", "red,green,blue,red"}, {"shade", "2, 1"}}) ==
        "colour=red shade=2|colour=red|shade=2||colour=blue");
  CHECK_THROWS_WITH(swept({{"colour", "red,gren"}}),
                    "--colour: unknown value 'gren'; did you mean 'green'?");
  CHECK_THROWS_WITH(swept({{"shade", "2,"}}), says("--shade: '' is not a whole number"));
  std::string many = "1";
  for (int value = 2; value <= 6000; ++value) many += "," + std::to_string(value);
  CHECK_THROWS_WITH(swept({{"colour", "red,green"}, {"shade", many}}), says("over 10000"));
}

TEST_CASE("a typed read gives the case's own value, a passed one, or the default") {
  Case planned;
  CHECK(colour.of(planned) == Colour::green);
  colour.pass_to(planned, Colour::red);
  CHECK(colour.of(planned) == Colour::red);
  CHECK(planned.key.params.empty());
  colour.set(planned.key, Colour::blue);
  shade.set(planned.key, 7);
  CHECK(planned.key.params == Fields{{"colour", "blue"}, {"shade", 7}});
  CHECK(colour.of(planned) == Colour::blue);
  CHECK(shade.of(Row{.key = planned.key}) == 7);
  shade.set(planned.key, 1);
  CHECK(!shade.find(planned));
}

TEST_CASE("a value from code is held to the same bounds as a typed one") {
  Settings settings;
  CHECK_THROWS_WITH(settings.set(axes::window, {8, 0}), says("--window: '0'"));
  CHECK_THROWS_WITH(settings.set(axes::window, {}), says("at least one"));
  CHECK_THROWS_WITH(settings.set(axes::samples, {1, 2}), says("takes one value"));
  CHECK(!settings.has(axes::window));
  settings.set(axes::time, {std::chrono::microseconds(1500)}).set(axes::precision, {{0.005}});
  CHECK(settings.value(axes::time) == std::chrono::microseconds(1500));
  CHECK(settings.value(axes::precision).share == exactly(0.005));
  CHECK(settings.set(axes::window, {1, axes::WindowSize::all(), 1}).stored(axes::window) ==
        std::vector<Value>{1, "all"});
  CHECK(settings.mentions("window"));
  CHECK(settings.set(axes::op, {"a,b"}).values(axes::op) == std::vector<std::string>{"a", "b"});
}

TEST_CASE("every standard axis reads its own default, and what it stores") {
  int checked = 0;
  for (const Test& test : standard_tests().tests()) {
    for (const AnyAxis& axis : run_axes(standard_tests(), std::array{&test})) {
      CAPTURE(test.name, axis.name);
      CHECK((axis.kind == AxisKind::label || !axis.help.empty()));
      for (const Value& value : Settings().stored(axis)) {
        CHECK(axis.parse(value.text()) == value);
        ++checked;
      }
    }
  }
  CHECK(checked > 50);
  CHECK(Settings().value(axes::passes) == Sampling().passes);
}

TEST_CASE("a group needs every ability that one of its cases asks for") {
  const Case plain{
      .demands = {.abilities = {.pages = PageSize::huge, .buffers = {MemoryKind::cuda}}}};
  const Case atomic{.demands = {.abilities = {.rma = true, .atomics = true}}};
  const Group group{.cases = {plain, atomic}};
  CHECK((group.needs() == Needs{.rma = true, .atomics = true, .pages = PageSize::huge}));
}

}  // namespace wirelap::test
