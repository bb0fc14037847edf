// Passes, on a simulated machine whose speed follows the virtual clock.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <sstream>
#include <wirelap/session.hpp>

#include "files/write.hpp"
#include "plan/selection.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

/// How many times slower than usual the machine is, so many seconds into the run.
using Speed = std::function<double(double)>;

constexpr double usual_time = 1e-3;

/// Sends of equal cost, with 3% of noise. By default there are 40 sizes, which take 8 s in all: a
/// second for each pass. No data check adds to that.
Results run_at(const Speed& speed, Settings::Text options = {}, unsigned seed = 1,
               Observer* observer = nullptr) {
  std::string sizes = "1";
  for (int size = 2; size <= 40; ++size) sizes += "," + std::to_string(size);
  options.insert({{"op", "send"}, {"mode", "blocking"}, {"sizes", sizes}, {"no-verify", ""}});
  if (!options.contains("time"))
    options.insert({{"samples", "48"}, {"iterations", "1"}, {"warmup", "0"}});
  std::mt19937_64 random(seed);
  std::lognormal_distribution noise(0.0, 0.03);
  std::optional<sim::Fabric> fabric;
  // Only the control plane is as quick as the model's own latency.
  const auto slowness = [&](int, int) {
    return 1000 * speed(seconds(fabric->now())) * noise(random);
  };
  fabric.emplace(2, sim::Model{.latency = 1us, .slowness = slowness});
  const Registry registry = sim::registry_on(*fabric);
  Results results;
  sim::run_job(*fabric, [&](Job& job) {
    Session session(registry, job);
    const Plan plan = session.plan(make_spec(registry, {"latency"}, options));
    if (job.rank() != 0) return static_cast<void>(session.run(plan));
    results = observer != nullptr ? session.run(plan, *observer) : session.run(plan);
  });
  return results;
}

double steady(double /*time*/) { return 1; }

Speed spell(double start, double end) {
  return [=](double time) { return start <= time && time < end ? 3 : 1; };
}

double share_of(const Results& results, const std::function<bool(const Row&)>& holds) {
  return static_cast<double>(std::ranges::count_if(results.rows, holds)) /
         static_cast<double>(results.rows.size());
}

bool is_off(const Row& row) { return std::abs(value(row, "time") / usual_time - 1) > 0.1; }
bool is_spoiled(const Row& row) { return row.resolved.contains("unsteady"); }
bool holds_truth(const Row& row) {
  const Interval interval = row.metric("time")->ci.value();
  return interval.low <= usual_time && usual_time <= interval.high;
}

double median_half_width(const Results& results) {
  std::vector<double> widths;
  for (const Row& row : results.rows) {
    const Interval interval = row.metric("time")->ci.value();
    widths.push_back((interval.high - interval.low) / 2 / value(row, "time"));
  }
  return median(widths);
}

std::string table_of(const Results& results) {
  std::string text = write_table(results, standard_tests());
  text.resize(text.find("\nSummary of"));
  for (std::size_t at = 0; (at = text.find("\n  ", text.find("\nWarning"))) != std::string::npos;)
    text.replace(at, 3, " ");
  return text;
}

std::size_t count_in(const std::string& text, const std::string& word) {
  const std::size_t at = text.find(word);
  return at == std::string::npos ? 0 : 1 + count_in(text.substr(at + word.size()), word);
}

}  // namespace

TEST_CASE("a slow spell makes a step in one stretch, and none in passes") {
  for (const double start : {0.0, 1.4, 3.8, 6.0}) {
    CAPTURE(start);
    CHECK(share_of(run_at(spell(start, start + 4), {{"passes", "1"}}), is_off) >= 0.1);
    CHECK(share_of(run_at(spell(start, start + 4)), is_off) == 0);
  }
}

