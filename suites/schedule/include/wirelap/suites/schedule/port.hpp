#pragma once

// The part of a schedule's player that knows the transport. The player is thus compiled once, and a
// virtual call is negligible beside an application's operation.

#include <deque>
#include <wirelap/coro/window.hpp>
#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/schedule/schedule.hpp>
#include <wirelap/suites/schedule/work.hpp>

namespace wirelap::detail {

/// An action that moves data, with its buffers.
struct Transfer {
  const Action* action = nullptr;
  Buffer out{}, in{};  ///< A broadcast has only `out` on its root, and only `in` elsewhere.
  Blocks out_blocks{}, in_blocks{};
  std::uint64_t serial = 0;  ///< Tells its data from that of all other transfers.
};

/// The widest whole numbers that a reduction of so many bytes can have.
constexpr ElementType element_for(std::size_t bytes) {
  if (bytes % 8 == 0) return ElementType::int64;
  return bytes % 4 == 0 ? ElementType::int32 : ElementType::int8;
}

class Port {
 public:
  /// Stands for a transfer from `post` until `wait`.
  struct Ticket {
    std::uint32_t team = 0;
    std::uint32_t window = 0;
  };

  explicit Port(Backend& own) : backend(own) {}
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  /// Collective. Throws `Unsupported` on all ranks if the back end has too few tags.
  virtual void make_teams(const Schedule& schedule) = 0;
  /// Runs a barrier, and has all later waits use `wait`.
  virtual void line_up(Wait wait) = 0;

  virtual void call(const Transfer& transfer) = 0;
  virtual Ticket post(const Transfer& transfer) = 0;
  virtual void wait(Ticket ticket) = 0;
  /// Enters the library, and returns whether the transfer is complete. It still needs its `wait`.
  virtual bool test(Ticket ticket) = 0;
  virtual void poll() = 0;
  /// Call this between the tests of a wait that is not timed.
  virtual void relax() = 0;

  [[nodiscard]] virtual Duration now() const = 0;
  virtual void compute(std::size_t steps) = 0;

  Backend& backend;
  Work work;
};

template <Transport T>
class PortOf final : public Port {
  using Net = Network<T>;

 public:
  explicit PortOf(BackendOf<T>& own) : Port(own), net_(own.net()) {}

  void make_teams(const Schedule& schedule) override {
    if constexpr (HasTagSpaces<T>) {
      // The case in the other mode has as many teams again.
      const int most = (std::min(net_.transport().tag_spaces(), most_tag_spaces) - 1) / 2;
      if (schedule.splits > most) {
        throw Unsupported("the collectives need " + std::to_string(schedule.splits) +
                          " sets of groups, and this back end has tags for " +
                          std::to_string(most));
      }
    }
    teams_.resize(schedule.teams.size() + 1);
    for (int split = 0; split < schedule.splits; ++split) {
      net_.job().barrier();  // A split may block in one library while a peer needs another.
      const auto own = std::ranges::find(schedule.teams, split, &Team::split);
      if (own == schedule.teams.end()) {
        static_cast<void>(net_.split(-1));
      } else {
        teams_[static_cast<std::size_t>(own - schedule.teams.begin()) + 1].net =
            net_.split_shared(own->name, own->rank);
      }
    }
  }

  void line_up(Wait wait) override {
    net_.set_mode(Mode::nonblocking, wait);
    wirelap::line_up(net_);
  }

  void call(const Transfer& transfer) override {
    // A portable collective in flight goes on only in the progress loop.
    if (net_.waiting()) return wait(post(transfer));
    Net& net = net_of(team_of(transfer));
    with_primitive(transfer, [&]<class Op>(const Op& primitive) {
      if constexpr (std::same_as<Op, AnsweredReceive>) {
        net.run(primitive(net));
      } else {
        net.call(primitive);
      }
    });
  }

  Ticket post(const Transfer& transfer) override {
    const std::uint32_t team = team_of(transfer);
    TeamParts& own = teams_[team];
    const Ticket ticket{team, own.numbers.take()};
    if (ticket.window == own.windows.size()) own.windows.emplace_back(net_of(team));
    with_primitive(transfer, [&](const auto& primitive) { window(ticket).post(primitive); });
    return ticket;
  }

  void wait(Ticket ticket) override {
    net_.run(finish(window(ticket)));
    teams_[ticket.team].numbers.give_back(ticket.window);
  }

