#include "job/rendezvous.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <numeric>
#include <thread>
#include <wirelap/text/units.hpp>

#include "base/number.hpp"
#include "job/host.hpp"
#include "job/tcp_link.hpp"
#include "job/tree_control.hpp"
#include "job/wire.hpp"

namespace wirelap {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr std::string_view greeting = "wirelap rendezvous 1\n";
constexpr Duration time_to_greet = 5s;
constexpr std::size_t most_pending = 256;
constexpr int refused = -1;

class StarControl final : public TreeControl {
 public:
  /// Rank 0 has a link to each other rank, in order; the others have one to rank 0.
  StarControl(std::unique_ptr<asio::io_context> io, std::vector<TcpLink> links, int rank, int size)
      : io_(std::move(io)), links_(std::move(links)), rank_(rank), size_(size) {
    for (TcpLink& link : links_) link.set_limit(TcpLink::longest_frame);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void announce_progress() override {
    for (TcpLink& link : links_) link.send_note();
  }

  bool heard_progress() override {
    bool heard = false;
    for (const int other : rank_ == 0 ? children() : std::vector{0}) {
      heard = polled_link(other).take_notes() || heard;
    }
    if (heard && rank_ == 0) announce_progress();
    return heard;
  }

 private:
  [[nodiscard]] int parent() const override { return 0; }
  [[nodiscard]] std::vector<int> children() const override {
    std::vector<int> others(rank_ == 0 ? links_.size() : 0);
    std::iota(others.begin(), others.end(), 1);
    return others;
  }

  TcpLink& link_to(int other) { return links_[static_cast<std::size_t>(std::max(other - 1, 0))]; }

  TcpLink& polled_link(int other) {
    TcpLink& link = link_to(other);
    link.poll();
    if (!link.lost()) return link;
    throw Error(fmt::format("lost the connection to rank {} ({}); its own output may tell why",
                            other, link.why()),
                ExitCode::lost);
  }

  void send(int to, const std::string& bytes) override {
    if (bytes.size() > TcpLink::longest_frame)
      throw Error("a control message is over 64 MiB; take fewer --samples");
    for (link_to(to).send(bytes); link_to(to).sending(); idle()) polled_link(to);
  }

  std::string receive(int from) override {
    for (;; idle()) {
      if (std::optional<std::string> frame = polled_link(from).take()) return std::move(*frame);
    }
  }

  std::unique_ptr<asio::io_context> io_;
  std::vector<TcpLink> links_;
  int rank_;
  int size_;
};

tcp::resolver::results_type resolve(asio::io_context& io, const Rendezvous& rendezvous) {
  error_code error;
  auto found = tcp::resolver(io).resolve(rendezvous.host, rendezvous.port,
                                         tcp::resolver::numeric_service, error);
  if (error)
    throw UsageError(fmt::format("cannot resolve '{}': {}", rendezvous.host, error.message()));
  return found;
}

tcp::acceptor bound(asio::io_context& io, const tcp::endpoint& address) {
  tcp::acceptor acceptor(io, address.protocol());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  if (address.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
  acceptor.bind(address);
  return acceptor;
}

/// A constant-time comparison, so that timing does not reveal the token.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < secret.size(); ++i) {
    difference |= static_cast<unsigned char>(secret[i] ^ (i < given.size() ? given[i] : 0));
  }
  return difference == 0;
}

/// A connection that has not yet sent the token.
struct PendingConnection {
  TcpLink link;
  Duration deadline;
};

/// The accepted connections, by rank from 1 on.
using Admitted = std::map<int, TcpLink>;

/// Reads a greeting, and returns true once the connection is admitted or is to be dropped. The
/// frame holds `greeting`, the token, and then a zero byte and the rank if the sender knows it.
bool read_greeting(PendingConnection& connection, const std::string& token, int ranks,
                   Admitted& admitted) {
  connection.link.poll();
  const std::optional<std::string> hello = connection.link.take();
  if (!hello) return connection.link.broken() || monotonic_now() > connection.deadline;
  if (!hello->starts_with(greeting)) return true;
  const std::size_t end = hello->find('\0');
  const bool numbered = end != std::string::npos;
  int rank = numbered ? leading_number<int>(hello->substr(end + 1)).value_or(0) : 1;
  while (!numbered && admitted.contains(rank)) ++rank;
  if (is_same_secret(hello->substr(greeting.size(), end - greeting.size()), token) && rank > 0 &&
      rank < ranks && !admitted.contains(rank)) {
    admitted.emplace(rank, std::move(connection.link));
  } else {
    connection.link.send(wire::pack(refused));
  }
  return true;
}

tcp::acceptor listening(asio::io_context& io, const Rendezvous& rendezvous) {
  try {
    tcp::endpoint address = *resolve(io, rendezvous).begin();
    if (rendezvous.listens_everywhere) address = {address.protocol(), address.port()};
    tcp::acceptor acceptor = bound(io, address);
    acceptor.listen();
    acceptor.non_blocking(true);
    return acceptor;
  } catch (const boost::system::system_error& error) {
    throw UsageError(fmt::format("cannot listen on {}:{}: {}; {}", rendezvous.host, rendezvous.port,
                                 error.code().message(),
                                 rendezvous.rank ? "try again, since each launch takes another port"
                                                 : "give an address of this host and a free port"));
  }
}

/// Accepts some of the waiting connections. Returns an error only if retrying cannot help.
error_code accept_some(tcp::acceptor& acceptor, std::list<PendingConnection>& pending,
                       std::size_t most) {
  error_code error;
  for (int accepted = 0; accepted < 16; ++accepted) {
    tcp::socket socket = acceptor.accept(error);
    if (error) break;
    if (pending.size() >= most) pending.pop_front();
    pending.push_back(
        {TcpLink(std::move(socket), TcpLink::longest_greeting), monotonic_now() + time_to_greet});
  }
  // Only a lack of descriptors or memory is fatal, and only if no pending connection can free some.
  const bool lacks_room =
      std::ranges::count(std::array{EMFILE, ENFILE, ENOBUFS, ENOMEM}, error.value()) > 0;
  return lacks_room && pending.empty() ? error : error_code();
}

/// Connects to one of `addresses`. On failure returns nothing, and sets `why`.
std::optional<TcpLink> try_to_connect(asio::io_context& io,
                                      const tcp::resolver::results_type& addresses,
                                      std::string& why) {
  for (const auto& address : addresses) {
    tcp::socket socket(io);
    error_code error = asio::error::timed_out;
    bool late = false;
    socket.async_connect(address.endpoint(), [&](const error_code& outcome) {
      if (!late) error = outcome;
    });
    io.restart();
    if (io.run_for(2s) == 0) {
      late = true;
      socket.close();
      io.run();
    }
    // On one host, a connection to a port where nobody listens can reach itself.
    if (!error && socket.local_endpoint() != address.endpoint())
      return TcpLink(std::move(socket), TcpLink::longest_frame);
    why = error.message();
  }
  return std::nullopt;
}

}  // namespace

