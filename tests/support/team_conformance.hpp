#pragma once

// Checks what a program may expect of collectives and teams, on every transport and in both modes.

#include <numeric>
#include <wirelap/coro/window.hpp>
#include <wirelap/plan/backend.hpp>

#include "support/catch.hpp"

namespace wirelap::test {

template <Transport T>
class TeamConformance {
  using Net = Network<T>;
  using Numbers = std::vector<std::int32_t>;
  static constexpr ElementType type = ElementType::int32;
  static constexpr std::size_t most = 10'000;  // Enough elements for large-message algorithms.

 public:
  static constexpr std::size_t largest_message = 4 * most;

  explicit TeamConformance(BackendOf<T>& backend)
      : backend_(backend), whole_(backend.net()), memory_(backend.allocate(4 * most * 4)) {}

  void check() {
    Net half = whole_.split(whole_.rank() % 2 == 0 ? 7 : -3);
    CHECK(half.size() == (whole_.size() + 1 - whole_.rank() % 2) / 2);
    CHECK(half.rank_in_job(half.rank()) == whole_.rank());
    Net part_of_half = half.split(half.rank() / 2);
    CHECK(part_of_half.rank_in_job(0) == whole_.rank() / 4 * 4 + whole_.rank() % 2);
    for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
      half.set_mode(mode);
      CHECK(whole_.mode() == mode);
      for (Net* net : {&whole_, &half, &part_of_half}) {
        for (const std::size_t count : {std::size_t{3}, most}) whole_.run(reductions(*net, count));
        whole_.run(blocks(*net));
      }
      backend_.job().barrier();
    }
    whole_.run(the_same_tags_at_once(half));
    whole_.run(polled_until_done(half));
    whole_.run(a_barrier_meanwhile());
    if (backend_.limits().without_rma.empty()) get_from_next(half);
    backend_.job().barrier();
  }

 private:
  [[nodiscard]] Buffer buffer(int which, std::size_t count, std::int32_t value = -1) const {
    const Buffer own = memory_->buffer().block(which, 4 * most).first(4 * count);
    std::ranges::fill(own.as<std::int32_t>(), value);
    return own;
  }
  static Numbers numbers(Buffer buffer) {
    const std::span all = buffer.as<std::int32_t>();
    return {all.begin(), all.end()};
  }
  /// The ranks in the job of the first `count` members of `net`.
  static Numbers members(const Net& net, int count) {
    Numbers ranks;
    for (int rank = 0; rank < count; ++rank) ranks.push_back(net.rank_in_job(rank));
    return ranks;
  }
  static std::int32_t sum_of(const Numbers& all) { return std::reduce(all.begin(), all.end()); }

  Task reductions(Net& net, std::size_t count) {
    const Numbers all = members(net, net.size());
    const int root = net.size() - 1;
    for (const bool in_place : {false, true}) {
      const auto fresh = [&] {
        const Buffer out = buffer(0, count, whole_.rank());
        return std::pair(out, in_place ? out : buffer(1, count));
      };
      Buffer out, in;
      std::tie(out, in) = fresh();
      co_await net.allreduce(out, in, type);
      CHECK(numbers(in) == Numbers(count, sum_of(all)));
      std::tie(out, in) = fresh();
      co_await net.reduce(out, in, type, ReduceOp::min, root);
      if (net.rank() == root) CHECK(numbers(in) == Numbers(count, all.front()));
      std::tie(out, in) = fresh();
      co_await net.scan(out, in, type);
      CHECK(numbers(in) == Numbers(count, sum_of(members(net, net.rank() + 1))));
    }
  }

