#pragma once

// What the transport keeps of operations between posting and completing them.

#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>

#include <cstdint>
#include <span>
#include <wirelap/transport/primitives.hpp>

namespace wirelap::ofi::detail {

/// Counts the operations that a coroutine waits for.
struct Request {
  std::size_t pending = 0;  ///< Includes the read that `unconfirmed` still needs.
  /// The last write that no read has followed yet, if writes are confirmed by reading back.
  struct Unconfirmed {
    int peer = -1;  ///< Negative if there is none.
    fi_rma_iov last_byte;
  } unconfirmed;
};

struct AtomicArguments {
  op::Atomic::Kind kind;
  fi_datatype type;
  fi_ioc operand, fetched, comparand;
  void* fetched_descriptor;
  void* comparand_descriptor;
  fi_rma_ioc target;
};

/// One libfabric call, with all that the provider may look at until completion. The transport owns
/// these, so they outlive any coroutine.
struct Operation {
  /// The receives come last: `kind < receive` means the transmit side.
  enum class Kind : unsigned char {
    inject,
    inject_write,
    send,
    send_pieces,
    write,
    read,
    atomic,
    receive,
    receive_pieces
  };

  /// What is needed to handle the operation's completion. A receive that is posted at once stores
  /// only this, in one copy.
  struct Summary {
    std::size_t size;
    int peer;
    Kind kind;
    bool may_be_shorter;
  };

  fi_context2 context;  // First, so that a completion's context is the operation.
  Request* record;
  Operation* next;  ///< In the list of free operations, or in a queue's backlog.
  Summary summary;
  iovec local;
  void* descriptor;
  std::uint64_t tag;
  std::uint64_t flags;
  fi_rma_iov remote;
  std::span<const iovec> pieces;
  void** descriptors;
  AtomicArguments atomic;
};

/// A send whose arguments are checked, and in libfabric's terms.
struct ResolvedSend {
  Buffer data;
  fi_addr_t address;
  std::uint64_t tag;
  int peer;
  bool injects;
};

/// A receive whose arguments are checked, and in libfabric's terms.
struct ResolvedReceive {
  std::byte* data;
  void* descriptor;
  std::uint64_t tag;
  Operation::Summary summary;
};

/// The provider's transmit or receive queue. Operations that it has no room for wait in a backlog,
/// and later ones wait behind them, which keeps their order.
struct Queue {
  std::size_t room = 0;  ///< How many more operations the provider's queue can take.
  Operation* backlog_head = nullptr;
  Operation* backlog_tail = nullptr;
};

}  // namespace wirelap::ofi::detail
