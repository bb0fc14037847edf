#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <wirelap/results/fields.hpp>
#include <wirelap/transport/collectives.hpp>
#include <wirelap/transport/pages.hpp>
#include <wirelap/transport/persistent.hpp>

namespace wirelap {

/// How MPI synchronises access to a region. `lock` takes a shared lock.
enum class RmaSync : unsigned char {
  flush,
  lock,
  fence,
  pscw,
  lock_exclusive,
  lock_all,
  flush_local
};

/// Whether `sync` completes accesses by a flush. The other kinds take them as `op::Epoch`.
constexpr bool is_flush(RmaSync sync) {
  return sync == RmaSync::flush || sync == RmaSync::flush_local;
}
/// Whether the target of an access takes part in it.
constexpr bool is_active(RmaSync sync) { return sync == RmaSync::fence || sync == RmaSync::pscw; }

/// How MPI makes a region: by MPI_Win_allocate, by MPI_Win_create on memory that exists, or by
/// attaching that memory to a dynamic window.
enum class RmaMemory : unsigned char { allocate, create, dynamic };

/// Abilities to ask a library for. Each one excludes providers, so a case asks only for its own.
struct Needs {
  bool rma = false;
  bool atomics = false;  ///< Only together with `rma`.
  RmaSync sync = RmaSync::flush;
  RmaMemory memory = RmaMemory::allocate;
  PageSize pages = PageSize::normal;  ///< A transport may ignore this, and rows then say so.
  /// A region starts where the library's window does, and not at its first whole page.
  bool starts_with_window = false;
  /// Where the operations' data lies. Opening a back end that cannot use it throws `Unsupported`.
  MemoryKinds buffers{};
  friend auto operator<=>(const Needs&, const Needs&) = default;
};

/// What an open transport can do. A `without_` text says why it lacks that ability, or is empty.
struct Limits {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::size_t message = unlimited;     ///< Bytes in one call.
  std::size_t in_flight = unlimited;   ///< Operations that the library's queues hold.
  std::size_t unexpected = unlimited;  ///< Unmatched messages that are kept from one sender.
  std::size_t remote_put = unlimited;  ///< Bytes in a put whose arrival can be confirmed.
  std::size_t pieces = 1;              ///< Separate buffers in one message.
  bool flushes_in_order = true;        ///< A `Flush` cannot overtake the puts before it.
  std::string without_rma{};
  std::string without_remote_completion{};
  std::string without_atomics{};
  bool waits_yield = true;  ///< The library's own waits yield the core if ranks share cores.

  /// The library copes with more messages than `in_flight`, if the transport holds the excess back.
  bool takes_backlog = true;

  /// How many operations may be in flight, if each can bring `early_messages` to a rank that has
  /// not posted their receives. Unmatched messages fill the receive queue, so a few of its entries
  /// are left for a barrier's messages.
  [[nodiscard]] std::size_t most_unmatched(std::size_t early_messages) const {
    const std::size_t room = in_flight - std::min<std::size_t>(in_flight / 2, 24);
    return std::min(unexpected,
                    std::max<std::size_t>(1, room / std::max<std::size_t>(1, early_messages)));
  }

