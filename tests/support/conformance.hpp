#pragma once

// What every transport must do, in both modes, for any number of ranks.

#include <wirelap/coro/when_all.hpp>
#include <wirelap/coro/window.hpp>
#include <wirelap/measure/backend.hpp>
#include <wirelap/suites/payload.hpp>

#include "support/catch.hpp"

namespace wirelap::test {

template <Transport T>
class Conformance {
 public:
  explicit Conformance(BackendOf<T>& backend)
      : backend_(backend),
        net_(backend.net()),
        job_(backend.job()),
        next_((net_.rank() + 1) % net_.size()),
        previous_((net_.rank() + net_.size() - 1) % net_.size()),
        largest_(std::min(backend.limits().message, std::size_t{1} << 20)),
        memory_(backend.allocate(2 * largest_)) {}

  void check() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
      net_.set_mode(mode);
      net_.run(exchanges_of_every_size());
      net_.run(a_short_message_in_a_long_receive());
      net_.run(a_window_deeper_than_any_queue());
      if (net_.size() > 1) net_.run(one_way_messages());
      if (backend_.limits().without_rma.empty()) one_sided();
      job_.barrier();
    }
    net_.run(matching_by_tag_and_source());
    net_.run(several_coroutines_on_one_loop());
    job_.barrier();
  }

 private:
  static constexpr std::size_t word = 8;

  /// Fresh data to send, and a spoiled place for `from`'s.
  std::pair<Buffer, Buffer> fresh(std::size_t bytes, int from) {
    ++payload_.pass;
    const Buffer out = memory_->buffer().first(bytes);
    const Buffer in = memory_->buffer().slice(largest_, bytes);
    payload_.write(out, net_.rank());
    Expectation(payload_, Expectation::Use::spoil).copy(in, from);
    return {out, in};
  }

  [[nodiscard]] std::string fault(Buffer in, int from, std::size_t offset = 0) const {
    Expectation expected(payload_, Expectation::Use::compare);
    expected.copy(in, from, offset);
    return expected.fault().value_or("");
  }

  [[nodiscard]] std::vector<std::size_t> sizes() const {
    std::vector<std::size_t> all{0, 1, 17, 65, 4096, 4097, 70'000, largest_};
    std::erase_if(all, [&](std::size_t bytes) { return bytes > largest_; });
    return all;
  }

  Task exchanges_of_every_size() {
    for (const std::size_t bytes : sizes()) {
      const auto [out, in] = fresh(bytes, previous_);
      co_await net_.exchange(next_, out, previous_, in, max_user_tag);
      CHECK(fault(in, previous_).empty());
    }
  }

  /// Round the ring, one rank after the other.
  Task one_way_messages() {
    for (const std::size_t bytes : sizes()) {
      const auto [out, in] = fresh(bytes, previous_);
      if (net_.rank() == 0) co_await net_.send(next_, out);
      co_await net_.receive(previous_, in);
      if (net_.rank() != 0) co_await net_.send(next_, out);
      CHECK(fault(in, previous_).empty());
    }
  }

  Task a_short_message_in_a_long_receive() {
    const auto [out, in] = fresh(100, previous_);
    const op::Exchange short_one{{next_, out.first(10)}, {previous_, in, 0, true}};
    co_await net_.perform(short_one);
    CHECK(fault(in.first(10), previous_).empty());
    CHECK(!fault(in.slice(10, 10), previous_, 10).empty());
  }

  /// With one tag, so each word lands in its place only if order is kept.
  Task a_window_deeper_than_any_queue() {
    const int count =
        static_cast<int>(std::min<std::size_t>(largest_ / word, net_.blocking() ? 20 : 2500));
    const auto [out, in] = fresh(word * static_cast<std::size_t>(count), previous_);
    Window window(net_, 4);
    for (int index = 0; index < count; ++index) {
      window.post(
          op::Exchange{{next_, out.block(index, word)}, {previous_, in.block(index, word)}});
    }
    co_await window.wait();
    CHECK(fault(in, previous_).empty());
  }

  /// Every rank sends two tags to every rank, and receives them in another order.
  Task matching_by_tag_and_source() {
    const int ranks = net_.size();
    const auto [out, in] = fresh(2 * word * static_cast<std::size_t>(ranks), 0);
    Window window(net_, 4 * static_cast<std::size_t>(ranks));
    for (int index = 2 * ranks; index-- > 0;)
      window.post(op::Receive{index / 2, in.block(index, word), index % 2});
    for (int index = 0; index < 2 * ranks; ++index)
      window.post(op::Send{index / 2, out.block(index % 2, word), index % 2});
    co_await window.wait();
    for (int index = 0; index < 2 * ranks; ++index) {
      CHECK(fault(in.block(index, word), index / 2, index % 2 == 0 ? 0 : word).empty());
    }
  }

  Task several_coroutines_on_one_loop() {
    const auto [out, in] = fresh(largest_, previous_);
    co_await when_all(net_.receive(previous_, in), net_.send(next_, out));
    CHECK(fault(in, previous_).empty());
  }

  void one_sided() {
    if constexpr (RmaTransport<T>) {
      // Parts may differ in size.
      const auto region = backend_.exposed_workspace(largest_ + word +
                                                     5000 * static_cast<std::size_t>(net_.rank()));
      const bool confirms = backend_.limits().without_remote_completion.empty();
      for (const std::size_t bytes : sizes()) {
        for (const int pieces : {1, 8}) {
          if (bytes % static_cast<std::size_t>(pieces) != 0) continue;
          const Completion completion = confirms && bytes <= backend_.limits().remote_put
                                            ? Completion::remote
                                            : Completion::local;
          put_and_get_back(*region, bytes, pieces, completion);
          if (bytes == 4096) put_and_get_back(*region, bytes, pieces, Completion::local);
        }
      }
    }
  }

  void put_and_get_back(Region& region, std::size_t bytes, int pieces, Completion completion) {
    const auto [out, in] = fresh(bytes, net_.rank());
    const Buffer landed = region.buffer().slice(word, bytes);
    Expectation(payload_, Expectation::Use::spoil).copy(landed, previous_);
    region.synchronize();
    job_.barrier();
    net_.run(in_pieces(pieces, out, region, [&](Buffer piece, Remote remote) {
      return op::Put{next_, piece, remote, completion};
    }));
    if (completion == Completion::local) net_.call(op::Flush{next_, &region});
    job_.barrier();
    region.synchronize();
    CHECK(fault(landed, previous_).empty());
    net_.run(in_pieces(pieces, in, region,
                       [&](Buffer piece, Remote remote) { return op::Get{next_, piece, remote}; }));
    CHECK(fault(in, net_.rank()).empty());
    job_.barrier();
  }

  template <class Make>
  Task in_pieces(int pieces, Buffer local, Region& region, Make make) {
    if (pieces == 1) {
      const auto whole = make(local, {&region, word});
      co_await net_.perform(whole);
      co_return;
    }
    const std::size_t bytes = local.size / static_cast<std::size_t>(pieces);
    Window window(net_, static_cast<std::size_t>(pieces));
    for (int piece = 0; piece < pieces; ++piece) {
      window.post(make(local.block(piece, bytes),
                       {&region, word + bytes * static_cast<std::size_t>(piece)}));
    }
    co_await window.wait();
  }

  BackendOf<T>& backend_;
  Network<T>& net_;
  Job& job_;
  int next_;
  int previous_;
  std::size_t largest_;
  std::unique_ptr<Memory> memory_;
  Payload payload_;
};

}  // namespace wirelap::test
