#include "reports/heat_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "reports/sections.hpp"

namespace wirelap::html {

std::size_t HeatMaps::Names::place_of(const std::string& name) {
  const auto [place, is_new] = places.try_emplace(name, places.size());
  if (is_new) in_order.push_back(name);
  return place->second;
}

void HeatMaps::add(const std::string& caption, const std::string& down, const std::string& across,
                   const Metric& metric, bool is_marked) {
  if (square_) acrosses_.place_of(down);
  const std::pair place{downs_.place_of(down), acrosses_.place_of(across)};
  if (square_) downs_.place_of(across);
  const std::size_t map = captions_.place_of(caption);
  maps_.resize(captions_.in_order.size());
  maps_[map][place] = {metric.value, is_marked};
  unit_ = metric.unit;
  most_ = std::max(most_, metric.value.value_or(0));
  has_negative_ = has_negative_ || metric.value.value_or(0) < 0;
  lacks_some_ = lacks_some_ || !metric.value;
}

std::string HeatMaps::shaded(const char* tag, std::optional<double> value) const {
  if (!value) return fmt::format(R"(<{} class="unknown">n/m)", tag);
  const double depth = std::min(std::abs(is_share() || most_ <= 0 ? *value : *value / most_), 1.0);
  return fmt::format(R"(<{} style="background:hsl({} {:.0f}%){}">{})", tag,
                     *value < 0 ? "24 90%" : "205 80%", 97 - 65 * depth,
                     depth > 0.8 ? ";color:#fff" : "",
                     is_share() ? std::to_string(std::lround(100 * *value))
                                : format_number(in_table_unit(*value, unit_)));
}

std::string HeatMaps::key() const {
  std::string html = R"(<p class="shades">)";
  for (int step = has_negative_ ? -4 : 0; step <= 4; step += has_negative_ ? 2 : 1)
    html += shaded("span", step / 4.0 * (is_share() ? 1 : most_)) + "</span>";
  html += is_share() ? " %" : " " + table_unit(unit_);
  if (lacks_some_) html += " " + shaded("span", std::nullopt) + "</span> not measurable";
  return html + "</p>";
}

std::string HeatMaps::table_of(const Cells& cells) const {
  std::size_t longest = 0;
  for (const std::string& down : downs_.in_order) longest = std::max(longest, width_of(down));
  std::string html = fmt::format(
      R"(<table class="heat" style="--columns:{};--labels:{}ch"><tr><th>{})",
      acrosses_.in_order.size(), std::clamp<std::size_t>(longest, 11, 36), escaped(corner_));
  for (const std::string& across : acrosses_.in_order) html += "<th>" + escaped(across);
  for (std::size_t down = 0; down < downs_.in_order.size(); ++down) {
    html += "<tr><th>" + escaped(downs_.in_order[down]);
    for (std::size_t across = 0; across < acrosses_.in_order.size(); ++across) {
      const auto found = cells.find({down, across});
      html += found == cells.end() ? "<td>"
                                   : shaded(found->second.is_marked ? R"(td class="marked")" : "td",
                                            found->second.value);
    }
  }
  return html + "</table>";
}

std::string HeatMaps::draw() const {
  const std::size_t columns = acrosses_.in_order.size();
  std::string html;
  for (std::size_t index = 0; index < maps_.size(); ++index) {
    // A sparse map would grow with the square of its cells.
    if (downs_.in_order.size() * columns > 8 * maps_[index].size() + 1000) continue;
    html += fmt::format("<figure{}><figcaption>{}, in {}</figcaption>{}{}</figure>\n",
                        columns > 6 ? R"( class="wide")" : "", escaped(captions_.in_order[index]),
                        is_share() ? "%" : table_unit(unit_), table_of(maps_[index]), key());
  }
  return html;
}

}  // namespace wirelap::html
