#pragma once

#include <deque>
#include <list>
#include <map>
#include <random>
#include <wirelap/job/job.hpp>
#include <wirelap/transport/concepts.hpp>

#include "support/fibers.hpp"

namespace wirelap::sim {

using namespace std::chrono_literals;

enum class Progress : unsigned char {
  background,
  when_polled,     ///< A transfer starts only when its origin next enters the library.
  takes_the_core,  ///< It runs in the background, and the origin computes nothing meanwhile.
};

struct Model {
  Duration latency = 1us;
  double bytes_per_ns = 0;    ///< Of each rank's link, each way. Zero is without limit.
  bool one_backbone = false;  ///< All transfers share one link as well.
  /// How many times slower than usual a link is.
  std::function<double(int from, int to)> slowness{};
  /// The share of a transfer's time that posting it does not take.
  double overlap = 1;
  Progress progress = Progress::background;
  /// Without buffers, a send completes only when its receive has been posted.
  bool buffers = true;
  double retries = 0;     ///< The chance that a post must be tried again.
  bool reorders = false;  ///< Completions are reported late, and in any order.
  /// May change a payload on its way, or throw, as a library would on posting it.
  std::function<void(int from, int to, std::span<std::byte>)> tamper{};
  Limits limits{};
  int ranks_per_host = 1 << 30;
  bool one_core = false;  ///< All of a host's ranks share it.
  Duration clock_skew{};  ///< Between one host's clock and the next one's.
  std::uint64_t memory = std::uint64_t{1} << 34;
  std::uint64_t last_cache = 8192;
  unsigned seed = 1;
  Duration poll_cost{};  ///< Of each call of `progress`.
  /// Beyond so many messages that no receive matches, a rank throws, where shm would deadlock.
  std::size_t most_unmatched = Limits::unlimited;
  /// Sees the buffer that a payload leaves from.
  std::function<void(int from, Buffer)> on_post{};
  // With `latency` and `bytes_per_ns`, these two make it LogGP.
  Duration overhead{};  ///< Of a transfer, at each end.
  Duration gap{};       ///< For which a link stays busy after a transfer's last byte.
  /// A send up to this size completes once it is posted, and a larger one once it is received.
  std::optional<std::size_t> eager_limit{};
  /// Further latency for a transfer of so many bytes.
  std::function<Duration(std::size_t)> delay{};
  /// The name under which the back end reports a rank's NIC.
  std::function<std::string(int rank)> nic_of{};
  /// A rank's sends are reported in the order of their posting, as on libfabric's shm.
  bool orders_sends = false;
};

/// The simulated network between the ranks of one run.
class Fabric {
 public:
  Fabric(int ranks, Model model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] int ranks() const { return static_cast<int>(ports_.size()); }
  [[nodiscard]] int host_of(int rank) const { return rank / model_.ranks_per_host; }
  Scheduler& scheduler() { return scheduler_; }

  // For the current rank. `pending` is decremented in its `progress`, on completion.

  void send(const op::Send& op, std::size_t& pending);
  void receive(const op::Receive& op, std::size_t& pending);
  /// One-sided, with `peer`.
  void copy(int peer, Buffer to, Buffer from, std::size_t& pending);
  void deliver(int peer, Buffer data, std::size_t& pending,
               const std::function<void(Buffer)>& land);
  /// A second call in a row that finds nothing is taken for a wait, and sleeps until there is news.
  bool progress();
  void compute(Duration time);
  [[nodiscard]] Duration now() const;

  void send_control(int to, const std::string& bytes);
  std::optional<std::string> take_control(int from);

  /// Every rank's part of each region that has been made, by the order of making.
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
  /// For the current rank's next send: what to call when it is complete.
  std::function<void()> completion_of_send(std::size_t* pending);
  bool chance(double probability);

  Model model_;
  Scheduler scheduler_;
  std::vector<Port> ports_;
  Duration backbone_until_{};
  std::mt19937 random_;
};

}  // namespace wirelap::sim
