#include "universe.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "job/host.hpp"

namespace wirelap::ofi::detail {
namespace {

constexpr const char* universe_variable = "FI_UNIVERSE_SIZE";
constexpr int default_universe = 1024;

bool universe_was_set_late = false;

}  // namespace

void expect_ranks(int ranks) {
  if (ranks > default_universe) ::setenv(universe_variable, std::to_string(ranks).c_str(), 0);
}

void expect_ranks_late(int ranks) {
  if (ranks <= default_universe || environment(universe_variable)) return;
  universe_was_set_late = true;
  expect_ranks(ranks);
}

std::optional<std::string> universe_warning(const Provider& provider, int ranks) {
  const int peers = universe_was_set_late
                        ? default_universe
                        : environment_number(universe_variable).value_or(default_universe);
  if (ranks <= peers || !provider.has(Quirk::sizes_queues_by_universe)) return std::nullopt;
  return fmt::format(
      "{} may have sized its queues for {} peers, and can overrun them; export {}={} before the "
      "launch",
      provider.name, peers, universe_variable, ranks);
}

}  // namespace wirelap::ofi::detail
