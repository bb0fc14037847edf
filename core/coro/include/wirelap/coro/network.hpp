#pragma once

#include <coroutine>
#include <memory>
#include <type_traits>
#include <vector>
#include <wirelap/coro/collective_calls.hpp>
#include <wirelap/coro/loop.hpp>
#include <wirelap/coro/members.hpp>
#include <wirelap/coro/task.hpp>
#include <wirelap/error.hpp>
#include <wirelap/job/job.hpp>
#include <wirelap/mode.hpp>
#include <wirelap/portable/collectives.hpp>
#include <wirelap/portable/messages.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap {

/// A function that makes a new `Task` for an operation of several steps, such as a portable
/// broadcast. By contrast, a single step that the transport posts itself is a *primitive*.
template <class R, class Net>
concept Recipe = std::is_invocable_r_v<Task, const R&, Net&>;

namespace detail {

/// The transport has no call for `Op`, and a portable algorithm stands in.
template <class T, class Op>
concept OnlyPortable =
    !Posts<T, Op> &&
    OneOf<Op, op::Barrier, op::Bcast, op::Reduce, op::Allreduce, op::Scatter, op::Gather,
          op::Allgather, op::Alltoall, op::ReduceScatter, op::Scan, op::Scatterv, op::Gatherv,
          op::Allgatherv, op::Alltoallv, op::Alltoallw, op::ReduceScatterv, op::NeighborAllgather,
          op::NeighborAlltoall, op::SyncSend, op::SyncReceive>;

}  // namespace detail

/// A transport, a mode and a progress loop: what coroutines communicate through. It belongs to
/// one thread. A *team* is a network over some of the job's ranks, which `split` makes.
template <Transport T>
class Network : public detail::CollectiveCalls<Network<T>> {
 public:
  using TransportType = T;

  /// Awaits one primitive. It starts nothing until it is awaited, and may be copied until then.
  /// `Op` may be a reference.
  template <class Op>
  class [[nodiscard]] Awaiter : detail::Waiter {
   public:
    using NetworkType = Network;

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): set only if it comes to waiting.
    [[gnu::always_inline]] Awaiter(Network& net, const Op& op) : net_(&net), op_(op) {}

    Awaiter(const Awaiter&) = default;
    Awaiter& operator=(const Awaiter&) = delete;
    [[gnu::always_inline]] ~Awaiter() {
      if (coroutine) [[unlikely]] {
        net_->abandon();  // The awaiting coroutine is being destroyed in mid-wait.
      }
    }

    [[gnu::always_inline]] bool await_ready() {
      Network& net = *net_;
      if (net.blocking()) {
        net.call(op_);
        return true;
      }
      net.start(op_, request_);
      return net.finish_if_complete(request_);
    }
    [[gnu::always_inline]] bool await_suspend(std::coroutine_handle<> waiting) {
      if (net_->is_only_waiter(waiting)) return !net_->test_or_wait(request_, true);
      coroutine = waiting;
      finished = [](Waiter& waiter, bool may_block) {
        auto& self = static_cast<Awaiter&>(waiter);
        return self.net_->test_or_wait(self.request_, may_block);
      };
      net_->loop().add(*this);
      return true;
    }
    /// The loop clears `coroutine` before it resumes. Saying so spares the destructor its test.
    [[gnu::always_inline]] void await_resume() const noexcept {
      if (coroutine) __builtin_unreachable();
    }

   private:
    template <Messaging>
    friend class Window;
    template <Messaging>
    friend class detail::Channel;

