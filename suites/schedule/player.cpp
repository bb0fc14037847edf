#include "schedule/player.hpp"

#include <cmath>

namespace wirelap::detail {
namespace {

using namespace std::chrono_literals;
using How = Action::How;

/// Work of fewer nanoseconds is booked as long as it should be, since reading the clock would take
/// as long.
constexpr double least_timed_work = 1000;

/// A rank that has waited so long in a rehearsal meets the others.
constexpr Duration patience = 100ms;
/// The ranks have halted once nothing has completed for half a second, and for the time that the
/// data in flight would take on a link far slower than any fabric.
constexpr double least_time_of_halt = 0.5;
constexpr double slowest_link = 1e6;
constexpr std::size_t most_bytes_ahead = 256 << 20;

}  // namespace

std::span<Transfer> Player::keep_buffers() {
  for (const Action& action : schedule_.actions) {
    if (action.moves_data()) kept_.push_back(buffers_.take(action));
  }
  return kept_;
}

void Player::play(const Play& how) {
  how_ = how;
  next_kept_ = next_ahead_ = 0;
  Accounts* const accounts = how.accounts;
  Duration last = accounts != nullptr ? port_.now() : Duration{};
  std::size_t done = 0;
  for (const Action& action : schedule_.actions) {
    const Duration worked = accounts != nullptr ? accounts->work : Duration{};
    next_ahead_ = std::max(next_ahead_, ++done);
    if (how.communicates && action.kind == Action::Kind::poll) {
      poll(action);
    } else {
      if (action.work > 0) work(action.work);
      if (how.communicates) act(action);
    }
    if (accounts == nullptr) continue;
    const Duration now = port_.now();
    accounts->communication[action.account] +=
        now - std::exchange(last, now) - (accounts->work - worked);
  }
  for (; !detached_.empty(); detached_.pop_front()) finish(detached_.front());
}

void Player::work(double units) {
  if (how_.steps_per_unit == 0) return;
  steps_owed_ += units * how_.steps_per_unit;
  const auto steps = static_cast<std::size_t>(steps_owed_);
  steps_owed_ -= static_cast<double>(steps);
  const double nanoseconds = units / how_.units_per_nanosecond;
  const bool is_timed = how_.accounts != nullptr && nanoseconds >= least_timed_work;
  const Duration start = is_timed ? port_.now() : Duration{};
  port_.compute(steps);
  if (how_.accounts != nullptr)
    how_.accounts->work += is_timed ? port_.now() - start : Duration(std::llround(nanoseconds));
  port_.backend.job().pulse().beat_after_work();
}

void Player::poll(const Action& action) {
  std::size_t unfinished = 0;
  for (std::uint32_t polls = how_.steps_per_unit > 0 ? action.bytes : 0; polls > 0; --polls) {
    work(static_cast<double>(action.work) / action.bytes);
    if (action.how == How::blocking) {
      port_.poll();
      continue;
    }
    while (unfinished < requests_.size() &&
           (!requests_[unfinished] || port_.test(requests_[unfinished]->ticket)))
      ++unfinished;
  }
}

void Player::act(const Action& action) {
  if (action.kind == Action::Kind::wait)
    return finish(*std::exchange(requests_[action.request], {}));
  if (!action.moves_data()) return;
  const bool receives = action.receives();
  if (!receives) post_receives_ahead();
  // A rehearsal makes no blocking call, since it could not tell when one has halted.
  if (action.how == How::blocking && !rehearsal_ && !(receives && receives_ahead_ > 0)) {
    const Transfer transfer = begin(action);
    port_.call(transfer);
    if (kept_.empty()) buffers_.give_back(transfer);
    return;
  }
  const bool is_posted = receives && !ahead_.empty();
  const Open open = is_posted ? ahead_.front() : post(action);
  if (is_posted) ahead_.pop_front();
  post_receives_ahead();
  bytes_in_flight_ += open.transfer.out.size + open.transfer.in.size;
  if (action.how == How::blocking) return finish(open);
  if (action.how == How::posted) {
    if (action.request >= requests_.size()) requests_.resize(action.request + 1);
    requests_[action.request] = open;
    return;
  }
  for (; !detached_.empty() && port_.test(detached_.front().ticket); detached_.pop_front())
    finish(detached_.front());
  detached_.push_back(open);
}

Transfer Player::begin(const Action& action) {
  if (!kept_.empty()) return kept_[next_kept_++];
  Transfer transfer = buffers_.take(action);
  if (rehearsal_ && rehearsal_->check != nullptr) rehearsal_->check->fill(transfer);
  return transfer;
}

Player::Open Player::post(const Action& action) {
  const Transfer transfer = begin(action);
  return {transfer, port_.post(transfer)};
}

void Player::finish(const Open& open) {
  for (Duration since = rehearsal_ ? port_.now() : Duration{};
       rehearsal_ && !port_.test(open.ticket);) {
    port_.relax();
    if (port_.now() - since < patience) continue;
    meet(true);
    since = port_.now();
  }
  port_.wait(open.ticket);
  bytes_in_flight_ -= open.transfer.out.size + open.transfer.in.size;
  if (rehearsal_) {
    rehearsal_->has_advanced = true;
    if (rehearsal_->check != nullptr) rehearsal_->check->check(open.transfer);
  }
  if (kept_.empty()) buffers_.give_back(open.transfer);
}

void Player::post_receives_ahead() {
  for (; ahead_.size() < receives_ahead_ && next_ahead_ < schedule_.actions.size(); ++next_ahead_) {
    const Action& action = schedule_.actions[next_ahead_];
    if (action.receives()) ahead_.push_back(post(action));
  }
}

void Player::rehearse(DataCheck* check) {
  rehearsal_.emplace(Rehearsal{check});
  play({});
  while (meet(false)) {
  }
  rehearsal_.reset();
}

bool Player::meet(bool is_playing) {
  const bool has_advanced = std::exchange(rehearsal_->has_advanced, false);
  std::size_t bytes_ahead = 0;
  for (const Open& open : ahead_) bytes_ahead += open.transfer.in.size + sizeof open;
  const bool can_post_more =
      next_ahead_ < schedule_.actions.size() && bytes_ahead < most_bytes_ahead;
  std::array seen{is_playing ? 1.0 : 0, has_advanced ? 1.0 : 0, can_post_more ? 1.0 : 0,
                  static_cast<double>(bytes_in_flight_)};
  port_.backend.job().reduce(seen, Reduction::max);
  const auto [any_is_playing, any_has_advanced, any_can_post_more, most_bytes] = seen;
  std::size_t& idle = rehearsal_->idle_meetings;
  idle = any_has_advanced > 0 || any_is_playing == 0 ? 0 : idle + 1;
  if (static_cast<double>(idle) * seconds(patience) <
      least_time_of_halt + most_bytes / slowest_link)
    return any_is_playing > 0;
  if (any_can_post_more == 0) {
    throw Error(
        "the ranks wait for each other in a circle, even with their receives posted ahead; the "
        "trace is out of order, or its program relied on a collective being buffered, or on over "
        "256 MiB of sends");
  }
  idle = 0;
  receives_ahead_ = std::max<std::size_t>(1, 4 * receives_ahead_);
  post_receives_ahead();
  return true;
}

}  // namespace wirelap::detail
