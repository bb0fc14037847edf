#pragma once

// A job without MPI: ranks find each other over TCP, and the control plane is a star around the
// one that listens.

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
  /// Where a launcher has numbered the ranks. Otherwise they count in the order of their coming.
  std::optional<int> rank{};
  bool listens_everywhere = false;  ///< On all of the host's addresses, and not only on `host`.

  /// "HOST:PORT", or "[IPV6]:PORT". Throws `UsageError`.
  static Rendezvous at(std::string_view address, std::string token, Duration timeout);
};

/// Becomes rank 0, and waits for `ranks - 1` others, who are given `words`.
std::unique_ptr<Control> listen_for_ranks(const Rendezvous& rendezvous, int ranks,
                                          const std::vector<std::string>& words);

/// Tries until the listener is there, and takes its `words`.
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