  Task blocks(Net& net) {
    const Numbers all = members(net, net.size());
    const int root = net.size() / 2;
    const Buffer own = buffer(0, 1, whole_.rank());
    const Buffer each = buffer(1, all.size());
    const Buffer one = buffer(2, 1);
    co_await net.barrier();
    co_await net.gather(own, each, root);
    co_await net.scatter(each, one, root);
    CHECK(numbers(one) == numbers(own));
    co_await net.bcast(one, root);
    CHECK(numbers(one) == Numbers{net.rank_in_job(root)});
    co_await net.allgather(own, buffer(1, all.size()));
    CHECK(numbers(each) == all);
    co_await net.reduce_scatter(each, one, type, ReduceOp::max);
    CHECK(numbers(one) == numbers(own));
    const std::vector<int> sizes(all.size(), 4);
    std::vector<int> backwards;
    for (int rank = net.size(); rank-- > 0;) backwards.push_back(4 * rank);
    const Blocks cut{sizes, backwards};
    const Buffer reversed = buffer(3, all.size());
    co_await net.gatherv(own, reversed, cut, root);
    co_await net.scatterv(reversed, cut, buffer(2, 1), root);
    CHECK(numbers(one) == numbers(own));
    co_await net.allgatherv(own, reversed, cut);
    CHECK(numbers(reversed) == Numbers(all.rbegin(), all.rend()));
    const Buffer mine = buffer(0, all.size());
    co_await net.alltoallv(reversed, cut, mine, cut);
    CHECK(numbers(mine) == Numbers(all.size(), whole_.rank()));
    const Buffer turned = buffer(3, all.size());
    co_await net.alltoall(each, turned);
    CHECK(numbers(turned) == Numbers(all.size(), whole_.rank()));
  }

  /// The team's message is sent first and the job's is received first, so shared tags would show.
  Task the_same_tags_at_once(Net& half) {
    const int next = (half.rank() + 1) % half.size();
    const int previous = (half.rank() + half.size() - 1) % half.size();
    const Buffer in = buffer(2, 4);
    const Buffer ones = buffer(0, 1, 1);
    const Buffer twos = buffer(1, 1, 2);
    Window window(whole_, 6);
    window.post(half.send(next, ones));
    window.post(whole_.send(half.rank_in_job(next), twos));
    window.post(whole_.receive(half.rank_in_job(previous), in.block(0, 4)));
    window.post(half.receive(previous, in.block(1, 4)));
    window.post(op::Allreduce{twos, in.block(2, 4), type});
    window.post(half.allreduce(ones, in.block(3, 4), type));
    co_await window.wait();
    CHECK(numbers(in) == Numbers{2, 1, 2 * whole_.size(), half.size()});
  }

  Task polled_until_done(Net& half) {
    const Buffer sums = buffer(0, 2, 1);
    Window window(whole_, 2);
    window.post(whole_.allreduce(sums.block(0, 4), sums.block(0, 4), type));
    window.post(half.allreduce(sums.block(1, 4), sums.block(1, 4), type));
    for (; !window.done(); whole_.job().pulse().relax()) window.poll();
    CHECK(numbers(sums) == Numbers{whole_.size(), half.size()});
    co_await window.wait();
  }

  /// Rank 0's barrier must advance its allreduce, since the others finish that before they join it.
  Task a_barrier_meanwhile() {
    const Buffer sum = buffer(0, 1, 1);
    Window window(whole_);
    window.post(whole_.allreduce(sum, sum, type));
    if (whole_.rank() == 0) whole_.call(op::Barrier{});
    co_await window.wait();
    if (whole_.rank() != 0) whole_.call(op::Barrier{});
    CHECK(numbers(sum) == Numbers{whole_.size()});
  }

  void get_from_next(Net& half) {
    const auto region = backend_.exposed_workspace(4);
    region->buffer().template as<std::int32_t>()[0] = whole_.rank();
    region->synchronize();
    backend_.job().barrier();
    const int next = (half.rank() + 1) % half.size();
    const Buffer in = buffer(0, 1);
    half.call(op::Get{next, in, {region.get(), 0}});
    CHECK(numbers(in) == Numbers{half.rank_in_job(next)});
  }

  BackendOf<T>& backend_;
  Net& whole_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace wirelap::test