TEST_CASE("a spell is told once, with its time and size, and one stray pass spoils no row") {
  const Results results = run_at(spell(2, 3));
  const std::string table = table_of(results);
  CHECK(count_in(table, "unsteady") == 1);
  double factor = 0;
  Interval when;
  std::string word;
  std::istringstream(table.substr(table.find("cases took"))) >> word >> word >> factor;
  std::istringstream(table.substr(table.find("usual from"))) >> word >> word >> when.low >> word >>
      word >> when.high;
  CHECK(factor == Approx(3).margin(0.1));
  CHECK(when.low == Approx(2).margin(0.05));
  CHECK(when.high == Approx(3).margin(0.05));
  CHECK_THAT(table, says("It spoils no row"));
  CHECK(share_of(results, is_spoiled) == 0);
  CHECK(median_half_width(results) < 0.03);
}

TEST_CASE("only the rows that have several slow passes are marked, and they show both levels") {
  // A slow pass takes three times as long, so this covers one and a half.
  const Results results = run_at(spell(1, 5.5));
  CHECK(share_of(results, is_spoiled) > 0.3);
  CHECK(share_of(results, is_spoiled) < 0.7);
  int with_two_levels = 0;
  for (const Row& row : results.rows) {
    if (!row.resolved.contains("slow_time")) continue;
    ++with_two_levels;
    CHECK(is_spoiled(row));
    CHECK(row.resolved.at("fast_time").number() == Approx(usual_time).epsilon(0.03));
    CHECK(row.resolved.at("slow_time").number() == Approx(3 * usual_time).epsilon(0.05));
  }
  CHECK(with_two_levels > 0);
  const std::string table = table_of(results);
  const auto spoiled = static_cast<std::size_t>(std::ranges::count_if(results.rows, is_spoiled));
  CHECK(count_in(table, "!\n") == spoiled);
  CHECK(count_in(table, "|") > spoiled / 2);
  CHECK(count_in(table, "*") == 0);
}

TEST_CASE("intervals hold a cost that wanders") {
  std::vector<Row> in_passes;
  std::vector<Row> in_one;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    const auto wander = [=](double time) {
      double sum = 0;
      for (const double period : {1.6, 3.6, 8.8})
        sum += std::sin(2 * std::numbers::pi * (time + 137.0 * seed) / period);
      return std::exp(0.16 * sum);
    };
    std::ranges::move(run_at(wander, {}, seed).rows, std::back_inserter(in_passes));
    std::ranges::move(run_at(wander, {{"passes", "1"}}, seed).rows, std::back_inserter(in_one));
  }
  const Results all{.rows = in_passes};
  CHECK(share_of(all, holds_truth) >= 0.85);
  CHECK(median_half_width(all) <= 0.25);
  CHECK(share_of({.rows = in_one}, holds_truth) < 0.4);
}

TEST_CASE("on a steady machine passes widen little, and nothing is called unsteady") {
  const Settings::Text options = GENERATE(Settings::Text{}, Settings::Text{{"time", "300ms"}},
                                          Settings::Text{{"samples", "10"}});
  for (unsigned seed = 1; seed <= 4; ++seed) {
    Settings::Text in_one = options;
    in_one["passes"] = "1";
    const Results results = run_at(steady, options, seed);
    CHECK(median_half_width(results) < 1.35 * median_half_width(run_at(steady, in_one, seed)));
    CHECK(share_of(results, holds_truth) >= 0.85);
    CHECK(count_in(write_json(results), "unsteady") == 0);
    CHECK(count_in(table_of(results), "*") == 0);
  }
}

TEST_CASE("stalls of single samples are no unsteadiness") {
  std::mt19937_64 random(5);
  const Results results = run_at([&](double) { return random() % 40 == 0 ? 10 : 1; });
  CHECK(count_in(write_json(results), "unsteady") == 0);
}

TEST_CASE("a row that misses a precision which was asked for has its star, whatever the cause") {
  const Results results = run_at(spell(1, 5.5), {{"precision", "0.01%"}});
  CHECK(count_in(table_of(results), "*") == results.rows.size() + 1);
}

