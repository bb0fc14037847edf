#pragma once

// What a transport can be asked to do, as plain data. Buffers stay untouched until completion.

#include <cstddef>
#include <wirelap/transport/memory.hpp>

namespace wirelap {

/// Programs use tags from 0 to `max_user_tag`. The rest, up to `max_tag`, are wirelap's own.
inline constexpr int max_user_tag = 16367;
inline constexpr int max_tag = 32767;

enum class Completion : unsigned char {
  remote,  ///< The data is visible at the target.
  local,   ///< The source may be reused.
};

enum class ElementType : unsigned char { int32, int64, float32, float64 };

constexpr std::size_t size_of(ElementType type) {
  return type == ElementType::int32 || type == ElementType::float32 ? 4 : 8;
}

namespace op {

/// Messages from one rank with one tag match receives in the order of posting.
struct Send {
  int peer;
  Buffer data;
  int tag = 0;
};

/// The message fills `data` exactly, unless it `may_be_shorter`.
struct Receive {
  int peer;
  Buffer data;
  int tag = 0;
  bool may_be_shorter = false;
};

/// A send and a receive that proceed together, in either mode.
struct Exchange {
  Send send;
  Receive receive;
};

struct Put {
  int peer;
  Buffer source;
  Remote target;
  Completion completion = Completion::remote;
};

struct Get {
  int peer;
  Buffer destination;
  Remote source;
};

/// Follows puts that completed locally, and completes when they have arrived.
struct Flush {
  int peer;
  Region* region;
};

// Collectives. Every rank starts them in the same order. Reductions sum. Where a buffer holds a
// block per rank, they stand in rank order; a buffer that only the root uses may be empty
// elsewhere.

struct Barrier {};
struct Bcast {
  Buffer data;
  int root;
};
struct Reduce {
  Buffer out, in;
  ElementType type;
  int root;
};
struct Allreduce {
  Buffer out, in;
  ElementType type;
};
struct Scatter {
  Buffer out, in;
  int root;
};
struct Gather {
  Buffer out, in;
  int root;
};
struct Allgather {
  Buffer out, in;
};
struct Alltoall {
  Buffer out, in;
};
struct ReduceScatter {
  Buffer out, in;
  ElementType type;
};

}  // namespace op
}  // namespace wirelap
