#pragma once

#include <atomic>
#include <exception>
#include <thread>

namespace wirelap::cli {

/// Copies what a launcher prints to this process's standard output, and notices if that fails.
/// mpirun itself ignores a full disk, and exits with 0.
class OutputRelay {
 public:
  OutputRelay();
  OutputRelay(const OutputRelay&) = delete;
  OutputRelay& operator=(const OutputRelay&) = delete;
  ~OutputRelay();

  /// The descriptor for the launcher to write to.
  [[nodiscard]] int input() const { return input_; }
  [[nodiscard]] int output() const { return output_; }

  /// Call it once the launcher has ended. Throws `Error` if any output was lost.
  void finish();

 private:
  void copy();
  void stop();

  int input_ = -1;
  int output_ = -1;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace wirelap::cli
