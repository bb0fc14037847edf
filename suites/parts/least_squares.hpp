#pragma once

#include <span>

namespace wirelap::detail {

struct WeightedPoint {
  double x = 0;
  double y = 0;
  double weight = 1;
};

/// The result of `least_squares`. A member that the points do not determine is not finite.
struct FittedLine {
  double intercept = 0;
  double slope = 0;
  double r2 = 0;  ///< The share of the variance of y that the line explains.
};

inline FittedLine least_squares(std::span<const WeightedPoint> points) {
  const auto mean_of = [&](auto value) {
    double sum = 0;
    double weights = 0;
    for (const WeightedPoint& point : points) {
      sum += point.weight * value(point.x, point.y);
      weights += point.weight;
    }
    return sum / weights;
  };
  const double mean_x = mean_of([](double x, double) { return x; });
  const double mean_y = mean_of([](double, double y) { return y; });
  const double xx = mean_of([&](double x, double) { return (x - mean_x) * (x - mean_x); });
  const double xy = mean_of([&](double x, double y) { return (x - mean_x) * (y - mean_y); });
  const double yy = mean_of([&](double, double y) { return (y - mean_y) * (y - mean_y); });
  return {mean_y - xy / xx * mean_x, xy / xx, xy * xy / xx / yy};
}

}  // namespace wirelap::detail
