#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>
#include <wirelap/job/clock.hpp>

namespace wirelap {

enum class Reduction : unsigned char { max, sum };

/// The control plane: the untimed channel between a job's ranks. Rank 0 is the root of every call.
class Control {
 public:
  Control() = default;
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  virtual ~Control() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  virtual void broadcast(std::string& bytes) = 0;
  /// Returns every rank's bytes on rank 0, and nothing elsewhere.
  virtual std::vector<std::string> gather(const std::string& bytes) = 0;
  /// Combines `values` element by element, and gives every rank the result.
  virtual void reduce(std::span<double> values, Reduction how) = 0;

  /// Tells waiting ranks that this one is making progress. It never blocks.
  virtual void announce_progress() = 0;
  /// Whether another rank has announced progress since the last call.
  virtual bool heard_progress() = 0;

  /// Ends the channel, on all ranks together.
  virtual void close() {}

  [[nodiscard]] virtual Duration now() const { return monotonic_now(); }

  void set_idle(std::function<void()> work) { idle_ = std::move(work); }

 protected:
  /// Every wait calls this between its polls, so that open transports keep progressing.
  void idle() const {
    if (idle_) idle_();
  }

 private:
  std::function<void()> idle_;
};

}  // namespace wirelap
