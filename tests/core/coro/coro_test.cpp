#include "support/bsp_rules.hpp"
#include "support/conformance.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

Task fail_after_a_message(sim::Net& net) {
  co_await net.exchange(0, {}, 0, {});
  throw Error("the child failed");
}

Task catch_child(sim::Net& net, std::string& caught) {
  try {
    co_await fail_after_a_message(net);
  } catch (const Error& error) {
    caught = error.what();
  }
}

Task fail_beside_a_stuck_sibling(sim::Net& net) {
  co_await when_all(net.receive(0, {}, 5), fail_after_a_message(net));
}

Task leave_a_window(sim::Net& net) {
  Window window(net);
  window.post(op::Receive{0, {}});
  co_return;
}

Task three_exchanges(sim::Net& net) {
  co_await when_all(net.exchange(0, {}, 0, {}, 1), net.exchange(0, {}, 0, {}, 2),
                    net.exchange(0, {}, 0, {}, 3));
}

Task send_then_receive(sim::Net& net) {
  co_await net.send(1 - net.rank(), {});
  co_await net.receive(1 - net.rank(), {});
}

}  // namespace

TEST_CASE("the simulated transport conforms") {
  const int ranks = GENERATE(1, 2, 3, 4);
  const bool hostile = GENERATE(false, true);
  sim::run(ranks, {.buffers = !hostile, .retries = hostile ? 0.3 : 0, .reorders = hostile},
           [](auto& backend) {
             Conformance(backend).check();
             Conformance(backend).check_atomics();
           });
}

TEST_CASE("BSP's rules hold on the simulated transport") {
  sim::run(GENERATE(1, 2, 3, 5, 8), {.buffers = false, .retries = 0.3, .reorders = true},
           [](auto& backend) { BspRules(backend).check(); });
}

TEST_CASE("a parent catches what its child throws after suspending") {
  sim::run(1, {}, [](auto& backend) {
    std::string caught;
    backend.net().run(catch_child(backend.net(), caught));
    CHECK(caught == "the child failed");
    CHECK(!backend.net().transport().abandoned);
  });
}

TEST_CASE("an error does not hide behind a sibling that waits for ever") {
  sim::run(1, {}, [](auto& backend) {
    CHECK_THROWS_WITH(backend.net().run(fail_beside_a_stuck_sibling(backend.net())),
                      "the child failed");
    CHECK(backend.net().transport().abandoned);
  });
}

TEST_CASE("a window that dies with operations in flight abandons the transport") {
  sim::run(1, {}, [](auto& backend) {
    backend.net().run(leave_a_window(backend.net()));
    CHECK(backend.net().transport().abandoned);
  });
}

TEST_CASE("when_all is concurrent when nonblocking, and sequential when blocking") {
  sim::run(1, {.latency = 10us}, [](auto& backend) {
    sim::Net& net = backend.net();
    for (const auto& [mode, time] : {std::pair{Mode::nonblocking, 10us}, {Mode::blocking, 30us}}) {
      net.set_mode(mode);
      const Duration start = net.now();
      net.run(three_exchanges(net));
      CHECK(net.now() - start == time);
    }
  });
}

TEST_CASE("without buffering, two sends that face each other deadlock") {
  const auto body = [](auto& backend) { backend.net().run(send_then_receive(backend.net())); };
  CHECK_NOTHROW(sim::run(2, {}, body));
  CHECK_THROWS_WITH(sim::run(2, {.buffers = false}, body), says("deadlock"));
}

}  // namespace wirelap::test