Rendezvous Rendezvous::at(std::string_view address, std::string token, Duration timeout) {
  const std::size_t colon = address.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) {
    throw UsageError(fmt::format("'{}' is no address; write HOST:PORT, as in node1:7411", address));
  }
  // That leaves room for the rest of the greeting in `TcpLink::longest_greeting`.
  if (token.size() > 4000) throw UsageError("WIRELAP_TOKEN is over 4000 bytes long");
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), std::to_string(parse_count(address.substr(colon + 1), 1, 65535)),
          std::move(token), timeout};
}

std::unique_ptr<Control> listen_for_ranks(const Rendezvous& rendezvous, int ranks,
                                          const std::vector<std::string>& words) {
  const auto wanted = static_cast<std::size_t>(ranks - 1);
  allow_connections(wanted + most_pending);
  auto io = std::make_unique<asio::io_context>();
  tcp::acceptor acceptor = listening(*io, rendezvous);
  const Duration deadline = monotonic_now() + rendezvous.timeout;
  std::list<PendingConnection> pending;
  Admitted admitted;
  for (; admitted.size() < wanted; std::this_thread::sleep_for(2ms)) {
    if (monotonic_now() > deadline) {
      const std::string address = rendezvous.host + ":" + rendezvous.port;
      throw Error(
          fmt::format("only {} of {} ranks came within {}; {}, or raise --timeout",
                      admitted.size() + 1, ranks, format_seconds(seconds(rendezvous.timeout)),
                      rendezvous.rank ? "check that the others can reach " + address
                                      : "start the others with --connect " + address),
          ExitCode::lost);
    }
    // A rank that disconnects, or sends anything, before the job starts loses its place.
    for (auto next = admitted.begin(); next != admitted.end();) {
      TcpLink& link = next->second;
      link.poll();
      next = link.take() || link.broken() ? admitted.erase(next) : std::next(next);
    }
    if (const error_code error = accept_some(acceptor, pending, most_pending + wanted)) {
      throw Error(fmt::format(
          "rank 0 cannot accept a connection after {} of {} ranks: {}; it needs an open file for "
          "each rank, so raise the hard limit, `ulimit -Hn`",
          admitted.size() + 1, ranks, error.message()));
    }
    pending.remove_if([&](PendingConnection& connection) {
      return admitted.size() < wanted &&
             read_greeting(connection, rendezvous.token, ranks, admitted);
    });
  }
  std::vector<TcpLink> links;
  for (auto& [rank, link] : admitted) {
    link.send(wire::pack(rank, ranks, words));
    links.push_back(std::move(link));
  }
  return std::make_unique<StarControl>(std::move(io), std::move(links), 0, ranks);
}

