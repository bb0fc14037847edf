#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace wirelap::html {

/// Maps the values passed to `include` onto the coordinates `from` to `to`. A linear scale always
/// includes 0.
class Scale {
 public:
  Scale(double from, double to, bool logarithmic)
      : from_(from), to_(to), logarithmic_(logarithmic) {}

  void include(double value) {
    low_ = std::min({low_, scaled(value), logarithmic_ ? low_ : 0});
    high_ = std::max(high_, scaled(value));
  }
  [[nodiscard]] double place(double value) const {
    return from_ +
           (to_ - from_) * (std::clamp((scaled(value) - low_) / span(), -0.04, 1.04) * 0.92 + 0.04);
  }

  /// Returns round values within the range. With `sizes`, a logarithmic scale gets powers of two.
  [[nodiscard]] std::vector<double> ticks(bool sizes) const {
    std::vector<double> values;
    if (logarithmic_ && sizes) {
      const int step = std::max(1, static_cast<int>(std::ceil(span() / 12)));
      for (auto power = static_cast<int>(std::ceil(low_)); power <= high_; power += step)
        values.push_back(std::exp2(power));
    } else if (logarithmic_ && span() > 3) {
      const int step = 1 + static_cast<int>(span() / 30);
      for (auto power = static_cast<int>(std::floor(low_ * std::log10(2)));
           power <= high_ * std::log10(2); power += step) {
        for (const double digit : {1, 2, 5}) {
          if (digit == 1 || span() < 9) values.push_back(digit * std::pow(10, power));
        }
      }
    } else {
      const double low = logarithmic_ ? std::exp2(low_) : low_;
      const double range = std::max((logarithmic_ ? std::exp2(high_) : high_) - low, 1e-12);
      const double decade = std::pow(10, std::floor(std::log10(range / 2)));
      const double step = decade * (range / decade > 12 ? 5 : range / decade > 6 ? 2 : 1);
      for (int tick = 0; tick < 12; ++tick) values.push_back((std::ceil(low / step) + tick) * step);
    }
    std::erase_if(values, [&](double value) {
      return !(scaled(value) >= low_ - 0.04 * span() && scaled(value) <= high_ + 0.04 * span());
    });
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return logarithmic_ ? std::log2(std::max(value, 1e-300)) : value;
  }
  [[nodiscard]] double span() const { return std::max(high_ - low_, 1e-9); }

  double from_, to_;
  bool logarithmic_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL;
};

}  // namespace wirelap::html
