#pragma once

// What one MPI call moves, in OTF2's terms.

#include <mpi.h>
#include <otf2/otf2.h>

#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "record/communicators.hpp"

namespace wirelap::record {

struct Message {
  /// A `matched` receive has its peer, tag and size from its status.
  enum Way : unsigned char { send, receive, matched };

  Way way = send;
  int peer = 0;
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;
};

/// `sent` and `received` count a block once for each rank that gets it, its own sender included.
struct Collective {
  OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
  std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::vector<std::uint64_t> bytes_to{}, bytes_from{};  ///< The blocks, if they vary.
};

struct Operation {
  explicit Operation(const Communicator& on) : communicator(on.number) {}

  void add(Message message) {
    if (message.peer != MPI_PROC_NULL) messages.push_back(message);
  }

  std::optional<std::uint32_t> communicator;
  boost::container::small_vector<Message, 2> messages;
  std::optional<Collective> collective;
};

/// Call it only for arguments that the call itself has used: MPI ignores others, which may be any
/// bits.
inline std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  MPI_Count each = 0;
  if (count > 0) PMPI_Type_size_x(type, &each);
  return static_cast<std::uint64_t>(count * each);
}

/// A count and a type, for `bytes_of` to be called on later or never.
struct Data {
  MPI_Count count;
  MPI_Datatype type;

  [[nodiscard]] std::uint64_t bytes() const { return bytes_of(count, type); }
};

}  // namespace wirelap::record
