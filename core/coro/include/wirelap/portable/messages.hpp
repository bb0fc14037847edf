#pragma once

// A synchronous send over plain messages: the receiver answers once it has the data.

#include <wirelap/coro/task.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::detail {
inline constexpr int answer_tag = max_user_tag + 4;
}

namespace wirelap::portable {

template <Messaging Net>
Task run(Net& net, op::SyncSend op, Buffer /*scratch*/ = {}) {
  const op::Exchange both{op.message, {op.message.peer, {}, detail::answer_tag}};
  co_await net.perform(both);
}

template <Messaging Net>
Task run(Net& net, op::SyncReceive op, Buffer /*scratch*/ = {}) {
  const op::Send answer{op.message.peer, {}, detail::answer_tag};
  co_await net.perform(op.message);
  co_await net.perform(answer);
}

}  // namespace wirelap::portable
