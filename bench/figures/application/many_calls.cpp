// Two ranks make many short MPI calls, to show what recording and replaying each one costs.
// Usage: many-calls CALLS [alone]. It prints the nanoseconds of a call on rank 0.

#include <mpi.h>

#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const long calls = std::stol(argv[1]);
  const bool is_alone = argc > 2;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // With a second argument a rank sends to itself, so that no wait for a peer hides the cost.
  const int peer = is_alone ? rank : 1 - rank;
  const double out = 1;
  double in = 0;
  double sum = 0;
  const double start = MPI_Wtime();
  for (long made = 0; made < calls; made += 4) {
    MPI_Request request{};
    MPI_Irecv(&in, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(&in, &sum, 1, MPI_DOUBLE, MPI_SUM, is_alone ? MPI_COMM_SELF : MPI_COMM_WORLD);
  }
  if (rank == 0) std::printf("%.1f\n", 1e9 * (MPI_Wtime() - start) / static_cast<double>(calls));
  MPI_Finalize();
}
