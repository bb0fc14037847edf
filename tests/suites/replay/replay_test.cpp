#include <random>
#include <wirelap/suites/tests/replay/facts.hpp>

#include "base/words.hpp"
#include "replaying.hpp"

namespace wirelap::test {
namespace {

/// The exchange takes 30 us on it, and the allreduce 10.
const sim::Model slow_fabric{.latency = 10us, .bytes_per_ns = 1};

/// A program that cannot hang: its operations could run one after another, in the order of writing.
void write_random_program(Tool& tool, int ranks, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  std::vector<std::vector<std::uint64_t>> groups(1);
  for (int rank = 0; rank < ranks; ++rank) groups[0].push_back(static_cast<std::uint64_t>(rank));
  groups.emplace_back(groups[0].rbegin(), groups[0].rend() - (ranks > 2 ? 1 : 0));
  tool.add_communicator(groups[1]);
  std::vector<std::vector<Tool::Event>> open(static_cast<std::size_t>(ranks));
  const auto later = [&](int rank, Tool::Event end) {
    open[static_cast<std::size_t>(rank)].push_back(std::move(end));
  };
  for (std::uint64_t request = 0; request < 60; ++request) {
    const int from = below(open.size());
    const int to = (from + 1 + below(open.size() - 1)) % ranks;
    const auto bytes = static_cast<std::uint64_t>(below(2) == 0 ? below(40) : 4 * below(10'000));
    const auto tag = static_cast<std::uint32_t>(below(3)) * 100'000;
    tool.work(from, below(4) == 0 ? 200us : 1us);
    if (below(3) > 0) {
      const int way = below(4);
      if (way == 0) later(from, Tool::isend_done(request));
      tool.call(from,
                std::array{"MPI_Isend", "MPI_Send", "MPI_Ssend", "MPI_Bsend"}.at(
                    static_cast<std::size_t>(way)),
                {way == 0 ? Tool::isend(to, bytes, tag, request) : Tool::send(to, bytes, tag)});
      const bool posts = below(2) == 0;
      if (posts) later(to, Tool::irecv_done(from, bytes, tag, request));
      tool.call(to, posts ? "MPI_Irecv" : "MPI_Recv",
                {posts ? Tool::irecv(request) : Tool::receive(from, bytes, tag)});
    } else {
      const auto group = static_cast<std::uint32_t>(below(2));
      const auto root = static_cast<std::uint32_t>(below(groups[group].size()));
      const auto op = static_cast<OTF2_CollectiveOp>(
          std::array{0, 1, 2, 4, 6, 8, 11, 12, 14, 16}.at(static_cast<std::size_t>(below(10))));
      const bool posts = below(2) == 0;
      for (const std::uint64_t member : groups[group]) {
        if (posts)
          later(static_cast<int>(member), Tool::icollective_done(op, bytes, group, root, request));
        tool.call(
            static_cast<int>(member), "MPI_Bcast",
            {posts ? Tool::icollective(request) : Tool::collective(op, bytes, bytes, group, root)});
      }
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (request == 59 || below(4) == 0)
        tool.call(rank, "MPI_Waitall", std::exchange(open[static_cast<std::size_t>(rank)], {}));
    }
  }
}

}  // namespace

TEST_CASE("a replay takes the recorded work, and this fabric's time for the calls") {
  Tool tool(2);
  write_solver(tool, 10);
  const std::string trace = tool.save();
  const Row row = only(replay(2, slow_fabric, trace));
  CHECK(row.verified == true);
  CHECK(value(row, "time") == Approx(1400e-6).epsilon(1e-3));
  CHECK(value(row, "comm_time") == Approx(400e-6).epsilon(1e-3));
  CHECK(value(row, "recorded_time") == exactly(1000e-6));
  CHECK(value(row, "work_vs_asked") == Approx(1));
  CHECK(value(row, "uncovered") == 0);
  CHECK(value(only(replay(2, slow_fabric, trace, {{"speedup", "2"}})), "time") ==
        Approx(900e-6).epsilon(1e-3));
  // Three steps begin within it.
  CHECK(value(only(replay(2, slow_fabric, trace, {{"span", "250us:550us"}})), "time") ==
        Approx(420e-6).epsilon(1e-3));
}

TEST_CASE("overlapped calls hide behind as much of the work as is independent") {
  Tool tool(2);
  for (const int rank : {0, 1}) {
    for (int step = 0; step < 10; ++step) {
      tool.call(rank, "MPI_Sendrecv",
                {Tool::send(1 - rank, 20'000), Tool::receive(1 - rank, 20'000)});
      tool.work(rank, 100us);
      tool.call(rank, "MPI_Barrier", {Tool::collective(OTF2_COLLECTIVE_OP_BARRIER, 0, 0)});
      tool.work(rank, 100us);
    }
  }
  const std::string trace = tool.save();
  const auto answer = [](const std::vector<Row>& rows) {
    return standard_tests()
        .find_test("replay")
        ->view.answers(std::array{&rows.at(0), &rows.at(1)})
        .at(1)
        .text;
  };
  const auto bound = replay(2, slow_fabric, trace, {{"calls", "recorded,overlapped"}});
  CHECK(value(bound.at(1), "time") == Approx(2000e-6).epsilon(1e-3));
  CHECK(answer(bound) ==
        "On sim, going nonblocking (in the recorded order) gains at most 17%. The time is saved in "
        "MPI_Sendrecv (75%), MPI_Barrier (25%).");
  const auto part =
      replay(2, slow_fabric, trace, {{"calls", "recorded,overlapped"}, {"independent", "10%"}});
  CHECK(value(part.at(1), "gain") == Approx(20.0 / 240).epsilon(1e-2));
  CHECK_THAT(answer(part), says("if 10% of the work and all calls of a phase are independent, "
                                "going nonblocking (in the recorded order) gains 8%"));

  sim::Model polled = slow_fabric;
  polled.progress = sim::Progress::when_polled;
  const auto by_polls = replay(2, polled, trace, {{"calls", "overlapped"}, {"polls", "0,4"}});
  CHECK(value(by_polls.at(0), "time") > 2250e-6);
  CHECK(value(by_polls.at(1), "time") == Approx(2000e-6).epsilon(1e-3));
  CHECK(value(only(replay(2, polled, trace, {{"calls", "overlapped"}})), "time") ==
        Approx(2000e-6).epsilon(1e-3));
}

TEST_CASE("a phase is posted at once, across the short work between its calls") {
  Tool tool(2);
  write_solver(tool, 10);
  CHECK(value(only(replay(2, slow_fabric, tool.save(), {{"calls", "overlapped"}})), "time") ==
        Approx(1000e-6).epsilon(1e-3));
}

TEST_CASE("a phase's receives are posted where they stood, or before its sends") {
  // Rank 1 can begin its work only when rank 0 has posted its receive, which is 9 us after its
  // send.
  Tool tool(2);
  tool.call(0, "MPI_Send", {Tool::send(1, 8)}, 0us);
  tool.work(0, 9us);
  tool.call(0, "MPI_Recv", {Tool::receive(1, 8)}, 0us);
  tool.work(0, 500us);
  tool.call(1, "MPI_Send", {Tool::send(0, 8)}, 0us);
  tool.call(1, "MPI_Recv", {Tool::receive(0, 8)}, 0us);
  tool.work(1, 1000us);
  for (const int rank : {0, 1}) tool.call(rank, "MPI_Finalize", {}, 1s);
  const auto rows = replay(
      2, {.buffers = false}, tool.save(),
      {{"calls", "overlapped"}, {"independent", "0%"}, {"order", "recorded,receives-first"}});
  CHECK(value(rows.at(0), "time") - value(rows.at(1), "time") == Approx(8e-6).margin(1e-6));
}

TEST_CASE("a program that overlaps already gains nothing more") {
  Tool tool(2);
  for (const int rank : {0, 1}) {
    for (int step = 0; step < 10; ++step) {
      tool.call(rank, "MPI_Irecv", {Tool::irecv(0)});
      tool.call(rank, "MPI_Isend", {Tool::isend(1 - rank, 8, 0, 1)});
      tool.work(rank, 100us);
      tool.call(rank, "MPI_Waitall", {Tool::irecv_done(1 - rank, 8, 0, 0), Tool::isend_done(1)});
    }
  }
  const auto rows = replay(2, {.latency = 300us}, tool.save(), {{"calls", "recorded,overlapped"}});
  CHECK(value(rows.at(0), "time") == Approx(3000e-6).epsilon(1e-3));
  CHECK(value(rows.at(1), "gain") == Approx(0).margin(1e-3));
}

TEST_CASE("a loop of tests that ends in success is a wait, and tests amid work are polls") {
  const auto [last, between, time] = GENERATE(table<const char*, int, double>(
      {{"MPI_Test", 50, 1e-6}, {"MPI_Wait", 50, 5e-6}, {"MPI_Test", 500, 50e-6}}));
  Tool tool(2);
  tool.call(0, "MPI_Send", {Tool::send(1, 8)});
  tool.call(1, "MPI_Irecv", {Tool::irecv(0)});
  for (int poll = 0; poll < 100; ++poll) {
    tool.work(1, Duration(between));
    tool.call(1, "MPI_Test");
  }
  tool.call(1, last, {Tool::irecv_done(0, 8, 0, 0)});
  CHECK(value(only(replay(2, {.latency = 1us}, tool.save())), "time") ==
        Approx(time).epsilon(1e-2));
}

TEST_CASE("a span has the messages that end within it, wherever they were posted") {
  const bool receiver_is_early = GENERATE(true, false);
  Tool tool(2);
  for (std::uint64_t request = 0; request < 10; ++request)
    receiver_is_early ? tool.call(1, "MPI_Irecv", {Tool::irecv(request)}, 0us)
                      : tool.call(0, "MPI_Isend", {Tool::isend(1, 1000, 0, request)}, 0us);
  for (std::uint64_t request = 0; request < 10; ++request) {
    for (const int rank : {0, 1}) tool.work(rank, 10us);
    receiver_is_early ? tool.call(0, "MPI_Send", {Tool::send(1, 1000)}, 0us)
                      : tool.call(0, "MPI_Wait", {Tool::isend_done(request)}, 0us);
    tool.call(1, receiver_is_early ? "MPI_Wait" : "MPI_Recv",
              {receiver_is_early ? Tool::irecv_done(0, 1000, 0, request) : Tool::receive(0, 1000)},
              0us);
  }
  int messages = 0;
  sim::Model model;
  model.on_post = [&](int, Buffer data) { messages += data.size == 1000 ? 1 : 0; };
  const Row row = only(replay(2, model, tool.save(), {{"span", "25us:75us"}}));
  CHECK(messages == 5 * static_cast<int>(facts::all_operations.find(row.resolved).value_or(0)));
}

TEST_CASE("a synchronous send waits for its receive, on a back end that has no such send") {
  Tool tool(2);
  for (const char* send : {"MPI_Send", "MPI_Ssend", "MPI_Send"}) {
    tool.call(0, send, {Tool::send(1, 8)});
    tool.work(1, 100us);
    tool.call(1, "MPI_Recv", {Tool::receive(0, 8)});
  }
  tool.work(0, 500us);
  CHECK(value(only(replay(2, {.eager_limit = 100}, tool.save())), "time") ==
        Approx(700e-6).epsilon(0.01));
}

TEST_CASE("work that is too short to time is booked at its own speed") {
  Tool tool(2);
  for (int step = 0; step < 200; ++step) {
    tool.work(step % 2, 500ns);
    tool.call(step % 2, "MPI_Barrier", {Tool::collective(OTF2_COLLECTIVE_OP_BARRIER, 0, 0)});
  }
  const Row row = only(replay(2, {}, tool.save(), {{"speedup", "10"}}));
  CHECK(value(row, "comm_time") == Approx(100e-6).epsilon(0.01));
  CHECK(value(row, "work_vs_asked") == Approx(1));
}

TEST_CASE("what a replay cannot make stays as long as it was, and is named") {
  Tool tool(2);
  for (const int rank : {0, 1}) {
    tool.work(rank, 70us);
    tool.call(rank, "MPI_Win_fence", {}, 20us);
    tool.call(rank, "MPI_Alltoallv", {Tool::collective(OTF2_COLLECTIVE_OP_ALLTOALLV, 100, 100)},
              10us);
  }
  const Row row = only(replay(2, {}, tool.save()));
  CHECK(value(row, "time") == Approx(100e-6).epsilon(1e-3));
  CHECK(value(row, "uncovered") == Approx(0.3));
  CHECK(facts::partial.find(row.resolved) == "lacks much of the traffic");
  CHECK_THAT(
      join(texts_of(row.warnings)),
      says("30.0% of the recorded time") && says("MPI_Alltoallv 2 times, MPI_Win_fence 2 times"));
}

TEST_CASE("a collective's size is read as the trace's tool counts it") {
  const auto [creator, sent] = GENERATE(table<const char*, std::uint64_t>(
      {{"", 1000}, {"Score-P 8.4", 3000}, {"Score-P 8.4", 2000}}));
  Tool tool(3, creator);
  for (const int rank : {0, 1, 2})
    tool.call(rank, "MPI_Alltoall", {Tool::collective(OTF2_COLLECTIVE_OP_ALLTOALL, sent, sent)});
  std::size_t largest = 0;
  sim::Model model;
  model.on_post = [&](int, Buffer data) { largest = std::max(largest, data.size); };
  CHECK(faults_of(replay(3, model, tool.save())) == "");
  CHECK(largest == 1000);
}

TEST_CASE("a program that relies on buffered sends is replayed where none are") {
  Tool tool(2);
  for (const int rank : {0, 1}) {
    for (std::uint32_t tag = 0; tag < 10; ++tag)
      tool.call(rank, "MPI_Send", {Tool::send(1 - rank, 100, tag)});
    for (std::uint32_t tag = 10; tag-- > 0;)
      tool.call(rank, "MPI_Recv", {Tool::receive(1 - rank, 100, tag)});
  }
  const std::string trace = tool.save();
  const Row row = only(replay(2, {.buffers = false}, trace));
  CHECK(row.verified == true);
  CHECK(value(row, "time") < 100e-6);
  CHECK(facts::receives_ahead.find(row.resolved) == 16);
  CHECK_THAT(join(texts_of(row.warnings)), says("relies on sends being buffered"));
  CHECK(!facts::receives_ahead.is_in(only(replay(2, {.eager_limit = 100}, trace)).resolved));
}

TEST_CASE("a slow link is not taken for a halt, and a circle of waits is an error") {
  Tool slow(2);
  slow.call(0, "MPI_Send", {Tool::send(1, 3'000'000)});
  slow.call(1, "MPI_Recv", {Tool::receive(0, 3'000'000)});
  const Row row = only(replay(2, {.bytes_per_ns = 0.002}, slow.save()));
  CHECK(value(row, "time") == Approx(1.5).epsilon(1e-3));
  CHECK(!facts::receives_ahead.is_in(row.resolved));

  Tool circle(2);
  for (const int rank : {0, 1}) {
    circle.call(rank, "MPI_Recv", {Tool::receive(1 - rank, 8)});
    circle.call(rank, "MPI_Send", {Tool::send(1 - rank, 8)});
  }
  CHECK_THROWS_WITH(replay(2, {}, circle.save()), says("wait for each other in a circle"));
}

TEST_CASE("any program that cannot hang is replayed with the right data, whole or in part") {
  const unsigned seed = GENERATE(range(1U, 13U));
  CAPTURE(seed);
  const int ranks = 2 + static_cast<int>(seed % 4);
  Tool tool(ranks);
  write_random_program(tool, ranks, seed);
  Settings::Text options{{"calls", "recorded,overlapped"}, {"order", "recorded,receives-first"}};
  if (seed % 3 == 0) options["span"] = "100us:600us";
  const sim::Model hostile{.buffers = false,
                           .retries = 0.2,
                           .reorders = true,
                           .seed = seed,
                           .orders_sends = seed % 2 == 0};
  CHECK(faults_of(replay(ranks, hostile, tool.save(), options)) == "");
}

TEST_CASE("a replay notices wrong data in any one transfer") {
  Tool tool(2);
  write_solver(tool, 10);
  const auto [bytes, spoiled] =
      GENERATE(table<std::size_t, int>({{20'000, 1}, {20'000, 20}, {8, 13}}));
  int seen = 0;
  sim::Model model;
  model.tamper = [&, bytes = bytes, spoiled = spoiled](int, int, std::span<std::byte> data) {
    if (data.size() == bytes && ++seen == spoiled) data[3] ^= std::byte{1};
  };
  CHECK(only(replay(2, model, tool.save())).has_wrong_data());
}

}  // namespace wirelap::test
