#include <fmt/format.h>

#include <set>
#include <wirelap/suites/workloads/congestion.hpp>
#include <wirelap/transport/pages.hpp>

#include "tests.hpp"

namespace wirelap {
namespace {

constexpr std::uint64_t default_load_size = 65536;
constexpr std::size_t victim_bytes = 8;

std::vector<Group> plan_congestion(const PlanRequest& request) {
  std::vector<std::string> loads =
      request.options.choices("load", "incast,alltoall", {"incast", "alltoall"});
  loads.insert(loads.begin(), "none");
  const std::uint64_t size =
      request.options.get("load-size", std::to_string(default_load_size), parse_size);
  const int ranks = request.placement.ranks();
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    std::vector<Case> models;
    for (const std::string& load : loads) {
      Case& model = models.emplace_back(
          Case{.key = {.op = entry->name, .bytes = victim_bytes, .params = {{"load", load}}},
               .memory = static_cast<double>(size) * (2.0 * ranks + 1)});
      if (size != default_load_size) model.key.params["load-size"] = size;
      if (ranks < 4)
        model.skip = fmt::format("needs four ranks, and the job has {}; start it with -n 4", ranks);
    }
    Group& group = groups.emplace_back(request.group(models, {}, [](const Case&) { return true; }));
    group.compare("impact", [](CaseKey& key) { key.params["load"] = "none"; });
    group.sampling.tail = true;
  }
  return groups;
}

void add_tail_impact(std::vector<Row>& rows, const Placement& /*placement*/) {
  for (Row& row : rows) {
    if (!row.metrics.contains("impact")) continue;
    row.metrics["impact"].better = Better::lower;
    CaseKey quiet = row.key;
    quiet.params["load"] = "none";
    const std::optional<double> before = std::ranges::find(rows, quiet, &Row::key)->value("p99");
    const std::optional<double> after = row.value("p99");
    row.metrics["impact_p99"] = {"1", Better::lower,
                                 before && after ? std::optional(*after / *before) : std::nullopt};
  }
}

}  // namespace

detail::CongestionRig::CongestionRig(Backend& backend, const Case& planned)
    : backend_(backend),
      key_(planned.key),
      load_(text_of(key_.params, "load") == "none"     ? Load::none
            : text_of(key_.params, "load") == "incast" ? Load::incast
                                                       : Load::alltoall),
      rank_(backend.job().rank()),
      victim_(rank_ % 2 == 0),
      reduces_(key_.op == "allreduce"),
      load_bytes_(
          parse_size(text_of(key_.params, "load-size", std::to_string(default_load_size)))) {
  require_message_size(backend, key_, load_bytes_);
  // One receive more than a burst's is always posted: the one for the word to stop.
  if (load_ != Load::none && backend.limits().in_flight < 3)
    throw Unsupported(key_.backend + " has too short a queue");
  const int pairs = (key_.ranks + 1) / 2 / 2;
  if (victim_ && rank_ / 2 < 2 * pairs) partner_ = (rank_ + 2 * pairs) % (4 * pairs);
  const Placement& placement = backend.job().placement();
  std::array<std::set<int>, 2> hosts;
  for (std::size_t rank = 0; rank < placement.host_of.size(); ++rank)
    hosts[rank % 2].insert(placement.host_of[rank]);
  const bool across = hosts[0].size() > 1 && hosts[1].size() > 1;
  traits_.resolved["across_hosts"] = across;
  if (!across && placement.hosts.size() > 1) {
    traits_.warnings.emplace_back(
        "the even or the odd ranks all share one host, so their traffic misses the "
        "fabric; place ranks in blocks, as with --map-by ppr:2:node");
  }
  traits_.passes = 1;
  traits_.resolved["victims"] = "even ranks";
  if (reduces_) traits_.resolved["algorithm"] = "portable";
}

void detail::CongestionRig::allocate() {
  const std::size_t block = victim_ ? victim_bytes : load_bytes_;
  const std::size_t inboxes = victim_ ? 1 : static_cast<std::size_t>(burst * (key_.ranks / 2));
  const std::size_t start = round_up(block, 64) + 64;
  memory_ = backend_.workspace(start + inboxes * block);
  scratch_ = memory_->buffer().first(victim_bytes);
  out_ = memory_->buffer().slice(64, block);
  in_ = memory_->buffer().slice(start, inboxes * block);
}

void detail::CongestionRig::expect(Expectation& expected) const {
  if (victim_ && reduces_) return expected.sum(in_, 0, (key_.ranks - 1) / 2);
  if (victim_ && partner_ != Site::nobody) return expected.copy(in_, partner_ / 2);
  for (int from = 0; !victim_ && load_ != Load::none && from < key_.ranks / 2; ++from) {
    for (int message = 0; message < burst && targets(from, rank_ / 2); ++message)
      expected.copy(inbox(from, message), from);
  }
}

void detail::CongestionRig::fill(std::uint64_t pass, bool /*to_check*/) {
  payload_ = {pass, victim_ ? 0U : 1U, key_.ranks,
              victim_ ? std::optional(ElementType::float64) : std::nullopt};
  payload_.write(out_, rank_ / 2);
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

std::optional<std::string> detail::CongestionRig::check() {
  return payload_.fault([&](Expectation& expected) { expect(expected); });
}

Test congestion_test() {
  View view{.axis = "load",
            .line = [](const Row& row) { return text_of(row.key.params, "load"); },
            .line_params = {"load"},
            .noted = {"victims", "across_hosts", "algorithm"}};
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    view.panels.push_back({fmt::format("{}, in us, and loaded over quiet", name_of(mode)),
                           {{"time", "time", mode, Shown::with_interval},
                            {"impact", "impact", mode},
                            {"p99", "p99", mode},
                            {"impact", "impact_p99", mode}}});
  }
  return {.name = "congestion",
          .summary = "Small operations among half the ranks, while the others flood",
          .options = with_sampling(
              {{"load", "LIST", "incast, alltoall (default both)"},
               {"load-size", "BYTES", "The size of the flooding messages (default 64K)"}}),
          .operations = {{"latency", "Half a round trip of 8 bytes", "", true},
                         {"allreduce", "Of one double, by the portable algorithm", "", true}},
          .plan = plan_congestion,
          .expand = add_tail_impact,
          .view = view};
}

}  // namespace wirelap
