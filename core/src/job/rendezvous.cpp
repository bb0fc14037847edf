#include "job/rendezvous.hpp"

#include <fmt/format.h>

#include <list>
#include <numeric>
#include <thread>
#include <wirelap/text/units.hpp>

#include "job/link.hpp"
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
constexpr std::size_t most_strangers = 256;
constexpr int refused = -1;

class StarControl final : public TreeControl {
 public:
  /// Rank 0 has a link to each other rank, in order; the others have one to rank 0.
  StarControl(std::unique_ptr<asio::io_context> io, std::vector<Link> links, int rank, int size)
      : io_(std::move(io)), links_(std::move(links)), rank_(rank), size_(size) {
    for (Link& link : links_) link.set_limit(Link::longest_frame);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void announce_progress() override {
    for (Link& link : links_) link.send_note();
  }

  bool heard_progress() override {
    bool heard = false;
    for (const int other : rank_ == 0 ? children() : std::vector{0}) {
      heard = pumped(other).take_notes() || heard;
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

  Link& link_to(int other) { return links_[static_cast<std::size_t>(std::max(other - 1, 0))]; }

  Link& pumped(int other) {
    Link& link = link_to(other);
    link.pump();
    if (!link.lost()) return link;
    throw Error(fmt::format("lost the connection to rank {} ({}); its own output may tell why",
                            other, link.why()),
                ExitCode::lost);
  }

  void send(int to, const std::string& bytes) override {
    if (bytes.size() > Link::longest_frame)
      throw Error("a control message is over 64 MiB; take fewer --samples");
    for (link_to(to).send(bytes); link_to(to).sending(); idle()) pumped(to);
  }

  std::string receive(int from) override {
    for (;; idle()) {
      if (std::optional<std::string> frame = pumped(from).take()) return std::move(*frame);
    }
  }

  std::unique_ptr<asio::io_context> io_;
  std::vector<Link> links_;
  int rank_;
  int size_;
};

tcp::resolver::results_type resolve(asio::io_context& io, const Meeting& meeting) {
  error_code error;
  auto found =
      tcp::resolver(io).resolve(meeting.host, meeting.port, tcp::resolver::numeric_service, error);
  if (error)
    throw UsageError(fmt::format("cannot resolve '{}': {}", meeting.host, error.message()));
  return found;
}

tcp::acceptor bound(asio::io_context& io, const tcp::endpoint& address) {
  tcp::acceptor acceptor(io, address.protocol());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  if (address.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
  acceptor.bind(address);
  return acceptor;
}

/// In a time that does not tell how much of a guess was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < secret.size(); ++i) {
    difference |= static_cast<unsigned char>(secret[i] ^ (i < given.size() ? given[i] : 0));
  }
  return difference == 0;
}

struct Stranger {
  Link link;
  Duration deadline;
};

/// Whether the stranger is dealt with: admitted, or to be dropped.
bool vet(Stranger& stranger, const std::string& token, std::vector<Link>& admitted) {
  stranger.link.pump();
  const std::optional<std::string> hello = stranger.link.take();
  if (!hello) return stranger.link.broken() || monotonic_now() > stranger.deadline;
  if (!hello->starts_with(greeting)) return true;
  if (is_same_secret(std::string_view(*hello).substr(greeting.size()), token)) {
    admitted.push_back(std::move(stranger.link));
  } else {
    stranger.link.send(wire::pack(refused));
  }
  return true;
}

/// A connection to one of `addresses`, or the reason why not.
std::optional<Link> try_to_connect(asio::io_context& io,
                                   const tcp::resolver::results_type& addresses, std::string& why) {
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
      return Link(std::move(socket), Link::longest_frame);
    why = error.message();
  }
  return std::nullopt;
}

}  // namespace

Meeting Meeting::at(std::string_view address, std::string token, Duration patience) {
  const std::size_t colon = address.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) {
    throw UsageError(fmt::format("'{}' is no address; write HOST:PORT, as in node1:7411", address));
  }
  if (greeting.size() + token.size() > Link::longest_greeting)
    throw UsageError("WIRELAP_TOKEN is over 4000 bytes long");
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), std::to_string(parse_count(address.substr(colon + 1), 1, 65535)),
          std::move(token), patience};
}

std::unique_ptr<Control> listen_for_ranks(const Meeting& meeting, int ranks,
                                          const std::vector<std::string>& words) {
  auto io = std::make_unique<asio::io_context>();
  tcp::acceptor acceptor(*io);
  try {
    acceptor = bound(*io, *resolve(*io, meeting).begin());
    acceptor.listen();
    acceptor.non_blocking(true);
  } catch (const boost::system::system_error& error) {
    throw UsageError(
        fmt::format("cannot listen on {}:{}: {}; give an address of this host and a free port",
                    meeting.host, meeting.port, error.code().message()));
  }

  const Duration deadline = monotonic_now() + meeting.patience;
  const auto wanted = static_cast<std::size_t>(ranks - 1);
  std::list<Stranger> strangers;
  std::vector<Link> admitted;
  for (; admitted.size() < wanted; std::this_thread::sleep_for(2ms)) {
    if (monotonic_now() > deadline) {
      throw Error(fmt::format("only {} of {} ranks came within {}; start the others with --connect "
                              "{}:{}, or raise --timeout",
                              admitted.size() + 1, ranks, format_seconds(seconds(meeting.patience)),
                              meeting.host, meeting.port),
                  ExitCode::lost);
    }
    // One that leaves, or speaks out of turn, before the job starts gives up its place.
    for (Link& link : admitted) link.pump();
    std::erase_if(admitted, [](Link& link) { return link.take() || link.broken(); });
    error_code error;
    for (int accepted = 0; accepted < 16; ++accepted) {
      tcp::socket socket = acceptor.accept(error);
      if (error) break;
      if (strangers.size() >= most_strangers + wanted) strangers.pop_front();
      strangers.push_back(
          {Link(std::move(socket), Link::longest_greeting), monotonic_now() + time_to_greet});
    }
    strangers.remove_if([&](Stranger& stranger) {
      return admitted.size() < wanted && vet(stranger, meeting.token, admitted);
    });
  }
  int rank = 0;
  for (Link& link : admitted) link.send(wire::pack(++rank, ranks, words));
  return std::make_unique<StarControl>(std::move(io), std::move(admitted), 0, ranks);
}

std::unique_ptr<Control> connect_to_listener(const Meeting& meeting,
                                             std::vector<std::string>& words) {
  auto io = std::make_unique<asio::io_context>();
  const auto addresses = resolve(*io, meeting);
  const Duration deadline = monotonic_now() + meeting.patience;
  std::string why;
  for (; monotonic_now() < deadline; std::this_thread::sleep_for(50ms)) {
    std::optional<Link> link = try_to_connect(*io, addresses, why);
    if (!link) continue;
    link->send(std::string(greeting) + meeting.token);
    std::optional<std::string> welcome;
    for (; !welcome && !link->lost() && monotonic_now() < deadline;
         std::this_thread::sleep_for(2ms)) {
      link->pump();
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
    std::vector<Link> links;
    links.push_back(std::move(*link));
    return std::make_unique<StarControl>(std::move(io), std::move(links), rank, size);
  }
  throw Error(
      fmt::format("no job started at {}:{} within {} ({}); check the listener, or raise --timeout",
                  meeting.host, meeting.port, format_seconds(seconds(meeting.patience)), why),
      ExitCode::lost);
}

// Bound and not listening, which leaves the child free to bind it as well.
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
