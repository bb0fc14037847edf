#pragma once

// Primitives: the single steps that a transport can be asked to take, as plain data. The caller
// leaves their buffers alone until completion.

#include <cstddef>
#include <variant>
#include <wirelap/transport/memory.hpp>

namespace wirelap {

/// Programs use tags from 0 to `max_user_tag`. The rest, up to `max_tag`, are wirelap's own.
inline constexpr int max_user_tag = 16367;
inline constexpr int max_tag = 32767;

enum class Completion : unsigned char {
  remote,  ///< The data is visible at the target.
  local,   ///< The source may be reused.
};

enum class ElementType : unsigned char { int32, int64, float32, float64, int8 };

/// How a collective combines the ranks' numbers, element by element.
enum class ReduceOp : unsigned char { sum, min, max };

constexpr std::size_t size_of(ElementType type) {
  if (type == ElementType::int8) return 1;
  return type == ElementType::int32 || type == ElementType::float32 ? 4 : 8;
}

constexpr bool is_integer(ElementType type) {
  return type != ElementType::float32 && type != ElementType::float64;
}

/// Divides by constants, which are shifts: a real division is a good part of a fast atomic's time.
constexpr std::size_t elements_in(Buffer buffer, ElementType type) {
  if (size_of(type) == 1) return buffer.size;
  return size_of(type) == 4 ? buffer.size / 4 : buffer.size / 8;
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

/// Completes only after its `SyncReceive` has begun.
struct SyncSend {
  Send message;
};
struct SyncReceive {
  Receive message;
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

/// Updates each element at the target atomically. A fetch stores the old value in `fetched`.
struct Atomic {
  enum class Kind : unsigned char {
    accumulate,      ///< Adds `operand`.
    get_accumulate,  ///< Adds `operand`, and fetches.
    fetch_add,       ///< Adds `operand` to one element, and fetches.
    compare_swap,    ///< Fetches one integer, and replaces it if it equals `comparand`.
  };
  Kind kind;
  int peer;
  Buffer operand;
  Remote target;
  ElementType type;
  Buffer fetched{};
  Buffer comparand{};
  Completion completion = Completion::remote;  ///< Only `accumulate` uses this.
};

/// One-sided access to a region that synchronises by lock, fence or pscw. The first in a `Window`
/// opens the epoch, and awaiting the window closes it. Under fence every rank takes part, and
/// under pscw the target does.
struct Epoch {
  Region* region;
  int peer;
  std::variant<std::monostate, Put, Get, Atomic> access;
  bool exposes;  ///< The peer accesses this rank.
};

}  // namespace op
}  // namespace wirelap
