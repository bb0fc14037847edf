#include "job/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "base/words.hpp"
#include "job/device_memory.hpp"
#include "job/host.hpp"
#include "job/roll_call.hpp"
// Boost 1.74's awaitable.hpp needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>
#include <wirelap/text/units.hpp>

namespace wirelap {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_tick = 250ms;

/// Staggers the ranks so that a fault is reported once: by rank 0, or by rank 1 if rank 0 is lost.
Duration report_delay(int rank) { return std::min(rank, 2) * 1600ms; }

/// Leaves the watchdog's thread the time to save the results and to end the process.
void wait_for_the_end(int /*signal*/) {
  ::sleep(10);
  std::_Exit(static_cast<int>(ExitCode::interrupted));
}

void (*asio_handler)(int) = nullptr;

/// A stopped rank removes its shared memory at once, and a peer's library may then crash on it. So
/// after a stop signal, SIGSEGV ends the process as interrupted, and not as a lost rank.
void on_stop_signal(int signal) {
  std::signal(SIGSEGV, wait_for_the_end);
  asio_handler(signal);
}

void add_stop_signal(boost::asio::signal_set& signals, int signal) {
  signals.add(signal);
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  if (action.sa_handler == on_stop_signal) return;
  asio_handler = std::exchange(action.sa_handler, on_stop_signal);
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

struct Watchdog::State {
  boost::asio::io_context io{1};
  boost::asio::steady_timer timer{io};
  boost::asio::signal_set signals{io};
  std::thread thread;

  std::recursive_mutex mutex;
  Job* job = nullptr;
  int rank = 0;
  bool paused = false;
  Duration timeout{};
  std::optional<Duration> time_to_start;  ///< Cleared once a job is watched.
  Duration last_progress = monotonic_now();
  std::optional<Duration> touched_device;  ///< When a fault in device memory was first seen.
  std::function<void()> on_abort;
  std::function<void(ExitCode, const std::string&)> on_error;
  std::function<void(const std::vector<std::string>&)> on_lost;
  std::function<void()> on_tick;
  std::unique_ptr<RollCall> roll_call;

  [[nodiscard]] std::string own_name() const {
    return (job != nullptr ? job->placement() : Placement()).name_of(rank);
  }

  /// The rank's own thread runs on until the process ends, and may be about to open a back end.
  void remove_files_for_good() const {
    if (job == nullptr) return;
    // The wait is short, since the rank's thread may be stuck in its library.
    static_cast<void>(job->temporary_files_mutex().try_lock_for(500ms));
    job->remove_temporary_files();
  }

  /// `advice` is left out where a roll call finds the cause.
  [[noreturn]] void exit(ExitCode code, std::string why, const std::string& advice = "") {
    mutex.lock();  // Held for good: the other thread must not end the process half-way through.
    // A launcher may kill this process within a second, so the results are saved meanwhile.
    std::future<Absentees> absence;
    if (!why.empty() && job != nullptr && roll_call)
      absence = std::async([this] { return roll_call->absence(); });
    remove_files_for_good();
    if (on_abort) on_abort();
    const Absentees absent = absence.valid() ? absence.get() : Absentees();
    why = absent.text.empty() ? why + advice : absent.text + "; " + why;
    if (!absent.hosts.empty() && on_lost) on_lost(absent.hosts);
    if (!why.empty()) std::fputs(fmt::format("wirelap: {}\n", why).c_str(), stderr);
    if (!why.empty() && on_error) on_error(code, why);
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(code));
  }
};

Watchdog::Watchdog(Duration timeout, int rank, Signals signals,
                   std::optional<Duration> time_to_start)
    : state_(std::make_unique<State>()) {
  state_->timeout = timeout;
  state_->rank = rank;
  state_->time_to_start = time_to_start;
  if (signals == Signals::handled) {
    add_stop_signal(state_->signals, SIGINT);
    add_stop_signal(state_->signals, SIGTERM);
    if (!is_ignored(SIGHUP)) add_stop_signal(state_->signals, SIGHUP);  // nohup ignores SIGHUP.
  }
  state_->signals.async_wait([this](const boost::system::error_code& error, int) {
    if (error) return;
    const std::scoped_lock lock(state_->mutex);
    const bool reports = state_->rank == 0 && state_->job != nullptr;
    if (!reports && state_->job != nullptr) {
      // mpirun kills all ranks as soon as one has ended, and rank 0 has results to save.
      state_->remove_files_for_good();
      std::this_thread::sleep_for(900ms);
    }
    state_->exit(ExitCode::interrupted,
                 reports ? "stopped by a signal, or because another rank ended, in " +
                               state_->job->activity()
                         : "");
  });
  tick();
  state_->thread = std::thread([this] { state_->io.run(); });
}

Watchdog::~Watchdog() {
  state_->io.stop();
  state_->thread.join();
}

void Watchdog::watch(Job* job) {
  std::unique_lock lock(state_->mutex);
  state_->job = job;
  state_->last_progress = monotonic_now();
  if (job == nullptr) return;
  state_->rank = job->rank();
  state_->time_to_start.reset();
  if (state_->roll_call || job->size() == 1) return;
  lock.unlock();
  auto roll_call = std::make_unique<RollCall>(*job);
  lock.lock();
  state_->roll_call = std::move(roll_call);
}

void Watchdog::set_timeout(Duration timeout) {
  const std::scoped_lock lock(state_->mutex);
  state_->timeout = timeout;
}

void Watchdog::pause(bool paused) {
  const std::scoped_lock lock(state_->mutex);
  state_->paused = paused;
  state_->last_progress = monotonic_now();
}

void Watchdog::on_abort(std::function<void()> save) {
  const std::scoped_lock lock(state_->mutex);
  state_->on_abort = std::move(save);
}

void Watchdog::on_error(std::function<void(ExitCode, const std::string&)> call) {
  const std::scoped_lock lock(state_->mutex);
  state_->on_error = std::move(call);
}

void Watchdog::on_lost(std::function<void(const std::vector<std::string>&)> call) {
  const std::scoped_lock lock(state_->mutex);
  state_->on_lost = std::move(call);
}

void Watchdog::on_tick(std::function<void()> call) {
  const std::scoped_lock lock(state_->mutex);
  state_->on_tick = std::move(call);
}

void Watchdog::end(ExitCode code, const std::string& why) {
  {
    const std::scoped_lock lock(state_->mutex);
    if (state_->job != nullptr) state_->job->remove_temporary_files();
    state_->last_progress = monotonic_now() + report_delay(state_->rank);
  }
  std::this_thread::sleep_for(report_delay(state_->rank));
  state_->exit(code, why);
}

void Watchdog::tick() {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  const Duration period = std::clamp<Duration>(state.timeout / 8, 1ms, longest_tick);
  const Duration now = monotonic_now();
  Duration allowed = state.time_to_start.value_or(state.timeout + usual_time_to_start);
  if (state.job != nullptr) {
    Pulse& pulse = state.job->pulse();
    ++pulse.ticks_;
    if (pulse.asked_.exchange(true)) {
      pulse.overdue_ = true;
    } else {
      state.last_progress = now;
    }
    // News of the others' progress takes a few ticks to arrive.
    allowed = state.timeout + pulse.silence_.load() + (pulse.following_ ? 6 * period : 0s);
  }
  if (host_touched_device_memory() && state.job != nullptr) {
    state.touched_device = state.touched_device.value_or(now);
    state.last_progress = now;
    if (now >= *state.touched_device + report_delay(state.rank)) {
      state.exit(ExitCode::failed,
                 fmt::format("{}, in {}: the host touched device memory. {}", state.own_name(),
                             state.job->activity(), why_host_touched_device_memory));
    }
  }
  if (!state.paused && now - state.last_progress > allowed + report_delay(state.rank)) {
    if (state.time_to_start) {
      state.exit(ExitCode::lost,
                 fmt::format("timeout: rank {} waited {} for the others to start. Check that every "
                             "rank runs the same command, and none with --help; if the launcher "
                             "takes this long, raise --timeout",
                             state.rank, format_seconds(seconds(allowed))));
    }
    const std::string doing =
        state.job != nullptr ? state.job->activity() : "starting or ending the job";
    std::vector<std::string> sentences;
    if (state.job != nullptr) sentences = state.job->timeout_advice();
    sentences.insert(sentences.begin(),
                     fmt::format("timeout: {} saw no progress for {} in {}", state.own_name(),
                                 format_seconds(seconds(state.timeout)), doing));
    state.exit(ExitCode::lost, join(sentences, ". "),
               ". A rank or a link may be down; if operations take this long, raise --timeout");
  }
  if (state.on_tick) state.on_tick();
  state.timer.expires_after(period);
  state.timer.async_wait([this](const boost::system::error_code& error) {
    if (!error) tick();
  });
}

}  // namespace wirelap
