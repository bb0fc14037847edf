// Asks for trials of the suspect links, and gives each link its row and its verdict.

#include <algorithm>
#include <wirelap/results/statistics.hpp>

#include "base/grouped.hpp"
#include "facts.hpp"
#include "job/wire.hpp"
#include "results/row_samples.hpp"
#include "survey.hpp"

namespace wirelap {

template <>
inline constexpr auto wire::members<detail::links_test::LinkTrials> = [] {
  using detail::links_test::LinkTrials;
  return std::tuple(&LinkTrials::backend, &LinkTrials::op, &LinkTrials::bytes, &LinkTrials::map,
                    &LinkTrials::memory, &LinkTrials::turn, &LinkTrials::suspects,
                    &LinkTrials::best);
}();

}  // namespace wirelap

namespace wirelap::detail::links_test {
namespace {

bool is_of_trial(const Row* link) { return facts::alone.holds(link->resolved); }

/// The measured links, in sets that can be compared. A trial counts only if its sound link was
/// measured too.
std::vector<std::vector<const Row*>> comparable_links(std::span<const Row> rows) {
  std::vector<const Row*> links;
  for (const Row& row : rows) {
    if (row.key.test == Entry::name && row.value(is_of_trial(&row) ? "vs_best" : "time"))
      links.push_back(&row);
  }
  // Links whose two ranks share one core are slower for that alone, so they are compared apart.
  auto sets = grouped(links, [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, row->key.backend, row->key.mode,
                      axes::wait.of(*row), axes::link_map.of(*row), axes::memory_kinds.of(*row),
                      facts::one_core.holds(row->resolved));
  });
  std::erase_if(sets, [](const auto& alike) { return std::ranges::all_of(alike, is_of_trial); });
  return sets;
}

/// Whether a trial's batches were too short for ranks that share cores, which only a small
/// `--iterations` can cause. See `shortest_crowded_batch` in plan.cpp.
bool is_too_short(const Row& trial) {
  constexpr double shortest = 250e-6;
  return facts::oversubscribed.holds(trial.resolved) &&
         static_cast<double>(facts::iterations.find(trial.resolved).value_or(0)) *
                 trial.value("time").value_or(0) <
             shortest;
}

Row judged(const Survey::Link& link, double median_factor) {
  Row row = link.row();
  facts::slow.set(row.resolved, link.is_slow);
  if (link.is_far) facts::far.set(row.resolved, true);
  // Whether a link that the rounds lack gets trials depends on the timings.
  if (link.round == nullptr) facts::found.set(row.resolved, "a link to try");
  Metric ratio = row.metrics.try_emplace("vs_best", Metric{.value = link.factor}).first->second;
  ratio = {.value = link.factor / median_factor, .ci = ratio.ci};
  if (ratio.ci) ratio.ci = {ratio.ci->low / median_factor, ratio.ci->high / median_factor};
  row.metrics["vs_median"] = ratio;
  if (link.is_slow && is_of_trial(&row) && is_too_short(row)) {
    row.warnings.emplace_back(
        "where ranks share cores, samples this short can make a sound link look slow; leave out "
        "--iterations");
  }
  return row;
}

/// One slow host slows two of the three links among three ends, so the fastest stands in for the
/// median. Among four ends it slows half of the links, so the lower median is still sound.
double median_factor_of(const Survey& survey) {
  std::vector<double> factors;
  for (const Survey::Link& link : survey.links()) {
    if (link.round != nullptr) factors.push_back(link.factor);
  }
  std::ranges::sort(factors);
  const bool three_ends = facts::ends.find(survey.links().front().row().resolved) == 3U;
  return factors[three_ends ? 0 : (factors.size() - 1) / 2];
}

void add_host_ratios(std::vector<Row>& links) {
  std::map<std::string, const Row*> by_key;
  for (const Row& link : links) {
    if (link.value("time")) by_key[link.key.text()] = &link;
  }
  for (Row& link : links) {
    CaseKey key = link.key;
    axes::memory_kinds.clear(key);
    if (key == link.key || !link.value("time") || !by_key.contains(key.text())) continue;
    const Row& host = *by_key.at(key.text());
    // Only rounds sample a link in device and host memory in turn, so only their samples pair up.
    link.metrics["vs_host"] =
        is_of_trial(&link) || is_of_trial(&host)
            ? Metric{.value = link.value("time").value_or(0) / host.value("time").value_or(0)}
            : ratio_metric(samples_in_passes(link), host.samples);
  }
}

}  // namespace

std::string suspects_among(std::span<const Row> measured) {
  std::uint64_t turn = 0;
  for (const Row& row : measured) {
    if (const auto own = facts::trial.find(row.resolved)) turn = std::max(turn, *own + 1);
  }
  // A trial measures every mode and way of waiting, so their suspects go together.
  using Kind = std::tuple<std::string, std::string, std::uint64_t, LinkMap, MemoryKinds, bool>;
  std::map<Kind, LinkTrials> by_kind;
  for (const std::vector<const Row*>& alike : comparable_links(measured)) {
    const Survey survey(alike);
    const std::vector<Pair> suspects = survey.suspects(turn);
    if (suspects.empty() || survey.best().empty()) continue;
    const Row& row = *alike.front();
    const LinkTrials first{row.key.backend,
                           row.key.op,
                           row.key.bytes.value_or(0),
                           axes::link_map.of(row),
                           axes::memory_kinds.of(row),
                           turn,
                           {},
                           survey.best()};
    const Kind kind{first.backend, first.op,     first.bytes,
                    first.map,     first.memory, facts::one_core.holds(row.resolved)};
    LinkTrials& trials = by_kind.try_emplace(kind, first).first->second;
    std::ranges::copy(suspects, std::back_inserter(trials.suspects));
  }
  std::vector<LinkTrials> wanted;
  const auto ends = [](const Pair& pair) { return std::pair(pair.origin, pair.target); };
  for (auto& [kind, trials] : by_kind) {
    std::ranges::sort(trials.suspects, {}, ends);
    const auto repeats = std::ranges::unique(trials.suspects, {}, ends);
    trials.suspects.erase(repeats.begin(), repeats.end());
    wanted.push_back(std::move(trials));
  }
  return wanted.empty() ? "" : wire::pack(wanted);
}

std::vector<LinkTrials> trials_in(const std::string& follow_up) {
  std::vector<LinkTrials> wanted;
  wire::unpack(follow_up, wanted);
  return wanted;
}

void judge_links(std::vector<Row>& rows) {
  const std::vector<Row> measured = std::exchange(rows, {});
  for (const std::vector<const Row*>& alike : comparable_links(measured)) {
    const Survey survey(alike);
    const double median_factor = median_factor_of(survey);
    for (const Survey::Link& link : survey.links()) rows.push_back(judged(link, median_factor));
  }
  // A trial that fails in several follow-ups is still one case.
  std::set<std::string> unmeasured;
  for (const Row& row : measured) {
    if (row.status == Status::ok || !unmeasured.insert(row.key.text()).second) continue;
    rows.push_back(row);
    if (link_alone.find(row)) facts::found.set(rows.back().resolved, "a link to try");
  }
  add_host_ratios(rows);
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    const auto [origin, target] = ranks_of(row);
    return std::tuple(row.key.op != "latency", axes::link_map.of(row), row.key.bytes, origin,
                      target);
  });
}

}  // namespace wirelap::detail::links_test
