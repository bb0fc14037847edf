#pragma once

// A message goes from one rank to its peer, and back, again and again.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>

namespace wirelap::detail {

/// The message of a ping-pong. `next_send` and `receive` return the operations that move it, and
/// `on_arrival` does whatever must follow each arrival, such as unpacking.
template <class M>
concept PingPongMessage = requires(M& message) {
  message.next_send();
  message.receive();
  message.on_arrival();
};

/// A `PingPongMessage` that uses the same send and receive in every round.
template <class Send, class Receive>
struct FixedMessage {
  [[nodiscard]] const Send& next_send() const { return out; }
  [[nodiscard]] const Receive& receive() const { return in; }
  void on_arrival() const {}
  Send out;
  Receive in;
};
template <class Send, class Receive>
FixedMessage(Send, Receive) -> FixedMessage<Send, Receive>;

/// The leading rank's side. Waits until the peer is ready, times `rounds` round trips, and stores
/// the time of half a round trip in `reading`.
template <Messaging Net, PingPongMessage Message>
Task ping(Net& net, Window<Net>& window, int peer, Message message, std::size_t rounds,
          std::span<double> laps, Reading& reading) {
  co_await net.receive(peer, no_data, signal_tag);
  Stopwatch watch(net, 0.5, laps);
  for (std::size_t round = 0; round < rounds; ++round) {
    window.announce(message.receive());
    co_await net.perform(message.next_send());
    co_await window.receive(message.receive());
    message.on_arrival();
    watch.lap(round);
  }
  reading = watch.stop(rounds);
}

template <Messaging Net, PingPongMessage Message>
Task pong(Net& net, Window<Net>& window, int peer, Message message, std::size_t rounds) {
  window.announce(message.receive());
  co_await net.send(peer, no_data, signal_tag);
  for (std::size_t left = rounds; left-- > 0;) {
    co_await window.receive(message.receive());
    message.on_arrival();
    if (left > 0) window.announce(message.receive());
    co_await net.perform(message.next_send());
  }
}

/// Runs this rank's side of the ping-pong. Only the rank that `leads` sets `reading` and `laps`.
template <Messaging Net, PingPongMessage Message>
Task ping_pong(Net& net, Window<Net>& window, int peer, bool leads, const Message& message,
               std::size_t rounds, std::span<double> laps, Reading& reading) {
  return leads ? ping(net, window, peer, message, rounds, laps, reading)
               : pong(net, window, peer, message, rounds);
}

}  // namespace wirelap::detail