std::unique_ptr<Control> connect_to_listener(const Rendezvous& rendezvous,
                                             std::vector<std::string>& words) {
  auto io = std::make_unique<asio::io_context>();
  const auto addresses = resolve(*io, rendezvous);
  const Duration deadline = monotonic_now() + rendezvous.timeout;
  std::string why;
  for (; monotonic_now() < deadline; std::this_thread::sleep_for(50ms)) {
    std::optional<TcpLink> link = try_to_connect(*io, addresses, why);
    if (!link) continue;
    link->send(std::string(greeting) + rendezvous.token +
               (rendezvous.rank ? '\0' + std::to_string(*rendezvous.rank) : ""));
    std::optional<std::string> welcome;
    for (; !welcome && !link->lost() && monotonic_now() < deadline;
         std::this_thread::sleep_for(2ms)) {
      link->poll();
      welcome = link->take();
    }
    why = link->lost() ? link->why() : "it still waits for other ranks";
    if (!welcome) continue;
    int rank = 0;
    int size = 0;
    wire::unpack(*welcome, rank);
    if (rank == refused)
      throw UsageError("the listener refused this rank; set the same WIRELAP_TOKEN on every host");
    wire::unpack(*welcome, rank, size, words);
    if (rank < 1 || rank >= size || words.empty())
      throw Error("the listener is not wirelap; check the address");
    std::vector<TcpLink> links;
    links.push_back(std::move(*link));
    return std::make_unique<StarControl>(std::move(io), std::move(links), rank, size);
  }
  throw Error(
      fmt::format("no job started at {}:{} within {} ({}); check the listener, or raise --timeout",
                  rendezvous.host, rendezvous.port, format_seconds(seconds(rendezvous.timeout)),
                  why),
      ExitCode::lost);
}

// The socket is bound but does not listen, which leaves the child free to bind the port as well.
ReservedPort::ReservedPort() {
  struct Held {
    asio::io_context io;
    tcp::acceptor acceptor = bound(io, {asio::ip::address_v4::loopback(), 0});
  };
  auto held = std::make_shared<Held>();
  address_ = fmt::format("127.0.0.1:{}", held->acceptor.local_endpoint().port());
  socket_ = std::move(held);
}

}  // namespace wirelap
