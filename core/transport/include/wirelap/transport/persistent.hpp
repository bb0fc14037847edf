#pragma once

// Operations that a library sets up once, to start any number of times.

#include <concepts>
#include <memory>
#include <wirelap/transport/primitives.hpp>

namespace wirelap {

/// A transport's handle for a prepared operation, such as MPI's persistent request. It must not
/// outlive its transport or its buffers.
class Prepared {
 public:
  Prepared() = default;
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  virtual ~Prepared() = default;
};

namespace op {

/// Starts a prepared operation, which must not be in flight already.
struct Start {
  std::shared_ptr<Prepared> prepared;
};

// A partitioned message has equal parts, which are marked as ready one by one. It must be prepared
// before it is started, and preparing may wait until the peer prepares its end.

struct PartitionedSend {
  Send message;
  int partitions;
};
struct PartitionedReceive {
  Receive message;
  int partitions;
};

}  // namespace op

/// `T` can set `Op` up once, to start it many times. Preparing a collective is collective.
template <class T, class Op>
concept Prepares = requires(T& t, const Op& op) {
  { t.prepare(op) } -> std::same_as<op::Start>;
};

}  // namespace wirelap
