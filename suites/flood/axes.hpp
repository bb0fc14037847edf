#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

/// How many operations a flood posts before it awaits them.
struct WindowSize {
  // NOLINTNEXTLINE(google-explicit-constructor): `settings.set(axes::window, 8)` converts.
  WindowSize(std::uint64_t operations) : count(operations) {}
  /// The value of `--window all`: one window holds every operation of a sample.
  static WindowSize all() { return {}; }

  static WindowSize parse(std::string_view text) {
    return text == "all" ? all() : WindowSize(parse_count(text, 1, 100'000'000));
  }
  [[nodiscard]] Value stored() const { return count ? Value(*count) : Value("all"); }

  std::optional<std::uint64_t> count;  ///< Empty for `--window all`.

 private:
  WindowSize() = default;
};

inline constexpr Axis<WindowSize> window{
    .name = "window",
    .placeholder = "N|all",
    .help = "Operations in flight (default 64, and at most 64 MiB)",
    .parse = WindowSize::parse,
    .chosen_by_run = true};

inline constexpr Axis<bool> bidirectional{
    .name = "bidirectional",
    .help = "Flood both ways at once",
    .applies = detail::where_shape<Shape::message, Shape::one_sided>};

inline constexpr Axis<bool> acknowledge{
    .name = "acknowledge",
    .help = "Where messages flood both ways, one rank also acknowledges each window",
    .applies = [](const CaseKey& key, const OperationEntry& entry) {
      return detail::where_shape<Shape::mutual>(key, entry) ||
             (bidirectional.of(key) && detail::where_shape<Shape::message>(key, entry));
    }};

inline constexpr Axis<bool> opening_fence{
    .name = "opening-fence",
    .help = "Under fence, each window opens with a fence of its own, and not with the last one's",
    .applies = [](const CaseKey& key, const OperationEntry& /*entry*/) {
      return rma_sync.of(key) == RmaSync::fence;
    }};

enum class Buffers : unsigned char { distinct, shared };

inline constexpr Axis<Buffers> buffers{
    .name = "buffers",
    .placeholder = "distinct|shared",
    .help = "A buffer for each operation in flight, or one for all",
    .default_text = "distinct"};

}  // namespace wirelap::axes
