#pragma once

// The ways to carry out an operation. Each binds it to a slot outside the timed loop, and gives
// something that a network performs any number of times. A pattern is compiled for the type of that
// thing, so operations that give the same type share its code.

#include <wirelap/suites/patterns/rig.hpp>
#include <wirelap/suites/portable/collectives.hpp>
#include <wirelap/suites/portable/messages.hpp>

namespace wirelap::detail {

/// `Op::issue` gives a primitive. Otherwise it also takes the network, and is a coroutine.
template <class Op>
concept IssuesPrimitive = requires(const Site& site, const Slot& slot) { Op::issue(site, slot); };

template <class Op>
using PrimitiveOf = decltype(Op::issue(Site{}, Slot{}));

template <class Op, class T>
concept HasPortable =
    requires(Network<T>& net, PrimitiveOf<Op> op) { portable::run(net, op, Buffer{}); };

struct Natively {
  template <class Op, Transport T>
  static auto bind([[maybe_unused]] Network<T>& net, const Site& site, const Slot& slot) {
    if constexpr (requires { net.transport().resolve(Op::issue(site, slot)); }) {
      return net.transport().resolve(Op::issue(site, slot));
    } else {
      return Op::issue(site, slot);
    }
  }
};

template <Transport T>
struct SlotRecipe {
  Task operator()(Network<T>& net) const { return begin(net, *site, *slot); }
  Task (*begin)(Network<T>&, const Site&, const Slot&);
  const Site* site;
  const Slot* slot;
};

struct Portably {
  template <class Op, Transport T>
  static auto bind(Network<T>& /*net*/, const Site& site, const Slot& slot) {
    if constexpr (IssuesPrimitive<Op> && !HasPortable<Op, T>) {
      return Op::issue(site, slot);
    } else {
      return SlotRecipe<T>{&begin<Op, T>, &site, &slot};
    }
  }

  template <class Op, Transport T>
  static Task begin(Network<T>& net, const Site& site, const Slot& slot) {
    if constexpr (IssuesPrimitive<Op>) {
      return portable::run(net, Op::issue(site, slot), slot.scratch);
    } else {
      return Op::issue(net, site, slot);
    }
  }
};

struct Persistently {
  template <class Op, Transport T>
  static op::Start bind(Network<T>& net, const Site& site, const Slot& slot) {
    return net.transport().prepare(Op::issue(site, slot));
  }
};

struct InEpochs {
  template <class Op, Transport T>
  static op::Epoch bind(Network<T>& /*net*/, const Site& site, const Slot& slot) {
    op::Epoch epoch{slot.remote.region, site.peer, {}, site.target};
    if (site.origin) epoch.access = Op::issue(site, slot);
    return epoch;
  }
};

/// An operation in one of those ways. Only a message has an `arrival`.
template <Transport T, Shape OwnShape, bool Sized, class IssueType, class ArrivalType>
struct Form {
  using TransportType = T;
  using Issue = IssueType;
  using Arrival = ArrivalType;
  static constexpr Shape shape = OwnShape;
  static constexpr bool sized = Sized;

  const OperationRecord* record;
  Issue (*issue)(Network<T>&, const Site&, const Slot&);
  Arrival (*arrival)(Network<T>&, const Site&, const Slot&);
  void (*explain)(T&, const Site&, const Slot&, Fields& resolved);
};

/// Records how the transport will carry out the operation. Throws `Unsupported` if it cannot.
template <class Op, Transport T>
void explain([[maybe_unused]] T& transport, [[maybe_unused]] const Site& site,
             [[maybe_unused]] const Slot& slot, [[maybe_unused]] Fields& resolved) {
  if constexpr (requires { transport.explain(Op::issue(site, slot), resolved); }) {
    transport.explain(Op::issue(site, slot), resolved);
  }
}

template <class Op>
struct ArrivalOf {
  static auto issue(const Site& site, const Slot& slot) { return Op::arrival(site, slot); }
};

template <class Way, class Op, Transport T>
auto form_of() {
  using Other = std::conditional_t<Op::info.shape == Shape::message, ArrivalOf<Op>, Op>;
  using Net = Network<T>;
  using Issue = decltype(Way::template bind<Op, T>(std::declval<Net&>(), {}, {}));
  using Arrival = decltype(Way::template bind<Other, T>(std::declval<Net&>(), {}, {}));
  return Form<T, Op::info.shape, Op::info.sized, Issue, Arrival>{
      &record_of<Op>, &Way::template bind<Op, T>, &Way::template bind<Other, T>, &explain<Op, T>};
}

/// Adds to a pattern's `Base` the operation, bound to each slot.
template <class F, class Base>
class Bound : public Base {
 protected:
  using T = typename F::TransportType;
  using Base::net_, Base::site_, Base::slots_;

  Bound(BackendOf<T>& backend, const Case& planned, const F& form)
      : Base(backend, planned, *form.record), form_(form) {}

  /// The first `count` slots' operations, with the roots whose turn it is.
  std::span<const typename F::Issue> next_issues(std::size_t count) {
    if constexpr (F::shape == Shape::collective) {
      for (std::size_t index = 0; this->rotates_ && index < count; ++index) {
        issues_[index] = form_.issue(net_, site_, this->next_slot(index));
      }
    }
    return {issues_.data(), count};
  }

  std::vector<typename F::Issue> issues_;
  std::vector<typename F::Arrival> arrivals_;

 private:
  void allocate() override {
    Base::allocate();
    form_.explain(net_.transport(), site_, this->specimen(), this->traits_.resolved);
  }

  void bind() override {
    issues_.clear();
    arrivals_.clear();
    const bool receives = F::shape == Shape::message && site_.target;
    // Preparing may wait for the other end, so a pair takes its two directions in one order.
    for (const Slot& slot : slots_) {
      if (receives && !this->leads_) arrivals_.push_back(form_.arrival(net_, site_, slot));
      if (this->posts_) issues_.push_back(form_.issue(net_, site_, slot));
      if (receives && this->leads_) arrivals_.push_back(form_.arrival(net_, site_, slot));
    }
  }

  F form_;
};

}  // namespace wirelap::detail
