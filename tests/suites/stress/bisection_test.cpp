#include <cmath>
#include <numeric>
#include <set>

#include "base/words.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;
using Circle = std::vector<int>;

Row at_random(int ranks, const sim::Model& model, const char* partners,
              Settings::Text options = {}) {
  options.insert({{"partners", partners},
                  {"patterns", "8"},
                  {"sizes", "1000"},
                  {"mode", "nonblocking"},
                  {"samples", "1"}});
  return only(sim::measure(ranks, model, "stress", briefly(options)));
}

/// Returns the ranks that were drawn for each random pattern: its pairs, or its one ring.
std::vector<std::vector<Circle>> drawn_for(const Row& row) {
  std::vector<std::vector<Circle>> patterns;
  for (const std::string& pattern : split(text_of(row.resolved, "drawn"), '/')) {
    std::vector<Circle>& circles = patterns.emplace_back();
    for (const std::string& circle : split(pattern, ',')) {
      circles.emplace_back();
      for (const std::string& rank : split(circle, ':')) circles.back().push_back(std::stoi(rank));
    }
  }
  return patterns;
}

}  // namespace

TEST_CASE("random partners are on other hosts, and their data arrives") {
  const auto [ranks, per_host, in_pairs, in_ring] =
      GENERATE(std::tuple{2, 1, 2U, 2U}, std::tuple{7, 1, 6U, 7U}, std::tuple{8, 4, 8U, 8U},
               std::tuple{9, 4, 8U, 9U}, std::tuple{7, 5, 4U, 4U});
  const sim::Model hostile{
      .buffers = false, .retries = 0.2, .reorders = true, .ranks_per_host = per_host};
  for (const auto& [partners, taking_part] :
       {std::pair{"random-pairs", in_pairs}, {"random-ring", in_ring}}) {
    const Row row = at_random(ranks, hostile, partners,
                              {{"mode", ranks % 2 == 0 ? "blocking" : "nonblocking"}});
    CAPTURE(row.key.text(), to_text(row.resolved));
    CHECK(faults_of({&row, 1}) == "");
    CHECK(drawn_for(row).size() == 8);
    for (const std::vector<Circle>& circles : drawn_for(row)) {
      std::set<int> seen;
      for (const Circle& circle : circles) {
        seen.insert(circle.begin(), circle.end());
        for (std::size_t place = 0; place < circle.size(); ++place)
          CHECK(circle[place] / per_host != circle[(place + 1) % circle.size()] / per_host);
      }
      CHECK(seen.size() == taking_part);
    }
  }
}

TEST_CASE("a seed repeats its patterns, and another draws others") {
  const auto drawn = [](const char* seed) {
    return drawn_for(at_random(8, {}, "random-ring", {{"seed", seed}, {"patterns", "2"}}));
  };
  CHECK(drawn("1") == drawn("1"));
  CHECK(drawn("1") != drawn("2"));
  CHECK(drawn("1").front() != drawn("1").back());
}

TEST_CASE(
    "the bisection is the mean over ranks and pairings, and a ring's the geometric mean of its "
    "slowest") {
  // A step takes 1 us within each half of the job, and 4 us between them.
  const auto slowness = [](int from, int to) { return (from < 3) == (to < 3) ? 1.0 : 4.0; };
  const Settings::Text many_steps{{"iterations", "400"}, {"sizes", "10"}};
  const Row pairs =
      at_random(7, {.slowness = slowness, .ranks_per_host = 1}, "random-pairs", many_steps);
  std::vector<double> wanted;
  for (const std::vector<Circle>& pattern : drawn_for(pairs)) {
    double& mean = wanted.emplace_back();
    for (const Circle& pair : pattern) mean += 1e7 / slowness(pair[0], pair[1]) / 3;
  }
  const double mean = std::reduce(wanted.begin(), wanted.end()) / 8;
  CHECK(value(pairs, "rank_bandwidth") == Approx(mean).epsilon(0.02));
  CHECK(value(pairs, "bandwidth") == Approx(6 * mean).epsilon(0.02));
  CHECK(value(pairs, "worst_pattern_bandwidth") == Approx(std::ranges::min(wanted)).epsilon(0.02));
  CHECK(value(pairs, "best_pattern_bandwidth") == Approx(std::ranges::max(wanted)).epsilon(0.02));
  CHECK(pairs.metric("rank_bandwidth")->relative_error() > 0.1);

  // Only a ring that has ranks 0 and 1 side by side is slow.
  const auto one_slow_link = [](int from, int to) { return from + to == 1 ? 4.0 : 1.0; };
  const Row ring = at_random(6, {.slowness = one_slow_link}, "random-ring", many_steps);
  double product = 1;
  for (const std::vector<Circle>& pattern : drawn_for(ring)) {
    for (std::size_t place = 0; place < 6; ++place)
      product *= one_slow_link(pattern[0][place], pattern[0][(place + 1) % 6]);
  }
  REQUIRE(product > 1);
  CHECK(value(ring, "rank_bandwidth") == Approx(2e7 / std::pow(product, 1.0 / 8)).epsilon(0.02));
}

