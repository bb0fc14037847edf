#pragma once

// The portable collectives' bandwidth-optimal building blocks: each moves every byte once, in P - 1
// steps. A function that takes a channel leaves `Channel::finish` to its caller.

#include <wirelap/coro/task.hpp>
#include <wirelap/portable/channel.hpp>
#include <wirelap/portable/parts.hpp>

namespace wirelap::detail {

template <Messaging Net>
int ahead(const Net& net, int distance) {
  return (net.rank() + distance) % net.size();
}

template <Messaging Net>
int behind(const Net& net, int distance) {
  return (net.rank() - distance + net.size()) % net.size();
}

/// Whether blocks of `all_blocks` bytes in all are passed through scratch memory, in log P rounds.
template <Messaging Net>
bool goes_along_tree(const Net& net, std::size_t all_blocks) {
  return net.size() > 3 && tree_scratch(all_blocks) == all_blocks &&
         all_blocks <= net.transport().limits().message;
}

template <Messaging Net, class Parts>
Task scatter_directly(Channel<Net>& channel, Parts out, Buffer in, int root) {
  const Net& net = channel.net;
  if (net.rank() != root) {
    co_await channel.receive(root, in);
    co_return;
  }
  for (int step = 1; step < net.size(); ++step) {
    co_await channel.send(ahead(net, step), out[ahead(net, step)]);
  }
  copy_memory(in, out[root]);
}

template <Messaging Net, class Parts>
Task gather_directly(Channel<Net>& channel, Buffer out, Parts in, int root) {
  const Net& net = channel.net;
  if (net.rank() != root) {
    co_await channel.send(root, out);
    co_return;
  }
  copy_memory(in[root], out);
  for (int step = 1; step < net.size(); ++step) {
    co_await channel.receive(ahead(net, step), in[ahead(net, step)]);
  }
}

/// Each rank starts with its own part, and ends with all parts. The rank `full`, if given, has them
/// all already, so nothing is sent to it.
template <Messaging Net, class Parts>
Task ring_allgather(Channel<Net>& channel, Parts parts, int full = -1) {
  const Net& net = channel.net;
  const int next = ahead(net, 1);
  const int previous = behind(net, 1);
  for (int step = 0; step + 1 < net.size(); ++step) {
    const Buffer out = parts[behind(net, step)];
    const Buffer in = parts[behind(net, step + 1)];
    if (net.rank() == full) {
      co_await channel.send(next, out);
    } else if (next == full) {
      co_await channel.receive(previous, in);
    } else {
      co_await channel.exchange(next, out, previous, in);
    }
  }
}

template <Messaging Net, class Parts>
Task exchange_with_each(Net& net, Parts out, Parts in) {
  Channel channel(net);
  copy_memory(in[net.rank()], out[net.rank()]);
  for (int step = 1; step < net.size(); ++step) {
    const int to = ahead(net, step);
    const int from = behind(net, step);
    co_await channel.exchange(to, out[to], from, in[from]);
  }
  co_await channel.finish();
}

/// Exchanges with each neighbour on `grid` in turn. With `own_blocks`, `out` holds a block for each
/// neighbour, and otherwise one block for all.
template <Messaging Net>
Task exchange_on_grid(Net& net, Buffer out, Buffer in, const Torus* grid, bool own_blocks) {
  Channel channel(net);
  const std::span<const int> neighbors = grid->neighbors();
  for (std::size_t to = 0; to < neighbors.size(); ++to) {
    const std::size_t bytes = in.size / neighbors.size();
    const std::size_t from = grid->opposite(to);
    const Buffer sent = own_blocks ? out.slice(to * bytes, bytes) : out;
    co_await channel.exchange(neighbors[to], sent, neighbors[from], in.slice(from * bytes, bytes));
  }
  co_await channel.finish();
}

/// Reduces every rank's part for this rank into `result`, which may be that part of `out`.
template <Messaging Net>
Task reduce_own_part(Channel<Net>& channel, EvenParts out, Buffer result, Buffer given,
                     ElementType type, ReduceOp how) {
  Net& net = channel.net;
  const Scratch scratch(net, given, result.size, result);
  Buffer so_far = out[net.rank()];
  for (int step = 1; step < net.size(); ++step) {
    // The first part goes straight to the result if it can, which keeps the scratch out of the
    // caches.
    const Buffer in = so_far.data == result.data ? scratch.buffer() : result;
    co_await channel.exchange(ahead(net, step), out[ahead(net, step)], behind(net, step), in);
    combine(result, result, in.data == result.data ? so_far : in, type, how);
    so_far = result;
  }
  copy_memory(result, so_far);
}

/// Combines `so_far`, which may still be being sent, with `received`, for recursive doubling.
/// Returns the result: `op.in`, or scratch while a send is unfinished.
template <Messaging Net>
const Buffer& combined(Channel<Net>& channel, const auto& op, const Buffer& so_far,
                       const Buffer& received) {
  const Buffer& result = channel.writable(op.in);
  combine(result, so_far, received, op.type, op.how);
  return result;
}

}  // namespace wirelap::detail
