#pragma once

// Checks each of BSPlib's rules, on any transport and for any number of ranks.

#include <numeric>
#include <wirelap/plan/backend.hpp>
#include <wirelap/suites/bsp.hpp>

#include "support/catch.hpp"

namespace wirelap::test {

template <Transport T>
class BspRules {
 public:
  explicit BspRules(BackendOf<T>& backend)
      : net_(backend.net()),
        staging_(backend.allocate(512)),
        bsp_(net_, staging_->buffer().first(512)),
        rank_(net_.rank()),
        next_((rank_ + 1) % net_.size()),
        previous_((rank_ + net_.size() - 1) % net_.size()) {}

  void check() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
      net_.set_mode(mode);
      a_registration_counts_from_the_next_sync();
      a_put_copies_at_the_call_and_lands_at_the_sync();
      gets_are_read_and_written_before_puts_land();
      overlapping_puts_apply_in_some_serial_order();
      no_bytes_are_no_operation();
      pop_removes_the_latest_registration();
      areas_may_differ_in_size_and_streams_may_be_long();
      the_tag_size_changes_at_the_next_sync();
      messages_appear_at_the_sync_and_last_one_superstep();
      bsp_.pop_reg(cells_.data());
      sync();
    }
  }

 private:
  static auto bytes(int& cell) { return std::as_writable_bytes(std::span(&cell, 1)); }
  void sync() { net_.run(bsp_.sync()); }
  void put(int to, int number, std::size_t cell) {
    bsp_.put(to, bytes(number), cells_.data(), cell * sizeof(int));
  }

  void a_registration_counts_from_the_next_sync() {
    bsp_.push_reg(std::as_writable_bytes(std::span(cells_)));
    CHECK_THROWS_WITH(put(next_, 1, 0), says("not registered"));
    sync();
  }

  void a_put_copies_at_the_call_and_lands_at_the_sync() {
    cells_ = {-1, -1, -1};
    int source = 10 + rank_;
    bsp_.put(next_, bytes(source), cells_.data(), 0);
    put(rank_, 7, 1);
    source = 0;
    CHECK(cells_ == std::array{-1, -1, -1});
    sync();
    CHECK(cells_ == std::array{10 + previous_, 7, -1});
  }

  void gets_are_read_and_written_before_puts_land() {
    cells_ = {0, 20 + rank_, 0};
    int fetched = 0;
    int fetched_while_written = 0;
    put(next_, 99, 0);
    put(next_, 98, 2);
    bsp_.get(next_, cells_.data(), 0, bytes(fetched));
    bsp_.get(next_, cells_.data(), 0, bytes(cells_[1]));
    bsp_.get(next_, cells_.data(), sizeof(int), bytes(fetched_while_written));
    bsp_.get(next_, cells_.data(), 0, bytes(cells_[2]));
    cells_[0] = 30 + rank_;  // A get reads at the sync, not at the call.
    sync();
    CHECK(fetched == 30 + next_);
    CHECK(fetched_while_written == 20 + next_);
    CHECK(cells_ == std::array{99, 30 + next_, 98});
  }

  void overlapping_puts_apply_in_some_serial_order() {
    cells_ = {-1, -1, -1};
    const std::array own{rank_, rank_, rank_};
    bsp_.put(0, std::as_bytes(std::span(own)), cells_.data(), 0);
    sync();
    CHECK(cells_ == std::array{cells_[0], cells_[0], cells_[0]});
    CHECK((cells_[0] >= 0) == (rank_ == 0));
  }

  void no_bytes_are_no_operation() {
    cells_ = {1, 2, 3};
    bsp_.put(next_, {}, nullptr, 1000);
    bsp_.get(next_, nullptr, 1000, {});
    sync();
    CHECK(cells_ == std::array{1, 2, 3});
  }

  /// Rank 0 registers its cells twice, where the others register another area.
  void pop_removes_the_latest_registration() {
    cells_ = {0, 0, 0};
    int other = 0;
    const int last = net_.size() - 1;
    const bsp::Bytes second = rank_ == 0 ? bytes(cells_[0]) : bytes(other);
    bsp_.push_reg(second);
    sync();
    bsp_.pop_reg(second.data());
    if (rank_ == 0) put(last, 5, 0);
    sync();
    if (rank_ == 0) put(last, 6, 0);
    sync();
    CHECK(cells_[0] == (rank_ == last ? 6 : 0));
    CHECK(other == (rank_ == last && last > 0 ? 5 : 0));
  }

  void areas_may_differ_in_size_and_streams_may_be_long() {
    const auto length_on = [](int rank) { return 300 * static_cast<std::size_t>(rank + 1); };
    std::vector<int> area(length_on(rank_), rank_);
    std::vector<int> source(length_on(next_));
    std::vector<int> fetched(length_on(previous_));
    std::iota(source.begin(), source.end(), 1);
    bsp_.push_reg(std::as_writable_bytes(std::span(area)));
    sync();
    bsp_.put(next_, std::as_bytes(std::span(source)), area.data(), 0);
    bsp_.get(previous_, area.data(), 0, std::as_writable_bytes(std::span(fetched)));
    bsp_.pop_reg(area.data());
    sync();
    source.resize(area.size());
    std::iota(source.begin(), source.end(), 1);
    CHECK(area == source);
    CHECK(fetched == std::vector(fetched.size(), previous_));
  }

  void the_tag_size_changes_at_the_next_sync() {
    int tag = 42;
    int seen = 0;
    CHECK(bsp_.set_tagsize(sizeof tag) == 0);
    bsp_.send(next_, bytes(tag), {});
    sync();
    CHECK(bsp_.get_tag(bytes(seen)) == std::size_t{0});
    CHECK(seen == 0);
  }

  void messages_appear_at_the_sync_and_last_one_superstep() {
    sync();
    int tag = rank_;
    std::array payload{rank_, 1};
    for (int copy = 0; copy < 3; ++copy)
      bsp_.send(next_, bytes(tag), std::as_bytes(std::span(payload)));
    tag = payload[0] = -1;
    CHECK(bsp_.qsize().messages == 0);
    CHECK(!bsp_.get_tag(bytes(tag)));
    sync();
    CHECK(bsp_.qsize().messages == 3);
    CHECK(bsp_.get_tag(bytes(tag)) == sizeof payload);
    CHECK(tag == previous_);
    std::array room{-1, -1};
    bsp_.move(bytes(room[0]));
    CHECK(room == std::array{previous_, -1});
    CHECK(bsp_.qsize().payload_bytes == 2 * sizeof payload);
    CHECK(bsp_.set_tagsize(0) == sizeof tag);
    sync();
    CHECK(bsp_.qsize().messages == 0);
    CHECK_THROWS_WITH(bsp_.move({}), says("empty queue"));
  }

  Network<T>& net_;
  std::unique_ptr<Memory> staging_;
  bsp::Process<Network<T>> bsp_;
  int rank_;
  int next_;
  int previous_;
  std::array<int, 3> cells_{};
};

}  // namespace wirelap::test