TEST_CASE("the samples are shared out over the passes, which span the run") {
  const auto [samples, passes, taken] = GENERATE(table<int, int, int>(
      {{48, 8, 8}, {13, 8, 8}, {3, 8, 3}, {1, 8, 1}, {20, 1, 1}, {20, 20, 20}}));
  const Results results =
      run_at(steady, {{"samples", std::to_string(samples)}, {"passes", std::to_string(passes)}});
  const double stretch = 2 * usual_time * samples;
  for (const Row& row : results.rows) {
    CHECK(std::ssize(row.samples) == samples);
    CHECK(row.resolved.at("passes") == Value(taken));
    CHECK(row.resolved.at("span").number() > (taken > 1 ? 20 * stretch : 0.9 * stretch));
  }
}

TEST_CASE("--time is a case's total") {
  const Results results =
      run_at(steady, {{"time", "400ms"}, {"precision", "0.01%"}, {"sizes", "8"}});
  CHECK(results.rows.at(0).resolved.at("span").number() > 0.2);
  CHECK(results.rows.at(0).resolved.at("span").number() < 0.4);
}

TEST_CASE("a run that is too short to see drift says so") {
  CHECK_THAT(table_of(run_at(steady)), says("its interval cannot see drift"));
  CHECK(count_in(table_of(run_at([](double) { return 2; })), "cannot see drift") == 0);
}

TEST_CASE("an observer gets every case after each pass, with the count of its passes") {
  struct Log final : Observer {
    void on_visit(const Group& /*group*/, std::size_t pass, std::size_t passes) override {
      text += std::to_string(pass) + "/" + std::to_string(passes);
    }
    void on_draft(std::span<const Row> rows) override { add(":draft", rows.front()); }
    void on_rows(std::span<const Row> rows) override { add(":rows", rows.front()); }
    void add(const char* kind, const Row& row) {
      text +=
          kind + text_of(row.resolved, "passes") + "," + std::to_string(row.samples.size()) + " ";
    }
    std::string text;
  } log;
  run_at(steady, {{"sizes", "1,2"}, {"passes", "2"}, {"samples", "5"}}, 1, &log);
  CHECK(log.text == "1/2:draft1,3 1/2:draft1,3 2/2:rows2,5 2/2:rows2,5 ");
}

TEST_CASE(
    "a back end is opened once for each set of needs in a pass, and not again if it has one") {
  const auto openings = [](const char* operations) {
    sim::Fabric fabric(2, {});
    Registry registry = sim::registry_on(fabric);
    int count = 0;
    sim::run_job(fabric, [&](Job& job) {
      Session session(registry, job);
      Plan plan = session.plan(make_spec(
          registry, {"latency", "flood"},
          {{"op", operations}, {"sizes", "8,64"}, {"samples", "8"}, {"iterations", "2"}}));
      plan.backends.at(0).open = [&, open = plan.backends.at(0).open](Job& own, Needs needs) {
        count += own.rank() == 0 ? 1 : 0;
        return open(own, needs);
      };
      CHECK(faults_of(session.run(plan).rows) == "");
    });
    return count;
  };
  CHECK(openings("put,get") == 1);
  CHECK(openings("put,send,get") == 2 * 8);
}

TEST_CASE("paired ratios take the pass as their unit") {
  Series first;
  Series second;
  for (const double ratio : {1.0, 1.3, 0.9, 1.2, 0.8, 1.1, 1.4, 0.7}) {
    for (int sample = 0; sample < 50; ++sample) {
      first.push_back(ratio + 1e-4 * (sample * 7 % 10));
      second.push_back(1);
    }
    first.end_pass();
  }
  const Interval interval = ratio_metric(first, second).ci.value();
  CHECK(interval.low < 0.8);
  CHECK(interval.high > 1.3);
}

}  // namespace wirelap::test
