// A library to preload, which spoils each MPI_Send of 1,000 bytes.

#include <mpi.h>

#include <array>

int MPI_Send(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks) {
  static constexpr std::array<char, 1000> zeros{};
  const bool spoils = count == std::ssize(zeros) && type == MPI_BYTE;
  return PMPI_Send(spoils ? zeros.data() : data, count, type, peer, tag, ranks);
}
