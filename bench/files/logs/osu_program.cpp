#include "files/logs/osu_program.hpp"

#include <algorithm>
#include <cctype>
#include <wirelap/suites/tests/flood/axes.hpp>
#include <wirelap/suites/tests/latency/axes.hpp>
#include <wirelap/suites/tests/overlap/axes.hpp>

namespace wirelap::cli::osu_front_end {
namespace {

using Programs = std::map<std::string, Program>;

/// What a title calls a collective.
std::string noun_for(std::string name) {
  static const std::map<std::string, std::string> irregular{
      {"bcast", "Broadcast"},
      {"alltoall", "All-to-All Personalized Exchange"},
      {"alltoallv", "All-to-Allv Personalized Exchange"},
      {"alltoallw", "All-to-Allw Personalized Exchange"},
      {"neighbor_allgather", "Neighborhood Allgather"},
      {"neighbor_alltoall", "Neighborhood Alltoall"}};
  if (irregular.contains(name)) return irregular.at(name);
  name.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
  return name;
}

void add_collective(const std::string& op, Programs& all) {
  std::string name = op == "reduce-scatter"    ? "reduce_scatter_block"
                     : op == "reduce-scatterv" ? "reduce_scatter"
                                               : op;
  std::ranges::replace(name, '-', '_');
  const std::string noun = noun_for(name);
  const std::string nonblocking = name == "bcast"      ? "Non-Blocking " + noun
                                  : name == "alltoall" ? "Non-blocking All-to-All"
                                                       : "Non-blocking " + noun;
  all.insert({{name, {Kind::collective, op, "MPI " + noun + " Latency"}},
              {"i" + name, {Kind::overlap, op, "MPI " + nonblocking + " Latency"}}});
  if (name.find('_') != std::string::npos && name != "reduce_scatter") return;
  all[name + "_persistent"] = {.kind = Kind::collective,
                               .op = op,
                               .title = "MPI " + noun + " Persistent Latency",
                               .persistent = true};
}

RmaSync rma_sync_of(const Method& method) {
  const OperationInfo& info = method.program.info;
  switch (method.sync) {
    case Sync::lock:
      // OSU takes an exclusive lock for the atomics that fetch.
      return info.needs.atomics && !info.completing ? RmaSync::lock_exclusive : RmaSync::lock;
    case Sync::fence:
      return RmaSync::fence;
    case Sync::pscw:
      return RmaSync::pscw;
    case Sync::lock_all:
      return RmaSync::lock_all;
    case Sync::flush_local:
      return info.completing ? RmaSync::flush : RmaSync::flush_local;
    default:
      return RmaSync::flush;
  }
}

}  // namespace

Programs programs(const Registry& registry) {
  using enum Kind;
  constexpr bool both_ways = true;
  Programs all{{"latency", {latency, "send", "MPI Latency"}},
               {"multi_lat", {pairs_latency, "send", "MPI Multi Latency"}},
               {"bw", {bandwidth, "send", "MPI Bandwidth"}},
               {"bibw", {bandwidth, "send", "MPI Bi-Directional Bandwidth", both_ways}},
               {"mbw_mr", {message_rate, "send", "MPI Multiple Bandwidth / Message Rate"}},
               {"put_latency", {rma_latency, "put", "MPI_Put Latency"}},
               {"get_latency", {rma_latency, "get", "MPI_Get latency"}},
               {"acc_latency", {rma_latency, "accumulate", "MPI_Accumulate latency"}},
               {"get_acc_latency", {rma_latency, "get-accumulate", "MPI_Get_accumulate latency"}},
               {"fop_latency", {rma_latency, "fetch-add", "MPI_Fetch_and_op latency"}},
               {"cas_latency", {rma_latency, "compare-swap", "MPI_Compare_and_swap latency"}},
               {"put_bw", {bandwidth, "put", "MPI_Put Bandwidth"}},
               {"get_bw", {bandwidth, "get", "MPI_Get Bandwidth"}},
               {"put_bibw", {bandwidth, "put", "MPI_Put Bi-directional Bandwidth", both_ways}},
               {"hello", {hello, "", "MPI Hello World"}},
               {"init", {init, "", "MPI Init"}}};
  for (const std::string name : {"latency", "bw", "bibw"}) {
    Program& twin = all[name + "_persistent"] = all.at(name);
    twin.persistent = true;
    twin.title += " Persistent";
  }
  const Test* test = registry.find_test("latency");
  for (const OperationEntry& entry : test != nullptr ? test->operations : Test{}.operations) {
    if (entry.group == "collectives" && entry.name != "scan") add_collective(entry.name, all);
    for (auto& [name, program] : all) {
      if (program.op == entry.name && detail::record_in(entry) != nullptr)
        program.info = detail::record_in(entry)->info;
    }
  }
  for (auto& [name, program] : all) program.name = name;
  return all;
}

Method::Method(Program of, bool on_mpi)
    : program(std::move(of)),
      is_on_mpi(on_mpi),
      type(program.info.reduces ? ElementType::int32 : ElementType::int8),
      one_buffer(!program.is_one_sided()) {
  if (on_mpi && program.name == "put_bibw") sync = Sync::pscw;
  if (on_mpi && program.name == "get_acc_latency") {
    sync = Sync::lock;
    memory = RmaMemory::create;
  }
}

CaseKey Method::case_of(std::uint64_t size, int ranks) const {
  const bool overlaps = program.kind == Kind::overlap;
  CaseKey key{.test = program.floods() ? "flood"
                      : overlaps       ? "overlap"
                                       : "latency",
              .op = program.op,
              .mode = program.floods() || overlaps ? Mode::nonblocking : Mode::blocking,
              .ranks = ranks};
  const OperationInfo& info = program.info;
  const auto parts = static_cast<std::uint64_t>(program.divides_size() ? ranks : 1);
  if (info.sized) key.bytes = size / size_of(type) / parts * size_of(type);
  if (info.typed) axes::type.set(key, type);
  if (info.rooted) axes::root.set(key, root);
  if (info.gridded) axes::dims.set(key, 1);
  if (overlaps) axes::polls.set(key, polls);
  axes::persistent.set(key, program.persistent);
  axes::in_place.set(key, in_place);
  axes::memory_kinds.set(key, buffers);
  if (program.is_one_sided()) {
    axes::rma_memory.set(key, memory);
    axes::rma_sync.set(key, rma_sync_of(*this));
    if (sync == Sync::flush_local && info.completing) axes::completion.set(key, Completion::local);
    if (!program.floods()) axes::round_trip.set(key, is_active(rma_sync_of(*this)));
  }
  if (program.floods()) {
    axes::window.set(key, window);
    axes::buffers.set(key, one_buffer ? axes::Buffers::shared : axes::Buffers::distinct);
    axes::bidirectional.set(key, program.both_ways);
    axes::opening_fence.set(key, program.is_one_sided() && sync == Sync::fence);
    axes::wait.set(key, Wait::native);
  }
  return key;
}

}  // namespace wirelap::cli::osu_front_end
