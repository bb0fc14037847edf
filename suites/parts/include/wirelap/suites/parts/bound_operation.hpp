#pragma once

// Before any timing, an operation is bound to each slot. The result is an object that a network can
// perform any number of times: a primitive, a portable algorithm's arguments, a persistent request
// or an epoch. A pattern is compiled for that object's type, so all portable collectives share one
// instantiation of the pattern, and so do all persistent ones.

#include <wirelap/portable/collectives.hpp>
#include <wirelap/portable/messages.hpp>
#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

/// Whether `Op::issue` returns a primitive. If not, it is a coroutine that also takes the network.
template <class Op>
concept IssuesPrimitive = requires(const Site& site, const Slot& slot) { Op::issue(site, slot); };

template <class Op>
using PrimitiveOf = decltype(Op::issue(Site{}, Slot{}));

template <class Op, class T>
concept HasPortable =
    requires(Network<T>& net, PrimitiveOf<Op> op) { portable::run(net, op, Buffer{}); };

/// A callable that returns a new `Task`, which carries the operation out on one slot.
template <Transport T>
struct SlotRecipe {
  Task operator()(Network<T>& net) const { return begin(net, *site, *slot); }
  Task (*begin)(Network<T>&, const Site&, const Slot&);
  const Site* site;
  const Slot* slot;
};

template <class Op, Transport T>
Task begin_portable(Network<T>& net, const Site& site, const Slot& slot) {
  if constexpr (IssuesPrimitive<Op>) {
    return portable::run(net, Op::issue(site, slot), slot.scratch);
  } else {
    return Op::issue(net, site, slot);
  }
}

/// A partitioned send exists only as a persistent request, so that is its native form.
template <Implementation I, class Op>
inline constexpr bool is_prepared =
    I == Implementation::persistent || (I == Implementation::native && Op::info.partitioned);

template <Implementation I, class Op, Transport T>
auto bind_to_slot([[maybe_unused]] Network<T>& net, const Site& site, const Slot& slot) {
  if constexpr (is_prepared<I, Op>) {
    return net.transport().prepare(net.for_transport(Op::issue(site, slot)));
  } else if constexpr (I == Implementation::epochs) {
    op::Epoch epoch{slot.remote.region, site.peer, {}, site.target};
    if (site.origin) epoch.access = Op::issue(site, slot);
    return epoch;
  } else if constexpr (I == Implementation::portable &&
                       (!IssuesPrimitive<Op> || HasPortable<Op, T>)) {
    return SlotRecipe<T>{&begin_portable<Op, T>, &site, &slot};
  } else if constexpr (ResolvesAhead<T, PrimitiveOf<Op>>) {
    return net.transport().resolve(net.for_transport(Op::issue(site, slot)));
  } else {
    return Op::issue(site, slot);
  }
}

/// The receiving half of a message, as an operation of its own.
template <class Op>
struct ArrivalOf {
  static constexpr OperationInfo info = Op::info;
  static auto issue(const Site& site, const Slot& slot) { return Op::arrival(site, slot); }
};

/// The functions that bind one operation in one implementation. Only a message has an `arrival`.
template <Transport T, Shape OwnShape, bool Sized, class IssueType, class ArrivalType>
struct Binder {
  using TransportType = T;
  using Issue = IssueType;
  using Arrival = ArrivalType;
  static constexpr Shape shape = OwnShape;
  static constexpr bool sized = Sized;

  Issue (*issue)(Network<T>&, const Site&, const Slot&);
  Arrival (*arrival)(Network<T>&, const Site&, const Slot&);
};

/// Holds the operation of `B`, a `Binder`, bound to each slot. Binds it again when buffers change.
template <class B>
class BoundOperation {
 public:
  BoundOperation(PatternParts& parts, const B& binder)
      : parts_(parts), net_(parts.net<typename B::TransportType>()), binder_(binder) {
    parts.on_new_buffers = [this] { bind(); };
  }

  /// Returns the operations of the first `count` slots, after moving them on to their next root
  /// (`--root rotate`) and their next buffers (`--cache cold`).
  std::span<const typename B::Issue> next_issues(std::size_t count) {
    rotate_roots(count);
    if (parts_.slots.rotates()) [[unlikely]]
      rotate_issues(count);
    return {issues_.data(), count};
  }
  /// Returns a slot's operation, without moving it on.
  [[nodiscard]] const typename B::Issue& issue(std::size_t slot = 0) const { return issues_[slot]; }

  /// Returns the receives of the first `count` slots, after moving them on to their next buffers.
  std::span<const typename B::Arrival> next_arrivals(std::size_t count) {
    if (parts_.slots.rotates()) [[unlikely]]
      rotate_arrivals(count);
    return {arrivals_.data(), count};
  }
  [[nodiscard]] const typename B::Arrival& arrival(std::size_t slot = 0) const {
    return arrivals_[slot];
  }

