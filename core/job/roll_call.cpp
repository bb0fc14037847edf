#include "job/roll_call.hpp"

#include <utility>
// Boost 1.74's awaitable.hpp needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <random>
#include <thread>

#include "job/nic_state.hpp"
#include "job/wire.hpp"

namespace wirelap {

template <>
inline constexpr auto wire::members<Interface> = std::tuple(&Interface::name, &Interface::address);

namespace {

using boost::asio::ip::udp;
using Datagram = std::array<char, 1400>;

/// One rank on one of its host's interfaces, and its answer.
struct Callee {
  std::size_t rank = 0;
  Interface on;
  std::optional<std::vector<std::string>> links_down{};
};

/// A call is the job's secret and this. The answer repeats both, and adds the links that are down.
struct CallHead {
  std::uint32_t callee;  ///< The index in the caller's list.
  std::uint32_t is_trial;
};

constexpr int rounds = 5;
constexpr Duration round_time = std::chrono::milliseconds(100);

/// A roll call only adds to a message, so a lack of sockets or threads must not fail the job.
template <class Step>
std::invoke_result_t<Step> or_nothing(Step step) {
  try {
    return step();
  } catch (const std::exception&) {
    return {};
  }
}

std::string new_secret() {
  std::random_device random;
  return wire::pack(random(), random(), random(), random());
}

}  // namespace

struct RollCall::State {
  explicit State(Job& job) : own_rank(job.rank()) {
    placement.host_of = job.placement().host_of;
    placement.hosts = job.placement().hosts;
  }

  [[nodiscard]] std::size_t host_of(std::size_t rank) const {
    return static_cast<std::size_t>(placement.host_of[rank]);
  }

  /// A job on one host keeps to loopback.
  [[nodiscard]] udp::endpoint own_address() const {
    using Address = boost::asio::ip::address_v4;
    return {placement.hosts.size() > 1 ? Address::any() : Address::loopback(), 0};
  }

  /// What follows the secret, or nothing if the datagram is not this job's.
  [[nodiscard]] std::optional<std::string_view> opened(const Datagram& data,
                                                       std::size_t bytes) const {
    const std::string_view all(data.data(), bytes);
    if (bytes < secret.size() + sizeof(CallHead) || !all.starts_with(secret)) return std::nullopt;
    return all.substr(secret.size());
  }

  void answer_calls() {
    socket->async_receive_from(
        boost::asio::buffer(received), caller,
        [this](boost::system::error_code error, std::size_t bytes) {
          if (const auto call = opened(received, bytes)) {
            CallHead head{};
            wire::unpack(*call, head);
            std::vector<std::string> down;
            if (head.is_trial == 0) {
              // The job is ending, so one look at the links serves all callers.
              if (called_at.exchange(monotonic_now()) == Duration())
                down_when_called = links_down();
              down = down_when_called;
            }
            socket->send_to(boost::asio::buffer(secret + wire::pack(head, down)), caller, 0, error);
          }
          answer_calls();
        });
  }

  [[nodiscard]] std::vector<std::string> links_down() const {
    std::vector<std::string> down;
    std::ranges::set_difference(links_at_start, links_that_are_up(), std::back_inserter(down));
    constexpr std::size_t fit_in_a_datagram = 16;
    down.resize(std::min(down.size(), fit_in_a_datagram));
    return down;
  }

  /// Fills in the answers. A datagram may be lost, so those who are silent are called again. Throws
  /// if this host cannot send, since silence then means nothing.
  void call(std::vector<Callee>& callees, bool is_trial) const {
    namespace asio = boost::asio;
    asio::io_context own_io;
    std::vector<udp::socket> sockets;
    std::size_t silent = callees.size();
    const auto send = [&](std::uint32_t index) {
      const std::string data = secret + wire::pack(CallHead{index, is_trial ? 1U : 0U});
      const udp::endpoint to(asio::ip::address_v4(callees[index].on.address),
                             ports[callees[index].rank]);
      boost::system::error_code error = asio::error::would_block;
      if (!sockets.empty()) sockets.back().send_to(asio::buffer(data), to, 0, error);
      // Datagrams for a dead host wait for its hardware address, and fill their socket meanwhile.
      if (error == asio::error::would_block) {
        sockets.emplace_back(own_io, own_address()).non_blocking(true);
        sockets.back().send_to(asio::buffer(data), to, 0, error);
      }
      if (error == asio::error::no_buffer_space) throw boost::system::system_error(error);
    };
    const auto take_answers = [&](udp::socket& own) {
      Datagram data{};
      boost::system::error_code error;
      while (const std::size_t bytes = own.receive(asio::buffer(data), 0, error)) {
        std::string_view answer = opened(data, bytes).value_or("");
        if (answer.empty()) continue;
        CallHead head{};
        wire::read(answer, head);
        if (head.callee >= callees.size() || callees[head.callee].links_down) continue;
        wire::read(answer, callees[head.callee].links_down.emplace());
        --silent;
      }
    };
    for (int round = 0; round < rounds && silent > 0; ++round) {
      for (std::uint32_t index = 0; index < callees.size(); ++index) {
        if (callees[index].links_down) continue;
        send(index);
        take_answers(sockets.back());
      }
      for (const Duration end = monotonic_now() + round_time;
           silent > 0 && monotonic_now() < end;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        std::ranges::for_each(sockets, take_answers);
      }
    }
  }

