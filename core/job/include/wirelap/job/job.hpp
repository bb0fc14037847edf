#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/job/common_clock.hpp>
#include <wirelap/job/control.hpp>
#include <wirelap/job/pulse.hpp>
#include <wirelap/results/device.hpp>
#include <wirelap/results/nic.hpp>

namespace wirelap {

/// What every rank knows of where the others run.
struct Placement {
  std::vector<int> host_of;  ///< Each rank's host. Hosts are numbered in order of their first rank.
  std::vector<std::string> hosts;
  bool one_machine = true;
  bool oversubscribed = false;
  /// The available bytes of the machine that has the least memory per rank.
  std::uint64_t memory = 0;
  int ranks_sharing_memory = 1;
  std::vector<std::string> warnings;
  /// If oversubscribed: for each rank, the lowest rank that is bound to the same single processor.
  std::vector<int> first_on_processor{};
  std::uint64_t last_cache = 0;                ///< The largest `Place::last_cache` of any rank.
  NicsByBackend nics{};                        ///< The NICs of the plan last made or run.
  bool self_launched = false;                  ///< wirelap started the ranks itself.
  DevicesByKind devices{};                     ///< The GPUs of the plan last made.
  std::vector<std::string> device_warnings{};  ///< Warnings for the rows that use `devices`.

  [[nodiscard]] int ranks() const { return static_cast<int>(host_of.size()); }
  [[nodiscard]] const std::string& host_name(int rank) const {
    return hosts[static_cast<std::size_t>(host_of[static_cast<std::size_t>(rank)])];
  }
  /// A rank in a message: "rank 3 (node2)", or "rank 3" in a job on one host.
  [[nodiscard]] std::string name_of(int rank) const;
  /// How many lower ranks share the host of `rank`.
  [[nodiscard]] std::size_t local_rank(int rank) const {
    const auto own = host_of.begin() + rank;
    return static_cast<std::size_t>(std::count(host_of.begin(), own, *own));
  }
  [[nodiscard]] bool on_one_host(int rank, int other) const {
    return host_of[static_cast<std::size_t>(rank)] == host_of[static_cast<std::size_t>(other)];
  }
  [[nodiscard]] bool on_one_processor(int rank, int other) const {
    return !first_on_processor.empty() && first_on_processor[static_cast<std::size_t>(rank)] ==
                                              first_on_processor[static_cast<std::size_t>(other)];
  }
};

/// The ranks that run together. Every call that waits keeps the open transports progressing.
class Job {
 public:
  /// Collective.
  Job(Control& control, const Place& here, ClockQuality clock);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// Every rank's place, on rank 0 only.
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  [[nodiscard]] ClockQuality clock() const { return clock_; }
  [[nodiscard]] Duration now() const { return control_.now(); }
  [[nodiscard]] CommonClock& common_clock() { return common_clock_; }
  [[nodiscard]] Pulse& pulse() { return pulse_; }

  // These add to the placement after the job has begun. Every rank must pass the same values.
  void set_nics(NicsByBackend nics) { placement_.nics = std::move(nics); }
  void set_devices(DevicesByKind devices, std::vector<std::string> warnings) {
    placement_.devices = std::move(devices);
    placement_.device_warnings = std::move(warnings);
  }
  void set_self_launched(const std::optional<std::string>& warning) {
    placement_.self_launched = true;
    if (warning) placement_.warnings.insert(placement_.warnings.begin(), *warning);
  }

  void barrier();
  void broadcast(std::string& bytes);
  std::vector<std::string> gather(const std::string& bytes);
  std::vector<std::string> allgather(const std::string& bytes);
  void reduce(std::span<double> values, Reduction how);
  double max(double value);
  bool any(bool flag) { return max(flag ? 1 : 0) > 0; }
  /// Returns, on every rank, the `text` of the lowest rank that passes one. Collective.
  std::optional<std::string> first(const std::optional<std::string>& text);

  /// A rank that has no part in a batch calls this. If ranks share cores, it then sleeps between
  /// the polls of its next wait, which leaves the cores to the ranks that are timed.
  void sleep_in_next_wait() { sleeps_ = placement_.oversubscribed; }

  /// `progress` is called in every wait of the job until `detach`.
  void attach(const void* owner, std::function<void()> progress);
  void detach(const void* owner);

  /// Marks a scope in which the rank only waits for others. The rank does not time out there as
  /// long as they report progress. Call `listen` between polls, to take their reports.
  class Following {
   public:
    explicit Following(Job& job);
    Following(const Following&) = delete;
    Following& operator=(const Following&) = delete;
    ~Following();

   private:
    Job& job_;
    bool before_;
  };
  void listen() {
    if (pulse_.overdue_.load(std::memory_order_relaxed)) [[unlikely]] {
      take_progress_notes();
    }
  }

  /// Sets what a timeout message will say that this rank was doing.
  void set_activity(std::string text);
  [[nodiscard]] std::string activity() const;
  /// Adds a sentence to a timeout's message, about something that may keep this job from running.
  void add_timeout_advice(const std::string& sentence);
  [[nodiscard]] std::vector<std::string> timeout_advice() const;

  /// Registers a file to remove if the process must end without closing its transports.
  void set_temporary_file(const void* owner, std::optional<std::string> path);
  void remove_temporary_files() const;
  /// Hold this from before a temporary file is made until `set_temporary_file`. A process that is
  /// ending locks it for good, so that no file appears after the others were removed.
  [[nodiscard]] std::recursive_timed_mutex& temporary_files_mutex() { return making_file_; }

 private:
  void take_progress_notes();
  void between_polls();
  template <class Step>
  void wait_in(Step step);

  Control& control_;
  int rank_;
  int size_;
  ClockQuality clock_;
  CommonClock common_clock_;
  Pulse pulse_;
  Placement placement_;
  std::vector<Place> places_;
  std::map<const void*, std::function<void()>> attached_;
  unsigned last_met_ = 0;  ///< The watchdog's tick when the last control-plane call returned.
  bool sleeps_ = false;
  Duration slept_{};  ///< How long the present wait has slept.

  mutable std::mutex shared_with_watchdog_;
  std::string activity_;
  std::vector<std::string> timeout_advice_;
  std::map<const void*, std::string> temporary_files_;
  std::recursive_timed_mutex making_file_;
};

}  // namespace wirelap
