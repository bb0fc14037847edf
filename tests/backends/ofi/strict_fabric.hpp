#pragma once

// A checking layer between the back end and libfabric. While a profile is set, libfabric seems to
// have one provider, which demands what a real fabric does and notes every breach. Underneath, the
// data goes over TCP on loopback.

#include <rdma/fabric.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wirelap::test {

enum class DeliveryLevel : unsigned char { honoured, ignored, refused };

struct Profile {
  std::string name;
  std::uint64_t mode = FI_CONTEXT2;
  int mr_mode = 0;
  std::size_t key_bytes = 8;
  int tag_bits = 64;
  std::size_t queue = 1024;
  std::size_t inject = 64;
  std::size_t message = std::size_t{1} << 31;
  std::size_t name_bytes = 0;  ///< Pads addresses to this length.
  DeliveryLevel delivery = DeliveryLevel::honoured;
  bool orders_reads_after_writes = false;
  bool rma = true;
  bool atomics = true;
  std::optional<int> completions_until_error{};
};

class StrictFabric {
 public:
  explicit StrictFabric(Profile profile);
  StrictFabric(const StrictFabric&) = delete;
  StrictFabric& operator=(const StrictFabric&) = delete;
  ~StrictFabric();

  /// One line for each kind of breach so far.
  static std::string breaches();
  /// Operations that have been checked.
  static std::size_t checked();
};

}  // namespace wirelap::test
