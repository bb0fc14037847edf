// Rewrites a schedule as a programmer would who goes nonblocking. A *phase* is the calls between
// two long stretches of work. Its operations are all posted, and awaited after the work that
// follows. Waits only move to later places and posts to earlier ones, so no rank can come to wait
// for ever.

#include <algorithm>

#include "recording.hpp"

namespace wirelap::detail::replay_test {
namespace {

using Kind = Action::Kind;
using How = Action::How;

constexpr std::uint64_t work_between_polls = 50'000;
/// A program has buffers for only so much. A larger phase is awaited in parts.
constexpr std::size_t most_in_phase = 256;
constexpr std::uint64_t most_bytes_in_phase = 256 << 20;

/// Work of this length or more ends a phase: a tenth of the stretch that lies in the middle of all
/// the work, and at most 1 ms. Less is taken for packing and unpacking.
std::uint64_t least_work_after_phase(const Schedule& recorded) {
  std::array<std::uint64_t, 65> work_by_power{};
  std::uint64_t all = 0;
  for (std::uint64_t stretch = 0; const Action& action : recorded.actions) {
    stretch += action.work;
    all += action.work;
    if (action.kind > Kind::poll || &action == &recorded.actions.back()) {
      work_by_power[std::bit_width(stretch)] += stretch;
      stretch = 0;
    }
  }
  std::size_t power = 0;
  for (std::uint64_t below = work_by_power[0]; 2 * below < all;) below += work_by_power[++power];
  return std::clamp<std::uint64_t>((std::uint64_t{1} << power) * 3 / 40, 1, 1'000'000);
}

class Overlapper {
 public:
  Overlapper(const Schedule& recorded, Overlapping how)
      : recorded_(recorded.actions), how_(how), least_work_(least_work_after_phase(recorded)) {}

  std::deque<Action> rewrite() {
    for (std::size_t next = 0; next < recorded_.size();) {
      // The work before the next call, with the program's own polls.
      std::size_t call = next;
      std::uint64_t work = recorded_[call].work;
      while (recorded_[call].kind <= Kind::poll && call + 1 < recorded_.size())
        work += recorded_[++call].work;
      const bool ends_phase = work >= least_work_ || call + 1 == recorded_.size();
      auto independent = static_cast<std::uint64_t>(how_.independent * static_cast<double>(work));
      const std::uint64_t polls = how_.polls.value_or(independent / work_between_polls);
      const std::uint64_t between = independent / (polls + 1);
      for (; next <= call; ++next) {
        Action action = recorded_[next];
        if (ends_phase && !waits_.empty()) overlap_with(action, independent, between);
        if (next == call && ends_phase) {
          ++phase_;
          end_of_receives_.reset();
        }
        add(action);
      }
    }
    await_phase();
    return std::move(actions_);
  }

 private:
  struct Request {
    std::uint32_t number = 0;
    std::size_t phase = 0;
  };

  /// Takes the work of `action` that is still `independent`, with a poll after each `between` of
  /// it, and awaits the phase once none is left.
  void overlap_with(Action& action, std::uint64_t& independent, std::uint64_t between) {
    const auto own = static_cast<std::uint32_t>(std::min<std::uint64_t>(independent, action.work));
    independent -= own;
    if (action.kind != Kind::poll) {
      // The last stretch ends in the wait, and needs no poll.
      const auto polls = static_cast<std::uint32_t>(
          (own - std::min<std::uint64_t>(own, independent == 0 ? (between + 1) / 2 : 0)) /
          std::max<std::uint64_t>(1, between));
      const auto polled = static_cast<std::uint32_t>(polls * between);
      if (polled > 0)
        actions_.push_back({.kind = Kind::poll,
                            .how = How::posted,
                            .account = waits_.front().account,
                            .work = polled,
                            .bytes = polls});
      actions_.push_back({.work = own - polled});
      action.work -= own;
    }
    if (independent == 0) await_phase();
  }

  void add(Action action) {
    if (action.kind == Kind::wait) {
      const Request request = requests_[action.request];
      action.request = request.number;
      // The program overlaps this one itself.
      if (request.phase != phase_) return add_wait(action);
      leave_work_here(action);
      waits_.push_back(action);
      return;
    }
    if (!action.moves_data() || action.how == How::detached) {
      if (action.kind != Kind::work || action.work > 0) actions_.push_back(action);
      return;
    }
    if (waits_.size() >= most_in_phase || bytes_ >= most_bytes_in_phase) await_phase();
    const std::uint32_t number = numbers_.take();
    if (action.how == How::blocking) {
      waits_.push_back({.kind = Kind::wait, .account = action.account, .request = number});
    } else {
      if (action.request >= requests_.size()) requests_.resize(action.request + 1);
      requests_[action.request] = {number, phase_};
    }
    action.how = How::posted;
    action.request = number;
    if (!action.is_varied()) bytes_ += action.bytes;
    if (how_.receives_first) return post_receives_first(action);
    actions_.push_back(action);
  }

  /// Gives the work before `action` an action of its own, so that `action` can move without it.
  void leave_work_here(Action& action) {
    if (action.work > 0) actions_.push_back({.work = std::exchange(action.work, 0)});
  }

  void post_receives_first(Action action) {
    leave_work_here(action);
    if (!end_of_receives_) end_of_receives_ = actions_.size();
    const std::size_t place = action.receives() ? (*end_of_receives_)++ : actions_.size();
    actions_.insert(actions_.begin() + static_cast<std::ptrdiff_t>(place), action);
  }

  void add_wait(const Action& wait) {
    end_of_receives_.reset();  // A later receive may take this request's number.
    actions_.push_back(wait);
    numbers_.give_back(wait.request);
  }

  void await_phase() {
    for (const Action& wait : waits_) add_wait(wait);
    waits_.clear();
    bytes_ = 0;
  }

  const std::deque<Action>& recorded_;
  Overlapping how_;
  std::uint64_t least_work_;
  std::deque<Action> actions_;
  RequestNumbers numbers_;
  std::vector<Request> requests_;  ///< By their numbers in the recorded schedule.
  std::size_t phase_ = 0;
  std::vector<Action> waits_;  ///< Those that the present phase has put off.
  std::uint64_t bytes_ = 0;
  std::optional<std::size_t> end_of_receives_;  ///< Where the phase's next receive goes.
};

}  // namespace

Schedule overlap(const Schedule& recorded, Overlapping how) {
  return {Overlapper(recorded, how).rewrite(), recorded.varied, recorded.teams, recorded.splits};
}

}  // namespace wirelap::detail::replay_test