  bool test(Ticket ticket) override {
    if (!T::test_makes_progress || net_.waiting()) poll();
    return window(ticket).done();
  }

  void poll() override {
    // A simulated rank that only polls is put to sleep until something happens.
    if constexpr (Simulated<T>) net_.transport().compute({});
    net_.poll();
  }

  void relax() override {
    if constexpr (Simulated<T>) net_.transport().compute(std::chrono::microseconds(50));
    net_.job().pulse().relax();
  }

  [[nodiscard]] Duration now() const override { return net_.now(); }

  void compute(std::size_t steps) override { work.run_on(net_, steps); }

 private:
  /// The first of these serves messages, and the others each one of `Schedule::teams`.
  struct TeamParts {
    std::shared_ptr<Net> net;  ///< Null for the whole job.
    std::deque<Window<Net>> windows;
    RequestNumbers numbers;
  };

  static std::uint32_t team_of(const Transfer& transfer) {
    return transfer.action->is_collective() ? transfer.action->tag + 1 : 0;
  }
  Net& net_of(std::uint32_t team) { return teams_[team].net ? *teams_[team].net : net_; }
  Window<Net>& window(Ticket ticket) { return teams_[ticket.team].windows[ticket.window]; }

  /// Unlike the portable `SyncReceive`, it answers under a tag of its own, since several may be in
  /// flight.
  struct AnsweredReceive {
    Task operator()(Net& net) const { return receive_and_answer(net, message); }
    op::Receive message;
  };
  static Task receive_and_answer(Net& net, op::Receive message) {
    const op::Send answer{message.peer, no_data, message.tag + schedule_tags};
    co_await net.perform(message);
    co_await net.perform(answer);
  }

  static Task finish(Window<Net>& window) { co_await window.wait(); }

  static void with_primitive(const Transfer& transfer, auto use) {
    const auto& [action, out, in, out_blocks, in_blocks, serial] = transfer;
    const int peer = action->peer;
    const auto tag = static_cast<int>(action->tag);
    const ElementType type = element_for(action->bytes);
    using enum Action::Kind;
    switch (action->kind) {
      case sync_send:
        if constexpr (Posts<T, op::SyncSend>) {
          return use(op::SyncSend{{peer, out, tag}});
        } else {
          return use(op::Exchange{{peer, out, tag}, {peer, no_data, tag + schedule_tags}});
        }
      case sync_receive:
        if constexpr (Posts<T, op::SyncSend>) {
          return use(op::SyncReceive{{peer, in, tag}});
        } else {
          return use(AnsweredReceive{{peer, in, tag}});
        }
      case send:
        return use(op::Send{peer, out, tag});
      case receive:
        return use(op::Receive{peer, in, tag});
      case barrier:
        return use(op::Barrier{});
      case bcast:
        return use(op::Bcast{out.size > 0 ? out : in, peer});
      case reduce:
        return use(op::Reduce{out, in, type, peer});
      case allreduce:
        return use(op::Allreduce{out, in, type});
      case scan:
        return use(op::Scan{out, in, type});
      case gather:
        return use(op::Gather{out, in, peer});
      case scatter:
        return use(op::Scatter{out, in, peer});
      case allgather:
        return use(op::Allgather{out, in});
      case alltoall:
        return use(op::Alltoall{out, in});
      case reduce_scatter:
        return use(op::ReduceScatter{out, in, type});
      case gatherv:
        return use(op::Gatherv{out, in, in_blocks, peer});
      case scatterv:
        return use(op::Scatterv{out, in, out_blocks, peer});
      case allgatherv:
        return use(op::Allgatherv{out, in, in_blocks});
      case alltoallv:
        return use(op::Alltoallv{out, in, out_blocks, in_blocks});
      default:
        throw Error("this action moves no data");
    }
  }

  Net& net_;
  std::deque<TeamParts> teams_;
};

using PortKernel = std::unique_ptr<CaseKernel> (*)(std::unique_ptr<Port>, const Case&);

/// Has `make` give the kernels of `test` and `op` on the transport `T`.
template <Transport T>
void add_port_kernel(Registry& registry, const char* test, const char* op, PortKernel make) {
  registry.add_kernel(T::family, test, op, "", [make](Backend& backend, const Case& planned) {
    return make(std::make_unique<PortOf<T>>(static_cast<BackendOf<T>&>(backend)), planned);
  });
}

}  // namespace wirelap::detail
