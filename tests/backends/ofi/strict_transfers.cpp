// The checking layer's hot side: every post and every completion.

#include <rdma/fi_atomic.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "strict_state.hpp"

namespace wirelap::test::strict {
namespace {

constexpr unsigned char scribble = 0xc5;

fi_ops_tagged tagged_ops;
fi_ops_rma rma_ops;
fi_ops_atomic atomic_ops;
fi_ops_cq queue_ops;

std::span<unsigned char> context_bytes(void* context) {
  return {static_cast<unsigned char*>(context), sizeof(fi_context2)};
}

void check_memory(const iovec& piece, void* descriptor, std::uint64_t access) {
  state->require(descriptor != nullptr || !imitation::is_device(piece.iov_base),
                 "device memory has no descriptor");
  if (descriptor == nullptr)
    return state->require(!state->demands(FI_MR_LOCAL), "local memory has no descriptor");
  auto* memory = static_cast<Registered*>(descriptor);
  if (!state->registrations.contains(memory))
    return state->require(false, "a descriptor is not a live one");
  const auto* start = static_cast<const std::byte*>(piece.iov_base);
  state->require(start >= memory->start && start + piece.iov_len <= memory->start + memory->bytes,
                 "a buffer lies outside its registration");
  state->require(memory->enabled, "memory was used before it was enabled");
  state->require((memory->access & access) != 0, "a registration lacks the access");
}

void check_tag(std::uint64_t tag) {
  state->require(state->profile.tag_bits == 64 || tag >> state->profile.tag_bits == 0,
                 "a tag is too long");
}

std::uint64_t real_key(std::uint64_t key) {
  if (!state->demands(FI_MR_RAW)) return key ^ (state->demands(FI_MR_PROV_KEY) ? key_disguise : 0);
  state->require(state->mapped_keys.contains(key), "a raw key was not mapped");
  return state->mapped_keys.contains(key) ? state->mapped_keys.at(key) : key;
}

/// Counts a post. Every seventh gets -FI_EAGAIN, whatever the queues hold.
bool has_no_room() { return ++state->posts % 7 == 0; }

template <class Post>
ssize_t track(std::span<const iovec> pieces, void** descriptors, std::uint64_t access,
              void* context, Post post) {
  const bool receives = access == FI_RECV;
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    check_memory(pieces[index], descriptors[index], access);
    bytes += pieces[index].iov_len;
  }
  state->require(bytes <= state->profile.message, "a message is too large");
  state->require(context != nullptr && !state->in_flight.contains(context),
                 "a context is missing or in use");
  const auto alike = [&](const auto& operation) { return operation.second == receives; };
  state->require(
      state->in_flight.size() < state->profile.queue ||
          std::cmp_less(std::ranges::count_if(state->in_flight, alike), state->profile.queue),
      "a queue was overrun");
  if (has_no_room()) return -FI_EAGAIN;
  const ssize_t code = post();
  if (code != 0 || context == nullptr) return code;
  state->in_flight[context] = receives;
  std::ranges::fill(context_bytes(context), scribble);
  return 0;
}

template <class Post>
ssize_t track_inject(const void* data, std::size_t bytes, Post post) {
  state->require(!imitation::is_device(data), "device memory was injected");
  state->require(state->profile.inject > 0 && bytes <= state->profile.inject,
                 "too much was injected");
  return has_no_room() ? -FI_EAGAIN : post();
}

/// Returns `pieces` with device addresses translated to host ones, for the real provider.
std::vector<iovec> on_host(const iovec* pieces, std::size_t count) {
  std::vector<iovec> own(pieces, pieces + count);
  for (iovec& piece : own) piece.iov_base = imitation::host_view(piece.iov_base);
  return own;
}

ssize_t send_vector(fid_ep* ep, const iovec* pieces, void** descriptors, std::size_t count,
                    fi_addr_t to, std::uint64_t tag, void* context) {
  check_tag(tag);
  return track({pieces, count}, descriptors, FI_SEND, context, [&] {
    return tagged_ops.sendv(ep, on_host(pieces, count).data(), nullptr, count, to, tag, context);
  });
}

// Without FI_DIRECTED_RECV the source is silently ignored.
ssize_t receive_vector(fid_ep* ep, const iovec* pieces, void** descriptors, std::size_t count,
                       fi_addr_t /*from*/, std::uint64_t tag, std::uint64_t ignore, void* context) {
  check_tag(tag | ignore);
  return track({pieces, count}, descriptors, FI_RECV, context, [&] {
    return tagged_ops.recvv(ep, on_host(pieces, count).data(), nullptr, count, FI_ADDR_UNSPEC, tag,
                            ignore, context);
  });
}

template <std::uint64_t Access>
ssize_t transfer(fid_ep* ep, const fi_msg_rma* message, std::uint64_t flags) {
  state->require((flags & FI_COMPLETION) != 0, "no completion was asked for");
  fi_rma_iov remote = *message->rma_iov;
  remote.key = real_key(remote.key);
  remote.addr = imitation::host_view(remote.addr);
  const std::vector<iovec> local = on_host(message->msg_iov, message->iov_count);
  fi_msg_rma own = *message;
  own.msg_iov = local.data();
  own.desc = nullptr;
  own.rma_iov = &remote;
  if (state->profile.delivery != DeliveryLevel::honoured)
    flags &= ~(FI_DELIVERY_COMPLETE | FI_TRANSMIT_COMPLETE);
  return track({message->msg_iov, own.iov_count}, message->desc, Access, own.context, [&] {
    return (Access == FI_WRITE ? rma_ops.writemsg : rma_ops.readmsg)(ep, &own, flags);
  });
}

/// An atomic takes only a few elements, as on a real NIC.
constexpr std::size_t most_elements = 100;

iovec bytes_of(const fi_ioc& piece, fi_datatype type) {
  return {piece.addr, piece.count * (type == FI_INT32 || type == FI_FLOAT ? 4 : 8)};
}

template <class Post>
ssize_t track_atomic(const fi_msg_atomic& message, std::uint64_t flags, Post post) {
  state->require((flags & FI_COMPLETION) != 0, "no completion was asked for");
  state->require(message.msg_iov->count <= most_elements, "an atomic has too many elements");
  fi_rma_ioc remote = *message.rma_iov;
  remote.key = real_key(remote.key);
  fi_msg_atomic own = message;
  own.desc = nullptr;
  own.rma_iov = &remote;
  const iovec operand = bytes_of(*own.msg_iov, own.datatype);
  return track({&operand, 1}, message.desc, FI_WRITE, own.context, [&] { return post(&own); });
}

void watch_atomics(fid_ep& endpoint) {
  fi_ops_atomic& atomic = patch(endpoint.atomic, atomic_ops);
  atomic.writevalid = atomic.readwritevalid =
      atomic.compwritevalid = [](fid_ep*, fi_datatype, fi_op, std::size_t* count) {
        *count = most_elements;
        return 0;
      };
  atomic.writemsg = [](fid_ep* ep, const fi_msg_atomic* message, std::uint64_t flags) {
    return track_atomic(*message, flags,
                        [&](auto own) { return atomic_ops.writemsg(ep, own, flags); });
  };
  atomic.readwritemsg = [](fid_ep* ep, const fi_msg_atomic* message, fi_ioc* result,
                           void** descriptor, std::size_t count, std::uint64_t flags) {
    check_memory(bytes_of(*result, message->datatype), *descriptor, FI_READ);
    return track_atomic(*message, flags, [&](auto own) {
      return atomic_ops.readwritemsg(ep, own, result, nullptr, count, flags);
    });
  };
  atomic.compwritemsg = [](fid_ep* ep, const fi_msg_atomic* message, const fi_ioc* compare,
                           void** compare_descriptor, std::size_t, fi_ioc* result,
                           void** descriptor, std::size_t, std::uint64_t flags) {
    check_memory(bytes_of(*compare, message->datatype), *compare_descriptor, FI_WRITE);
    check_memory(bytes_of(*result, message->datatype), *descriptor, FI_READ);
    return track_atomic(*message, flags, [&](auto own) {
      return atomic_ops.compwritemsg(ep, own, compare, nullptr, 1, result, nullptr, 1, flags);
    });
  };
}

ssize_t read_queue(fid_cq* queue, void* entries, std::size_t count) {
  std::optional<int>& until_error = state->profile.completions_until_error;
  if (until_error && *until_error <= 0) return -FI_EAVAIL;
  const ssize_t found = queue_ops.read(queue, entries, count);
  const std::span completed(static_cast<fi_cq_tagged_entry*>(entries),
                            static_cast<std::size_t>(std::max<ssize_t>(found, 0)));
  std::ranges::reverse(completed);
  for (const fi_cq_tagged_entry& entry : completed) {
    if (state->in_flight.erase(entry.op_context) == 0) continue;
    state->require(
        std::ranges::count(context_bytes(entry.op_context), scribble) == sizeof(fi_context2),
        "a context was touched before its completion");
    if (until_error) --*until_error;
  }
  return found;
}

}  // namespace

