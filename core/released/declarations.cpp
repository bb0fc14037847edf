// Between the old and the new ways for tests and back ends to declare options and views.

#include <algorithm>

#include "adapters.hpp"
#include "plan/selection.hpp"

namespace wirelap {
namespace {

std::vector<Option> options_for(std::span<const AnyAxis> axes) {
  std::vector<Option> options;
  for (const AnyAxis& axis : axes) {
    if (axis.kind != AxisKind::label) options.push_back({axis.name, axis.placeholder, axis.help});
  }
  return options;
}

/// A `Kernel` has one pass, and its test may have a `--passes` of its own.
std::vector<AnyAxis> first_sampling_axes() {
  return {axes::time, axes::precision, axes::iterations, axes::samples, axes::warmup};
}

/// It takes any text, which its owner reads from `Options`.
AnyAxis text_axis(const Option& option) {
  AnyAxis axis;
  // A name may start with a short flag, as in "x,extra".
  axis.name = option.name.substr(option.name.find(',') + 1);
  if (option.name.find(',') == 1) axis.letter = option.name.front();
  axis.placeholder = option.value;
  axis.help = option.help;
  return axis;
}

/// What the printers knew by name in the first release.
void complete_view(View& view) {
  if (view.series_params.empty()) view.series_params = {"algorithm"};
  for (Panel& panel : view.panels) {
    if (std::ranges::none_of(panel.columns, &Column::over_backend)) continue;
    panel.columns.push_back({"b/native", "vs_native", Mode::blocking});
    panel.columns.push_back({"nb/native", "vs_native", Mode::nonblocking});
  }
  for (Chart& chart : view.charts) {
    if (chart.kind != Chart::fits || chart.x) continue;
    chart.x_label = "h";
    chart.x = [](const Row& row) {
      const Fields& params = row.key.params;
      return params.contains("h") ? std::optional(params.at("h").number()) : std::nullopt;
    };
    chart.fit = [](const Row& row) -> std::optional<Chart::Line> {
      if (!row.value("g") || !row.value("l")) return std::nullopt;
      return Chart::Line{*row.value("g"), *row.value("l")};
    };
  }
}

}  // namespace

void released::complete(Test& test) {
  if (test.axes.empty()) return complete_view(test.view);
  if (test.options.empty()) test.options = options_for(test.axes);
}

void released::complete(BackendFamily& family) {
  for (const Option& option : family.options) {
    if (std::ranges::count(family.axes, option.name, &AnyAxis::name) == 0)
      family.axes.push_back(text_axis(option));
  }
  family.options = options_for(family.axes);
  if (family.choices) {
    family.find = [choices = family.choices](auto& provider, auto& settings, auto& placement) {
      return choices(provider, Options(settings.text()), placement);
    };
  } else if (family.find) {
    family.choices = [find = family.find, axes = family.axes](auto& provider, auto& options,
                                                              auto& placement) {
      return find(provider, Settings(options.given(), axes), placement);
    };
  }
}

std::vector<AnyAxis> released::axes_for_options(const Registry& registry, const Test& test) {
  // The sampler went by these names, and by the other counts' in a test that has `--samples`.
  const bool counts = std::ranges::count(test.options, "samples", &Option::name) > 0;
  std::vector<AnyAxis> by_name = counts ? first_sampling_axes() : std::vector<AnyAxis>{axes::time};
  by_name.emplace_back(axes::tail);
  std::vector<AnyAxis> found;
  for (const Option& option : test.options) {
    if (std::ranges::count(test.axes, option.name, &AnyAxis::name) > 0) continue;
    AnyAxis& axis = found.emplace_back(text_axis(option));
    for (const AnyAxis& known : by_name) {
      if (known.name == option.name) axis = known;
    }
    // A test may have copied another's options, to call its plan.
    for (const Test& other : registry.tests()) {
      for (const AnyAxis& known : other.axes) {
        const bool copied = known.name == option.name && known.help == option.help;
        if (copied && known.kind != AxisKind::label && !axis.parse) axis = known;
      }
    }
  }
  return found;
}

Settings detail::settings_from(const Registry& registry, const std::string& test,
                               const Options& options) {
  const Test* own = registry.find_test(test);
  if (own == nullptr) return {options.given(), run_axes(registry, {})};
  return settings_for(registry, *own, {options.given(), run_axes(registry, {&own, 1})});
}

std::vector<Option> sampling_options() { return options_for(first_sampling_axes()); }

std::string series_of(const Row& row) {
  return detail::split_series(std::array{&row}, {"algorithm"}).front().name;
}

std::vector<std::vector<const Row*>> by_series(Rows rows) {
  std::vector<std::vector<const Row*>> all;
  for (auto& series : detail::split_series(rows, {"algorithm"}))
    all.push_back(std::move(series.rows));
  return all;
}

}  // namespace wirelap
