#include "test.hpp"

#include <cmath>

#include "parts/participants.hpp"
#include "trials.hpp"

namespace wirelap::detail::model_test {
namespace {

/// A round cuts a step into quarters, which settles two of a size's 64 bits. The edges and the fits
/// take one more round each.
constexpr std::size_t most_rounds = 64 / 2 + 2;

OperationUse use(const Case& planned, const OperationRecord& /*operation*/, bool /*portable*/,
                 const Limits& /*limits*/) {
  return {.both_ways = true, .in_flight = slots_for(planned)};
}

void describe(const PatternParts& parts, CaseTraits& traits) {
  if (!is_searching(purpose.of(parts.planned))) return;
  traits.series = {send_waits};
  traits.row_metrics = [](const Samples& slowest, const Samples& /*mean*/, Row& row) {
    // Under --verify-all a sample is a mean of steps, and the majority decides.
    Series waits = slowest.at(send_waits);
    for (double& own : waits) own = std::round(own);
    row.metrics[send_waits] = summarize(waits, "1", Better::neither);
  };
}

}  // namespace

const PatternInfo pattern_info{use, describe};

Test Entry::test() {
  return {.name = name,
          .summary = "The sizes where the protocol changes, and LogGP between them",
          .time = std::chrono::milliseconds(10),
          .operations = {{"send", "A tagged message and its receive", "", true}},
          .plan = plan,
          .follow_up = next_trials,
          .most_follow_ups = most_rounds,
          .conclude = draw_conclusions,
          .view = view(),
          .axes = axes::with_sampling(
              {AnyAxis(axes::sizes).with_default("1:1M"), axes::pairs, purpose, trial_number}),
          .units = {{"step", "1"},
                    {send_waits, "1"},
                    {"L", "s"},
                    {"o", "s"},
                    {"g", "s"},
                    {"G", "s/B"},
                    {"fit_error", "1"}},
          .participants = in_whole_job(participants)};
}

}  // namespace wirelap::detail::model_test
