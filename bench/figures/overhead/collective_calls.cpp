// `co_await net.allreduce(...)` in a program's own coroutine, against the MPI calls by hand.

#include <fmt/format.h>

#include <wirelap/mpi/transport.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

using MpiNet = Network<mpi::Transport>;

Task sum_repeatedly(MpiNet& net, Buffer out, Buffer in, std::size_t calls) {
  for (std::size_t call = 0; call < calls; ++call)
    co_await net.allreduce(out, in, ElementType::float64);
}

void sum_by_hand(MPI_Comm comm, Mode mode, Buffer out, Buffer in, std::size_t calls) {
  const auto count = static_cast<int>(out.size / sizeof(double));
  for (std::size_t call = 0; mode == Mode::blocking && call < calls; ++call)
    MPI_Allreduce(out.data, in.data, count, MPI_DOUBLE, MPI_SUM, comm);
  for (std::size_t call = 0; mode != Mode::blocking && call < calls; ++call) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(out.data, in.data, count, MPI_DOUBLE, MPI_SUM, comm, &request);
    for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

double ratio_to_hand(MpiNet& net, Buffer out, Buffer in) {
  const std::size_t calls = 500'000 / (500 + out.size / 4);
  const auto time = [&](auto loop) {
    line_up(net);
    return net.job().max(timed(static_cast<double>(calls), loop).time);
  };
  std::vector<double> ours, by_hand_times;
  for (int turn = 0; turn < 800; ++turn) {
    // The order ABBA makes each loop follow the other as often as it follows itself.
    if (turn % 4 == 0 || turn % 4 == 3) {
      ours.push_back(time([&] { net.run(sum_repeatedly(net, out, in, calls)); }));
    } else {
      by_hand_times.push_back(
          time([&] { sum_by_hand(net.transport().communicator(), net.mode(), out, in, calls); }));
    }
  }
  return ratio_metric(ours, by_hand_times).value.value_or(0);
}

}  // namespace

void compare_collective_calls(Session& session) {
  RunSpec spec{.tests = {"latency"}};
  spec.settings.set(axes::backend, {"mpi"});
  const Plan plan = session.plan(spec);
  auto& backend = dynamic_cast<BackendOf<mpi::Transport>&>(session.open(plan.backends.front()));
  constexpr std::size_t large = 65536;
  const std::shared_ptr<Memory> memory = backend.workspace(2 * large);
  backend.write_new_workspaces();
  MpiNet team = backend.net().split(0);
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    team.set_mode(mode);
    for (MpiNet* net : {&backend.net(), &team}) {
      for (const std::size_t bytes : {std::size_t{8}, large}) {
        print_figure(session.job(),
                     fmt::format("net.allreduce {} {} B on {}", name_of(mode), bytes,
                                 net == &team ? "a team" : "the job"),
                     ratio_to_hand(*net, memory->buffer().first(bytes),
                                   memory->buffer().slice(large, bytes)),
                     {}, 1.02);
      }
    }
  }
}

}  // namespace wirelap::overhead
