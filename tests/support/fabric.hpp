#pragma once

// A simulated network on a virtual clock, so that tests know the true times and can inject faults.

#include <deque>
#include <list>
#include <map>
#include <random>
#include <wirelap/job/job.hpp>
#include <wirelap/transport/concepts.hpp>

#include "support/fibers.hpp"

namespace wirelap::sim {

using namespace std::chrono_literals;

/// When a posted transfer makes progress.
enum class Progress : unsigned char {
  background,
  when_polled,     ///< A transfer starts only when its origin next enters the library.
  takes_the_core,  ///< A transfer runs in the background, but its origin cannot compute meanwhile.
};

/// The speed and the behaviour of the simulated network and its hosts.
struct Model {
  Duration latency = 1us;
  double bytes_per_ns = 0;    ///< The bandwidth of each rank's link, each way. Zero is infinite.
  bool one_backbone = false;  ///< All transfers share one link as well.
  /// How many times slower than usual a link is.
  std::function<double(int from, int to)> slowness{};
  /// The share of a transfer's time that passes after the call that posts it has returned.
  double overlap = 1;
  Progress progress = Progress::background;
  /// Without buffers, a send completes only when its receive has been posted.
  bool buffers = true;
  double retries = 0;     ///< The chance that a post must be tried again.
  bool reorders = false;  ///< Completions are reported late, and in any order.
  /// Called as each transfer starts. It may change the payload, or throw as a library would.
  std::function<void(int from, int to, std::span<std::byte>)> tamper{};
  Limits limits{};
  int ranks_per_host = 1 << 30;
  bool one_core = false;  ///< All of a host's ranks report that they share one core.
  Duration clock_skew{};  ///< How far each host's clock is ahead of the previous host's.
  std::uint64_t memory = std::uint64_t{1} << 34;
  std::uint64_t last_cache = 8192;
  unsigned seed = 1;
  Duration poll_cost{};  ///< The time that each call of `progress` takes.
  /// The run throws if a rank has more unmatched messages than this. libfabric's shm would hang.
  std::size_t most_unmatched = Limits::unlimited;
  /// Called with the source buffer of each transfer that is posted.
  std::function<void(int from, Buffer)> on_post{};
  // `overhead` and `gap`, with `latency` and `bytes_per_ns`, are the parameters of the LogGP model.
  Duration overhead{};  ///< The time that a transfer costs at each end.
  Duration gap{};       ///< How long a link stays busy after a transfer's last byte.
  /// A send up to this size completes once it is posted, and a larger one once it is received.
  std::optional<std::size_t> eager_limit{};
  /// Further latency for a transfer of so many bytes.
  std::function<Duration(std::size_t)> delay{};
  /// The name under which the back end reports a rank's NIC.
  std::function<std::string(int rank)> nic_of{};
  /// A rank's sends are reported in the order of their posting, as on libfabric's shm.
  bool orders_sends = false;
  double clock_drift = 0;  ///< How much faster each host's clock runs than the previous host's.
  /// The time for which a rank loses its core at the end of a stretch of computation.
  std::function<Duration(int rank)> stall{};
};

/// The simulated network between the ranks of one run.
class Fabric {
 public:
  Fabric(int ranks, Model model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] int ranks() const { return static_cast<int>(ports_.size()); }
  [[nodiscard]] int host_of(int rank) const { return rank / model_.ranks_per_host; }
  Scheduler& scheduler() { return scheduler_; }

  // These calls act for the current rank. An operation increments `pending`, and the rank's
  // `progress` decrements it once the operation is complete.

  void send(const op::Send& op, std::size_t& pending);
  void receive(const op::Receive& op, std::size_t& pending);
  /// A put or a get: copies `from` to `to`, in the time of a transfer to `peer`.
  void copy(int peer, Buffer to, Buffer from, std::size_t& pending);
  /// Transfers `data` to `peer`, and calls `land` with it on arrival.
  void deliver(int peer, Buffer data, std::size_t& pending,
               const std::function<void(Buffer)>& land);
  /// Returns whether an operation completed. The second call in a row that finds nothing sleeps
  /// until the rank is woken, since a spinning rank would stop the virtual clock.
  bool progress();
  void compute(Duration time);
  [[nodiscard]] Duration now() const;

  void send_control(int to, const std::string& bytes);
  std::optional<std::string> take_control(int from);

  /// Every rank's part of each exposed region. The key counts the regions in order of creation.
  std::map<int, std::vector<Buffer>> regions;
  /// Control-plane bytes and messages that each rank has sent or received.
  std::vector<std::size_t> control_bytes;
  std::vector<std::size_t> control_messages;

 private:
  struct Arrived {
    int from;
    int tag;
    std::vector<std::byte> data;
    std::function<void()> complete_send;  ///< Empty if the send has completed.
  };
  struct Sent {
    std::size_t* pending;
    bool is_complete = false;
  };
  struct Posted {
    op::Receive op;
    std::size_t* pending;
  };
  struct Port {
    std::list<Arrived> arrived;
    std::list<Posted> posted;
    std::deque<Sent> unreported;
    std::vector<std::size_t*> completed;
    std::deque<std::function<void()>> waiting;
    std::map<int, std::deque<std::string>> control;
    Duration sends_until{}, receives_until{}, busy_until{};
    int fruitless = 0;
  };

  Port& port(int rank) { return ports_[static_cast<std::size_t>(rank)]; }
  Port& own() { return port(scheduler_.current()); }
  void transfer(int peer, Buffer data, const std::function<void(std::vector<std::byte>)>& arrive);
  void match(int rank);
  void complete(int rank, std::size_t* pending);
  /// Returns the function to call when the current rank's next send is complete.
  std::function<void()> completion_of_send(std::size_t* pending);
  bool chance(double probability);

  Model model_;
  Scheduler scheduler_;
  std::vector<Port> ports_;
  Duration backbone_until_{};
  std::mt19937 random_;
};

}  // namespace wirelap::sim
