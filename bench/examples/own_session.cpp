// A plan that is built in code, and run twice on a communicator of the program's own.

#include <iostream>
#include <wirelap/mpi/backend.hpp>
#include <wirelap/session.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/tests/flood/axes.hpp>

using namespace wirelap;

void print_bandwidths(MPI_Comm ranks) {
  Registry registry;
  mpi::add_backend(registry, ranks);
  add_standard_suites(registry);

  RunSpec spec{.tests = {"flood"}};
  spec.settings.set(axes::op, {"send"}).set(axes::mode, {Mode::nonblocking});
  spec.settings.set(axes::sizes, {4096}).set(axes::window, {1, 64});

  Session session(registry);
  const Results results = session.run(session.plan(spec));
  if (session.job().rank() != 0) return;
  for (const Row& row : results.rows)
    std::cout << row.key.text() << ": " << row.value("bandwidth").value_or(0) / 1e6 << " MB/s\n";
}

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm first_two = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &first_two);
  for (int run = 0; run < 2 && rank < 2; ++run) print_bandwidths(first_two);
  mpi::wait_for_all_ranks();
  return MPI_Finalize();
}
