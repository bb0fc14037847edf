#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>
#include <wirelap/plan/backend.hpp>
#include <wirelap/suites/operation.hpp>
#include <wirelap/suites/parts/spacing.hpp>

namespace wirelap::detail {

/// A case's buffers: one `Slot` for each operation in flight.
class Slots {
 public:
  explicit Slots(std::size_t count = 1, Spacing spacing = {}) : Slots(count, spacing, count) {}
  /// Makes `count` slots with only `buffers` sets of buffers among them.
  Slots(std::size_t count, Spacing spacing, std::size_t buffers)
      : slots_(count), buffers_(buffers), spacing_(spacing) {}

  /// Takes the memory from the back end's workspace. If a buffer is exposed, the call is
  /// collective, and `site` gives the peer and the size of the peer's exposed buffer.
  void allocate(Backend& backend, const Layout& layout, Exposes exposes = Exposes::nothing,
                const Site& site = {}, MemoryKind kind = MemoryKind::host);
  /// Gives each slot buffers of its own, or with `shared` gives all slots the same ones. Ranks that
  /// pass the same `turn` choose the same places in their rings.
  void arrange(bool shared, std::uint64_t turn = 0);
  /// Orders this rank's own access to exposed buffers with the peer's.
  void synchronize();

  [[nodiscard]] bool exposed() const { return region_ != nullptr; }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  [[nodiscard]] std::span<Slot> all() { return slots_; }
  [[nodiscard]] Slot& front() { return slots_.front(); }
  [[nodiscard]] const Spacing& spacing() const { return spacing_; }
  /// Returns the whole memory of the rings of `out`, `in` and `fetched`.
  [[nodiscard]] std::array<Buffer, 3> rings() const;

  // Under `--cache cold`, each operation moves on to the next buffers in the rings. This rotation
  // starts with `resume_rotation`, and ends with `arrange`.

  /// How many operations to run first, so that no timed one pays for a buffer's first use.
  [[nodiscard]] std::size_t first_uses() const;
  /// Evicts the rings from the CPU's caches, by reading a spare buffer.
  void chill() const;
  /// Continues where the back end's last case stopped, to avoid the buffers that it left in cache.
  void resume_rotation();
  [[nodiscard]] bool rotates() const { return rotates_; }
  void rotate_out(Slot& slot) {
    slot.out = out_.next_buffer();
    ++backend_->rotation;
  }
  void rotate_in(Slot& slot) {
    slot.in = in_.next_buffer();
    ++backend_->rotation;
  }
  void rotate(Slot& slot) {
    move_on(slot);
    ++backend_->rotation;
  }

 private:
  /// Equally spaced places in memory, which one kind of buffer, such as `out`, takes in turn.
  struct Ring {
    Ring() = default;
    Ring(const Spacing& spacing, std::size_t each, std::size_t slots);

    [[nodiscard]] std::size_t span() const { return places * stride; }
    void turn_to(std::uint64_t turn) { place = turn % places * step % places; }
    std::size_t next_offset() {
      const std::size_t offset = start + place * stride;
      place += place + step < places ? step : step - places;
      return offset;
    }
    Buffer next_buffer() { return memory.slice(next_offset(), bytes); }

    Buffer memory;
    std::size_t start = 0;
    std::size_t bytes = 0;
    std::size_t stride = 0;
    std::size_t places = 1;
    std::size_t step = 1;  ///< How many places the ring advances in one turn.
    std::size_t place = 0;
  };

  void turn_to(std::uint64_t turn);
  void move_on(Slot& slot) {
    slot.out = out_.next_buffer();
    slot.in = in_.next_buffer();
    slot.fetched = fetched_.next_buffer();
    slot.remote.offset = remote_.next_offset();
  }

  std::vector<Slot> slots_;
  std::size_t buffers_;
  Spacing spacing_;
  Backend* backend_ = nullptr;
  Ring out_, in_, fetched_, scratch_;
  Ring remote_;  ///< The peer's exposed ring, which has no `memory` here.
  Ring spare_;   ///< The buffer that `chill` reads.
  bool rotates_ = false;
  std::shared_ptr<Memory> memory_;
  std::shared_ptr<Region> region_;
};

}  // namespace wirelap::detail
