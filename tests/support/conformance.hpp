#pragma once

// Checks what every transport must do, in both modes and for any number of ranks.

#include <wirelap/coro/when_all.hpp>
#include <wirelap/coro/window.hpp>
#include <wirelap/plan/backend.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/payload.hpp>

#include "support/catch.hpp"
#include "support/team_conformance.hpp"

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
    uneven_blocks();
    net_.run(matching_by_tag_and_source());
    net_.run(several_coroutines_on_one_loop());
    job_.barrier();
    if (largest_ >= TeamConformance<T>::largest_message) TeamConformance<T>(backend_).check();
  }

  void check_atomics() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
      net_.set_mode(mode);
      contended_atomics();
      job_.barrier();
    }
  }

 private:
  static constexpr std::size_t word = 8;

  /// Returns a buffer of new data to send, and a receive buffer that does not yet hold `from`'s.
  std::pair<Buffer, Buffer> fresh(std::size_t bytes, int from) {
    ++payload_.pass;
    const Buffer out = memory_->buffer().first(bytes);
    const Buffer in = memory_->buffer().slice(largest_, bytes);
    payload_.write(out, net_.rank());
    spoil(in, from);
    return {out, in};
  }

  void spoil(Buffer in, int from, std::size_t offset = 0) const {
    payload_.spoil([&](Expectation& expected) { expected.copy(in, from, offset); });
  }

  [[nodiscard]] std::string fault(Buffer in, int from, std::size_t offset = 0) const {
    return payload_.fault([&](Expectation& expected) { expected.copy(in, from, offset); })
        .value_or("");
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

  /// A message goes round the ring of ranks, one hop at a time.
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

  /// All messages have one tag, so each word lands in its place only if their order is kept.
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

  /// Rank r's block has 3r bytes, and the blocks lie in reverse order, with gaps between them.
  void uneven_blocks() {
    const int ranks = net_.size();
    std::vector<int> sizes, offsets, own_sizes;
    for (int rank = 0; rank < ranks; ++rank) {
      sizes.push_back(3 * rank);
      offsets.push_back(4 * ranks * (ranks - 1 - rank));
      own_sizes.push_back(3 * net_.rank());
    }
    const Blocks blocks{sizes, offsets};
    const auto own = static_cast<std::size_t>(net_.rank());
    const auto bytes = static_cast<std::size_t>(sizes[own]);
    const auto offset = static_cast<std::size_t>(offsets[own]);
    const int root = ranks / 2;
    Buffer out, in;
    const auto carry_out = [&](auto make) {
      std::tie(out, in) = fresh(4 * sizes.size() * sizes.size(), root);
      net_.call(make());
      job_.barrier();
    };
    const auto check_blocks = [&](Blocks cut, std::size_t from_offset) {
      for (int from = 0; from < ranks; ++from)
        CHECK(fault(detail::GivenParts{in, cut}[from], from, from_offset).empty());
    };
    carry_out([&] { return op::Scatterv{out, in.first(bytes), blocks, root}; });
    CHECK(fault(in.first(bytes), root, offset).empty());
    carry_out([&] { return op::Gatherv{out.first(bytes), in, blocks, root}; });
    if (net_.rank() == root) check_blocks(blocks, 0);
    carry_out([&] { return op::Allgatherv{out.first(bytes), in, blocks}; });
    check_blocks(blocks, 0);
    carry_out([&] { return op::Alltoallv{out, in, blocks, {own_sizes, offsets}}; });
    check_blocks({own_sizes, offsets}, offset);
  }

  /// All ranks draw tickets from one counter, and race to claim one word.
  void contended_atomics() {
    constexpr std::int32_t draws = 20;
    const auto region = backend_.exposed_workspace(2 * word);
    const Buffer local = memory_->buffer();
    const std::span<std::int32_t> words = local.as<std::int32_t>();
    std::ranges::fill(region->buffer().first(2 * word).as(), std::byte{0});
    region->synchronize();
    job_.barrier();
    const auto apply = [&](op::Atomic::Kind kind, std::int32_t operand, std::size_t offset) {
      words[0] = operand;
      words[2] = 0;
      net_.run(when_all(net_.perform(op::Atomic{kind,
                                                0,
                                                local.block(0, 4),
                                                {region.get(), offset},
                                                ElementType::int32,
                                                local.block(1, 4),
                                                local.block(2, 4)})));
      return words[1];
    };
    std::array<double, 2> totals{};
    for (int draw = 0; draw < draws; ++draw)
      totals[0] += static_cast<double>(apply(op::Atomic::Kind::fetch_add, 1, 0));
    totals[1] = apply(op::Atomic::Kind::compare_swap, net_.rank() + 1, word) == 0 ? 1 : 0;
    job_.reduce(totals, Reduction::sum);
    const std::int32_t tickets = draws * net_.size();
    CHECK(2 * static_cast<std::int32_t>(totals[0]) == tickets * (tickets - 1));
    CHECK(totals[1] == 1);
    region->synchronize();
    if (net_.rank() == 0) CHECK(region->buffer().template as<std::int32_t>()[0] == tickets);
  }

  void one_sided() {
    if constexpr (RmaTransport<T>) {
      // Each rank exposes a different number of bytes, which a transport must allow.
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
    spoil(landed, previous_);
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
