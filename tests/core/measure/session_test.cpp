#include <wirelap/session.hpp>
#include <wirelap/suites/tests/overlap/axes.hpp>

#include "measure/case_state.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

RunSpec puts(const char* test, const std::vector<axes::SizeRange>& sizes) {
  RunSpec spec{.tests = {test}, .label = "mine"};
  spec.settings.set(axes::op, {"put"}).set(axes::sizes, sizes).set(axes::mode, {Mode::nonblocking});
  spec.settings.set(axes::samples, {2}).set(axes::iterations, {3});
  return spec;
}

/// Runs `body` with a session on each of two simulated ranks.
void with_sessions(const sim::Model& model, const std::function<void(Session&)>& body) {
  sim::Fabric fabric(2, model);
  const Registry registry = sim::registry_on(fabric);
  sim::run_job(fabric, [&](Job& job) {
    Session session(registry, job);
    body(session);
  });
}

struct Log final : Observer {
  void on_group(const Group& /*group*/) override { text += "group "; }
  void on_draft(std::span<const Row> /*rows*/) override { text += "draft "; }
  void on_rows(std::span<const Row> rows) override {
    text += std::string(name_of(rows.front().status)) + " ";
  }
  void on_abort(const std::exception& error) override { text += error.what(); }
  std::string text;
};

}  // namespace

TEST_CASE("a session runs a plan any number of times, and every rank reads the figures") {
  with_sessions({.latency = 2us, .bytes_per_ns = 1}, [](Session& session) {
    const Plan plan = session.plan(puts("latency", {1000, 3000}));
    for (int run = 0; run < 2; ++run) {
      Log log;
      const Results results = session.run(plan, log);
      CHECK(log.text == "group draft group draft ok ok ");
      CHECK(results.complete);
      CHECK(value(results.rows.at(0), "time") == exactly(3e-6));
      CHECK(value(results.rows.at(1), "time") == exactly(5e-6));
      CHECK(results.rows.at(1).verified == true);
      CHECK(text_of(results.context.run, "label") == (session.job().rank() == 0 ? "mine" : ""));
    }
  });
}

TEST_CASE(
    "a spec that is bad, or differs between ranks, is refused on all, and the session goes on") {
  with_sessions({}, [](Session& session) {
    RunSpec spec = puts("latency", {8});
    spec.settings.set(axes::polls, {1});
    CHECK_THROWS_WITH(session.plan(spec), says("no selected test uses --polls"));
    CHECK_THROWS_WITH(session.plan(puts("latency", {session.job().rank() == 0 ? 8U : 16U})),
                      says("rank 1 has another plan"));
    CHECK(faults_of(session.run(session.plan(puts("latency", {8}))).rows) == "");
  });
}

TEST_CASE("an error in traffic fails its case, reaches the observer, and ends the session's use") {
  const auto fail = [](int, int, std::span<std::byte> data) {
    if (data.size() == 24) throw Error("the link is down");
  };
  Log log;
  const auto body = [&](Session& session) {
    const Plan plan = session.plan(puts("latency", {8, 24}));
    if (session.job().rank() != 0) session.run(plan);
    CHECK_THROWS_WITH(session.run(plan, log), "the link is down");
    session.run(plan);
  };
  CHECK_THROWS_WITH(with_sessions({.tamper = fail}, body), says("out of step"));
  CHECK(log.text == "group draft group failed the link is down");
}

TEST_CASE("a case keeps its calibration from one kernel to the next") {
  double slowness = 1;
  with_sessions({.latency = 20us, .slowness = [&](int, int) { return slowness; }},
                [&](Session& session) {
                  const Plan plan = session.plan(puts("overlap", {8}));
                  detail::CaseState state;
                  static_cast<void>(session.sample(plan, plan.groups.at(0), 2, state));
                  session.close();
                  slowness = 2;
                  const Row row = session.sample(plan, plan.groups.at(0), 2, state);
                  CHECK(value(row, "comm_time") == exactly(40e-6));
                  CHECK(value(row, "work_time") == exactly(20e-6));
                  CHECK(row.verified == true);
                });
}

}  // namespace wirelap::test
