// The search and the verdict of `tune`, on a made-up library whose true times are known.

#include <random>
#include <wirelap/suites/tests/tune/test.hpp>

#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

/// An algorithm's time over that of the library's choice. 0 stands for wrong data.
using Truth = std::function<double(const std::string& algorithm, std::uint64_t bytes)>;

class MadeUpLibrary final : public LibraryAlgorithms {
 public:
  std::vector<LibraryAlgorithm> list(const std::string& /*op*/, Mode /*mode*/) const override {
    return {{"a", 1}, {"b", 2}, {"c", 3}, {"ring", 4}};
  }
  std::string why_not(const AlgorithmUse& use) const override {
    return use.algorithm == "c" && use.bytes < 64 ? "it would fall back" : "";
  }
  std::shared_ptr<const ForcedAlgorithm> force(const AlgorithmUse& /*use*/) const override {
    return nullptr;
  }
  RuleSafety safety_of(const AlgorithmUse& use) const override {
    return {.needs_commutative = use.algorithm == "ring"};
  }
  Tuning tuning_for(std::span<const Rule> /*rules*/, const Placement& /*placement*/,
                    const std::filesystem::path& /*file*/) const override {
    return {};
  }
};

/// A machine that changes its speed threefold now and then, and sometimes stalls.
struct NoisyMachine {
  double next() {
    if (random() % 40 == 0) is_slow = !is_slow;
    return std::lognormal_distribution(0.0, 0.08)(random) * (is_slow ? 3 : 1) *
           (random() % 50 == 0 ? 10 : 1);
  }

  std::mt19937_64 random;
  bool is_slow = false;
};

class MadeUpKernel final : public CaseKernel {
 public:
  // A pass of a case has a luck of its own, as from the place of its buffers.
  MadeUpKernel(double time, NoisyMachine* machine)
      : time_(time),
        luck_(machine != nullptr ? std::lognormal_distribution(0.0, 0.05)(machine->random) : 1),
        machine_(machine) {}

  std::optional<std::string> check() override {
    return time_ > 0 ? std::nullopt : std::optional<std::string>("a made-up fault");
  }
  Reading run(std::size_t /*iterations*/, std::span<double> /*laps*/) override {
    Reading reading;
    reading.elapsed = 1;
    if (machine_ != nullptr) reading.time = 1e-3 * time_ * luck_ * machine_->next();
    return reading;
  }

 private:
  double time_;
  double luck_;
  NoisyMachine* machine_;
};

std::vector<Row> tuned(const Truth& truth, Settings::Text options, std::uint64_t seed = 1) {
  static const MadeUpLibrary library;
  NoisyMachine machine{std::mt19937_64(seed)};
  sim::Fabric fabric(2, {});
  const BackendChoice only{.name = "sim", .open = [&](Job& job, Needs) {
                             return std::make_unique<BackendOf<sim::Transport>>(job, fabric);
                           }};
  static const Registry standard = sim::registry_on(fabric);
  Registry registry;
  for (const char* test : {"latency", "tune"}) registry.add(*standard.find_test(test));
  registry.add(BackendFamily{.name = "sim",
                             .find = [&](auto&&...) { return std::vector{only}; },
                             .algorithms = []() -> const LibraryAlgorithms& { return library; }});
  const auto make = [&](Backend& backend, const Case& planned) {
    const std::string name =
        text_of(planned.key.params, "mpi-algorithm", text_of(planned.key.params, "algorithm"));
    return std::make_unique<MadeUpKernel>(name.empty() ? 1 : truth(name, *planned.key.bytes),
                                          backend.job().rank() == 0 ? &machine : nullptr);
  };
  for (const char* test : {"latency", "tune"}) {
    for (const char* variant : {"", "portable"})
      registry.add_kernel("sim", test, "allreduce", variant, make);
  }
  options.insert({{"op", "allreduce"}, {"sizes", "8:1K"}});
  std::vector<Row> rows;
  sim::run_job(fabric, [&](Job& job) {
    std::vector<Row> own = measure(registry, job, "tune", options);
    if (job.rank() == 0) rows = std::move(own);
  });
  return rows;
}

/// The rules, as in "a 8-64, b 128-1024".
std::string rules_in(const std::vector<Row>& rows) {
  std::string text;
  for (const Row& row : rows) {
    if (const std::optional<Rule> rule = detail::tune_test::rule_of(row)) {
      text += (text.empty() ? "" : ", ") + rule->algorithm + " " + std::to_string(rule->first) +
              "-" + std::to_string(rule->last);
    }
  }
  return text;
}

Truth with_times(const std::map<std::string, double>& times) {
  return [=](const std::string& name, std::uint64_t) {
    return times.contains(name) ? times.at(name) : 1.0;
  };
}

}  // namespace

