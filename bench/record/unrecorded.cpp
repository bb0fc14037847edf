// The calls whose traffic is not recorded. The trace tells when each began and ended, so a report
// can count and name them.

#include "record/intercept.hpp"

namespace wirelap::record {

WIRELAP_INTERCEPT_COUNTED(MPI_Put, 8, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Get, 8, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Accumulate, 9, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Get_accumulate, 12, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Rput, 9, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Rget, 9, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Raccumulate, 10, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Rget_accumulate, 13, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Win_create, 6, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Win_allocate, 6, RMA, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Win_allocate_shared, 6, RMA, timed)
WIRELAP_INTERCEPT(MPI_Fetch_and_op, 7, RMA, timed)
WIRELAP_INTERCEPT(MPI_Compare_and_swap, 7, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_create_dynamic, 3, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_free, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_fence, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_start, 3, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_complete, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_post, 3, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_wait, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_test, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_lock, 4, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_unlock, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_lock_all, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_unlock_all, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_flush, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_flush_all, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_flush_local, 2, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_flush_local_all, 1, RMA, timed)
WIRELAP_INTERCEPT(MPI_Win_sync, 1, RMA, timed)

WIRELAP_INTERCEPT(MPI_File_open, 5, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_close, 1, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_delete, 2, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_set_size, 2, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_preallocate, 2, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_set_view, 6, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_set_info, 2, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_set_atomicity, 2, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_sync, 1, FILE_IO, timed)
WIRELAP_INTERCEPT(MPI_File_seek_shared, 3, FILE_IO, timed)

#define WIRELAP_FILE_ACCESS(way)                                               \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way, 5, FILE_IO, timed)                 \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_at, 6, FILE_IO, timed)            \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_all, 5, FILE_IO, timed)           \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_at_all, 6, FILE_IO, timed)        \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_shared, 5, FILE_IO, timed)        \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_ordered, 5, FILE_IO, timed)       \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_all_begin, 4, FILE_IO, timed)     \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_at_all_begin, 5, FILE_IO, timed)  \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_##way##_ordered_begin, 4, FILE_IO, timed) \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_i##way, 5, FILE_IO, timed)                \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_i##way##_at, 6, FILE_IO, timed)           \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_i##way##_all, 5, FILE_IO, timed)          \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_i##way##_at_all, 6, FILE_IO, timed)       \
  WIRELAP_INTERCEPT_COUNTED(MPI_File_i##way##_shared, 5, FILE_IO, timed)       \
  WIRELAP_INTERCEPT(MPI_File_##way##_all_end, 3, FILE_IO, timed)               \
  WIRELAP_INTERCEPT(MPI_File_##way##_at_all_end, 3, FILE_IO, timed)            \
  WIRELAP_INTERCEPT(MPI_File_##way##_ordered_end, 3, FILE_IO, timed)

WIRELAP_FILE_ACCESS(read)
WIRELAP_FILE_ACCESS(write)

WIRELAP_INTERCEPT(MPI_Comm_spawn, 8, COLL_OTHER, timed)
WIRELAP_INTERCEPT(MPI_Comm_spawn_multiple, 9, COLL_OTHER, timed)
WIRELAP_INTERCEPT(MPI_Comm_connect, 5, COLL_OTHER, timed)
WIRELAP_INTERCEPT(MPI_Comm_accept, 5, COLL_OTHER, timed)
WIRELAP_INTERCEPT(MPI_Comm_join, 2, COLL_OTHER, timed)

}  // namespace wirelap::record
