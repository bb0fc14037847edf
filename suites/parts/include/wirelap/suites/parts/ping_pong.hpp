#pragma once

// A message goes from one rank to its peer, and back, again and again.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>

namespace wirelap::detail {

/// What goes to and fro: the operation that sends it next, the one that receives it, and whatever
/// must follow each arrival, such as unpacking.
template <class M>
concept PingPongMessage = requires(M& message) {
  message.next_send();
  message.receive();
  message.on_arrival();
};

/// The same message every time.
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

/// The leading rank waits until its peer is ready, times `rounds` round trips, and gives half of
/// one.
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

/// This rank's side of it.
template <Messaging Net, PingPongMessage Message>
Task ping_pong(Net& net, Window<Net>& window, int peer, bool leads, const Message& message,
               std::size_t rounds, std::span<double> laps, Reading& reading) {
  return leads ? ping(net, window, peer, message, rounds, laps, reading)
               : pong(net, window, peer, message, rounds);
}

}  // namespace wirelap::detail
