// An MPI program to run under a rules file.
//   probe BYTES...   prints "OP RANKS BYTES" for each collective that returns an error, on the
//   first
//                    three ranks, the first four, and so on
//   awkward          makes legal calls of 4 KiB that some algorithms get wrong, and prints those

#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <span>
#include <string>

#include "in_order.hpp"

namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Counts for each rank that add up to `total`.
std::vector<int> shares_of(int total, MPI_Comm comm) {
  std::vector<int> counts(static_cast<std::size_t>(size_of(comm)), total / size_of(comm));
  counts.front() += total % size_of(comm);
  return counts;
}

void probe(MPI_Comm comm, int bytes) {
  std::vector<char> out(static_cast<std::size_t>(bytes * size_of(comm)));
  std::vector<char> in = out;
  const auto tell = [&](const char* op, int code) {
    if (code != MPI_SUCCESS && rank_in(comm) == 0)
      std::printf("%s %d %d\n", op, size_of(comm), bytes);
  };
  MPI_Datatype type = MPI_INT8_T;
  tell("bcast", MPI_Bcast(in.data(), bytes, type, 0, comm));
  tell("reduce", MPI_Reduce(out.data(), in.data(), bytes, type, MPI_SUM, 0, comm));
  tell("allreduce", MPI_Allreduce(out.data(), in.data(), bytes, type, MPI_SUM, comm));
  tell("allgather", MPI_Allgather(out.data(), bytes, type, in.data(), bytes, type, comm));
  tell("alltoall", MPI_Alltoall(out.data(), bytes, type, in.data(), bytes, type, comm));
  tell("reduce-scatter",
       MPI_Reduce_scatter_block(out.data(), in.data(), bytes, type, MPI_SUM, comm));
  tell("reduce-scatterv", MPI_Reduce_scatter(out.data(), in.data(), shares_of(bytes, comm).data(),
                                             type, MPI_SUM, comm));
}

void make_awkward_calls() {
  constexpr int count = 512;
  MPI_Comm world = MPI_COMM_WORLD;
  const int rank = rank_in(world);
  const auto tell = [](const char* op, bool is_right) {
    if (!is_right) std::printf("%s is wrong\n", op);
    std::fflush(stdout);
  };
  tell("allreduce", keeps_order(world, count, MPI_Allreduce));
  tell("reduce-scatter", keeps_order(world, count, MPI_Reduce_scatter_block));
  tell("reduce",
       keeps_order(world, count, [](auto out, auto in, int n, auto type, auto op, auto comm) {
         MPI_Reduce(out, in, n, type, op, 1, comm);
       }));
  tell("reduce-scatterv",
       keeps_order(world, count, [](auto out, auto in, int n, auto type, auto op, auto comm) {
         MPI_Reduce_scatter(out, in, shares_of(n, comm).data(), type, op, comm);
       }));

  // Rank 0 counts a block in numbers, and the others as one element.
  MPI_Datatype block = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(count, MPI_INT64_T, &block);
  MPI_Type_commit(&block);
  const int own_count = rank == 0 ? count : 1;
  MPI_Datatype type = rank == 0 ? MPI_INT64_T : block;
  std::vector<std::int64_t> all(static_cast<std::size_t>(count * size_of(world)));
  std::iota(all.begin(), all.end(), 1);
  const std::span own = std::span(all).subspan(static_cast<std::size_t>(rank) * count, count);
  std::vector<std::int64_t> in(all.size());
  MPI_Bcast(rank == 0 ? all.data() : in.data(), own_count, type, 0, world);
  tell("bcast", rank == 0 || std::equal(all.begin(), all.begin() + count, in.begin()));
  MPI_Scatter(all.data(), rank == 0 ? count : 0, type, in.data(), own_count, type, 0, world);
  tell("scatter", std::equal(own.begin(), own.end(), in.begin()));
  MPI_Gather(rank == 0 ? MPI_IN_PLACE : own.data(), rank == 0 ? 0 : 1, type, in.data(), count,
             MPI_INT64_T, 0, world);
  tell("gather", rank != 0 || in == all);
  std::ranges::fill(in, 0);
  MPI_Allgather(own.data(), 1, block, in.data(), own_count, type, world);
  tell("allgather", in == all);
  MPI_Allgather(MPI_IN_PLACE, rank == 0 ? 0 : 1, block, in.data(), 1, block, world);
  tell("allgather in place", in == all);
  MPI_Alltoall(all.data(), 1, block, in.data(), own_count, type, world);
  tell("alltoall", std::equal(own.begin(), own.end(), in.end() - count));
  MPI_Type_free(&block);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (std::string(argv[1]) == "awkward") make_awkward_calls();
  for (int ranks = 3; ranks <= size_of(MPI_COMM_WORLD); ++ranks) {
    const bool is_member = rank_in(MPI_COMM_WORLD) < ranks;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : 1, 0, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int index = 2; index < argc && is_member; ++index) probe(comm, std::stoi(argv[index]));
    MPI_Comm_free(&comm);
  }
  MPI_Finalize();
}
