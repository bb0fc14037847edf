#include "osu/program.hpp"

#include <algorithm>

namespace wirelap::cli::osu_front_end {
namespace {

void add_collectives(const Registry& registry, std::map<std::string, Program>& all) {
  const Test* latency = registry.find_test("latency");
  if (latency == nullptr) return;
  for (const OperationEntry& entry : latency->operations) {
    if (entry.group != "collectives" || entry.name == "scan") continue;
    std::string name = entry.name;
    std::ranges::replace(name, '-', '_');
    // OSU's reduce_scatter shares its size out among the ranks; ours is one rank's block.
    if (name == "reduce_scatter") name += "_block";
    all.insert({{name, {Kind::collective, entry.name}}, {"i" + name, {Kind::overlap, entry.name}}});
    if (name.find('_') == std::string::npos)
      all[name + "_persistent"] = {.kind = Kind::collective, .op = entry.name, .persistent = true};
  }
}

}  // namespace

std::map<std::string, Program> programs(const Registry& registry) {
  constexpr bool both_ways = true;
  std::map<std::string, Program> all{{"latency", {Kind::latency, "send"}},
                                     {"multi_lat", {Kind::pairs_latency, "send"}},
                                     {"bw", {Kind::bandwidth, "send"}},
                                     {"bibw", {Kind::bandwidth, "send", both_ways}},
                                     {"mbw_mr", {Kind::message_rate, "send"}},
                                     {"put_latency", {Kind::rma_latency, "put"}},
                                     {"get_latency", {Kind::rma_latency, "get"}},
                                     {"acc_latency", {Kind::rma_latency, "accumulate"}},
                                     {"get_acc_latency", {Kind::rma_latency, "get-accumulate"}},
                                     {"fop_latency", {Kind::rma_latency, "fetch-add"}},
                                     {"cas_latency", {Kind::rma_latency, "compare-swap"}},
                                     {"put_bw", {Kind::bandwidth, "put"}},
                                     {"get_bw", {Kind::bandwidth, "get"}},
                                     {"put_bibw", {Kind::bandwidth, "put", both_ways}}};
  for (const std::string name : {"latency", "bw", "bibw"}) {
    (all[name + "_persistent"] = all.at(name)).persistent = true;
  }
  add_collectives(registry, all);
  return all;
}

}  // namespace wirelap::cli::osu_front_end
