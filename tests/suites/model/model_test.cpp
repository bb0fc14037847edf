#include <cmath>
#include <random>

#include "files/read.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/launches.hpp"
#include "support/sim.hpp"
#include "verdicts/launches.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;
using Sizes = std::vector<std::uint64_t>;

std::vector<Row> model_of(const sim::Model& model, Settings::Text options = {}, int ranks = 2) {
  const bool is_noisy = model.slowness != nullptr;
  options.insert({{"sizes", "1:64K"},
                  {"mode", "blocking"},
                  {"samples", is_noisy ? "16" : "6"},
                  {"passes", is_noisy ? "8" : "1"},
                  {"iterations", "2"}});
  return sim::measure(ranks, model, "model", options);
}

Sizes sizes_in(const std::vector<Row>& rows, const std::string& series) {
  Sizes sizes;
  for (const Row& row : rows) {
    if (text_of(row.key.params, "series") == series) sizes.push_back(row.key.bytes.value());
  }
  return sizes;
}

/// A `Model::slowness` that makes each transfer slower or faster at random. With `drifts`, there
/// are also spells of a few hundred transfers that are three times slower.
std::function<double(int, int)> noise_of(double spread, unsigned seed, bool drifts = false) {
  return [random = std::mt19937(seed), spread, drifts, slow = false](int, int) mutable {
    if (drifts && random() % 300 == 0) slow = !slow;
    const double chance = static_cast<double>(random() % 2001) / 1000 - 1;
    return (slow ? 3 : 1) * std::exp(spread * chance);
  };
}

std::function<Duration(std::size_t)> step_at(std::size_t first, Duration below, Duration from) {
  return [=](std::size_t bytes) { return bytes < first ? below : from; };
}

}  // namespace

TEST_CASE("LogGP's known parameters come back within 5%, in each range and mode") {
  const sim::Model link{.latency = 2us,
                        .bytes_per_ns = 4,
                        .slowness = noise_of(0.05, 1),
                        .overhead = 300ns,
                        .gap = 800ns,
                        .eager_limit = 5000,
                        .delay = step_at(5001, 0us, 3us)};
  const auto rows = model_of(link, {{"mode", "blocking,nonblocking"}});
  CHECK(faults_of(rows) == "");
  const auto near = [](double truth) { return Approx(truth).epsilon(0.05).scale(0); };
  for (const char* mode : {"blocking", "nonblocking"}) {
    CAPTURE(mode);
    const Row& eager = only(rows, {mode, "1", "series=loggp"});
    CHECK(eager.resolved.at("last_bytes").number() == 5000);
    CHECK(value(eager, "L") == near(2.6e-6));  // L includes the overhead at both ends.
    CHECK(value(eager, "o") == near(300e-9));
    CHECK(value(eager, "g") == near(800e-9));
    CHECK(value(eager, "G") == near(0.25e-9));
    CHECK(value(eager, "fit_error") < 0.05);
    // From 5001 bytes on, each send waits until it has arrived.
    const Row& large = only(rows, {mode, "5001", "series=loggp"});
    CHECK(value(large, "L") == near(5.6e-6));
    CHECK(value(large, "g") == near(5.6e-6));
    CHECK(value(large, "G") == near(0.25e-9));
    const Row& change = only(rows, {mode, "series=switch"});
    CHECK(value(change, "step") == near((5.6 + 1.25) / (2.6 + 1.25)));
    for (const char* metric : {"L", "o", "g", "G", "fit_error"}) CHECK(eager.metrics.at(metric).ci);
  }
  CHECK(sim::findings("model", rows) ==
        std::vector<std::string>{"On sim the protocol changes at 5001 bytes (slower; sends now "
                                 "wait for their receive)."});
}

TEST_CASE("a step is found to the byte wherever it lies, up or down, while the machine drifts",
          "[large]") {
  const auto first = GENERATE(as<std::size_t>{}, 2, 257, 1024, 4041, 12345, 65536);
  for (const auto& [below, from] : {std::pair{0us, 6us}, {6us, 0us}}) {
    CAPTURE(first, below.count());
    const auto rows = model_of({.latency = 1us,
                                .bytes_per_ns = 20,
                                .slowness = noise_of(0.1, static_cast<unsigned>(first), true),
                                .delay = step_at(first, below, from)});
    CHECK(sizes_in(rows, "switch") == Sizes{first});
    CHECK(sizes_in(rows, "loggp") == Sizes{1, first});
    CHECK((value(only(rows, {"series=switch"}), "step") > 1) == (from > below));
  }
}

TEST_CASE("the search reaches the end of a range that doubling misses") {
  const sim::Model link{.delay = step_at(4041, 0us, 2us)};
  CHECK(sizes_in(model_of(link, {{"sizes", "1000:6000"}}), "switch") == Sizes{4041});
  CHECK_THAT(sim::findings("model", model_of(link, {{"sizes", "1000:4040"}})).at(0),
             says("no change of protocol was found from 1000 to 4040 bytes"));
}

TEST_CASE("two steps close together are both found") {
  const auto rows = model_of({.delay = [](std::size_t bytes) {
    return (bytes >= 3700 ? 2us : 0us) + (bytes >= 4041 ? 3us : 0us);
  }});
  CHECK(sizes_in(rows, "switch") == Sizes{3700, 4041});
}

