#include <algorithm>
#include <future>
#include <wirelap/job/together.hpp>

#include "job/placement.hpp"
#include "job/solo_control.hpp"
#include "job/watchdog.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("the control plane's collectives work for any number of ranks") {
  sim::Fabric fabric(GENERATE(1, 2, 3, 7, 16), {});
  sim::run_job(fabric, [](Job& job) {
    const int last = job.size() - 1;
    const auto all = job.allgather(std::string(static_cast<std::size_t>(job.rank()), 'x'));
    REQUIRE(std::ssize(all) == job.size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) CHECK(all[rank].size() == rank);
    std::array values{1.0 * job.rank(), 1.0};
    job.reduce(values, Reduction::sum);
    CHECK(values == std::array{last * job.size() / 2.0, 1.0 * job.size()});
    CHECK(job.max(job.rank()) == last);
    CHECK(!job.first(std::nullopt));
    CHECK(job.first(job.rank() >= last / 2 ? std::optional(std::to_string(job.rank()))
                                           : std::nullopt) == std::to_string(last / 2));
  });
}

TEST_CASE("one rank's error reaches all, and is never turned into a skip") {
  sim::Fabric fabric(3, {});
  sim::run_job(fabric, [](Job& job) {
    std::string outcome;
    try {
      together(job, [&] {
        if (job.rank() == 0) throw Unsupported("cannot");
        if (job.rank() == 2) throw Error("broke");
      });
    } catch (const Unsupported&) {
      outcome = "skipped";
    } catch (const Error& error) {
      outcome = error.what();
    }
    CHECK(outcome == "broke");
  });
}

TEST_CASE("work enters the library for the watchdog only once nothing has completed for a tick") {
  struct Counting : SoloControl {
    void announce_progress() override { ++notes; }
    int notes = 0;
  } control;
  Job job(control, {"a", "m", {0}, {0}}, {});
  std::promise<std::string> result;
  std::future<std::string> all_notes = result.get_future();
  std::string notes;
  Watchdog watchdog(std::chrono::milliseconds(80), 0, Watchdog::Signals::left_alone);
  watchdog.pause(true);
  watchdog.watch(&job);
  watchdog.on_tick([&, tick = 0]() mutable {
    if (++tick > 8) return;
    if (tick == 1) return job.pulse().beat();
    // An operation completes after each of the first four ticks, and then none does.
    const int before = control.notes;
    job.pulse().beat_after_work();
    notes += std::to_string(control.notes - before);
    if (tick <= 4) job.pulse().beat();
    if (tick == 8) result.set_value(notes);
  });
  CHECK(all_notes.get() == "0000101");
}

TEST_CASE("what spoils a measurement is warned of") {
  const auto warnings = [](const std::vector<Place>& places) {
    std::string text;
    for (const std::string& warning : assess(places).warnings) text += warning;
    return text;
  };
  const Place first{"a", "m", {0}, {0}};
  const Place anywhere{"a", "m", {0, 1, 2}, {0, 2}};
  CHECK(warnings({first, {"a", "m", {2}, {2}}}).empty());
  CHECK(warnings({first, {"b", "other machine", {0}, {0}}}).empty());
  CHECK_THAT(warnings({first, anywhere}), says("1 of 2 ranks are not bound"));
  CHECK_THAT(warnings({first, {"a", "m", {1}, {0}}}), says("share a core"));
  CHECK_THAT(warnings({first, {"container", "m", {0}, {0}}}), says("oversubscribed"));
}

}  // namespace wirelap::test
