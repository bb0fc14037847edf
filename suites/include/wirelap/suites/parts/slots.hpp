#pragma once

#include <memory>
#include <span>
#include <vector>
#include <wirelap/measure/backend.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

inline constexpr std::size_t slot_alignment = 64;

/// A case's buffers: one `Slot` for each operation in flight.
class Slots {
 public:
  explicit Slots(std::size_t count = 1) : slots_(count) {}

  /// Takes the memory from the back end's workspace. `bytes` is the size of the peer's exposed
  /// buffer. Collective where anything is exposed.
  void allocate(Backend& backend, const Layout& layout, Exposes exposes = Exposes::nothing,
                std::size_t bytes = 0);
  /// Gives each slot buffers of its own, or with `shared` all the same ones.
  void arrange(bool shared);
  /// Orders this rank's own access to exposed buffers with the peer's.
  void synchronize();

  [[nodiscard]] bool exposed() const { return region_ != nullptr; }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  [[nodiscard]] std::span<Slot> all() { return slots_; }
  [[nodiscard]] Slot& front() { return slots_.front(); }

 private:
  /// The same buffer of every slot, one after another.
  struct Area {
    bool exposed = false;
    std::size_t start = 0;
    std::size_t bytes = 0;
  };
  [[nodiscard]] Buffer buffer(const Area& area, std::size_t place) const;

  std::vector<Slot> slots_;
  Area out_, in_, scratch_, fetched_;
  std::size_t remote_bytes_ = 0;
  std::shared_ptr<Memory> memory_;
  std::shared_ptr<Region> region_;
};

}  // namespace wirelap::detail
