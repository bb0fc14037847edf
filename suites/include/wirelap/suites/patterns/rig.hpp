#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>
#include <wirelap/measure/backend.hpp>
#include <wirelap/measure/kernel.hpp>
#include <wirelap/measure/plan.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

/// Throws `Unsupported` if the back end cannot take `bytes` in one call.
void require_message_size(const Backend& backend, const CaseKey& key, std::size_t bytes);

/// All that the patterns share and that is not timed: who pairs with whom, the buffer slots, and
/// the check of the data.
class Rig : public Kernel {
 public:
  void allocate() override;
  void fill(std::uint64_t pass, bool to_check) override;
  std::optional<std::string> check() override;
  void end_checks() override;

 protected:
  /// With `both_ways`, each rank of a pair is origin and target. Throws `Unsupported`.
  Rig(Backend& backend, const Case& planned, const OperationRecord& operation, bool both_ways);

  /// Slot `index`, with the root whose turn it is.
  const Slot& next_slot(std::size_t index) {
    Slot& slot = slots_[index];
    slot.root = std::exchange(turn_, turn_ + 1 == site_.ranks ? 0 : turn_ + 1);
    return slot;
  }

  [[nodiscard]] bool idles() const { return !site_.origin && !site_.target; }
  /// Bytes of payload in one operation, of one pair or of the collective.
  [[nodiscard]] double payload() const { return static_cast<double>(site_.bytes) * directions_; }
  /// A slot of the right sizes and no memory, for a transport to explain.
  [[nodiscard]] Slot specimen() const;

  Backend& backend_;
  CaseKey key_;
  const OperationRecord& operation_;
  Site site_;
  bool leads_ = false;  ///< It is the first rank of its pair.
  bool posts_ = false;  ///< It issues: as an origin, in a collective, or for its part in an epoch.
  bool passive_ = false;  ///< The operation is one-sided, and the target has no part in it.
  bool rotates_ = false;
  bool portable_;
  double clock_cost_;
  int pairs_ = 1;
  int directions_ = 1;
  std::size_t depth_ = 1;  ///< Operations in flight, and so slots.
  std::vector<Slot> slots_;

 private:
  [[nodiscard]] virtual Layout layout() const;
  virtual void expect(const Slot& slot, Expectation& expected) const;
  /// The slots have changed. All ranks call it together.
  virtual void bind() {}

  void join_all();
  void pair_up(bool both_ways);
  void refuse_what_the_backend_lacks() const;
  void lay_out(bool shared);
  void bind_if_changed(bool shared);
  [[nodiscard]] Payload payload_of(std::size_t slot) const;

  std::optional<bool> bound_shared_;
  int turn_ = 0;
  std::uint64_t pass_ = 0;
  std::vector<int> block_sizes_, block_offsets_;
  std::shared_ptr<Memory> memory_;
  std::shared_ptr<Region> region_;
};

/// Adds the network to a rig, whose own code knows no transport.
template <Transport T, class Base>
class OnNetwork : public Base {
 protected:
  template <class... Arguments>
  explicit OnNetwork(BackendOf<T>& backend, Arguments&&... arguments)
      : Base(backend, std::forward<Arguments>(arguments)...), net_(backend.net()) {}

  Network<T>& net_;
};

}  // namespace wirelap::detail