    Network* net_;
    Op op_;
    RequestFor<T, std::remove_cvref_t<Op>> request_;
  };

  Network(T& transport, Job& job)
      : transport_(transport),
        job_(job),
        pulse_(job.pulse()),
        whole_(*this),
        rank_(job.rank()),
        size_(job.size()) {}
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() { std::erase(whole_.teams_, this); }

  /// Returns the team of the ranks that pass the same `colour`, ordered by `key` and then by their
  /// rank here. It has tags of its own, and shares the job's mode, progress loop and memory. All
  /// ranks of this network call this together, and later destroy their teams together, before the
  /// job's network.
  [[nodiscard]] Network split(int colour, int key = 0);
  /// Like `split`, for a team that must outlive a scope: a network cannot be moved.
  [[nodiscard]] std::shared_ptr<Network> split_shared(int colour, int key = 0) {
    // NOLINTNEXTLINE(modernize-make-shared)
    return std::shared_ptr<Network>(new Network(split(colour, key)));
  }
  /// The job's network.
  [[nodiscard]] Network& whole() const { return whole_; }
  /// The job's number for one of this network's ranks.
  [[nodiscard]] int rank_in_job(int rank) const { return members_.in_job(rank); }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Job& job() const { return job_; }
  [[nodiscard]] T& transport() const { return transport_; }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard, gnu::always_inline]] bool blocking() const { return mode_ == Mode::blocking; }

  /// Sets the mode of the job's network and of all its teams. Nothing may be in flight.
  void set_mode(Mode mode, Wait wait = Wait::poll) {
    whole_.mode_ = mode;
    whole_.wait_ = wait;
    for (Network* team : whole_.teams_) {
      team->mode_ = mode;
      team->wait_ = wait;
    }
  }
  [[nodiscard]] Wait wait() const { return wait_; }

  /// The clock that times this network: a simulated transport brings its own.
  [[nodiscard]] Duration now() const {
    if constexpr (Simulated<T>) {
      return transport_.now();
    } else {
      return monotonic_now();
    }
  }

  /// An lvalue `op` is not copied, so it must live until it is complete. An lvalue is faster in a
  /// loop, since g++ copies a temporary through the coroutine's frame.
  template <class Op>
    requires Posts<T, std::remove_cvref_t<Op>>
  [[gnu::always_inline]] Awaiter<Op> perform(Op&& op) {
    return {*this, op};
  }
  template <class Op>
    requires detail::OnlyPortable<T, Op>
  Task perform(const Op& op) {
    return portable::run(*this, op);
  }
  /// A composed operation is its own awaitable.
  static Task perform(Task task) { return task; }
  Task perform(const Recipe<Network> auto& recipe) { return recipe(*this); }

  auto send(int peer, Buffer data, int tag = 0) { return perform(op::Send{peer, data, tag}); }
  auto receive(int peer, Buffer data, int tag = 0) { return perform(op::Receive{peer, data, tag}); }
  auto exchange(int to, Buffer out, int from, Buffer in, int tag = 0) {
    return perform(op::Exchange{{to, out, tag}, {from, in, tag}});
  }
  auto put(int peer, Buffer source, Remote target, Completion completion = Completion::remote)
    requires RmaTransport<T>
  {
    return perform(op::Put{peer, source, target, completion});
  }
  auto get(int peer, Buffer destination, Remote source)
    requires RmaTransport<T>
  {
    return perform(op::Get{peer, destination, source});
  }

  /// Completes `op` before it returns, whatever the mode.
  template <class Op>
  [[gnu::always_inline]] void call(const Op& op) {
    if constexpr (detail::OnlyPortable<T, Op>) {
      // Other collectives in flight must go on meanwhile, since a peer may wait for those first.
      if (waiting() && !blocking()) return run(portable::run(*this, op));
      const Mode mode = std::exchange(mode_, Mode::blocking);
      portable::run(*this, op).start();
      mode_ = mode;
    } else if constexpr (Calls<T, Op>) {
      must_translate<Op>() ? transport_.call(for_transport(op)) : transport_.call(op);
      pulse_.beat();
    } else {
      RequestFor<T, Op> request;
      start(op, request);
      spin_until_complete(request);
    }
  }

  /// `op` with the peer and the tag that `transport()` needs, which may differ in a team.
  template <class Op>
  [[nodiscard]] Op for_transport(Op op) const {
    if constexpr (detail::NeedsJobRanks<T, Op>) members_.translate(op);
    return op;
  }

  /// Does `co_await perform(op)` `times` times in a row. No other coroutine may be waiting. It is
  /// not inlined, because in a coroutine each iteration would store its state in the frame.
  template <class Op>
    requires Posts<T, Op>
  [[gnu::noinline]] void repeat(const Op& given, std::size_t times) {
    const Op op = given;  // NOLINT(performance-unnecessary-copy-initialization): for registers.
    if (blocking()) {
      for (; times > 0; --times) call(op);
      return;
    }
    for (; times > 0; --times) {
      RequestFor<T, Op> request;
      start(op, request);
      test_or_wait(request, true);
    }
  }

  /// Waits, in either mode, for a message that comes only when other ranks have done their work.
  /// The watchdog does not time this rank out while they make progress.
  void follow(const op::Receive& message) {
    const Job::Following following(job_);
    typename T::Request request;
    start(message, request);
    spin_until_complete(request, [this] { job_.listen(); });
  }

  /// Runs `task` and the progress loop until the task is done. An exception may leave operations
  /// in flight, so the network is then abandoned.
  void run(Task task) {
    std::coroutine_handle<>& root = whole_.root_;
    const std::coroutine_handle<> outer = std::exchange(root, task.coroutine());
    try {
      task.start();
      while (!task.done()) {
        if (loop().poll_waiters(true)) continue;
        if (loop().empty())
          throw Error("a coroutine waits for nothing that its network can complete");
        if (T::test_makes_progress || !transport_.progress()) pulse_.relax();
      }
    } catch (...) {
      root = outer;
      abandon();
      throw;
    }
    root = outer;
  }

  /// Enters the library once and resumes whatever has completed. It never blocks for a peer.
  void poll() {
    if (!T::test_makes_progress || loop().empty()) static_cast<void>(transport_.progress());
    loop().poll_waiters(false);
  }

  /// Whether any coroutine waits for this network.
  [[nodiscard]] bool waiting() const { return !loop().empty(); }

  /// Gives up everything in flight, after an error. The transport then keeps its memory, since the
  /// library may still use it, and must not be used again.
  [[gnu::noinline]] void abandon() {
    loop().clear();
    whole_.transport_.abandon();
    for (Network* team : whole_.teams_) team->transport_.abandon();
  }

  [[nodiscard]] detail::ScratchPool& scratch_pool() const { return whole_.scratch_; }

  /// A tag for one composed collective. All ranks draw them in the same order.
  int next_collective_tag() {
    collective_ = (collective_ + 1) % collective_tags;
    return max_tag - collective_;
  }
  static constexpr int collective_tags = 16384;

 private:
  template <Messaging>
  friend class Window;
  template <Messaging>
  friend class detail::Channel;

  Network(Network& parent, detail::Members members);
  /// Makes a transport for `team`, or returns null if the team shares this network's.
  std::unique_ptr<T> transport_for(detail::Members& team);

  [[nodiscard, gnu::always_inline]] detail::Loop& loop() const { return whole_.loop_; }

  template <class Op>
  [[nodiscard, gnu::always_inline]] bool must_translate() const {
    return detail::NeedsJobRanks<T, Op> && is_team_;
  }

  template <class Op, class Record>
  [[gnu::always_inline]] void start(const Op& op, Record& record) {
    if constexpr (detail::NeedsJobRanks<T, Op>) {
      if (is_team_) [[unlikely]] {
        return start_translated(op, record);
      }
    }
    transport_.post(op, record);
  }
  template <class Op, class Record>
  [[gnu::noinline]] void start_translated(Op op, Record& record) {
    members_.translate(op);
    transport_.post(op, record);
  }

  /// Whether `waiting` is the coroutine that `run` was given, and no other waits. Then it can poll
  /// without suspending, which keeps the cost of a resume out of every latency.
  [[nodiscard, gnu::always_inline]] bool is_only_waiter(std::coroutine_handle<> waiting) const {
    return waiting == whole_.root_ && loop().has_no_waiters();
  }

  /// Tests a record once, before a coroutine suspends. Under `Wait::native` it skips the test, and
  /// leaves all waiting to the library.
  template <class Record>
  [[gnu::always_inline]] bool finish_if_complete(Record& record) {
    if constexpr (WaitsNatively<T>) {
      if (wait_ == Wait::native) [[unlikely]] {
        return false;
      }
    }
    if (!transport_.test(record)) return false;
    finish(record);
    return true;
  }

  /// Tests a record, or with `may_block` waits for it, and finishes it if it is complete. Waiting
  /// here polls more often than the loop could, and half the time between polls adds to a latency.
  template <class Record>
  [[gnu::always_inline]] bool test_or_wait(Record& record, bool may_block) {
    if (!may_block) {
      if (!transport_.test(record)) return false;
    } else if (WaitsNatively<T> && wait_ == Wait::native) {
      if constexpr (WaitsNatively<T>) transport_.wait(record);
    } else {
      spin_until_complete(record);
      return true;
    }
    finish(record);
    return true;
  }

  struct DoNothing {
    void operator()() const {}
  };

  template <class Record, class Idle = DoNothing>
  [[gnu::always_inline]] void spin_until_complete(Record& record, Idle between_polls = {}) {
    if constexpr (T::test_makes_progress) {
      while (!transport_.test(record)) {
        pulse_.relax();
        between_polls();
      }
    } else if (!transport_.test(record)) {
      progress_until_complete(record, between_polls);
    }
    finish(record);
  }

  /// Not inlined: in a coroutine this loop gets no registers, and each copy is slow to compile.
  template <class Record, class Idle>
  [[gnu::noinline]] void progress_until_complete(Record& record, Idle between_polls) {
    T& transport = transport_;
    if constexpr (detail::Spins<T> && std::same_as<Idle, DoNothing>) {
      if (!pulse_.yields()) [[likely]] {
        do {
          transport.spin();
        } while (!transport.test(record));
        return;
      }
    }
    do {
      if (!transport.progress()) {
        pulse_.relax();
        between_polls();
      }
    } while (!transport.test(record));
  }

  template <class Record>
  [[gnu::always_inline]] void finish(Record& record) {
    transport_.finish(record);
    pulse_.beat();
  }

  std::unique_ptr<T> own_transport_;  ///< A team's transport, if the library makes teams itself.
  T& transport_;
  Job& job_;
  Pulse& pulse_;
  Network& whole_;
  Mode mode_ = Mode::nonblocking;
  Wait wait_ = Wait::poll;
  bool is_team_ = false;
  int rank_;
  int size_;
  int collective_ = 0;
  detail::Members members_;

  // Only the job's network uses these.
  detail::Loop loop_;
  std::coroutine_handle<> root_;
  std::vector<Network*> teams_;
  detail::ScratchPool scratch_{[this](std::size_t bytes, MemoryKind kind) {
    return detail::allocate_with(transport_, bytes, kind);
  }};
};

}  // namespace wirelap

#include <wirelap/coro/split.hpp>
