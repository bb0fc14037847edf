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

  /// Beyond the timeout: launchers take their time over a large job.
  static constexpr std::chrono::seconds usual_time_to_start{20};

  /// `rank` is the best guess until `watch` brings the job. `time_to_start`, where given, is all
  /// the time that the ranks have to meet.
  Watchdog(Duration timeout, int rank, Signals signals = Signals::handled,
           std::optional<Duration> time_to_start = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Follows `job`'s pulse. Without a job, the time allowed is for starting or ending one.
  void watch(Job* job);
  void set_timeout(Duration timeout);
  /// While a program does work of its own, only signals are watched for.
  void pause(bool paused);
  /// `save` runs before the watchdog ends the process: on either thread, and at most once.
  void on_abort(std::function<void()> save);
  /// `call` gets the error that the watchdog has printed, just before it ends the process.
  void on_error(std::function<void(ExitCode, const std::string&)> call);
  /// Runs on the watchdog's thread, a few times a second, until the rank times out.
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
