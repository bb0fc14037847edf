#include "support/sim.hpp"
#include "support/team_conformance.hpp"

namespace wirelap::test {
namespace {

using SimBackend = BackendOf<sim::Transport>;

Task sums_at_once(sim::Net& net, Buffer memory, int count) {
  Window window(net, 4);
  for (int each = 0; each < count; ++each)
    window.post(net.allreduce(memory.block(each, 64), memory.block(each, 64), ElementType::int32));
  co_await window.wait();
}

}  // namespace

TEST_CASE("collectives and teams work over any transport that has only messages") {
  sim::run(GENERATE(1, 2, 5, 9), {.buffers = false, .retries = 0.2, .reorders = true},
           [](SimBackend& backend) { TeamConformance(backend).check(); });
}

TEST_CASE("scratch memory is allocated once for each collective in flight") {
  sim::run(4, {}, [](SimBackend& backend) {
    const auto memory = backend.allocate(256);
    sim::Net& net = backend.net();
    for (const int count : {1, 1, 3, 2, 3}) net.run(sums_at_once(net, memory->buffer(), count));
    CHECK(net.scratch_pool().allocations() == 3);
  });
}

TEST_CASE("a collective's wrong arguments are named before anything is sent") {
  sim::run(3, {}, [](SimBackend& backend) {
    const auto memory = backend.allocate(64);
    const Buffer all = memory->buffer();
    sim::Net& net = backend.net();
    CHECK_THROWS_WITH(net.allreduce(all.first(16), all.slice(16, 8), ElementType::int32),
                      "allreduce: the buffer `in` has 8 bytes, and must have 16");
    CHECK_THROWS_WITH(net.scan(all.first(12), all.first(12), ElementType::float64),
                      says("a multiple of 8"));
    CHECK_THROWS_WITH(net.allgather(all.first(4), all.slice(4, 4)), says("must have 12"));
    CHECK_THROWS_WITH(net.alltoall(all.first(4), all.slice(4, 4)), says("a multiple of 3"));
    CHECK_THROWS_WITH(net.bcast(all, 3), "there is no rank 3 among the 3 of this network");
    const std::vector<int> sizes{4, 4, 4}, offsets{0, 4, 8};
    CHECK_THROWS_WITH(net.allgatherv(all.slice(32, 4), all.first(8), {sizes, offsets}),
                      says("block 2 does not lie within"));
    CHECK_THROWS_WITH(
        net.allgatherv(all.slice(32, 4), all.first(12), {std::span(sizes).first(2), offsets}),
        says("one size and one offset for each"));
    CHECK_THROWS_WITH(net.allgatherv(all.slice(32, 5), all.first(12), {sizes, offsets}),
                      says("must have 4"));
    CHECK_THROWS_WITH(net.alltoall(all.first(12), all.first(12)), says("overlap"));
    CHECK_THROWS_WITH(net.scan(all.first(8), all.slice(4, 8), ElementType::int32), says("overlap"));
    sim::Net alone = net.split(net.rank());
    CHECK_THROWS_WITH(alone.call(op::Send{1, all}), says("no rank 1 among the 1"));
  });
}

TEST_CASE("a team's tags are free again once it is destroyed, and too many teams are refused") {
  sim::run(3, {}, [](SimBackend& backend) {
    sim::Net& net = backend.net();
    std::shared_ptr<sim::Net> latest;
    for (int turn = 0; turn < 10; ++turn) CHECK((latest = net.split_shared(0))->size() == 3);
    latest.reset();
    sim::Net first = net.split(0);
    sim::Net second = first.split(0);
    const sim::Net third = net.split(0);
    CHECK_THROWS_WITH(second.split(0), says("tags for 3 teams"));
  });
}

}  // namespace wirelap::test
