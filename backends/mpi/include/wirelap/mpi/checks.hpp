#pragma once

// Checks of MPI's return codes, and of the arguments that it takes in narrower types than ours.

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <wirelap/transport/primitives.hpp>

namespace wirelap::mpi::detail {

/// Throws an `Error` with the call's name, MPI's own text and a remedy.
[[noreturn]] void fail(int code, const char* call);
[[noreturn]] void fail_too_large(std::size_t count);

[[gnu::always_inline]] inline void check(int code, const char* call) {
  if (code != MPI_SUCCESS) [[unlikely]] {
    fail(code, call);
  }
}

[[gnu::always_inline]] inline int to_count(std::size_t count) {
  if (count > INT_MAX) [[unlikely]] {
    fail_too_large(count);
  }
  return static_cast<int>(count);
}

[[gnu::always_inline]] inline int bytes_in(Buffer buffer) { return to_count(buffer.size); }
[[gnu::always_inline]] inline int count_of(Buffer buffer, ElementType type) {
  return to_count(elements_in(buffer, type));
}

[[gnu::always_inline]] inline MPI_Datatype datatype_of(ElementType type) {
  if (type == ElementType::float64) return MPI_DOUBLE;
  if (type == ElementType::float32) return MPI_FLOAT;
  if (type == ElementType::int8) return MPI_INT8_T;
  return type == ElementType::int64 ? MPI_INT64_T : MPI_INT32_T;
}

[[gnu::always_inline]] inline MPI_Op operation_of(ReduceOp how) {
  if (how == ReduceOp::sum) return MPI_SUM;
  return how == ReduceOp::min ? MPI_MIN : MPI_MAX;
}

/// A reduction's send buffer: MPI_IN_PLACE if `out` is `in`, since MPI forbids aliasing them.
[[gnu::always_inline]] inline const void* source_of(Buffer out, Buffer in) {
  return out.data == in.data ? MPI_IN_PLACE : out.data;
}

/// Returns MPI_IN_PLACE if a rank's `own` blocks lie within the buffer of `all` blocks, and
/// otherwise their address. `has_all` is false on a rank without that buffer, such as a non-root.
[[gnu::always_inline]] inline void* unless_within(Buffer own, Buffer all, bool has_all = true) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(own.data) - reinterpret_cast<std::uintptr_t>(all.data);
  return has_all && own.size > 0 && offset < all.size ? MPI_IN_PLACE : own.data;
}

/// Throws unless `buffer` divides into equal partitions.
int bytes_of_partition(Buffer buffer, int partitions);

}  // namespace wirelap::mpi::detail
