// A call that is shorter only because the waiting has moved into its barrier is not called faster.

#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/launches.hpp"

namespace wirelap::test {
namespace {

struct Times {
  double call;
  double with_barrier;
};

constexpr Times usual{3e-6, 20e-6};

Row bcast_row(Times times, double speed = 1) {
  Row row = timed_row("mpi", 8, times.call * speed);
  row.key.op = "bcast";
  row.metrics["time_with_barrier"] = {"s", Better::lower, times.with_barrier * speed};
  return row;
}

/// Other times than `usual`, and whether they are truly faster.
auto other_times() {
  return Catch::Generators::table<Times, bool>({{{0.2e-6, 20e-6}, false},
                                                {{0.2e-6, 17.2e-6}, false},
                                                {{2e-6, 19.9e-6}, false},
                                                {{2e-6, 19e-6}, true},
                                                {{0.2e-6, 4e-6}, true}});
}

}  // namespace

TEST_CASE("compare calls nothing faster whose time with the barrier disagrees") {
  const auto [times, is_faster] = GENERATE(other_times());
  const auto launches = [](Times own) {
    std::vector<Results> all;
    for (int launch = 0; launch < 8; ++launch)
      all.push_back({.rows = {bcast_row(own, 1 + 0.001 * launch)}, .complete = true});
    return all;
  };
  const Compared sides(launches(usual), launches(times));
  CHECK(sides->cases.at(0).verdict == (is_faster ? Verdict::faster : Verdict::unclear));
  CHECK((sides.text().find("does not bear out") == std::string::npos) == is_faster);
  // The other way round, a slowdown stands if the calls with their barriers are slower too.
  const Compared swapped(launches(times), launches(usual));
  CHECK(swapped->cases.at(0).verdict ==
        (times.with_barrier < 19.5e-6 ? Verdict::slower : Verdict::unclear));
  CHECK((swapped.text().find("does not bear out") == std::string::npos) == is_faster);
}

TEST_CASE("the summary calls nothing faster whose time with the barrier disagrees") {
  const auto [times, is_faster] = GENERATE(other_times());
  const std::string ratio = GENERATE("vs_blocking", "vs_native", "vs_mpi");
  const bool is_swapped = ratio != "vs_native" && GENERATE(false, true);
  Results results{
      .rows = {bcast_row(is_swapped ? times : usual), bcast_row(is_swapped ? usual : times)},
      .complete = true};
  Row& other = results.rows[1];
  if (ratio == "vs_blocking") other.key.mode = Mode::nonblocking;
  if (ratio == "vs_native") other.key.params["mpi-algorithm"] = "chain";
  if (ratio == "vs_mpi") other.key.backend = "ofi:shm";
  const double factor = value(other, "time") / value(results.rows[0], "time");
  other.metrics[ratio] = {.value = factor, .ci = Interval{0.99 * factor, 1.01 * factor}};
  const std::string summary = write_summary(results, standard_tests());
  CAPTURE(summary);
  CHECK((summary.find(" times ") != std::string::npos) == is_faster);
  const std::string tables = write_table(results, standard_tests(), false);
  CHECK((tables.find("some calls differ") == std::string::npos) == is_faster);
}

}  // namespace wirelap::test
