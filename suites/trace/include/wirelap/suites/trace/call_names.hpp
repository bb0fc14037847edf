#pragma once

#include <optional>
#include <string>

namespace wirelap::detail {

/// What the name of an MPI function tells about it.
struct CallName {
  enum Role : unsigned char {
    local,         ///< It moves no data, such as MPI_Comm_rank.
    starts_job,    ///< MPI_Init.
    ends_job,      ///< MPI_Finalize.
    communicates,  ///< It sends, receives, or is a collective.
    waits,
    polls,
    probes,  ///< It waits for a message that another call receives or has sent.
    frees_request,
    never_replayed,  ///< RMA, I/O and new processes.
  };

  /// Returns nothing for a region that is no MPI function.
  static std::optional<CallName> of(const std::string& region);

  std::string text;
  Role role = local;
  bool is_synchronous = false;  ///< A send that waits for its receive.
  bool is_buffered = false;     ///< A send that never does.
  bool is_among_neighbors = false;
};

}  // namespace wirelap::detail
