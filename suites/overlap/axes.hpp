#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

struct WorkAmount {
  static WorkAmount parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  double amount = 1;
  bool relative = true;  ///< `amount` multiplies the communication's time; else it is seconds.
};

inline constexpr Axis<WorkAmount> work{
    .name = "work",
    .placeholder = "AMOUNT",
    .help = "The computation, as multiples of the communication or as durations: 0.5x,100us",
    .default_text = "1x",
    .parse = WorkAmount::parse};

inline constexpr Axis<std::uint64_t> polls{.name = "polls",
                                           .placeholder = "N",
                                           .help = "Progress calls spread through the computation",
                                           .default_text = "0",
                                           .parse = count_between<0, 1'000'000>,
                                           // A key without a back end has no mode yet.
                                           .applies = [](const CaseKey& key, auto&) {
                                             return key.backend.empty() ||
                                                    key.mode != Mode::blocking;
                                           }};

enum class Side : unsigned char { origin, target, both };

constexpr Side usual_side(Shape shape) {
  return shape == Shape::one_sided ? Side::origin : Side::both;
}

inline constexpr Axis<Side> side{.name = "side",
                                 .placeholder = "origin|target|both",
                                 .help = "Who computes (default: origin for RMA, otherwise both)",
                                 .default_for =
                                     [](const OperationEntry& entry) {
                                       return usual_side(detail::record_in(entry)->info.shape);
                                     },
                                 .chosen_by_run = true};

enum class WorkKind : unsigned char { compute, memory };

inline constexpr Axis<WorkKind> work_kind{
    .name = "kernel",
    .placeholder = "compute|memory",
    .help = "Whether the computation also competes for memory bandwidth",
    .default_text = "compute"};

}  // namespace wirelap::axes