TEST_CASE("among equal algorithms tune writes a rule in at most 5% of runs", "[large]") {
  int with_rules = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed)
    with_rules += rules_in(tuned(with_times({}), {}, seed)).empty() ? 0 : 1;
  CHECK(with_rules <= 10);
}

TEST_CASE("equal winners do not take turns from size to size", "[large]") {
  int with_one_rule = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const std::string rules =
        rules_in(tuned(with_times({{"a", 0.5}, {"b", 0.5}, {"c", 0.5}}), {}, seed));
    with_one_rule += !rules.empty() && rules.find(',') == std::string::npos ? 1 : 0;
  }
  CHECK(with_one_rule >= 95);
}

TEST_CASE("tune finds each range's winner, with an interval that holds its true gain") {
  const Truth truth = [](const std::string& name, std::uint64_t bytes) {
    if (name == "a") return bytes <= 16 ? 0.25 : 4.0;
    return name == "c" && bytes >= 256 ? 0.25 : 4.0;
  };
  const std::vector<Row> rows = tuned(truth, {});
  CHECK(rules_in(rows) == "a 8-16, c 256-1024");
  const Interval gain = only(rows, {"256", "outcome=rule"}).metrics.at("speedup").ci.value();
  CHECK((gain.low < 4 && gain.high > 4));
  CHECK(only(rows, {"32", "outcome=library", "up-to=128"}).metrics.empty());
  // A clear loser is dropped at once, and what would fall back has no row.
  CHECK(text_of(only(rows, {"64", "mpi-algorithm=b"}).resolved, "stage") == "screen");
  CHECK_THROWS(only(rows, {"32", "mpi-algorithm=c"}));
  const std::string page = write_html({.rows = rows, .complete = true}, standard_tests());
  CHECK_THAT(page, says("time saved over the library") && says("<th>ring *"));
  CHECK(only(rows, {"512", "mpi-algorithm=c"}).resolved.contains("wins"));
  CHECK_THAT(page, says(R"(<td class="marked")"));
}

TEST_CASE("a rule does not span sizes that lie far from those measured") {
  CHECK(rules_in(tuned(with_times({{"a", 0.2}}), {{"sizes", "8,16,1K"}})) == "a 8-16, a 1024-1024");
}

TEST_CASE("a rule that needs commutative operators is written only on request") {
  const Truth truth = with_times({{"a", 0.4}, {"ring", 0.1}});
  const std::vector<Row> rows = tuned(truth, {});
  CHECK(rules_in(rows) == "a 8-1024");
  CHECK_THAT(write_summary({.rows = rows, .complete = true}, standard_tests()),
             says("Left on the table for allreduce 8 to 1K: ring") && says("--commutative") &&
                 says("winner"));
  CHECK(rules_in(tuned(truth, {{"commutative", ""}})) == "ring 8-1024");
}

TEST_CASE("an algorithm that delivers wrong data at one size wins at none") {
  const Truth truth = [](const std::string& name, std::uint64_t bytes) {
    return name == "a" ? (bytes == 512 ? 0 : 0.1) : name == "b" ? 0.3 : 1;
  };
  const std::vector<Row> rows = tuned(truth, {});
  CHECK(rules_in(rows) == "b 8-1024");
  CHECK(only(rows, {"512", "mpi-algorithm=a"}).has_wrong_data());
}

TEST_CASE("the portable algorithm is named only where it beats all of the library's") {
  const Truth truth = [](const std::string& name, std::uint64_t bytes) {
    return name == "portable" ? 0.3 : name == "a" && bytes <= 64 ? 0.1 : 1;
  };
  const std::vector<Row> rows = tuned(truth, {});
  CHECK(rules_in(rows) == "a 8-64");
  CHECK(text_of(only(rows, {"128", "outcome=portable"}).key.params, "up-to") == "1024");
}

TEST_CASE("tune refuses options that would give two answers, or none") {
  const auto [options, why] = GENERATE(
      table<Settings::Text, std::string>({{{{"skew", "1us,2us"}}, "one --skew"},
                                          {{{"groups", "mod:2"}}, "each:N or first:N"},
                                          {{{"groups", "each:2,first:2"}}, "each N once"},
                                          {{{"no-verify", ""}}, "no --no-verify"},
                                          {{{"passes", "2"}}, "--passes 4 or more"},
                                          {{{"mode", "nonblocking"}}, "only for blocking calls"},
                                          {{{"trace", "t"}}, "leave out --sizes"},
                                          {{{"mpi-algorithm", "rnig"}}, "ring"}}));
  CHECK_THROWS_WITH(tuned(with_times({}), options), says(why));
}

}  // namespace wirelap::test
