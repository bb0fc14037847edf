#pragma once

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/patterns/stopwatch.hpp>

// A `Ball` is what goes to and fro: `serve(net)` gives the operation that sends it, `arrival()` the
// one that receives it, and `caught()` follows each arrival.
namespace wirelap::detail {

/// The leading rank times `rounds` round trips, and reports half of one.
template <Messaging Net, class Ball>
Task ping(Net& net, Window<Net>& window, int peer, Ball ball, std::size_t rounds,
          std::span<double> laps, Timing& timing) {
  co_await net.receive(peer, no_data, signal_tag);
  Stopwatch watch(net, 0.5, laps);
  for (std::size_t round = 0; round < rounds; ++round) {
    window.announce(ball.arrival());
    co_await net.perform(ball.serve(net));
    co_await window.receive(ball.arrival());
    ball.caught();
    watch.lap(round);
  }
  timing = watch.stop(rounds);
}

template <Messaging Net, class Ball>
Task pong(Net& net, Window<Net>& window, int peer, Ball ball, std::size_t rounds) {
  window.announce(ball.arrival());
  co_await net.send(peer, no_data, signal_tag);
  for (std::size_t left = rounds; left-- > 0;) {
    co_await window.receive(ball.arrival());
    ball.caught();
    if (left > 0) window.announce(ball.arrival());
    co_await net.perform(ball.serve(net));
  }
}

template <Messaging Net, class Ball>
Timing ping_pong(Net& net, Window<Net>& window, int peer, bool leads, const Ball& ball,
                 std::size_t rounds, std::span<double> laps = {}) {
  Timing timing;
  net.run(leads ? ping(net, window, peer, ball, rounds, laps, timing)
                : pong(net, window, peer, ball, rounds));
  return timing;
}

/// The same message every time.
template <class Send, class Receive>
struct PlainBall {
  const Send& serve(auto& /*net*/) const { return out; }
  [[nodiscard]] const Receive& arrival() const { return in; }
  void caught() const {}
  Send out;
  Receive in;
};
template <class Send, class Receive>
PlainBall(Send, Receive) -> PlainBall<Send, Receive>;

}  // namespace wirelap::detail
