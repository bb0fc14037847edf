#pragma once

// The programs, run as a user runs them.

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace wirelap::test {

using nlohmann::json;

struct Outcome {
  int code = -1;
  std::string out;
  std::string err;
};

/// An empty folder that is removed afterwards. Commands run in it.
class Sandbox {
 public:
  /// A command that takes longer than `patience` counts as hung.
  explicit Sandbox(std::chrono::minutes patience = std::chrono::minutes(5));
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// A shell command that has been started, and is killed if nobody waits for it.
  class Running {
   public:
    Running(const Sandbox& box, const std::string& command);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

    /// Throws if the command hangs.
    Outcome wait();
    void signal(int number) const;
    /// The ranks among its descendants, in order.
    [[nodiscard]] std::vector<pid_t> ranks() const;

   private:
    const Sandbox& box_;
    std::string name_;
    pid_t pid_;
  };

  /// The programs are on PATH, and `$MPIRUN` starts ranks on this host, on loopback.
  [[nodiscard]] Running start(const std::string& command) const { return {*this, command}; }
  [[nodiscard]] Outcome run(const std::string& command) const { return start(command).wait(); }
  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string read(const std::string& file) const;
  [[nodiscard]] json read_json(const std::string& file) const { return json::parse(read(file)); }
  void write(const std::string& file, const std::string& text) const;

 private:
  std::filesystem::path path_;
  std::chrono::minutes patience_;
};

/// Keeps a port on loopback free for a command to listen on.
class FreePort {
 public:
  FreePort();
  FreePort(const FreePort&) = delete;
  FreePort& operator=(const FreePort&) = delete;
  ~FreePort();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

/// Waits for a running command to bring `condition` about, and tells whether it did. It is not for
/// repeating a command until that gives the wanted answer.
bool eventually(const std::function<bool()>& condition,
                std::chrono::minutes patience = std::chrono::minutes(1));
std::size_t occurrences(const std::string& text, const std::string& part);

/// Exit code 2, nothing on standard output, and one line that holds `text`.
void check_refusal(const std::string& command, const std::string& text,
                   const Sandbox& box = Sandbox());

/// For Google Benchmark: a bare number, which every version takes.
inline const std::string short_time = " --benchmark_min_time=0.001 --benchmark_color=false";

inline const std::string brief = " --samples 6 --iterations 4 --warmup 0";

/// Before a command: it finds the imitated GPU drivers, and with the second its MPI takes their
/// memory.
inline const std::string with_driver =
    "env LD_LIBRARY_PATH=" WIRELAP_BUILD "/tests/imitation:$LD_LIBRARY_PATH ";
inline const std::string with_device_mpi = with_driver +
                                           "OMPI_MCA_osc=rdma LD_PRELOAD=" WIRELAP_BUILD
                                           "/tests/imitation/libstaging_mpi.so ";

}  // namespace wirelap::test
