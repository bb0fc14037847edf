#pragma once

// Bulk-synchronous supersteps with BSPlib's semantics, over any transport.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>
#include <wirelap/suites/line_up.hpp>

namespace wirelap::bsp {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// The BSP calls that need no communication; `Process` adds `sync`. A misuse throws `Error`, either
/// from the call itself or from `sync` on the rank that detects it.
class Superstep {
 public:
  Superstep(int rank, int ranks);

  /// Registers `area` for puts and gets, from the next sync on. Collective: all ranks register in
  /// the same order, but their areas may differ in size.
  void push_reg(Bytes area);
  /// Removes the latest registration at `base`, from the next sync on. Collective.
  void pop_reg(const void* base);

  /// Copies `source` now, and writes it at the end of the next sync, `offset` bytes into the area
  /// that `rank` registered when this rank registered `base`.
  void put(int rank, ConstBytes source, const void* base, std::size_t offset);
  /// Reads from `rank`'s area at the start of the next sync, and writes `destination` before any
  /// put lands. `base` and `offset` are as for `put`.
  void get(int rank, const void* base, std::size_t offset, Bytes destination);

  /// Sets the size of tags from the next sync on, and returns the size set before. Collective.
  std::size_t set_tagsize(std::size_t bytes);
  /// Copies the tag and the payload now. The message is in `rank`'s queue for the next superstep.
  void send(int rank, ConstBytes tag, ConstBytes payload);

  struct QueueSize {
    std::size_t messages = 0;
    std::size_t payload_bytes = 0;
  };
  [[nodiscard]] QueueSize qsize() const { return {queue_.size() - moved_, queued_bytes_}; }
  /// Copies the first message's tag, and returns its payload's size, or nothing if none is queued.
  std::optional<std::size_t> get_tag(Bytes tag) const;
  /// Copies as much of the first message as fits, and removes it.
  void move(Bytes destination);

 protected:
  /// A growing byte buffer that keeps its capacity when it is cleared.
  class Stream {
   public:
    [[nodiscard]] const std::byte* data() const { return room_.data(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    void clear() { size_ = 0; }
    [[gnu::always_inline]] void append(ConstBytes bytes) {
      if (bytes.empty()) return;
      if (size_ + bytes.size() > room_.size()) [[unlikely]] {
        room_.resize(2 * (size_ + bytes.size()));
      }
      std::memcpy(room_.data() + std::exchange(size_, size_ + bytes.size()), bytes.data(),
                  bytes.size());
    }

   private:
    std::vector<std::byte> room_;
    std::size_t size_ = 0;
  };

  /// A superstep's traffic with one rank. Each way has a stream of requests and one of replies.
  struct Peer {
    Stream out, in;
    Stream replies_out, replies_in;
    std::vector<Bytes> gets;
  };

  [[nodiscard]] bool has_requests() const { return has_requests_; }
  /// A summary of this superstep's collective calls, which must be the same on all ranks.
  [[nodiscard]] std::uint64_t collective_calls() const;
  void check_collective_calls(int rank, std::uint64_t theirs) const;
  void begin_sync();
  void answer_gets();
  void deliver();

  std::vector<Peer> peers_;

 private:
  struct Entry;
  struct Message {
    ConstBytes tag, payload;
  };
  struct Change {
    Bytes area;
    bool pushes;
  };

  void append(int rank, Entry entry, ConstBytes first, ConstBytes second = {});
  [[nodiscard]] std::uint32_t area_at(const void* base) const;
  [[nodiscard]] Bytes area_of(const Entry& entry, int from) const;
  template <class Visit>
  void for_each_entry(Visit visit);

  int rank_;
  bool has_requests_ = false;
  std::vector<Bytes> areas_;
  std::vector<Change> changes_;
  std::size_t tag_size_ = 0;
  std::size_t next_tag_size_ = 0;
  std::vector<Message> queue_;
  std::size_t moved_ = 0;
  std::size_t queued_bytes_ = 0;
};

/// One rank's BSP process. It combines a superstep's traffic for each rank into one stream.
template <Messaging Net>
class Process : public Superstep {
 public:
  /// Streams pass through `staging`, in messages of up to half its size. It must be at least 128
  /// bytes of memory from `net`'s transport, and the same size on every rank.
  Process(Net& net, Buffer staging)
      : Superstep(net.rank(), net.size()),
        net_(net),
        out_(staging.first(std::min(staging.size / 2, net.transport().limits().message))),
        in_(staging.slice(staging.size / 2, out_.size)) {}

  /// Ends the superstep on all ranks.
  Task sync() {
    const int tag = net_.next_collective_tag();
    const int ranks = net_.size();
    begin_sync();
    // In a large job it pays to learn in log P rounds that there is nothing to do.
    bool any_requests = has_requests() || ranks <= 4;
    for (int distance = 1; distance < ranks && ranks > 4; distance *= 2) {
      out_.data[0] = std::byte{any_requests};
      co_await net_.exchange(ahead(distance), out_.first(1), ahead(ranks - distance), in_.first(1),
                             tag);
      any_requests = any_requests || in_.data[0] != std::byte{0};
    }
    for (int step = 1; step < ranks && any_requests; ++step) {
      const int to = ahead(step);
      const int from = ahead(ranks - step);
      co_await exchange_streams(to, &peer(to).out, from, &peer(from).in, tag);
    }
    answer_gets();
    for (int step = 1; step < ranks && any_requests; ++step) {
      const int to = ahead(step);
      const int from = ahead(ranks - step);
      const Stream* out = peer(to).replies_out.empty() ? nullptr : &peer(to).replies_out;
      Stream* in = peer(from).gets.empty() ? nullptr : &peer(from).replies_in;
      if (out != nullptr || in != nullptr) co_await exchange_streams(to, out, from, in, tag);
    }
    deliver();
  }

 private:
  struct Header {
    std::uint64_t length;
    std::uint64_t collective_calls;
  };

  [[nodiscard]] int ahead(int distance) const { return detail::ahead(net_, distance); }
  Peer& peer(int rank) { return peers_[static_cast<std::size_t>(rank)]; }

  /// Sends `out` while it receives `in`, a message at a time. Either may be null.
  Task exchange_streams(int to, const Stream* out, int from, Stream* in, int tag) {
    const std::size_t room = out_.size - sizeof(Header);
    std::size_t sent = 0;
    while (out != nullptr || in != nullptr) {
      op::Exchange both{{to, {}, tag}, {from, in_, tag, true}};
      if (out != nullptr) {
        const Header header{out->size() - sent, collective_calls()};
        const std::size_t now = std::min<std::size_t>(header.length, room);
        std::memcpy(out_.data, &header, sizeof header);
        if (now > 0) std::memcpy(out_.data + sizeof header, out->data() + sent, now);
        both.send.data = out_.first(sizeof header + now);
        sent += now;
      }
      if (out != nullptr && in != nullptr) {
        co_await net_.perform(both);
      } else if (out != nullptr) {
        co_await net_.perform(both.send);
      } else {
        co_await net_.perform(both.receive);
      }
      if (out != nullptr && sent == out->size()) out = nullptr;
      if (in == nullptr) continue;
      Header header{};
      std::memcpy(&header, in_.data, sizeof header);
      check_collective_calls(from, header.collective_calls);
      in->append({in_.data + sizeof header, std::min<std::size_t>(header.length, room)});
      if (header.length <= room) in = nullptr;
    }
  }

  Net& net_;
  Buffer out_;
  Buffer in_;
};

}  // namespace wirelap::bsp
