#pragma once

// Collectives over tagged messages, for any number of ranks and any root. None relies on a message
// being buffered, so they are safe in blocking mode. Each comment names the algorithm and the
// scratch memory that it needs. Scratch comes from `given` if that is large enough, and otherwise
// from the network's pool.

#include <wirelap/portable/steps.hpp>

namespace wirelap::portable {

/// Dissemination. No scratch.
template <Messaging Net>
Task run(Net& net, op::Barrier /*op*/, Buffer /*given*/ = {}) {
  detail::Channel channel(net);
  const Buffer nothing;
  for (int distance = 1; distance < net.size(); distance *= 2) {
    co_await channel.exchange(detail::ahead(net, distance), nothing, detail::behind(net, distance),
                              nothing);
  }
  co_await channel.finish();
}

/// A binomial tree; when large, a scatter and a ring. No scratch.
template <Messaging Net>
Task run(Net& net, op::Bcast op, Buffer /*given*/ = {}) {
  detail::Channel channel(net);
  if (net.size() > 2 && detail::is_large(op.data.size, net.size())) {
    const detail::EvenParts parts{op.data, net.size()};
    co_await detail::scatter_directly(channel, parts, parts[net.rank()], op.root);
    co_await detail::ring_allgather(channel, parts, op.root);
    co_await channel.finish();
    co_return;
  }
  const detail::Tree tree(net.rank(), net.size(), op.root);
  if (!tree.is_root()) co_await channel.receive(tree.parent(), op.data);
  for (int distance = tree.furthest(); distance > 0; distance /= 2) {
    co_await channel.send(tree.child(distance), op.data);
  }
  co_await channel.finish();
}

/// A binomial tree; when large, a reduce-scatter and a gather. Scratch: twice `out`.
template <Messaging Net>
Task run(Net& net, op::Reduce op, Buffer given = {}) {
  detail::Channel channel(net);
  const detail::Tree tree(net.rank(), net.size(), op.root);
  const detail::Scratch scratch(net, given, 2 * op.out.size, op.out);
  const Buffer spare = scratch.buffer().block(0, op.out.size);
  const Buffer result = tree.is_root() ? op.in : scratch.buffer().block(1, op.out.size);
  if (net.size() > 2 && detail::is_large(op.out.size, net.size())) {
    const detail::EvenParts out{op.out, net.size(), size_of(op.type)};
    const detail::EvenParts results{result, net.size(), size_of(op.type)};
    co_await detail::reduce_own_part(channel, out, results[net.rank()], spare, op.type, op.how);
    co_await detail::gather_directly(channel, results[net.rank()], results, op.root);
    co_await channel.finish();
    co_return;
  }
  Buffer so_far = op.out;
  for (int distance = 1; distance < tree.size(); distance *= 2) {
    const Buffer in = so_far.data == result.data ? spare : result;
    co_await channel.receive(tree.child(distance), in);
    detail::combine(result, result, in.data == result.data ? so_far : in, op.type, op.how);
    so_far = result;
  }
  if (tree.is_root()) {
    copy_memory(op.in, so_far);
  } else {
    co_await channel.send(tree.parent(), so_far);
  }
  co_await channel.finish();
}

/// Recursive doubling; when large, a reduce-scatter and a ring. Scratch: as `out`.
template <Messaging Net>
Task run(Net& net, op::Allreduce op, Buffer given = {}) {
  detail::Channel channel(net);
  const int rank = net.rank();
  if (detail::is_large(op.out.size, net.size())) {
    const detail::EvenParts out{op.out, net.size(), size_of(op.type)};
    const detail::EvenParts results{op.in, net.size(), size_of(op.type)};
    co_await detail::reduce_own_part(channel, out, results[rank], given, op.type, op.how);
    co_await detail::ring_allgather(channel, results);
    co_await channel.finish();
    co_return;
  }
  // Each rank beyond the largest power of two hands its data to a rank below, and gets the result.
  const auto doubling = static_cast<int>(std::bit_floor(static_cast<unsigned>(net.size())));
  if (rank >= doubling) {
    co_await channel.send(rank - doubling, op.out);
    co_await channel.receive(rank - doubling, op.in);
    co_await channel.finish();
    co_return;
  }
  const bool represents_another = rank + doubling < net.size();
  const detail::Scratch scratch(net, given, op.out.size, op.out);
  const Buffer spare = scratch.buffer();
  Buffer so_far = op.out;
  if (represents_another) {
    co_await channel.receive(rank + doubling, spare);
    so_far = detail::combined(channel, op, so_far, spare);
  }
  for (int distance = 1; distance < doubling; distance *= 2) {
    co_await channel.exchange(rank ^ distance, so_far, rank ^ distance, spare);
    so_far = detail::combined(channel, op, so_far, spare);
  }
  if (represents_another) co_await channel.send(rank + doubling, so_far);
  co_await channel.finish();
  copy_memory(op.in, so_far);
}

/// A binomial tree; when large, straight from the root. Scratch: `tree_scratch` of all blocks.
template <Messaging Net>
Task run(Net& net, op::Scatter op, Buffer given = {}) {
  detail::Channel channel(net);
  const std::size_t block = op.in.size;
  if (!detail::goes_along_tree(net, block * static_cast<std::size_t>(net.size()))) {
    const detail::EvenParts out{op.out, net.size()};
    co_await detail::scatter_directly(channel, out, op.in, op.root);
    co_await channel.finish();
    co_return;
  }
  const detail::Tree tree(net.rank(), net.size(), op.root);
  const detail::Scratch scratch(net, given, block * static_cast<std::size_t>(tree.size()), op.in);
  const Buffer held = scratch.buffer();
  if (tree.is_root()) {
    detail::rotate(held, op.out, block * static_cast<std::size_t>(op.root));
  } else {
    co_await channel.receive(tree.parent(), held);
  }
  for (int distance = tree.furthest(); distance > 0; distance /= 2) {
    co_await channel.send(tree.child(distance), tree.blocks_of_child(held, distance, block));
  }
  copy_memory(op.in, held.first(block));
  co_await channel.finish();
}

/// A binomial tree; when large, straight to the root. Scratch: `tree_scratch` of all blocks.
template <Messaging Net>
Task run(Net& net, op::Gather op, Buffer given = {}) {
  detail::Channel channel(net);
  const std::size_t block = op.out.size;
  if (!detail::goes_along_tree(net, block * static_cast<std::size_t>(net.size()))) {
    const detail::EvenParts in{op.in, net.size()};
    co_await detail::gather_directly(channel, op.out, in, op.root);
    co_await channel.finish();
    co_return;
  }
  const detail::Tree tree(net.rank(), net.size(), op.root);
  const detail::Scratch scratch(net, given, block * static_cast<std::size_t>(tree.size()), op.out);
  const Buffer held = scratch.buffer();
  copy_memory(held, op.out);
  for (int distance = 1; distance < tree.size(); distance *= 2) {
    co_await channel.receive(tree.child(distance), tree.blocks_of_child(held, distance, block));
  }
  if (tree.is_root()) {
    detail::rotate(op.in, held, held.size - block * static_cast<std::size_t>(op.root));
  } else {
    co_await channel.send(tree.parent(), held);
  }
  co_await channel.finish();
}

/// Bruck's doubling; when large, a ring. Scratch: `tree_scratch` of all blocks.
template <Messaging Net>
Task run(Net& net, op::Allgather op, Buffer given = {}) {
  detail::Channel channel(net);
  const std::size_t block = op.out.size;
  if (!detail::goes_along_tree(net, op.in.size)) {
    const detail::EvenParts in{op.in, net.size()};
    copy_memory(in[net.rank()], op.out);
    co_await detail::ring_allgather(channel, in);
    co_await channel.finish();
    co_return;
  }
  const detail::Scratch scratch(net, given, op.in.size, op.in);
  const Buffer held = scratch.buffer();
  copy_memory(held, op.out);
  for (int distance = 1; distance < net.size(); distance *= 2) {
    const std::size_t have = block * static_cast<std::size_t>(distance);
    const std::size_t more = std::min(have, held.size - have);
    co_await channel.exchange(detail::behind(net, distance), held.first(more),
                              detail::ahead(net, distance), held.slice(have, more));
  }
  detail::rotate(op.in, held, held.size - block * static_cast<std::size_t>(net.rank()));
  co_await channel.finish();
}

/// An exchange with each rank in turn. No scratch.
template <Messaging Net>
Task run(Net& net, op::Alltoall op, Buffer /*given*/ = {}) {
  return detail::exchange_with_each(net, detail::EvenParts{op.out, net.size()},
                                    detail::EvenParts{op.in, net.size()});
}

/// An exchange with each rank in turn. Scratch: as `in`.
template <Messaging Net>
Task run(Net& net, op::ReduceScatter op, Buffer given = {}) {
  detail::Channel channel(net);
  const detail::EvenParts out{op.out, net.size()};
  co_await detail::reduce_own_part(channel, out, op.in, given, op.type, op.how);
  co_await channel.finish();
}

/// An exchange with each rank in turn. Scratch: as `in`.
template <Messaging Net>
Task run(Net& net, op::ReduceScatterv op, Buffer given = {}) {
  detail::Channel channel(net);
  const detail::EvenParts out{op.out, net.size(), size_of(op.type)};
  co_await detail::reduce_own_part(channel, out, op.in, given, op.type, op.how);
  co_await channel.finish();
}

/// Recursive doubling. Scratch: as `out`.
template <Messaging Net>
Task run(Net& net, op::Scan op, Buffer given = {}) {
  detail::Channel channel(net);
  const int rank = net.rank();
  const detail::Scratch scratch(net, given, op.out.size, op.out);
  const Buffer spare = scratch.buffer();
  Buffer so_far = op.out;
  for (int distance = 1; distance < net.size(); distance *= 2) {
    const bool sends = rank + distance < net.size();
    if (rank < distance) {
      if (sends) co_await channel.send(rank + distance, so_far);
      continue;
    }
    if (sends) {
      co_await channel.exchange(rank + distance, so_far, rank - distance, spare);
    } else {
      co_await channel.receive(rank - distance, spare);
    }
    so_far = detail::combined(channel, op, so_far, spare);
  }
  co_await channel.finish();
  copy_memory(op.in, so_far);
}

// In the next four, only a block's sender and receiver know its size, so each block goes straight
// to its rank. No scratch.

template <Messaging Net>
Task run(Net& net, op::Scatterv op, Buffer /*given*/ = {}) {
  detail::Channel channel(net);
  const detail::GivenParts out{op.out, op.blocks};
  co_await detail::scatter_directly(channel, out, op.in, op.root);
  co_await channel.finish();
}

template <Messaging Net>
Task run(Net& net, op::Gatherv op, Buffer /*given*/ = {}) {
  detail::Channel channel(net);
  const detail::GivenParts in{op.in, op.blocks};
  co_await detail::gather_directly(channel, op.out, in, op.root);
  co_await channel.finish();
}

template <Messaging Net>
Task run(Net& net, op::Alltoallv op, Buffer /*given*/ = {}) {
  return detail::exchange_with_each(net, detail::GivenParts{op.out, op.out_blocks},
                                    detail::GivenParts{op.in, op.in_blocks});
}

template <Messaging Net>
Task run(Net& net, op::Alltoallw op, Buffer /*given*/ = {}) {
  return run(net, op.bytes);
}

/// A ring. No scratch.
template <Messaging Net>
Task run(Net& net, op::Allgatherv op, Buffer /*given*/ = {}) {
  const detail::GivenParts in{op.in, op.blocks};
  copy_memory(in[net.rank()], op.out);
  detail::Channel channel(net);
  co_await detail::ring_allgather(channel, in);
  co_await channel.finish();
}

// The neighbourhood collectives exchange with each neighbour in turn. No scratch.

template <Messaging Net>
Task run(Net& net, op::NeighborAllgather op, Buffer /*given*/ = {}) {
  return detail::exchange_on_grid(net, op.out, op.in, op.grid, false);
}

template <Messaging Net>
Task run(Net& net, op::NeighborAlltoall op, Buffer /*given*/ = {}) {
  return detail::exchange_on_grid(net, op.out, op.in, op.grid, true);
}

}  // namespace wirelap::portable
