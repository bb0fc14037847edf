#pragma once

#include <unordered_map>
#include <wirelap/suites/payload.hpp>
#include <wirelap/suites/schedule/port.hpp>

namespace wirelap::detail {

/// Gives each transfer of a schedule data of its own, and checks what arrives.
class DataCheck {
 public:
  DataCheck(const Schedule& schedule, int rank, std::uint64_t seed)
      : schedule_(schedule), rank_(rank), seed_(seed) {}

  /// Writes what `transfer` sends, and spoils where it receives. Transfers that could match the
  /// same partner must come in the order of their posting.
  void fill(Transfer& transfer);
  /// Checks a transfer that is complete.
  void check(const Transfer& transfer);
  /// The first difference that `check` has found.
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

 private:
  [[nodiscard]] Payload payload_of(const Transfer& transfer) const;
  void expect(const Transfer& transfer, Expectation& expected) const;

  const Schedule& schedule_;
  int rank_;
  std::uint64_t seed_;
  /// How many transfers each channel, or each team, has had.
  std::unordered_map<std::uint64_t, std::uint64_t> counts_;
  std::optional<std::string> fault_;
};

}  // namespace wirelap::detail
