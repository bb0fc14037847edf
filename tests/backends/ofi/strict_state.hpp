#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include <map>
#include <set>

#include "strict_fabric.hpp"

namespace wirelap::test::strict {

/// What the application holds in place of the provider's registration.
struct Registered {
  fid_mr outer;  // First, so that the application's pointer is this.
  fid_mr* inner;
  const std::byte* start;
  std::size_t bytes;
  std::uint64_t access;
  bool bound = false;
  bool enabled = false;
};

struct State {
  Profile profile;
  std::set<std::string> breaches{};
  std::set<Registered*> registrations{};
  std::map<std::uint64_t, std::uint64_t> mapped_keys{};
  std::map<void*, bool> in_flight{};  ///< By context: whether it is a receive.
  std::size_t posts = 0;
  std::size_t insertions = 0;

  void require(bool holds, const char* breach) {
    if (!holds) breaches.insert(breach);
  }
  [[nodiscard]] bool demands(int bit) const { return (profile.mr_mode & bit) != 0; }
};

inline std::optional<State> state;

/// A key that the provider chose differs from the real one by this.
inline constexpr std::uint64_t key_disguise = 0x5a5a0000;

/// Puts a copy of an object's table of operations in its place, to change. `real` keeps the
/// original.
template <class Table>
Table& patch(Table*& table, Table& real) {
  static Table copy;
  copy = real = *table;
  table = &copy;
  return copy;
}

void watch_transfers(fid_ep& endpoint);
void watch_completions(fid_cq& queue);

}  // namespace wirelap::test::strict
