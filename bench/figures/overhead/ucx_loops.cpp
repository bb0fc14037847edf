#include <wirelap/ucx/transport.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

using ucx::detail::ucp;

/// Small messages and RMA with one peer, straight on UCP. It checks neither lengths nor the status
/// of completions, and passes no registrations.
class Link {
 public:
  Link(ucx::detail::Worker& worker, int peer)
      : worker_(worker.get()), endpoint_(worker.endpoint(peer)) {
    sending_.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    sending_.user_data = &pending_;
    receiving_ = sending_;
    sending_.cb.send = [](void* request, ucs_status_t, void* count) { done(request, count); };
    receiving_.cb.recv = [](void* request, ucs_status_t, const ucp_tag_recv_info_t*, void* count) {
      done(request, count);
    };
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  void send(Buffer data, ucp_tag_t tag = payload_tag) {
    count(ucp.tag_send_nbx(endpoint_, data.data, data.size, tag, &sending_));
  }
  void receive(Buffer data, ucp_tag_t tag = payload_tag) {
    count(ucp.tag_recv_nbx(worker_, data.data, data.size, tag, ~ucp_tag_t{0}, &receiving_));
  }
  void put(Buffer data, std::uint64_t address, ucp_rkey_h key) {
    count(ucp.put_nbx(endpoint_, data.data, data.size, address, key, &sending_));
  }
  void get(Buffer data, std::uint64_t address, ucp_rkey_h key) {
    count(ucp.get_nbx(endpoint_, data.data, data.size, address, key, &sending_));
  }
  void flush() { count(ucp.ep_flush_nbx(endpoint_, &sending_)); }
  void drain() {
    while (pending_ != 0) ucp.worker_progress(worker_);
  }

  // These tags do not collide with the transport's own.
  static constexpr ucp_tag_t payload_tag = 1U << 30;
  static constexpr ucp_tag_t ready_tag = payload_tag + 1;

 private:
  static void done(void* request, void* count) {
    --*static_cast<std::size_t*>(count);
    ucp.request_free(request);
  }
  void count(ucs_status_ptr_t request) {
    if (request == nullptr) return;
    if (UCS_PTR_IS_ERR(request))
      ucx::detail::fail(UCS_PTR_RAW_STATUS(request), "a hand-written call");
    ++pending_;
  }

  ucp_worker_h worker_;
  ucp_ep_h endpoint_;
  std::size_t pending_ = 0;
  ucp_request_param_t sending_{};
  ucp_request_param_t receiving_{};
};

class UcxLoops final : public HandPattern<ucx::Transport> {
  using HandPattern::HandPattern;

  Reading loop(std::size_t count) override {
    Link link(net_.transport().worker(), site_.peer);
    if (key_.op != "send") return one_sided(link, count);
    return key_.test == "latency" ? ping_pong(link, count) : flood(link, count);
  }

  static void signal(Link& link) {
    link.send({}, Link::ready_tag);
    link.drain();
  }
  static void await_signal(Link& link) {
    link.receive({}, Link::ready_tag);
    link.drain();
  }

  Reading ping_pong(Link& link, std::size_t rounds) {
    const Slot slot = slots_[0];
    if (!leads_) {
      signal(link);
      for (std::size_t round = 0; round < rounds; ++round) {
        link.receive(slot.in);
        link.drain();
        link.send(slot.out);
      }
      link.drain();
      return {};
    }
    await_signal(link);
    return timed(2 * static_cast<double>(rounds), [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        link.send(slot.out);
        link.receive(slot.in);
        link.drain();
      }
    });
  }

  /// Calls `post` for each slot of a window, and waits for each or for all, as the mode says.
  template <class Post>
  void each_slot(Link& link, Post post) {
    if (net_.blocking()) {
      for (const Slot& slot : slots_) {
        post(slot);
        link.drain();
      }
    } else {
      for (const Slot& slot : slots_) post(slot);
      link.drain();
    }
  }

  Reading flood(Link& link, std::size_t count) {
    const std::size_t windows = count / slots_.size();
    if (site_.target) {
      signal(link);
      for (std::size_t window = 0; window < windows; ++window) {
        each_slot(link, [&](const Slot& slot) { link.receive(slot.in); });
        signal(link);
      }
      return {};
    }
    await_signal(link);
    return timed(static_cast<double>(count), [&] {
      for (std::size_t window = 0; window < windows; ++window) {
        each_slot(link, [&](const Slot& slot) { link.send(slot.out); });
        await_signal(link);
      }
    });
  }

  Reading one_sided(Link& link, std::size_t count) {
    const auto peer = ucx::detail::SharedRegion::peer(slots_[0].remote.region, site_.peer);
    const auto put = [&](const Slot& slot) {
      link.put(slot.out, peer.address + slot.remote.offset, peer.key);
    };
    const auto get = [&](const Slot& slot) {
      link.get(slot.in, peer.address + slot.remote.offset, peer.key);
    };
    const auto repeat = [&](auto window) {
      return timed(static_cast<double>(count), [&] {
        for (std::size_t left = count / slots_.size(); left > 0; --left) window();
      });
    };
    const Slot only = slots_[0];
    const auto put_and_flush = [&](const Slot& slot) {
      put(slot);
      link.flush();
    };
    if (key_.test == "latency") {
      if (key_.op == "get") return repeat([&] { get(only), link.drain(); });
      return repeat([&] { put_and_flush(only), link.drain(); });
    }
    if (key_.op == "get") return repeat([&] { each_slot(link, get); });
    if (net_.blocking()) return repeat([&] { each_slot(link, put_and_flush); });
    return repeat([&] {
      for (const Slot& slot : slots_) put(slot);
      link.flush();
      link.drain();
    });
  }
};

const Loops ucx_loops("ucx", add_pair_loops<ucx::Transport, UcxLoops>);

}  // namespace
}  // namespace wirelap::overhead
