#pragma once

// A reduction whose operator is not commutative: it appends each rank's digit to a number.

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <vector>

/// Calls `reduce(out, in, count, type, op, comm)`, with room in `out` for `count` elements for each
/// rank. Returns whether, on every rank, all that arrived in `in` has the ranks' digits in order.
inline bool keeps_order(MPI_Comm comm, int count, auto reduce) {
  const auto append = [](void* left, void* right, int* length, MPI_Datatype* /*type*/) {
    for (int index = 0; index < *length; ++index) {
      std::int64_t front = static_cast<std::int64_t*>(left)[index];
      std::int64_t& back = static_cast<std::int64_t*>(right)[index];
      for (std::int64_t rest = back; rest > 0; rest /= 10) front *= 10;
      back += front;
    }
  };
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &ranks);
  std::int64_t right = 0;
  for (int digit = 1; digit <= ranks; ++digit) right = 10 * right + digit;
  MPI_Op op = MPI_OP_NULL;
  PMPI_Op_create(append, 0, &op);
  const std::vector<std::int64_t> out(static_cast<std::size_t>(count * ranks), rank + 1);
  std::vector<std::int64_t> in(static_cast<std::size_t>(count));
  reduce(out.data(), in.data(), count, MPI_INT64_T, op, comm);
  PMPI_Op_free(&op);
  int is_right =
      std::ranges::all_of(in, [&](std::int64_t own) { return own == 0 || own == right; });
  PMPI_Allreduce(MPI_IN_PLACE, &is_right, 1, MPI_INT, MPI_MIN, comm);
  return is_right != 0;
}
