#pragma once

// Small operations among the victims, the even ranks, while the odd ranks flood each other.

#include <wirelap/suites/patterns/ping_pong.hpp>
#include <wirelap/suites/patterns/rig.hpp>

namespace wirelap::detail {

/// Every other rank, as a network of their own for the portable collectives, one at a time.
template <Messaging Net>
class Half {
 public:
  using TransportType = typename Net::TransportType;

  explicit Half(Net& net) : net_(net), first_(net.rank() % 2) {}

  [[nodiscard]] int rank() const { return net_.rank() / 2; }
  [[nodiscard]] int size() const { return (net_.size() + 1 - first_) / 2; }
  [[nodiscard]] int in_job(int member) const { return 2 * member + first_; }
  [[nodiscard]] TransportType& transport() const { return net_.transport(); }
  static int next_collective_tag() { return signal_tag + 1; }

  auto send(int to, Buffer data, int tag) { return net_.send(in_job(to), data, tag); }
  auto receive(int from, Buffer data, int tag) { return net_.receive(in_job(from), data, tag); }
  auto exchange(int to, Buffer out, int from, Buffer in, int tag) {
    return net_.exchange(in_job(to), out, in_job(from), in, tag);
  }

 private:
  Net& net_;
  int first_;
};

class CongestionRig : public Kernel {
 public:
  void allocate() override;
  void fill(std::uint64_t pass, bool to_check) override;
  std::optional<std::string> check() override;

 protected:
  enum class Load : unsigned char { none, incast, alltoall };
  /// Messages that each aggressor keeps in flight to each of its targets, before they confer.
  static constexpr int burst = 4;

  CongestionRig(Backend& backend, const Case& planned);

  [[nodiscard]] bool targets(int from, int to) const {
    return from != to && (load_ == Load::alltoall || to == 0);
  }
  [[nodiscard]] Buffer inbox(int from, int message) const {
    return in_.block(from * burst + message, out_.size);
  }

  Backend& backend_;
  CaseKey key_;
  Load load_;
  int rank_;
  bool victim_;
  bool reduces_;
  int partner_ = Site::nobody;  ///< A victim's, for the ping-pong.
  Buffer out_, in_, scratch_;

 private:
  void expect(Expectation& expected) const;
  std::size_t load_bytes_;
  Payload payload_;
  std::shared_ptr<Memory> memory_;
};

template <Transport T>
class Congestion final : public OnNetwork<T, CongestionRig> {
  using Base = OnNetwork<T, CongestionRig>;
  using Base::net_, Base::out_, Base::in_, Base::scratch_, Base::burst;
  static constexpr int notice_tag = signal_tag + 2;

 public:
  Congestion(BackendOf<T>& backend, const Case& planned)
      : Base(backend, planned),
        half_(net_),
        window_(net_, 2 * burst * static_cast<std::size_t>(half_.size())),
        stop_(net_) {}

  Timing run(std::size_t iterations, std::span<double> laps) override {
    adopt_mode(net_, this->key_);
    line_up(net_);
    const bool loaded = this->load_ != Base::Load::none;
    Timing timing;
    if (this->victim_) {
      net_.run(suffer(iterations, laps, loaded, timing));
    } else if (loaded) {
      // The load is the same whatever the victims' mode.
      net_.set_mode(Mode::nonblocking);
      net_.run(flood());
    }
    return timing;
  }

 private:
  Task suffer(std::size_t count, std::span<double> laps, bool loaded, Timing& timing) {
    const bool speaks = loaded && half_.rank() == 0;
    if (speaks) co_await net_.receive(1, no_data, notice_tag);
    co_await portable::run(half_, op::Barrier{});
    const int partner = this->partner_;
    if (this->reduces_) {
      const op::Allreduce sum{out_, in_, ElementType::float64};
      Stopwatch watch(net_, 1, laps);
      for (std::size_t call = 0; call < count; ++call) {
        co_await portable::run(half_, sum, scratch_);
        watch.lap(call);
      }
      timing = watch.stop(count);
    } else if (partner != Site::nobody) {
      const PlainBall ball{op::Send{partner, out_}, op::Receive{partner, in_}};
      Task game = net_.rank() < partner ? ping(net_, window_, partner, ball, count, laps, timing)
                                        : pong(net_, window_, partner, ball, count);
      co_await game;
    }
    co_await portable::run(half_, op::Barrier{});
    if (speaks) co_await net_.send(1, no_data, notice_tag);
  }

  /// Rank 1 tells the victims when the flood is under way, and the others when they are done.
  Task flood() {
    const bool speaks = half_.rank() == 0;
    const op::Bcast done{scratch_.first(1), 0};
    if (speaks) stop_.post(op::Receive{0, no_data, notice_tag});
    for (bool first = true; first || done.data.data[0] == std::byte{0}; first = false) {
      post_burst();
      co_await window_.wait();
      if (speaks && first) co_await net_.send(0, no_data, notice_tag);
      done.data.data[0] = std::byte{speaks && stop_.done()};
      co_await portable::run(half_, done);
    }
    co_await stop_.wait();
  }

  void post_burst() {
    const int self = half_.rank();
    for (int step = 1; step < half_.size(); ++step) {
      const int to = detail::ahead(half_, step);
      const int from = detail::behind(half_, step);
      for (int message = 0; message < burst; ++message) {
        if (this->targets(from, self))
          window_.post(op::Receive{half_.in_job(from), this->inbox(from, message)});
        if (this->targets(self, to)) window_.post(op::Send{half_.in_job(to), out_});
      }
    }
  }

  Half<Network<T>> half_;
  Window<Network<T>> window_;
  Window<Network<T>> stop_;
};

}  // namespace wirelap::detail
