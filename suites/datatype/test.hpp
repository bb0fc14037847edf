#pragma once

// datatype: a ping-pong of strided doubles, by each of the ways to move them.
// docs/reference/tests/datatype.md has the definition.

#include <wirelap/results/facts.hpp>
#include <wirelap/suites/parts/ping_pong.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "strided_data.hpp"

namespace wirelap::detail::datatype_test {

/// A ping-pong message that calls `pack` before each send, and `unpack` after each arrival.
template <class Pack, class Unpack>
struct PackedMessage {
  [[nodiscard]] const op::Send& next_send() const {
    pack(out.data);
    return out;
  }
  [[nodiscard]] const op::Receive& receive() const { return in; }
  void on_arrival() const { unpack(in.data); }

  op::Send out;
  op::Receive in;
  Pack pack;
  Unpack unpack;
};

/// A ping-pong message that carries one double: the next of the strided data in each round trip.
class ElementMessage {
 public:
  ElementMessage(const Strided& shape, int peer, const Slot& slot)
      : shape_(shape), slot_(slot), out_{peer, {}}, in_{peer, element(slot.in, 0)} {}

  const op::Send& next_send() {
    out_.data = element(slot_.out, sent_++);
    return out_;
  }
  [[nodiscard]] const op::Receive& receive() const { return in_; }
  void on_arrival() { in_.data = element(slot_.in, ++arrived_); }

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
  std::size_t sent_ = 0;
  std::size_t arrived_ = 0;
};

/// Returns how `method` describes the strided memory to the transport, or nothing if it does not.
constexpr std::optional<TypeMethod> type_method_of(Method method) {
  if (method == Method::vector || method == Method::mpi_pack) return TypeMethod::vector;
  if (method == Method::structure) return TypeMethod::structure;
  return method == Method::iovec ? std::optional(TypeMethod::pieces) : std::nullopt;
}

template <Transport T>
constexpr bool has_method(Method method) {
  if (!type_method_of(method)) return true;
  if (method == Method::mpi_pack) return PackingTransport<T>;
  if constexpr (DatatypeTransport<T>) return T::has_derived_types == (method != Method::iovec);
  return false;
}

template <Transport T>
class StridedPingPong final : public CaseKernel {
 public:
  StridedPingPong(BackendOf<T>& backend, const Case& planned, Method method)
      : net_(backend.net()),
        key_(planned.key),
        method_(method),
        data_(backend, planned, method),
        window_(net_) {}

  void allocate() override {
    data_.allocate();
    if constexpr (DatatypeTransport<T>) {
      const std::optional<TypeMethod> typed = type_method_of(method_);
      if (!typed || data_.roles.idle()) return;
      out_type_ = net_.transport().make_datatype(data_.slots.front().out, data_.shape, *typed);
      in_type_ = net_.transport().make_datatype(data_.slots.front().in, data_.shape, *typed);
    }
  }
  [[nodiscard]] CaseTraits traits() const override {
    CaseTraits traits = data_.traits();
    if (axes::wait.of(key_) == Wait::native) facts::wait.set(traits.resolved, Waited::natively);
    return traits;
  }
  void fill(std::uint64_t seed, bool /*to_check*/) override { data_.verifier.fill(seed); }
  std::optional<std::string> check() override { return data_.verifier.check(); }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, key_);
    line_up(net_);
    if (data_.roles.idle()) return {};
    const int peer = data_.roles.site.peer;
    const Slot& slot = data_.slots.front();
    const Strided& shape = data_.shape;
    if constexpr (PackingTransport<T>) {
      if (method_ == Method::mpi_pack) {
        return time_packed(
            iterations, [&](Buffer out) { net_.transport().pack(*out_type_, out); },
            [&](Buffer in) { net_.transport().unpack(in, *in_type_); });
      }
    }
    if constexpr (DatatypeTransport<T>) {
      if (out_type_) {
        return time(iterations, FixedMessage{op::SendTyped{peer, out_type_.get()},
                                             op::ReceiveTyped{peer, in_type_.get()}});
      }
    }
    if (method_ == Method::pack) {
      return time_packed(
          iterations, [&](Buffer out) { pack_blocks(shape, slot.out, out); },
          [&](Buffer in) { unpack_blocks(shape, in, slot.in); });
    }
    if (method_ == Method::elementwise)
      return time(iterations, ElementMessage(shape, peer, slot), shape.count * shape.block);
    return time(iterations, FixedMessage{op::Send{peer, slot.out}, op::Receive{peer, slot.in}});
  }

 private:
  /// One iteration takes `trips` round trips to move the whole payload.
  Reading time(std::size_t iterations, const PingPongMessage auto& message, std::size_t trips = 1) {
    Reading reading;
    net_.run(ping_pong(net_, window_, data_.roles.site.peer, data_.roles.leads, message,
                       iterations * trips, {}, reading));
    reading.time *= static_cast<double>(trips);
    return reading;
  }

  template <class Pack, class Unpack>
  Reading time_packed(std::size_t iterations, Pack pack, Unpack unpack) {
    const int peer = data_.roles.site.peer;
    return time(iterations,
                PackedMessage<Pack, Unpack>{
                    {peer, data_.packed_out()}, {peer, data_.packed_in()}, pack, unpack});
  }

  Network<T>& net_;
  CaseKey key_;
  Method method_;
  StridedData data_;
  Window<Network<T>> window_;
  std::unique_ptr<Datatype> out_type_;
  std::unique_ptr<Datatype> in_type_;
};

struct Entry : TestEntry {
  static constexpr const char* name = "datatype";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    for (std::size_t index = 0; index < method_names.size(); ++index) {
      const auto method = static_cast<Method>(index);
      if (has_method<T>(method))
        registry.add_kernel<T, StridedPingPong<T>>(name, method_names[index], "", method);
    }
  }
};

}  // namespace wirelap::detail::datatype_test
