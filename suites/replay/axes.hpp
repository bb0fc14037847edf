#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

inline constexpr Axis<std::string> trace{
    .name = "trace",
    .placeholder = "DIR",
    .help = "What `wirelap record` saved, or an OTF2 anchor file",
    .kind = AxisKind::setting};

/// Every row has this param, so that the replays of two traces are never taken for one case.
inline constexpr Axis<std::string> trace_id{
    .name = "trace-id",
    .placeholder = "ID",
    .help = "Refuse any other trace than this one, as `wirelap report` names it",
    .kind = AxisKind::list};

/// A stretch of the recorded run, counted from the end of MPI_Init.
struct Span {
  static Span parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  Duration start{};
  Duration end = Duration::max();
};

inline constexpr Axis<Span> span{.name = "span",
                                 .placeholder = "FROM:TO",
                                 .help = "Only that stretch of the recorded run, as in 10s:20s",
                                 .parse = Span::parse,
                                 .is_hypothetical = true};

struct Speedup {
  static Speedup parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  double factor = 1;
};

inline constexpr Axis<Speedup> speedup{.name = "speedup",
                                       .placeholder = "FACTOR",
                                       .help = "The work is so many times as fast as recorded",
                                       .default_text = "1",
                                       .parse = Speedup::parse,
                                       .is_hypothetical = true};

enum class Calls : unsigned char { recorded, overlapped };

inline constexpr Axis<Calls> calls{
    .name = "calls",
    .placeholder = "recorded|overlapped",
    .help = "The calls as they were made, or awaited only after the work that follows them",
    .default_text = "recorded",
    .kind = AxisKind::list,
    .is_hypothetical = true};

inline bool where_overlapped(const CaseKey& key, const OperationEntry& /*entry*/) {
  return calls.of(key) == Calls::overlapped;
}

inline constexpr Axis<Percentage> independent{
    .name = "independent",
    .placeholder = "PERCENT",
    .help = "How much of that work needs none of their data (default: all, for an upper bound)",
    .parse =
        [](std::string_view text) { return text == "0%" ? Percentage{} : Percentage::parse(text); },
    .kind = AxisKind::list,
    .applies = where_overlapped};

/// Unlike `overlap`'s, this has no fixed default, since the stretches of work differ in length.
inline constexpr Axis<std::uint64_t> replay_polls{
    .name = "polls",
    .placeholder = "N",
    .help = "Progress calls in each stretch of overlapped work (default: one every 50 us)",
    .parse = count_between<0, 1'000'000>,
    .kind = AxisKind::list,
    .applies = where_overlapped};

enum class Order : unsigned char { recorded, receives_first };

inline constexpr Axis<Order> order{.name = "order",
                                   .placeholder = "recorded|receives-first",
                                   .help = "The order in which overlapped calls are posted",
                                   .default_text = "recorded",
                                   .kind = AxisKind::list,
                                   .applies = where_overlapped};

/// The params that tell how a case makes the recorded calls.
inline constexpr std::array of_calls{calls.name, independent.name, replay_polls.name, order.name};

}  // namespace wirelap::axes
