#pragma once

// Ping-pong of strided doubles, by each of the ways to move them.

#include <wirelap/suites/patterns/ping_pong.hpp>
#include <wirelap/suites/patterns/rig.hpp>
#include <wirelap/transport/datatype.hpp>

namespace wirelap::detail {

/// In the order of `wirelap list`.
enum class Method : unsigned char {
  contiguous,
  vector,
  structure,
  mpi_pack,
  iovec,
  pack,
  elementwise
};
inline constexpr std::array method_names{"contiguous", "vector", "struct",     "mpi-pack",
                                         "iovec",      "pack",   "elementwise"};

/// Copies by hand between a strided buffer and a contiguous one.
void pack_blocks(const Strided& shape, Buffer strided, Buffer packed);
void unpack_blocks(const Strided& shape, Buffer packed, Buffer strided);

class DatatypeRig : public Rig {
 public:
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;

 protected:
  DatatypeRig(Backend& backend, const Case& planned, Method method);

  Strided shape_;
  std::size_t packed_size_;
  Method method_;

 private:
  [[nodiscard]] Layout layout() const override;
  void expect(const Slot& slot, Expectation& expected) const override;
};

/// `pack` fills `out` before each serve, and `unpack` empties `in` after each catch.
template <class Pack, class Unpack>
struct PackedBall : PlainBall<op::Send, op::Receive> {
  const op::Send& serve(auto& /*net*/) const {
    pack();
    return out;
  }
  void caught() const { unpack(); }
  Pack pack;
  Unpack unpack;
};

/// Each double in turn.
class ElementBall {
 public:
  ElementBall(const Strided& shape, int peer, const Slot& slot)
      : shape_(shape), slot_(slot), out_{peer, {}}, in_{peer, element(slot.in, 0)} {}

  const op::Send& serve(auto& /*net*/) {
    out_.data = element(slot_.out, served_++);
    return out_;
  }
  [[nodiscard]] const op::Receive& arrival() const { return in_; }
  void caught() { in_.data = element(slot_.in, ++caught_); }

 private:
  [[nodiscard]] Buffer element(Buffer strided, std::size_t index) const {
    const std::size_t place =
        index / shape_.block % shape_.count * shape_.stride + index % shape_.block;
    return strided.slice(place * sizeof(double), sizeof(double));
  }

  Strided shape_;
  Slot slot_;
  op::Send out_;
  op::Receive in_;
  std::size_t served_ = 0;
  std::size_t caught_ = 0;
};

template <Transport T>
class DatatypePingPong final : public OnNetwork<T, DatatypeRig> {
  using Base = OnNetwork<T, DatatypeRig>;
  using Base::net_, Base::site_, Base::shape_, Base::method_;

 public:
  DatatypePingPong(BackendOf<T>& backend, const Case& planned, Method method)
      : Base(backend, planned, method), window_(net_) {}

  void allocate() override {
    Base::allocate();
    if constexpr (DatatypeTransport<T>) {
      const TypeMethod method = method_ == Method::structure ? TypeMethod::structure
                                : method_ == Method::iovec   ? TypeMethod::pieces
                                                             : TypeMethod::vector;
      if (this->idles() || method_ == Method::contiguous || method_ > Method::iovec) return;
      out_type_ = net_.transport().make_datatype(this->slots_[0].out, shape_, method);
      in_type_ = net_.transport().make_datatype(this->slots_[0].in, shape_, method);
    }
  }

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, this->key_);
    line_up(net_);
    if (this->idles()) return {};
    const int peer = site_.peer;
    const Slot& slot = this->slots_[0];
    const auto play = [&](const auto& ball, std::size_t trips = 1) {
      Timing timing = ping_pong(net_, window_, peer, this->leads_, ball, iterations * trips);
      timing.lanes[0] *= static_cast<double>(trips);
      return timing;
    };
    const auto play_packed = [&](auto pack, auto unpack) {
      const Buffer out = slot.scratch.first(this->packed_size_);
      const Buffer in = slot.scratch.slice(slot.scratch.size / 2, this->packed_size_);
      const auto pack_out = [&] { pack(out); };
      const auto unpack_in = [&] { unpack(in); };
      return play(PackedBall<decltype(pack_out), decltype(unpack_in)>{
          {{peer, out}, {peer, in}}, pack_out, unpack_in});
    };
    if constexpr (PackingTransport<T>) {
      if (method_ == Method::mpi_pack) {
        return play_packed([&](Buffer out) { net_.transport().pack(*out_type_, out); },
                           [&](Buffer in) { net_.transport().unpack(in, *in_type_); });
      }
    }
    if constexpr (DatatypeTransport<T>) {
      if (out_type_) {
        return play(PlainBall{op::SendTyped{peer, out_type_.get()},
                              op::ReceiveTyped{peer, in_type_.get()}});
      }
    }
    if (method_ == Method::pack) {
      return play_packed([&](Buffer out) { pack_blocks(shape_, slot.out, out); },
                         [&](Buffer in) { unpack_blocks(shape_, in, slot.in); });
    }
    if (method_ == Method::elementwise) {
      return play(ElementBall(shape_, peer, slot), shape_.count * shape_.block);
    }
    return play(PlainBall{op::Send{peer, slot.out}, op::Receive{peer, slot.in}});
  }

 private:
  Window<Network<T>> window_;
  std::unique_ptr<Datatype> out_type_;
  std::unique_ptr<Datatype> in_type_;
};

/// Whether `T` has what `method` takes.
template <Transport T>
constexpr bool can_move_by(Method method) {
  if (method == Method::contiguous || method > Method::iovec) return true;
  if (method == Method::mpi_pack) return PackingTransport<T>;
  if constexpr (DatatypeTransport<T>) return T::has_derived_types == (method != Method::iovec);
  return false;
}

}  // namespace wirelap::detail
