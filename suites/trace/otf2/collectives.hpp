#pragma once

#include <otf2/otf2.h>

#include <wirelap/suites/trace/trace.hpp>

namespace wirelap::detail {

/// A collective as OTF2's event tells it.
struct CollectiveEvent {
  OTF2_CollectiveOp op;
  std::uint64_t sent;
  std::uint64_t received;
  std::uint64_t members;
  bool is_root;
  bool sums_blocks;  ///< See `Trace`.
};

/// Sets the `kind` and the `bytes` of `operation`, whose varied blocks are set already.
void describe_collective(const CollectiveEvent& event, TracedOperation& operation);

}  // namespace wirelap::detail
