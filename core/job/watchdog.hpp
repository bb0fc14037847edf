#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <wirelap/error.hpp>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// A sleeping thread that ends the process when the rank stops making progress or is interrupted.
/// It calls no communication library, so it works while the main thread sits in one.
class Watchdog {
 public:
  /// Whether SIGINT, SIGTERM and SIGHUP also end the process through the watchdog.
  enum class Signals : unsigned char { handled, left_alone };

  /// Added to the timeout while a job starts or ends, since launchers are slow with a large job.
  static constexpr std::chrono::seconds usual_time_to_start{20};

  /// `rank` is a guess, used until `watch` is given the job. `time_to_start`, if given, is the
  /// whole time that the ranks have to meet.
  Watchdog(Duration timeout, int rank, Signals signals = Signals::handled,
           std::optional<Duration> time_to_start = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Watches `job`'s pulse. With null, the watchdog allows the time for starting or ending a job.
  /// The first call with a job is collective, since it sets up the roll call.
  void watch(Job* job);
  void set_timeout(Duration timeout);
  /// Suspends the timeout while a program does work of its own. Signals are still handled.
  void pause(bool paused);
  /// `save` runs at most once, before the process ends, on the main thread or the watchdog's.
  void on_abort(std::function<void()> save);
  /// `call` gets the error that the watchdog has printed, just before it ends the process.
  void on_error(std::function<void(ExitCode, const std::string&)> call);
  /// `call` gets the hosts that this rank's roll call finds lost, just before the process ends.
  void on_lost(std::function<void(const std::vector<std::string>&)> call);
  /// `call` runs on the watchdog's thread, a few times a second, until the rank times out.
  void on_tick(std::function<void()> call);

  /// Ends the process without unwinding, since operations may be in flight and peers blocked.
  /// Ranks other than 0 hold back for a moment, so that a fault which all see is reported once.
  [[noreturn]] void end(ExitCode code, const std::string& why);

 private:
  void tick();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wirelap