  /// Why `needs` are not met. Empty if they are.
  [[nodiscard]] std::string lacking(Needs needs) const {
    if (needs.atomics && !without_atomics.empty()) return without_atomics;
    return needs.rma ? without_rma : "";
  }
};

// A "record" tracks operations from `post` to completion, as an MPI_Request does. `T::Request` is
// the record of one operation, and `T::Batch` that of a window of them.

/// `T` can start the primitive `Op` with either kind of record.
template <class T, class Op>
concept Posts = requires(T& t, const Op& op, typename T::Request& one, typename T::Batch& many) {
  t.post(op, one);
  t.post(op, many);
};

namespace detail {

template <class Op, class... Ops>
concept OneOf = (std::same_as<Op, Ops> || ...);

// A transport's optional hooks. A hook with a wrong name or signature is silently ignored, so a
// back end asserts the concepts that it means to satisfy.

/// `explain` notes in `resolved` how `op` will be carried out, or throws `Unsupported`.
template <class T, class Op>
concept Explains = requires(T& t, const Op& op, Fields& resolved) { t.explain(op, resolved); };

/// `resolve` works out the library's arguments before timing. Its result is posted instead of `op`.
template <class T, class Op>
concept ResolvesAhead = requires(T& t, const Op& op) { t.resolve(op); };

/// The return type of `request_for` is a smaller record than `T::Request`, which is enough for one
/// `Op`. The function is never called.
template <class T, class Op>
concept HasLeanRequest = requires(const Op& op) { T::request_for(op); };

/// `post_each` starts a whole window faster than one `post` for each operation does.
template <class T, class Op>
concept PostsWindows = requires(T& t, std::span<const Op> operations, typename T::Batch& many) {
  t.post_each(operations, many);
};

/// `spin` repeats `progress` until something completes, with less between two polls. It may return
/// sooner.
template <class T>
concept Spins = requires(T& t) { t.spin(); };

/// `split(colour)` returns a transport over the ranks of that colour, in their present order. A
/// transport that also has `split(colour, key)` can reorder them.
template <class T>
concept SplitsNatively = requires(T& t, int colour) {
  { t.split(colour) } -> std::same_as<std::unique_ptr<T>>;
};

/// The transport takes tags below `tag_spaces() * (max_tag + 1)`, so each team can have its own.
template <class T>
concept HasTagSpaces = requires(const T& t) {
  { t.tag_spaces() } -> std::same_as<int>;
};

/// `allocate`, and `expose` if there is one, also take a `MemoryKind`.
template <class T>
concept TakesDeviceMemory = requires(T& t, std::size_t bytes) { t.allocate(bytes, MemoryKind{}); };

template <class T>
std::unique_ptr<Memory> allocate_with(T& transport, std::size_t bytes, MemoryKind kind) {
  if constexpr (TakesDeviceMemory<T>) {
    return transport.allocate(bytes, kind);
  } else {
    return transport.allocate(bytes);
  }
}

/// `check_on_device` throws `Unsupported` if the library's own call cannot take device memory.
template <class T, class Op>
concept ChecksOnDevice =
    requires(T& t, const Op& op, bool blocks) { t.check_on_device(op, blocks); };

/// With `may_order_sends`, a send may complete only after those that were posted before it. Any
/// number of sends can then share one `T::Request`.
template <class T>
concept MayOrderSends = T::may_order_sends;

template <class T, class Op>
auto request_for() {
  if constexpr (HasLeanRequest<T, Op>) {
    return std::type_identity<decltype(T::request_for(std::declval<const Op&>()))>{};
  } else {
    return std::type_identity<typename T::Request>{};
  }
}

}  // namespace detail

/// The record of one `Op`: the leaner type that `T::request_for` names for it, or `T::Request`.
template <class T, class Op>
using RequestFor = typename decltype(detail::request_for<T, Op>())::type;

/// The library has a blocking call for `Op`. Without one, blocking mode posts and spins.
template <class T, class Op>
concept Calls = requires(T& t, const Op& op) { t.call(op); };

/// A record is complete once `test` is true. `finish` then takes any last blocking step (MPI's
/// flush) and readies the record for reuse. A record does not move between `post` and `finish`.
template <class T, class Record>
concept Completes = requires(T& t, Record& record) {
  { t.test(record) } -> std::same_as<bool>;
  t.finish(record);
};

/// What a back end supplies; docs/developing/extending.md describes each member.
template <class T>
concept Transport = Posts<T, op::Send> && Posts<T, op::Receive> && Posts<T, op::Exchange> &&
                    Completes<T, typename T::Request> && Completes<T, typename T::Batch> &&
                    std::copyable<typename T::Request> &&
                    std::constructible_from<typename T::Batch, T&, std::size_t> &&
                    requires(T& t, std::size_t bytes) {
                      { T::family } -> std::convertible_to<std::string_view>;
                      { T::preposts_receives } -> std::convertible_to<bool>;
                      { T::test_makes_progress } -> std::convertible_to<bool>;
                      { t.limits() } -> std::convertible_to<const Limits&>;
                      { t.describe() } -> std::same_as<Fields>;
                      { t.allocate(bytes) } -> std::same_as<std::unique_ptr<Memory>>;
                      { t.progress() } -> std::same_as<bool>;
                      t.abandon();
                    };

template <class T>
concept RmaTransport = Transport<T> && Posts<T, op::Put> && Posts<T, op::Get> &&
                       Posts<T, op::Flush> && requires(T& t, std::size_t bytes) {
                         { t.expose(bytes) } -> std::same_as<std::unique_ptr<Region>>;
                       };

/// The library can block until a record is complete (`MPI_Wait`).
template <class T>
concept WaitsNatively = requires(T& t, typename T::Request& one, typename T::Batch& many) {
  t.wait(one);
  t.wait(many);
};

/// A transport on a virtual clock. Computation advances that clock only by calling `compute`.
template <class T>
concept Simulated = requires(T& t, std::chrono::nanoseconds time) {
  { t.now() } -> std::same_as<std::chrono::nanoseconds>;
  t.compute(time);
};

// Coroutines are written over a `Network`, which these concepts describe.

template <class Net>
concept Messaging = Transport<typename Net::TransportType>;

template <class Net>
concept OneSided = Messaging<Net> && RmaTransport<typename Net::TransportType>;

template <class Net, class Op>
concept Performs = Messaging<Net> && Posts<typename Net::TransportType, Op>;

}  // namespace wirelap