TEST_CASE("an eager limit is found where it changes no ping-pong's time") {
  const auto rows = model_of({.bytes_per_ns = 1, .eager_limit = 20000});
  CHECK(sizes_in(rows, "switch") == Sizes{20001});
  CHECK(value(only(rows, {"series=switch"}), "step") == Approx(1).epsilon(0.01));
  CHECK_THAT(sim::findings("model", rows).at(0), says("(sends now wait") && !says("slower"));
}

TEST_CASE("a smooth curve has no switch, however it bends, drifts or scatters", "[large]") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    // Each byte beyond `knee` costs several times as much, as when a message outgrows a cache.
    const std::size_t knee = 3000 * std::size_t{seed};
    const auto rows = model_of({.bytes_per_ns = 2,
                                .slowness = noise_of(0.1 * (1 + seed % 6), seed, seed % 2 == 0),
                                .delay = [=](std::size_t bytes) {
                                  return Duration(bytes > knee ? 3 * (bytes - knee) : 0);
                                }});
    CHECK(sizes_in(rows, "switch").empty());
    CHECK(sizes_in(rows, "loggp") == Sizes{1});
    CHECK_THAT(sim::findings("model", rows).at(0), says("no change of protocol was found"));
  }
}

TEST_CASE("a curve that is no line has a large error at the sizes that the fit did not use") {
  const auto error_with = [](std::function<Duration(std::size_t)> delay) {
    return value(only(model_of({.bytes_per_ns = 10, .delay = std::move(delay)}), {"series=loggp"}),
                 "fit_error");
  };
  CHECK(error_with({}) < 0.01);
  CHECK(error_with(
            [](std::size_t bytes) { return Duration(std::lround(100 * std::sqrt(bytes))); }) > 0.2);
}

TEST_CASE("too few samples leave a step unsettled, and do not deny it") {
  const auto rows = model_of({.delay = step_at(700, 0us, 2us)}, {{"samples", "3"}});
  CHECK(sizes_in(rows, "switch").empty());
  CHECK_THAT(sim::findings("model", rows).at(0),
             says("a change at 700 bytes is not settled") && !says("no change"));
}

TEST_CASE("the model is of one link, across hosts, and its range may be a single size") {
  const auto rows = model_of({.ranks_per_host = 2}, {{"sizes", "8"}}, 5);
  const Row& fit = only(rows, {"series=loggp"});
  CHECK(text_of(fit.resolved, "pairs") == "0:2");
  for (const char* metric : {"L", "g", "G", "fit_error"}) CHECK(!fit.value(metric));
  CHECK_THAT(sim::findings("model", rows).at(0), says("one size cannot show"));
  CHECK(text_of(fit.resolved, "not_measurable") == "the range has under three sizes");
  CHECK(only(model_of({}, {{"sizes", "8"}}, 1)).status == Status::skipped);
}

TEST_CASE("wrong data at a size that only the search tries is a failure, and leaves no model") {
  const auto rows = model_of({.tamper =
                                  [](int, int, std::span<std::byte> data) {
                                    if (data.size() == 700) data[0] = ~data[0];
                                  },
                              .delay = step_at(700, 0us, 2us)});
  CHECK(only(rows, {"700"}).has_wrong_data());
  CHECK(sizes_in(rows, "loggp").empty());
  CHECK_THAT(sim::findings("model", rows).at(0), says("did not finish"));
}

TEST_CASE("a saved model keeps G apart from g, and a switch that one launch lacks is no failure") {
  const Results found{.rows = model_of({.bytes_per_ns = 4, .delay = step_at(700, 0us, 2us)}),
                      .complete = true};
  const std::string text = write_json(found);
  CHECK(write_json(parse_results(text, "m.json", metric_units(standard_tests()))) == text);

  const Results plain{.rows = model_of({}), .complete = true};
  const Results both = median_of({found, plain});
  CHECK(std::ranges::count(both.rows, Status::ok, &Row::status) == std::ssize(both.rows));
  for (const auto& launches : {std::vector{found, found, plain}, {found, plain, plain}})
    CHECK(Judged({job_of(launches)}, "[[limit]]\nmetric = 'time'\nmax = '1 s'").result.passes());
  CHECK_THAT(sim::findings("model", both.rows).at(0), says("a change at 700 bytes is not settled"));
}

TEST_CASE("whatever model finds, only the rows of its curve are not marked as found") {
  const auto planned_in = [](const std::vector<Row>& rows) {
    std::vector<std::string> keys;
    for (const Row& row : rows) {
      if (!row.resolved.contains("found")) keys.push_back(row.key.text());
    }
    return keys;
  };
  const Settings::Text sizes{{"sizes", "1K:2K"}};
  const std::vector<std::string> curve = planned_in(model_of({}, sizes));
  CHECK(curve.size() == 5);
  sim::Model model{.delay = step_at(1100, 0us, 3us)};
  CHECK(planned_in(model_of(model, sizes)) == curve);
  // Only the search for the switch has a message of this size.
  model.tamper = [](int, int, std::span<std::byte> data) {
    if (data.size() == 1088) data[0] ^= std::byte{1};
  };
  const std::vector<Row> spoiled = model_of(model, sizes);
  CHECK(std::ranges::any_of(spoiled, &Row::has_wrong_data));
  CHECK(planned_in(spoiled) == curve);
}

}  // namespace wirelap::test
