#pragma once

#include <array>
#include <wirelap/suites/schedule/port.hpp>

namespace wirelap::detail {

/// Who sends and who receives in a transfer, and how many blocks.
struct Sides {
  enum Blocks : unsigned char { none, one, each };  ///< `each`: one for each member of the team.

  Sides(const Action& action, const Schedule& schedule);

  Team team{};  ///< Only a collective has one.
  Blocks out = none;
  Blocks in = none;
};

/// Gives each transfer buffers of its own. They are used again once it is complete, so a schedule
/// allocates only the first time that it is played.
class Buffers {
 public:
  Buffers(Backend& backend, const Schedule& schedule, MemoryKind kind)
      : backend_(backend), schedule_(schedule), kind_(kind) {}

  Transfer take(const Action& action);
  void give_back(const Transfer& transfer);

 private:
  /// Collectives stay on the host, as an application's residual does.
  [[nodiscard]] MemoryKind kind_for(const Action& action) const {
    return action.is_collective() ? MemoryKind::host : kind_;
  }
  std::vector<Buffer>& free_list(std::size_t bytes, MemoryKind kind);
  Buffer take(std::size_t bytes, MemoryKind kind);

  Backend& backend_;
  const Schedule& schedule_;
  MemoryKind kind_;
  std::vector<std::unique_ptr<Memory>> memory_;
  /// On the host and on a device, for each power of two.
  std::array<std::array<std::vector<Buffer>, 64>, 2> free_;
};

}  // namespace wirelap::detail
