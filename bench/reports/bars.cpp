#include <fmt/format.h>

#include <algorithm>

#include "base/escape.hpp"
#include "reports/html.hpp"
#include "reports/scale.hpp"

namespace wirelap::html {
namespace {

/// A scale that covers the bounds, guides and values. Intervals widen it only so far, or a wide one
/// would squeeze the rest together.
Scale scale_for(const Bars& bars) {
  std::vector<double> shown = bars.bounds;
  shown.insert(shown.end(), bars.guides.begin(), bars.guides.end());
  for (const Bars::Bar& bar : bars.bars) {
    if (bar.value) shown.push_back(*bar.value);
  }
  const auto [least, most] = std::ranges::minmax(shown);
  const bool logarithmic = least > 0 && (bars.logarithmic || most > 30 * least);
  for (const Bars::Bar& bar : bars.bars) {
    if (!bar.value || !bar.interval) continue;
    shown.push_back(logarithmic ? std::max(bar.interval->low, least / 2) : bar.interval->low);
    shown.push_back(std::min(bar.interval->high, most + std::abs(most)));
  }
  Scale scale(4, 96, logarithmic);
  for (const double value : shown) scale.include(value / bars.scale);
  return scale;
}

}  // namespace

std::vector<std::string> draw(const Bars& bars, const std::vector<Tone>& tones) {
  const Scale scale = scale_for(bars);
  const auto x = [&](double value) {
    return fmt::format("{:.1f}%", scale.place(value / bars.scale));
  };
  std::string labels;
  std::string lines;
  const auto add_line = [&](const char* kind, double value) {
    lines +=
        fmt::format(R"(<line class="{0}" x1="{1}" x2="{1}" y1="0" y2="100%"/>)", kind, x(value));
  };
  // Labels need about a quarter of the width each.
  for (double free_from = 0; const double tick : scale.ticks(false)) {
    if (scale.place(tick) < free_from) continue;
    free_from = scale.place(tick) + 24;
    labels +=
        fmt::format(R"(<text x="{}" y="80%" text-anchor="middle">{:g}{}</text>)",
                    x(tick * bars.scale), tick, labels.empty() ? escaped(" " + bars.unit) : "");
    add_line("rule", tick * bars.scale);
  }
  for (const double guide : bars.guides) add_line("guide", guide);
  for (const double bound : bars.bounds) add_line("limit", bound);
  std::vector<std::string> pictures{"<svg>" + labels + "</svg>"};
  for (std::size_t index = 0; index < bars.bars.size(); ++index) {
    const Bars::Bar& bar = bars.bars[index];
    std::string marks;
    if (bar.value && bar.interval) {
      marks += fmt::format(
          R"(<line class="interval" x1="{}" x2="{}" y1="50%" y2="50%" stroke="currentColor" stroke-width="2.5"/>)",
          x(bar.interval->low), x(bar.interval->high));
    }
    if (bar.value)
      marks +=
          fmt::format(R"(<circle cx="{}" cy="50%" r="4" fill="currentColor"/>)", x(*bar.value));
    pictures.push_back(
        fmt::format(R"(<svg class="{}">{}{}</svg>)", class_of(tones.at(index)), lines, marks));
  }
  return pictures;
}

}  // namespace wirelap::html
