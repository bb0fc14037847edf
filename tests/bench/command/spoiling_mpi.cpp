// A library for LD_PRELOAD that spoils a byte of some of the 1 KB messages of MPI_Send and
// MPI_Isend. With SPOIL="FIRST EVERY", each rank spoils its message number FIRST, and from there on
// one in EVERY. With EVERY 0 it spoils no more.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <sstream>

namespace {

constexpr int size = 1024;

struct Schedule {
  Schedule() {
    if (const char* text = std::getenv("SPOIL")) std::istringstream(text) >> first >> every;
  }
  long first = 0;
  long every = 0;
};

/// Returns `data`, or a spoiled copy that lasts as long as the process.
const void* to_send(const void* data, int count, MPI_Datatype type) {
  static const Schedule schedule;
  static long sent = 0;
  static std::deque<std::array<char, size>> copies;
  if (count != size || type != MPI_BYTE) return data;
  const long since = ++sent - schedule.first;
  if (since < 0 || (since > 0 && (schedule.every == 0 || since % schedule.every != 0))) return data;
  std::array<char, size>& copy = copies.emplace_back();
  std::copy_n(static_cast<const char*>(data), size, copy.data());
  copy[size / 2] ^= 1;
  return copy.data();
}

}  // namespace

extern "C" int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                        MPI_Comm comm) {
  return PMPI_Send(to_send(buf, count, datatype), count, datatype, dest, tag, comm);
}

extern "C" int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  return PMPI_Isend(to_send(buf, count, datatype), count, datatype, dest, tag, comm, request);
}
