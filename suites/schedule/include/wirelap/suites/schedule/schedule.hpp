#pragma once

// A schedule is one rank's part of an application: its operations, its waits and the work between
// them. `step` generates one, and `replay` reads one from a trace.

#include <compare>
#include <cstdint>
#include <deque>
#include <vector>
#include <wirelap/transport/primitives.hpp>

namespace wirelap::detail {

/// A schedule's messages have tags below this. Those above are for answers to synchronous sends.
inline constexpr int schedule_tags = (max_user_tag + 1) / 2;

/// Some work, and then one thing to do. A schedule may hold millions, so the members are narrow.
struct Action {
  enum class Kind : unsigned char {
    work,  ///< Nothing but the work.
    poll,  ///< The work is cut into `bytes` equal stretches, with a poll after each.
    wait,
    send,
    sync_send,
    receive,
    sync_receive,  ///< It matches a `sync_send`.
    barrier,
    bcast,
    reduce,
    allreduce,
    scan,
    gather,
    scatter,
    allgather,
    alltoall,
    reduce_scatter,
    // For these, `bytes` is an index into `Schedule::varied`.
    gatherv,
    scatterv,
    allgatherv,
    alltoallv,
  };
  enum class How : unsigned char {
    blocking,  ///< An operation completes at once. A poll always enters the library.
    posted,    ///< An operation has a `wait`. A poll is made only while something is unfinished.
    detached,  ///< A send that nothing waits for.
  };

  Kind kind = Kind::work;
  How how = How::blocking;
  std::uint16_t account = 0;  ///< Where its time is booked: see `Accounts`.
  std::uint32_t work = 0;     ///< In units that the player is given the length of.
  std::int32_t peer = 0;      ///< A rank of the job, or a collective's root within its team.
  std::uint32_t tag = 0;      ///< For a collective, an index into `Schedule::teams`.
  std::uint32_t bytes = 0;    ///< Of a message, or of one rank's block of a collective.
  std::uint32_t request = 0;  ///< Joins a posted operation to its `wait`.

  [[nodiscard]] bool is_message() const { return kind >= Kind::send && kind <= Kind::sync_receive; }
  [[nodiscard]] bool receives() const {
    return kind == Kind::receive || kind == Kind::sync_receive;
  }
  [[nodiscard]] bool is_collective() const { return kind >= Kind::barrier; }
  [[nodiscard]] bool is_varied() const { return kind >= Kind::gatherv; }
  [[nodiscard]] bool moves_data() const { return kind >= Kind::send; }
};

/// The blocks of a collective whose ranks give different sizes. Each side has one block, one for
/// each member, or none.
struct Varied {
  std::vector<int> out_sizes, in_sizes;
  std::vector<int> out_offsets{}, in_offsets{};
  friend auto operator<=>(const Varied&, const Varied&) = default;
};

/// This rank's place among the ranks of a collective.
struct Team {
  int rank = 0;
  int size = 0;
  int name = 0;    ///< The same on all its members, and on no other team.
  int split = -1;  ///< The split of the job that makes it. The whole job needs none.
};

struct Schedule {
  std::deque<Action> actions{};
  std::vector<Varied> varied{};
  std::vector<Team> teams{};
  int splits = 0;  ///< The same on all ranks.
};

/// Hands out values for `Action::request`, and keeps them small by using them again.
class RequestNumbers {
 public:
  std::uint32_t take() {
    if (free_.empty()) return made_++;
    const std::uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }
  void give_back(std::uint32_t number) { free_.push_back(number); }

 private:
  std::vector<std::uint32_t> free_;
  std::uint32_t made_ = 0;
};

}  // namespace wirelap::detail