  /// Starts answering, and returns the port.
  std::uint16_t listen() {
    const std::uint16_t port = socket.emplace(io, own_address()).local_endpoint().port();
    answer_calls();
    thread = std::jthread([this](const std::stop_token& token) {
      const std::stop_callback stop(token, [this] { io.stop(); });
      io.run();
    });
    return port;
  }

  /// The last rank of each host tries the first rank of the host half-way round, which is likely to
  /// be in another rack. Returns that host, and the interfaces on which it answered, packed.
  [[nodiscard]] std::string try_far_host() const {
    const std::vector<int>& hosts = placement.host_of;
    const int own = hosts[static_cast<std::size_t>(own_rank)];
    if (std::count(hosts.begin() + own_rank, hosts.end(), own) > 1) return "";
    const std::size_t count = placement.hosts.size();
    const std::size_t far = (static_cast<std::size_t>(own) + count / 2) % count;
    const auto first =
        static_cast<std::size_t>(std::ranges::find(hosts, static_cast<int>(far)) - hosts.begin());
    std::vector<Callee> callees;
    for (const Interface& on : offered[far]) {
      // A bridge for containers has the same address on every host.
      if (std::ranges::count(offered[static_cast<std::size_t>(own)], on.address,
                             &Interface::address) == 0)
        callees.push_back({first, on});
    }
    if (count == 1) callees = {{first, {"lo", INADDR_LOOPBACK}}};
    call(callees, true);
    std::vector<Interface> found;
    for (const Callee& callee : callees) {
      if (callee.links_down) found.push_back(callee.on);
    }
    return wire::pack(far, found);
  }

  /// Leaves out the interfaces that never reached another host, such as a VPN's.
  [[nodiscard]] std::vector<std::string> that_matter(std::vector<std::string> links,
                                                     std::size_t host) const {
    std::erase_if(links, [&](const std::string& name) {
      return std::ranges::count(offered[host], name, &Interface::name) >
             std::ranges::count(proven[host], name, &Interface::name);
    });
    return links;
  }

  int own_rank;
  Placement placement;
  std::string secret = new_secret();
  std::vector<std::uint16_t> ports;             ///< By rank; 0 for one that could not listen.
  std::vector<std::vector<Interface>> offered;  ///< By host.
  std::vector<std::vector<Interface>> proven;   ///< By host: those that answered the trial.
  std::vector<std::string> links_at_start = links_that_are_up();
  std::atomic<Duration> called_at{};  ///< When another rank last called.
  std::vector<std::string> down_when_called;

  boost::asio::io_context io{1};
  std::optional<udp::socket> socket;
  Datagram received{};
  udp::endpoint caller;
  std::jthread thread;
};

RollCall::RollCall(Job& job) : state_(std::make_unique<State>(job)) {
  State& state = *state_;
  job.broadcast(state.secret);
  const std::uint16_t port = or_nothing([&] { return state.listen(); });
  const bool is_first = job.placement().local_rank(job.rank()) == 0;
  state.offered.resize(state.placement.hosts.size());
  state.proven.resize(state.placement.hosts.size());
  for (const std::string& card :
       job.allgather(wire::pack(port, is_first ? ip_interfaces() : std::vector<Interface>()))) {
    const std::size_t host = state.host_of(state.ports.size());
    std::vector<Interface> offered;
    wire::unpack(card, state.ports.emplace_back(), offered);
    if (!offered.empty()) state.offered[host] = std::move(offered);
  }
  for (std::string_view found : job.allgather(or_nothing([&] { return state.try_far_host(); }))) {
    if (found.empty()) continue;
    std::size_t host = 0;
    wire::read(found, host);
    wire::read(found, state.proven.at(host));
  }
}

RollCall::~RollCall() = default;

Absentees RollCall::absence() const {
  const State& state = *state_;
  if (const Duration called_at = state.called_at; called_at != Duration()) {
    // That caller's report names the lost, so it should come first.
    std::this_thread::sleep_for(called_at + (rounds + 2) * round_time - monotonic_now());
    return {};
  }
  const auto own = static_cast<std::size_t>(state.own_rank);
  std::vector<Presence> by_rank(state.ports.size());
  std::vector<Callee> callees;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    const std::vector<Interface>& proven = state.proven[state.host_of(rank)];
    by_rank[rank].answers = rank == own || proven.empty() || state.ports[rank] == 0;
    if (by_rank[rank].answers) continue;
    if (state.host_of(rank) == state.host_of(own)) {
      callees.push_back({rank, {"lo", INADDR_LOOPBACK}});
      continue;
    }
    for (const Interface& on : proven) callees.push_back({rank, on});
  }
  return or_nothing([&] {
    state.call(callees, false);
    by_rank[own].links_down = state.that_matter(state.links_down(), state.host_of(own));
    for (const auto& [rank, on, links_down] : callees) {
      Presence& presence = by_rank[rank];
      presence.answers = presence.answers || links_down;
      if (links_down) presence.links_down = state.that_matter(*links_down, state.host_of(rank));
      if (!links_down) presence.silent_on.push_back(on.name);
    }
    return describe_absence(by_rank, state.placement, state.own_rank);
  });
}

}  // namespace wirelap
