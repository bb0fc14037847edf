// Two teams, of the even and of the odd ranks, each of which finds its maximum. The program has its
// own MPI_Init, and runs wirelap's tests on its communicator too. Start it with `mpirun -n 5`.

#include <cstdio>
#include <wirelap/gbench.hpp>
#include <wirelap/standard.hpp>

using wirelap::Buffer;
using Teams = wirelap::gbench::Fixture;

template <wirelap::Messaging Net>
wirelap::Task find_maxima(Net& team, Buffer out, Buffer in, std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step)
    co_await team.allreduce(out, in, wirelap::ElementType::int32, wirelap::ReduceOp::max);
}

BENCHMARK_DEFINE_F(Teams, maximum)(benchmark::State& state) {
  const Buffer out = allocate(state.range(0), wirelap::MemoryKind::host);
  const Buffer in = allocate(state.range(0), wirelap::MemoryKind::host);
  out.as<int>()[0] = rank();
  split_ranks(rank() % 2);
  measure(state, [&](auto& team, std::size_t steps) { return find_maxima(team, out, in, steps); });
  const int last_of_team = rank() + (ranks() - 1 - rank()) / 2 * 2;
  if (in.as<int>()[0] != last_of_team) state.SkipWithError("a wrong maximum");
}
BENCHMARK_REGISTER_F(Teams, maximum)
    ->Apply(wirelap::gbench::everywhere<[](auto* each) { each->Arg(1024); }>);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm workers = MPI_COMM_NULL;  // All ranks but the first.
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &workers);
  int code = size > 1 ? 0 : 2;
  if (size == 1) std::fputs("start this under mpirun, with two ranks or more\n", stderr);
  if (rank != 0) {
    wirelap::Registry registry;
    wirelap::mpi::add_backend(registry, workers);
#ifdef WIRELAP_HAS_OFI
    wirelap::ofi::add_backend(registry);
#endif
    wirelap::add_standard_suites(registry);
    code = wirelap::gbench::run(argc, argv, registry);
  }
  wirelap::mpi::wait_for_all_ranks();
  MPI_Finalize();
  return code;
}
