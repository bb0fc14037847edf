#include <wirelap/ofi/transport.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

/// Small messages and delivery-complete RMA with one peer, straight on libfabric.
class Wire {
 public:
  Wire(const ofi::Transport& transport, const Site& site, std::size_t depth)
      : endpoint_(transport.endpoint().endpoint.get()),
        queue_(transport.endpoint().queue.get()),
        address_(transport.endpoint().addresses[static_cast<std::size_t>(site.peer)]),
        peer_(site.peer),
        contexts_(2 * depth + 1) {}

  void send(Buffer data, std::uint64_t tag = payload_tag) {
    retry([&] { return fi_tinject(endpoint_, data.data, data.size, address_, tag); });
  }
  void post_receive(Buffer data, std::uint64_t tag = payload_tag) {
    void* context = next_context();
    retry([&] {
      return fi_trecv(endpoint_, data.data, data.size, data.registration, FI_ADDR_UNSPEC, tag, 0,
                      context);
    });
  }
  void post_transfer(bool put, const Slot& slot) {
    const auto& region = ofi::detail::SharedRegion::peer(slot.remote.region, peer_);
    Buffer local = put ? slot.out : slot.in;
    const iovec piece{local.data, local.size};
    const fi_rma_iov remote{region.address + slot.remote.offset, local.size, region.key};
    const fi_msg_rma message{&piece, &local.registration, 1, address_, &remote,
                             1,      next_context(),      0};
    retry([&] {
      return put ? fi_writemsg(endpoint_, &message, FI_DELIVERY_COMPLETE | FI_COMPLETION)
                 : fi_readmsg(endpoint_, &message, FI_COMPLETION);
    });
  }
  void drain() {
    while (completed_ < posted_) poll();
    completed_ = posted_ = 0;
  }

  /// Waits for `count` completions: those of the older of two posted windows. The newer one cannot
  /// complete yet, since the peer has not been asked to send it.
  void await(std::size_t count) {
    while (completed_ < count) poll();
    completed_ -= count;
  }
  void use_contexts_from(std::size_t first) { posted_ = first; }

  // These tags do not collide with the transport's own.
  static constexpr std::uint64_t payload_tag = 1ULL << 40;
  static constexpr std::uint64_t ready_tag = payload_tag + 1;

 private:
  void* next_context() { return &contexts_[posted_++]; }
  void poll() {
    const ssize_t count = fi_cq_read(queue_, entries_.data(), entries_.size());
    if (count > 0) {
      completed_ += static_cast<std::size_t>(count);
    } else if (count != -FI_EAGAIN) {
      ofi::detail::check(count, "fi_cq_read");
    }
  }
  void retry(auto post) {
    ssize_t code = 0;
    while ((code = post()) == -FI_EAGAIN) poll();
    ofi::detail::check(code, "a hand-written post");
  }

  fid_ep* endpoint_;
  fid_cq* queue_;
  fi_addr_t address_;
  int peer_;
  std::vector<fi_context2> contexts_;
  std::size_t posted_ = 0;
  std::size_t completed_ = 0;
  std::array<fi_cq_tagged_entry, 16> entries_{};
};

class OfiLoops final : public HandPattern<ofi::Transport> {
  using HandPattern::HandPattern;

  Reading loop(std::size_t count) override {
    Wire wire(net_.transport(), site_, slots_.size());
    if (key_.op != "send") return one_sided(wire, count);
    return key_.test == "latency" ? ping_pong(wire, count) : flood(wire, count);
  }

  Reading ping_pong(Wire& wire, std::size_t rounds) {
    const Slot slot = slots_[0];
    if (!leads_) {
      wire.post_receive(slot.in);
      wire.send({}, Wire::ready_tag);
      for (std::size_t left = rounds; left-- > 0;) {
        wire.drain();
        if (left > 0) wire.post_receive(slot.in);
        wire.send(slot.out);
      }
      return {};
    }
    wire.post_receive(slot.in.first(0), Wire::ready_tag);
    wire.drain();
    return timed(2 * static_cast<double>(rounds), [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        wire.post_receive(slot.in);
        wire.send(slot.out);
        wire.drain();
      }
    });
  }

  Reading flood(Wire& wire, std::size_t count) {
    const std::size_t windows = count / slots_.size();
    const Buffer empty = slots_[0].out.first(0);
    if (site_.target) {
      const auto post_window = [&](std::size_t window) {
        wire.use_contexts_from(window % 2 * slots_.size());
        for (const Slot& slot : slots_) wire.post_receive(slot.in);
      };
      post_window(0);
      for (std::size_t window = 0; window < windows; ++window) {
        wire.send(empty, Wire::ready_tag);
        if (window + 1 < windows) post_window(window + 1);
        wire.await(slots_.size());
      }
      wire.send(empty, Wire::ready_tag);
      return {};
    }
    wire.post_receive(empty, Wire::ready_tag);
    wire.drain();
    return timed(static_cast<double>(count), [&] {
      for (std::size_t window = 0; window < windows; ++window) {
        wire.post_receive(empty, Wire::ready_tag);
        for (const Slot& slot : slots_) wire.send(slot.out);
        wire.drain();
      }
    });
  }

  Reading one_sided(Wire& wire, std::size_t count) {
    const bool put = key_.op == "put";
    const bool blocking = net_.blocking();
    return timed(static_cast<double>(count), [&] {
      for (std::size_t window = 0; window < count / slots_.size(); ++window) {
        for (const Slot& slot : slots_) {
          wire.post_transfer(put, slot);
          if (blocking) wire.drain();
        }
        wire.drain();
      }
    });
  }
};

const Loops ofi_loops("ofi:shm", add_pair_loops<ofi::Transport, OfiLoops>);

}  // namespace
}  // namespace wirelap::overhead