void watch_transfers(fid_ep& endpoint) {
  fi_ops_tagged& tagged = patch(endpoint.tagged, tagged_ops);
  tagged.sendv = send_vector;
  tagged.recvv = receive_vector;
  tagged.send = [](fid_ep* ep, const void* data, std::size_t bytes, void* descriptor, fi_addr_t to,
                   std::uint64_t tag, void* context) {
    const iovec piece{const_cast<void*>(data), bytes};
    return send_vector(ep, &piece, &descriptor, 1, to, tag, context);
  };
  tagged.recv = [](fid_ep* ep, void* data, std::size_t bytes, void* descriptor, fi_addr_t from,
                   std::uint64_t tag, std::uint64_t ignore, void* context) {
    const iovec piece{data, bytes};
    return receive_vector(ep, &piece, &descriptor, 1, from, tag, ignore, context);
  };
  tagged.inject = [](fid_ep* ep, const void* data, std::size_t bytes, fi_addr_t to,
                     std::uint64_t tag) {
    check_tag(tag);
    return track_inject(data, bytes, [&] {
      return tagged_ops.inject(ep, imitation::host_view(data), bytes, to, tag);
    });
  };

  fi_ops_rma& rma = patch(endpoint.rma, rma_ops);
  rma.writemsg = transfer<FI_WRITE>;
  rma.inject = [](fid_ep* ep, const void* data, std::size_t bytes, fi_addr_t to,
                  std::uint64_t address, std::uint64_t key) {
    return track_inject(data, bytes, [&] {
      return rma_ops.inject(ep, imitation::host_view(data), bytes, to,
                            imitation::host_view(address), real_key(key));
    });
  };
  rma.readmsg = transfer<FI_READ>;
  if (endpoint.atomic != nullptr) watch_atomics(endpoint);
}

void watch_completions(fid_cq& queue) {
  fi_ops_cq& operations = patch(queue.ops, queue_ops);
  operations.read = read_queue;
  operations.readerr = [](fid_cq* own, fi_cq_err_entry* entry, std::uint64_t flags) -> ssize_t {
    state->require(entry->err_data_size == 0 && entry->err_data == nullptr,
                   "an error entry was not zeroed");
    if (!state->profile.completions_until_error) return queue_ops.readerr(own, entry, flags);
    entry->err = FI_ETIMEDOUT;
    entry->prov_errno = FI_ETIMEDOUT;
    return 1;
  };
}

}  // namespace wirelap::test::strict
