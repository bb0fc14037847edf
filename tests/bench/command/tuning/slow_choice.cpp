// A library for LD_PRELOAD, under which any forced algorithm of Open MPI beats the library's own
// choice: a collective takes 1 ms longer unless its communicator was made for such an algorithm.
//
// With FAULT=error or FAULT=data, MPI_Bcast fails on the first of those communicators, or spoils
// its data. With FAULT=order, rank 0 prints whether a reduction on each keeps the order of the
// ranks.

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "in_order.hpp"

namespace {

std::vector<MPI_Comm> forced;

bool has_fault(const std::string& name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && name == fault;
}

void delay(MPI_Comm comm) {
  if (std::ranges::count(forced, comm) > 0) return;
  for (const double start = PMPI_Wtime(); PMPI_Wtime() < start + 1e-3;) sched_yield();
}

}  // namespace

extern "C" {

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm) {
  const int code = PMPI_Comm_dup_with_info(comm, info, newcomm);
  forced.push_back(*newcomm);
  if (!has_fault("order")) return code;
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  const bool is_kept = keeps_order(*newcomm, 4096, PMPI_Allreduce);
  if (rank == 0) std::puts(is_kept ? "order kept" : "order broken");
  return code;
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  const bool is_first = !forced.empty() && comm == forced.front();
  if (is_first && has_fault("error")) return MPI_ERR_INTERN;
  delay(comm);
  const int code = PMPI_Bcast(buffer, count, datatype, root, comm);
  if (is_first && has_fault("data")) *static_cast<char*>(buffer) = 0;
  return code;
}

#define REDUCTION(name)                                                                           \
  int MPI_##name(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, \
                 MPI_Comm comm) {                                                                 \
    delay(comm);                                                                                  \
    return PMPI_##name(sendbuf, recvbuf, count, datatype, op, comm);                              \
  }
REDUCTION(Allreduce)
REDUCTION(Reduce_scatter_block)

int MPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               int root, MPI_Comm comm) {
  delay(comm);
  return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
}

int MPI_Reduce_scatter(const void* sendbuf, void* recvbuf, const int* recvcounts,
                       MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  delay(comm);
  return PMPI_Reduce_scatter(sendbuf, recvbuf, recvcounts, datatype, op, comm);
}

#define AMONG_ALL(name)                                                                    \
  int MPI_##name(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, \
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {                    \
    delay(comm);                                                                           \
    return PMPI_##name(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);  \
  }
AMONG_ALL(Allgather)
AMONG_ALL(Alltoall)

#define ROOTED(name)                                                                            \
  int MPI_##name(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,      \
                 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {               \
    delay(comm);                                                                                \
    return PMPI_##name(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm); \
  }
ROOTED(Gather)
ROOTED(Scatter)
}