  void rotate_roots([[maybe_unused]] std::size_t count) {
    if constexpr (B::shape == Shape::collective) {
      for (std::size_t index = 0; parts_.roots.rotates() && index < std::min(count, issues_.size());
           ++index) {
        Slot& slot = parts_.slots.all()[index];
        slot.root = parts_.roots.next();
        issues_[index] = binder_.issue(net_, parts_.roles.site, slot);
      }
    }
  }
  /// Moves the operations of the first `count` slots on to their next buffers, for `--cache cold`.
  [[gnu::noinline]] void rotate_issues(std::size_t count) {
    for (std::size_t index = 0; index < std::min(count, issues_.size()); ++index) {
      Slot& slot = parts_.slots.all()[index];
      B::shape == Shape::message ? parts_.slots.rotate_out(slot) : parts_.slots.rotate(slot);
      issues_[index] = binder_.issue(net_, parts_.roles.site, slot);
    }
  }
  [[gnu::noinline]] void rotate_arrivals(std::size_t count) {
    for (std::size_t index = 0; index < std::min(count, arrivals_.size()); ++index) {
      Slot& slot = parts_.slots.all()[index];
      parts_.slots.rotate_in(slot);
      arrivals_[index] = binder_.arrival(net_, parts_.roles.site, slot);
    }
  }

 private:
  void bind() {
    const Roles& roles = parts_.roles;
    issues_.clear();
    arrivals_.clear();
    const bool receives = B::shape == Shape::message && roles.site.target;
    // Preparing a persistent request may wait for the peer, so both ranks of a pair bind the two
    // directions in the same order.
    for (const Slot& slot : parts_.slots.all()) {
      if (receives && !roles.leads) arrivals_.push_back(binder_.arrival(net_, roles.site, slot));
      if (roles.issues) issues_.push_back(binder_.issue(net_, roles.site, slot));
      if (receives && roles.leads) arrivals_.push_back(binder_.arrival(net_, roles.site, slot));
    }
  }

  PatternParts& parts_;
  Network<typename B::TransportType>& net_;
  B binder_;
  std::vector<typename B::Issue> issues_;
  std::vector<typename B::Arrival> arrivals_;
};

template <class Op, Transport T>
void explain([[maybe_unused]] Backend& backend, [[maybe_unused]] const Site& site,
             [[maybe_unused]] const Slot& slot, [[maybe_unused]] Fields& resolved) {
  if constexpr (IssuesPrimitive<Op>) {
    if constexpr (Explains<T, PrimitiveOf<Op>>)
      static_cast<BackendOf<T>&>(backend).net().transport().explain(Op::issue(site, slot),
                                                                    resolved);
  }
}

template <class Op, Transport T>
void check_on_device([[maybe_unused]] Backend& backend, [[maybe_unused]] const Site& site,
                     [[maybe_unused]] bool blocks) {
  if constexpr (IssuesPrimitive<Op>) {
    if constexpr (ChecksOnDevice<T, PrimitiveOf<Op>>)
      static_cast<BackendOf<T>&>(backend).net().transport().check_on_device(Op::issue(site, {}),
                                                                            blocks);
  }
}

template <class Op, Transport T>
void call_once([[maybe_unused]] PatternParts& parts) {
  if constexpr (IssuesPrimitive<Op> && Op::info.shape == Shape::collective) {
    if constexpr (Posts<T, PrimitiveOf<Op>>) {
      Network<T>& net = parts.net<T>();
      net.set_mode(parts.planned.key.mode);
      net.repeat(Op::issue(parts.roles.site, parts.slots.front()), 1);
    }
  }
}

template <Transport T>
std::shared_ptr<void> team_of(Backend& backend, const std::string& name, int colour, int key) {
  return static_cast<BackendOf<T>&>(backend).team(name, colour, key);
}

template <class P, class B>
auto pattern_maker(const B& binder) {
  return [binder](PatternParts& parts) { return std::make_unique<P>(parts, binder); };
}

/// Returns the factory of kernels that run `Op` under the pattern `P`. The constructor of `P` takes
/// the `PatternParts` and a `Binder`.
template <template <class> class P, Implementation I, class Op, Transport T>
CaseKernelFactory kernels_for(const PatternInfo& pattern) {
  using Other = std::conditional_t<Op::info.shape == Shape::message, ArrivalOf<Op>, Op>;
  using Issue = decltype(bind_to_slot<I, Op, T>(std::declval<Network<T>&>(), {}, {}));
  using Arrival = decltype(bind_to_slot<I, Other, T>(std::declval<Network<T>&>(), {}, {}));
  using B = Binder<T, Op::info.shape, Op::info.sized, Issue, Arrival>;
  const B binder{&bind_to_slot<I, Op, T>, &bind_to_slot<I, Other, T>};
  return pattern_kernel_factory({&pattern, &record_of<Op>, I, pattern_maker<P<B>>(binder),
                                 &explain<Op, T>, &team_of<T>, &check_on_device<Op, T>,
                                 &call_once<Op, T>});
}

}  // namespace wirelap::detail