TEST_CASE("large messages go several at a time, and read the link's rate") {
  const int ranks = GENERATE(2, 3, 4);
  // The second library reads no further once it holds four unexpected messages.
  const Limits limits = GENERATE(Limits{}, Limits{.unexpected = 4});
  const sim::Model link{.bytes_per_ns = 0.1,
                        .limits = limits,
                        .ranks_per_host = 1,
                        .eager_limit = 1000,
                        .orders_sends = true};
  for (const char* partners : {"random-pairs", "random-ring"}) {
    const Row row = at_random(ranks, link, partners,
                              {{"sizes", "33K"}, {"patterns", "2"}, {"iterations", "30"}});
    CAPTURE(row.key.text(), ranks, limits.unexpected);
    CHECK(faults_of({&row, 1}) == "");
    CHECK(text_of(row.key.params, "in-flight") == "8");
    CHECK(value(row, "rank_bandwidth") > 0.97e8);
    CHECK(value(row, "rank_bandwidth") <= 1e8);
    const double sent = partners == std::string("random-ring") ? 66 << 10 : 33 << 10;
    CHECK(value(row, "time") == Approx(sent / 1e8).epsilon(0.04));
  }
}

TEST_CASE("each large message in flight has its data checked") {
  const char* partners = GENERATE("random-pairs", "random-ring");
  for (int spoiled = 0; spoiled < 48; spoiled += 5) {
    int sent = 0;
    const sim::Model model{.tamper = [&](int from, int, std::span<std::byte> data) {
      if (from == 1 && data.size() > 1000 && sent++ == spoiled) data.back() ^= std::byte{1};
    }};
    const Row row =
        at_random(4, model, partners, {{"sizes", "33K"}, {"patterns", "1"}, {"iterations", "8"}});
    CAPTURE(partners, spoiled);
    CHECK(row.has_wrong_data());
  }
}

TEST_CASE("blocking calls give no figure for large messages to random partners") {
  const auto rows_of = [](Settings::Text options) {
    options.insert({{"partners", "random-pairs"}, {"patterns", "1"}, {"sizes", "32K,33K"}});
    return sim::measure(2, {}, "stress", briefly(options));
  };
  const std::vector<Row> usual = rows_of({});
  CHECK(faults_of(usual) == "");
  CHECK(usual.size() == 3);
  CHECK(only(usual, {"in-flight=8"}).key.mode == Mode::nonblocking);
  CHECK(only(usual, {"in-flight=8"}).metric("vs_blocking") == nullptr);

  const std::vector<Row> blocking = rows_of({{"mode", "blocking"}});
  CHECK(blocking.at(0).status == Status::ok);
  CHECK(blocking.at(1).status == Status::skipped);
  CHECK_THAT(blocking.at(1).reason, says("take turns"));
}

TEST_CASE("empty messages give a ring no bandwidth, and a sound interval") {
  const Row row = at_random(3, {}, "random-ring", {{"sizes", "0"}});
  CHECK(value(row, "rank_bandwidth") == 0);
  CHECK(row.metric("rank_bandwidth")->ci.value().high == 0);
}

TEST_CASE("wrong data in one pattern fails the row") {
  const sim::Model model{.tamper = [](int from, int to, std::span<std::byte> data) {
    if (from == 2 && to == 0 && !data.empty()) data[0] ^= std::byte{1};
  }};
  const Row row = at_random(4, model, "random-pairs");
  CHECK(row.has_wrong_data());
  CHECK_THAT(row.reason, says("in pattern ") && says("wrong data on rank 0"));
}

}  // namespace wirelap::test
