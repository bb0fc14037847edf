#pragma once

// The messages of one portable collective.
//
// A libfabric provider may report sends as complete only in the order of their posting, and a large
// send completes only once it is received. If each of several collectives in flight awaited a send
// before its next step, a send that nobody has matched yet would hold back the others, and three or
// more ranks could wait for each other in a cycle. So on such a transport, while other coroutines
// wait too, a collective awaits only its receives at each step, and its sends at its end.

#include <forward_list>
#include <wirelap/coro/loop.hpp>
#include <wirelap/portable/scratch.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::detail {

template <Messaging Net>
class Channel {
  using T = typename Net::TransportType;

  /// Awaits a send or an exchange, but may leave the send to `finish`.
  template <class Op>
  struct [[nodiscard]] Step : Net::template Awaiter<Op> {
    using Base = typename Net::template Awaiter<Op>;
    [[gnu::always_inline]] Step(Channel& own, const Op& op) : Base(own.net, op), channel(&own) {}

    [[gnu::always_inline]] bool await_ready() {
      if constexpr (MayOrderSends<T>) {
        if (channel->must_defer_sends()) return channel->start_without_send(*this);
      }
      return Base::await_ready();
    }
    Channel* channel;
  };

  struct [[nodiscard]] End : Waiter {
    explicit End(Channel& own) : Waiter{&End::test, {}, nullptr}, channel(&own) {}
    [[nodiscard, gnu::always_inline]] bool await_ready() const { return !channel->is_sending(); }
    void await_suspend(std::coroutine_handle<> waiting) {
      coroutine = waiting;
      channel->net.loop().add(*this);
    }
    void await_resume() const noexcept {}
    static bool test(Waiter& self, bool /*may_block*/) {
      return static_cast<End&>(self).await_ready();
    }
    Channel* channel;
  };

 public:
  explicit Channel(Net& own) : net(own), tag_(own.next_collective_tag()) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    if (has_sends_) net.abandon();
  }

  Step<op::Send> send(int to, Buffer out) { return {*this, {to, out, tag_}}; }
  auto receive(int from, Buffer in) { return net.receive(from, in, tag_); }
  Step<op::Exchange> exchange(int to, Buffer out, int from, Buffer in) {
    return {*this, {{to, out, tag_}, {from, in, tag_}}};
  }
  /// Awaits the sends. Until then their buffers must stay as they are, and stay allocated.
  End finish() { return End(*this); }

  /// A buffer that is safe to write: `usual`, or, while a send is unfinished, scratch of the same
  /// size that lives as long as the channel.
  const Buffer& writable(const Buffer& usual) {
    return is_sending() ? spares_.emplace_front(net, Buffer{}, usual.size, usual).buffer() : usual;
  }
  const Buffer& writable(const Buffer&& usual) = delete;

  Net& net;

 private:
  /// Whether sends could deadlock: other coroutines wait too, and there are over two ranks.
  [[nodiscard]] bool must_defer_sends() const {
    return !net.loop().has_no_waiters() && !net.blocking() && net.whole().size() > 2;
  }

  template <class Op>
  [[gnu::noinline]] bool start_without_send(Step<Op>& step) {
    has_sends_ = true;
    if constexpr (std::same_as<Op, op::Send>) {
      net.start(step.op_, sends_);
      return true;
    } else {
      net.start(step.op_.receive, step.request_);
      net.start(step.op_.send, sends_);
      return net.finish_if_complete(step.request_);
    }
  }

  [[gnu::always_inline]] bool is_sending() {
    if constexpr (MayOrderSends<T>) {
      if (has_sends_) has_sends_ = !net.test_or_wait(sends_, false);
      return has_sends_;
    }
    return false;
  }

  int tag_;
  bool has_sends_ = false;
  typename T::Request sends_;
  std::forward_list<Scratch> spares_;
};

}  // namespace wirelap::detail
