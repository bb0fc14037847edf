#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

inline constexpr Axis<bool> round_trip{
    .name = "round-trip",
    .help = "Under fence or pscw, the target answers each access; the time is half of both",
    .applies = [](const CaseKey& key, const OperationEntry& /*entry*/) {
      return is_active(rma_sync.of(key));
    }};

enum class Start : unsigned char { barrier, clock };

inline constexpr Axis<Start> start{
    .name = "start",
    .placeholder = "barrier|clock",
    .help = "A collective starts after a barrier, or at one instant and runs until all are done",
    .default_text = "barrier",
    .applies = detail::where_shape<Shape::collective>};

struct Skew {
  static Skew parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  Duration most{};
};

inline constexpr Axis<Skew> skew{
    .name = "skew",
    .placeholder = "DURATION",
    .help = "With --start clock, each rank starts late by a seeded time up to this",
    .default_text = "0",
    .parse = Skew::parse,
    .applies = [](const CaseKey& key, const OperationEntry& /*entry*/) {
      return start.of(key) == Start::clock;
    }};

enum class Barrier : unsigned char { native, portable, none };

inline constexpr Axis<Barrier> barrier{
    .name = "barrier",
    .placeholder = "native|portable|none",
    .help = "What follows each call of a collective: the library's barrier, wirelap's, or nothing",
    .default_text = "native",
    .applies = [](const CaseKey& key, const OperationEntry& entry) {
      return detail::where_shape<Shape::collective>(key, entry) &&
             detail::where_data_moves(key, entry) && start.of(key) == Start::barrier;
    }};

}  // namespace wirelap::axes
