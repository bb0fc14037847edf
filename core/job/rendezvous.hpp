#pragma once

// Starts a job without MPI: ranks find each other over TCP, and the control plane is a star around
// rank 0, which listens.

#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/job/control.hpp>

namespace wirelap {

struct Rendezvous {
  std::string host;
  std::string port;
  std::string token;  ///< Must be the same on all ranks.
  Duration timeout;
  /// This rank's number, if a launcher gave one. Otherwise ranks are numbered as they connect.
  std::optional<int> rank{};
  bool listens_everywhere = false;  ///< Listen on all of the host's addresses, not only on `host`.

  /// Parses "HOST:PORT" or "[IPV6]:PORT". Throws `UsageError`.
  static Rendezvous at(std::string_view address, std::string token, Duration timeout);
};

/// Becomes rank 0, waits for `ranks - 1` others, and sends them the command's `words`.
std::unique_ptr<Control> listen_for_ranks(const Rendezvous& rendezvous, int ranks,
                                          const std::vector<std::string>& words);

/// Connects to rank 0, retrying until the timeout, and receives the command's `words` from it.
std::unique_ptr<Control> connect_to_listener(const Rendezvous& rendezvous,
                                             std::vector<std::string>& words);

/// Keeps a free port on loopback for a child process to listen on.
class ReservedPort {
 public:
  ReservedPort();
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  std::shared_ptr<void> socket_;
  std::string address_;
};

}  // namespace wirelap
