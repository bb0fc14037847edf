#include "test.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/grouped.hpp"
#include "facts.hpp"
#include "parts/differences.hpp"
#include "parts/participants.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail::congestion_test {
namespace {

using axes::Load;

void without_load(CaseKey& key) { axes::load.set(key, Load::none); }

/// Returns a group of the case without load, and a case for each `--load`.
Group group_of(const PlanRequest& request, Case model) {
  const int ranks = request.placement.ranks();
  model.key.bytes = victim_bytes;
  model.demands.message = axes::load_size.of(model);
  model.memory = static_cast<double>(model.demands.message) * (2.0 * ranks + 1);
  if (ranks < 4)
    model.skip = fmt::format("needs four ranks, and the job has {}; start it with -n 4", ranks);
  without_load(model.key);
  std::vector<Case> models{model};
  // An aggressor needs a send, a receive, and the receive that stays posted for the notice to stop.
  model.demands.in_flight = 3;
  for (const Load load : request.settings.values(axes::load)) {
    axes::load.set(model.key, load);
    if (load != Load::none) models.push_back(model);
  }
  Group group = request.group(models);
  group.compare("impact", without_load);
  group.sampling.tail = true;
  return group;
}

std::vector<Group> plan(const PlanRequest& request) {
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    for (const Case& model : request.cases(*entry)) groups.push_back(group_of(request, model));
  }
  return groups;
}

void add_tail_impact(std::vector<Row>& rows, const Placement& /*placement*/) {
  for (Row& row : rows) {
    if (!row.metrics.contains("impact")) continue;
    row.metrics["impact"].better = Better::lower;
    CaseKey quiet = row.key;
    without_load(quiet);
    const std::optional<double> before = std::ranges::find(rows, quiet, &Row::key)->value("p99");
    const std::optional<double> after = row.value("p99");
    row.metrics["impact_p99"] = {"1", Better::lower,
                                 before && after ? std::optional(*after / *before) : std::nullopt};
  }
}

std::string load_label(const Row& row) {
  return axes::load.to_stored(axes::load.find(row).value_or(Load::none)).text();
}

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows)) {
    for (const auto& alike :
         grouped(series.rows, [](const Row* row) { return load_label(*row); })) {
      const std::string words = difference_in_words(alike, "impact", false, "the quiet case");
      if (words.empty()) continue;
      sentences.push_back(
          fmt::format("On {} under {} it is {}.", series.name, load_label(*alike.front()), words));
    }
  }
  return sentences;
}

Participants participants(const Row& row, const Placement& placement) {
  using enum VictimOperation;
  return timed_victims(row.key.op == "allreduce" ? allreduce : ping_pong, placement);
}

View view() {
  View view{.axis = "load",
            .line = load_label,
            .line_params = {axes::load.name},
            .noted = {facts::victims, facts::across_hosts, facts::algorithm},
            .findings = findings};
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    view.panels.push_back({fmt::format("{}, in us, and loaded over quiet", name_of(mode)),
                           {{"time", "time", mode, Shown::with_interval},
                            {"impact", "impact", mode},
                            {"p99", "p99", mode},
                            {"impact", "impact_p99", mode}}});
  }
  return view;
}

}  // namespace

Test Entry::test() {
  return {.name = name,
          .summary = "Small operations among half the ranks, while the others flood",
          .operations = {{"latency", "Half a round trip of 8 bytes", "", true},
                         {"allreduce", "Of one double, by the portable algorithm", "", true}},
          .plan = plan,
          .expand = add_tail_impact,
          .view = view(),
          .axes = axes::with_sampling({axes::load, axes::load_size}),
          .units = {{"impact", "1"}, {"impact_p99", "1"}},
          .participants = in_whole_job(participants)};
}

}  // namespace wirelap::detail::congestion_test
