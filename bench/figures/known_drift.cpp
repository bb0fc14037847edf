// The wirelap command with an MPI_Send that first waits for a known time, 50 us at its median.
// KNOWN_DRIFT is "steady", "wander" (a slow, smooth drift) or "spells" (some seconds at a third of
// the speed), and KNOWN_SEED seeds their timing. "host-spells" follow the host's clock, and so go
// on from one launch to the next. KNOWN_PERCENT scales the wait.

#include <mpi.h>

#include <cmath>
#include <numbers>
#include <random>
#include <wirelap/command.hpp>
#include <wirelap/standard.hpp>

#include "job/host.hpp"

namespace {

using wirelap::Duration;
using wirelap::monotonic_now;

/// `at(time)` is how many times longer than usual a send takes, `time` seconds after the first.
class Drift {
 public:
  double at(double time) {
    if (kind_ == "host-spells") return in_spell(host_time_at_first_ + time, 2, 5) ? 3 : 1;
    if (kind_ == "spells") return in_spell(time, 5, 30) ? 3 : 1;
    if (kind_ != "wander") return 1;
    // The three waves together stay within a factor of 1.6 of 1, and half the time within 1.15.
    double sum = 0;
    for (const double period : {5.3, 11.9, 29.0})
      sum += std::sin(2 * std::numbers::pi * (time + phase_) / period);
    return std::exp(0.16 * sum);
  }

 private:
  /// Spells last 2 to 5 s, with `least` to `most` seconds between them.
  /// The first comes within 15 s.
  bool in_spell(double time, double least, double most) {
    while (time >= spell_end_) {
      spell_start_ = spell_end_ + (spell_end_ == 0 ? between(1, 15) : between(least, most));
      spell_end_ = spell_start_ + between(2, 5);
    }
    return time >= spell_start_;
  }
  double between(double least, double most) {
    return std::uniform_real_distribution(least, most)(random_);
  }

  std::string kind_ = wirelap::environment("KNOWN_DRIFT").value_or("steady");
  std::mt19937_64 random_{
      static_cast<unsigned>(wirelap::environment_number("KNOWN_SEED").value_or(0))};
  double phase_ = between(0, 10'000);
  double host_time_at_first_ = std::fmod(wirelap::seconds(monotonic_now()), 3600);
  double spell_start_ = 0;
  double spell_end_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                        MPI_Comm comm) {
  const Duration start = monotonic_now();
  static const Duration first = start;
  static Drift drift;
  static const double usual =
      50e-6 * wirelap::environment_number("KNOWN_PERCENT").value_or(100) / 100;
  const double cost = count > 0 ? usual * drift.at(wirelap::seconds(start - first)) : 0;
  while (wirelap::seconds(monotonic_now() - start) < cost) {
  }
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int main(int argc, char** argv) {
  return wirelap::run_command(wirelap::standard_registry(), argc, argv);
}
