#pragma once

// Carries out a schedule, on any back end.

#include "schedule/buffers.hpp"
#include "schedule/data_check.hpp"

namespace wirelap::detail {

/// Where the time of a play went.
struct Accounts {
  Duration work{};
  std::vector<Duration> communication;  ///< By `Action::account`.
};

struct Play {
  double steps_per_unit = 0;        ///< The length of a unit of `Action::work`.
  double units_per_nanosecond = 1;  ///< Only the accounts need this.
  bool communicates = true;
  Accounts* accounts = nullptr;  ///< Keeping them costs up to three reads of the clock an action.
};

class Player {
 public:
  Player(Port& port, const Schedule& schedule, MemoryKind kind)
      : port_(port), schedule_(schedule), buffers_(port.backend, schedule, kind) {}

  /// Gives each transfer buffers for good, so that its data can be written before a play and
  /// checked after it. That is for a short schedule.
  std::span<Transfer> keep_buffers();

  /// Nothing is in flight afterwards.
  void play(const Play& how);

  /// Plays without the work, and with `check` on each transfer if that is given. Collective.
  ///
  /// A program may rely on its sends being buffered. If this back end does not buffer them, all
  /// ranks come to a halt. They then post receives ahead of their turn, which is what a buffer
  /// would have been for, and keep as many posted in every later play.
  void rehearse(DataCheck* check);
  [[nodiscard]] std::size_t receives_ahead() const { return receives_ahead_; }

 private:
  struct Open {
    Transfer transfer{};
    Port::Ticket ticket{};
  };
  /// What the ranks of a rehearsal have seen at their meetings.
  struct Rehearsal {
    DataCheck* check = nullptr;
    bool has_advanced = true;  ///< This rank has completed something since the last meeting.
    std::size_t idle_meetings = 0;
  };

  void act(const Action& action);
  void work(double units);
  void poll(const Action& action);
  Transfer begin(const Action& action);
  Open post(const Action& action);
  void finish(const Open& open);
  void post_receives_ahead();
  /// Returns whether any rank is still playing. Collective.
  bool meet(bool is_playing);

  Port& port_;
  const Schedule& schedule_;
  Buffers buffers_;
  std::vector<Transfer> kept_;
  std::size_t receives_ahead_ = 0;

  // The state of a play.
  Play how_{};
  std::optional<Rehearsal> rehearsal_;
  double steps_owed_ = 0;
  std::size_t next_kept_ = 0;
  std::size_t next_ahead_ =
      0;  ///< No action before this one is a receive that is yet to be posted.
  std::size_t bytes_in_flight_ = 0;
  std::vector<std::optional<Open>> requests_;
  std::deque<Open> ahead_;
  std::deque<Open> detached_;
};

}  // namespace wirelap::detail
