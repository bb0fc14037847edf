// The search for switches. A step is the ratio of the times at two neighbouring sizes. As the sizes
// close in, it shrinks on a smooth curve but not at a switch. So each suspect step is cut up until
// it is one byte wide.

#include <cmath>

#include "base/grouped.hpp"
#include "trials.hpp"

namespace wirelap::detail::model_test {
namespace {

/// A step is suspect if it differs by this factor from what the slope around it predicts, and its
/// interval excludes the prediction.
constexpr double least_suspect = 1.12;
/// A step that differs by this factor is suspect whatever its interval. If it is one byte wide and
/// its interval is beyond `least_sure`, it is a switch.
constexpr double least_switch = 1.2;

/// The most suspect steps to follow from a curve. A later trial adds at most two. This bounds the
/// time that noise can cost.
constexpr std::size_t most_suspects = 12;

/// The stretch between two sizes that were sampled next to each other.
struct Step {
  std::uint64_t below = 0;
  std::uint64_t above = 0;
  double factor = 1;  ///< How far the ratio is from the predicted one: at least 1, either way.
};

double either_way(double ratio) { return std::max(ratio, 1 / ratio); }

/// The seconds per byte between the sizes at `index - 1` and `index`, from their paired samples.
double slope_at(const TrialRows& rows, std::size_t index) {
  return (rows[index]->value("step").value_or(1) - 1) * rows[index - 1]->value("time").value_or(0) /
         static_cast<double>(bytes_of(rows[index]) - bytes_of(rows[index - 1]));
}

/// Predicts the step at `index` on a smooth curve, from the median slope of the steps around it.
double smooth_step(const TrialRows& rows, std::size_t index) {
  constexpr std::size_t reach = 3;
  std::vector<double> slopes;
  for (std::size_t other = index > reach ? index - reach : 1;
       other <= index + reach && other < rows.size(); ++other) {
    if (other != index) slopes.push_back(slope_at(rows, other));
  }
  const double slope = slopes.empty() ? 0 : std::max(0.0, median(slopes));
  return 1 + slope * static_cast<double>(bytes_of(rows[index]) - bytes_of(rows[index - 1])) /
                 rows[index - 1]->value("time").value_or(0);
}

void add_suspects(const TrialRows& rows, std::vector<Step>& suspects) {
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const Metric& step = rows[index]->metrics.at("step");
    const double smooth = smooth_step(rows, index);
    const bool is_shown = !step.ci || step.ci->low > smooth || step.ci->high < smooth;
    double factor = either_way(step.value.value_or(smooth) / smooth);
    if (rows[index]->value(send_waits) != rows[index - 1]->value(send_waits)) factor = HUGE_VAL;
    if (factor > (is_shown ? least_suspect : least_switch))
      suspects.push_back({bytes_of(rows[index - 1]), bytes_of(rows[index]), factor});
  }
}

/// Returns the step's ends and the sizes that cut it into quarters. That is two bisections at once,
/// and also shows the slope on either side.
std::vector<std::uint64_t> quarters_of(const Step& step) {
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t quarter = 0; quarter <= 4; ++quarter)
    sizes.push_back(step.below + (step.above - step.below) * quarter / 4);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

/// Whether a later trial has already measured the sizes across `step`.
bool was_followed(const Step& step, std::span<const TrialRows> later) {
  return std::ranges::any_of(later, [&](const TrialRows& rows) {
    return bytes_of(rows.front()) == step.below && bytes_of(rows.back()) == step.above;
  });
}

std::vector<Trial> closer_looks(const std::vector<TrialRows>& trials) {
  std::vector<Step> open;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Purpose kind = purpose_of(*trials[index].front());
    if ((kind != Purpose::curve && kind != Purpose::probe) || !has_times(trials[index])) continue;
    std::vector<Step> suspects;
    add_suspects(trials[index], suspects);
    std::ranges::stable_sort(suspects, std::greater{}, &Step::factor);
    suspects.resize(std::min(suspects.size(), kind == Purpose::curve ? most_suspects : 2));
    std::ranges::copy_if(suspects, std::back_inserter(open), [&](const Step& step) {
      return !was_followed(step, std::span(trials).subspan(index + 1));
    });
  }
  std::vector<Trial> looks;
  for (const Step& step : open) {
    looks.push_back({.kind = step.above - step.below == 1 ? Purpose::edge : Purpose::probe,
                     .sizes = quarters_of(step)});
  }
  return looks;
}

std::vector<Trial> fits_between_switches(const std::vector<TrialRows>& trials) {
  std::vector<std::uint64_t> starts{bytes_of(trials.front().front()),
                                    bytes_of(trials.front().back()) + 1};
  for (const TrialRows& rows : trials) {
    const Purpose kind = purpose_of(*rows.front());
    // Either the fits have been measured, or a part of the search could not be.
    if (!is_searching(kind) || !has_times(rows)) return {};
    if (kind == Purpose::edge && judge_edge(*rows.front(), *rows.back()) == Edge::jumps)
      starts.push_back(bytes_of(rows.back()));
  }
  std::ranges::sort(starts);
  std::vector<Trial> fits;
  for (std::size_t index = 1; index < starts.size(); ++index)
    fits.push_back(
        {.kind = Purpose::single, .sizes = sizes_to_fit(starts[index - 1], starts[index] - 1)});
  return fits;
}

}  // namespace

std::vector<std::vector<TrialRows>> trials_by_link(std::span<const Row> rows) {
  TrialRows own;
  for (const Row& row : rows) {
    if (row.key.test == Entry::name) own.push_back(&row);
  }
  std::vector<std::vector<TrialRows>> links;
  for (const TrialRows& link : grouped(own, [](const Row* row) { return link_of(row->key); }))
    links.push_back(grouped(link, [](const Row* row) { return trial_number.of(*row); }));
  return links;
}

Edge judge_edge(const Row& below, const Row& at) {
  const std::optional<Interval> waited = below.metrics.at(send_waits).ci;
  const std::optional<Interval> waits = at.metrics.at(send_waits).ci;
  const Metric& step = at.metrics.at("step");
  if (waited && waits && (waits->low > waited->high || waits->high < waited->low))
    return Edge::jumps;
  const bool is_large = either_way(step.value.value_or(1)) >= least_switch;
  if (is_large && step.ci && (step.ci->low > least_sure || step.ci->high < 1 / least_sure))
    return Edge::jumps;
  return is_large || below.value(send_waits) != at.value(send_waits) ? Edge::unsettled
                                                                     : Edge::smooth;
}

std::string next_trials(std::span<const Row> measured) {
  const auto links = trials_by_link(measured);
  // No fit starts until every link's search is over, so that the fits' passes span a longer time.
  for (const auto next_for : {closer_looks, fits_between_switches}) {
    std::vector<Trial> wanted;
    for (const std::vector<TrialRows>& trials : links) {
      for (std::uint64_t number = trials.size(); Trial& trial : next_for(trials)) {
        trial.link = link_of(trials.front().front()->key);
        trial.number = number++;
        wanted.push_back(std::move(trial));
      }
    }
    if (!wanted.empty()) return pack_trials(wanted);
  }
  return "";
}

}  // namespace wirelap::detail::model_test
