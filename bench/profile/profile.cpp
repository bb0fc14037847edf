#include "profile/profile.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "files/json.hpp"

namespace wirelap {
namespace {

using detail::Action;
using detail::CallName;
using detail::TracedCall;
using detail::TracedEvent;
using Kind = Action::Kind;

/// Empty for a collective that a replay cannot make.
std::string operation_name(Kind kind) {
  constexpr std::array collectives{"barrier",    "bcast",          "reduce",  "allreduce",
                                   "scan",       "gather",         "scatter", "allgather",
                                   "alltoall",   "reduce-scatter", "gatherv", "scatterv",
                                   "allgatherv", "alltoallv"};
  const Action shape{.kind = kind};
  if (shape.is_collective())
    return collectives.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::barrier));
  return shape.is_message() ? "send" : "";
}

/// An all-to-all that reaches only neighbours has mostly empty blocks, which say nothing of its
/// size.
std::uint64_t typical_block(const detail::TracedOperation& operation) {
  if (operation.kind != Kind::alltoallv) return operation.bytes;
  const auto& blocks = operation.bytes_to;
  const auto used = blocks.size() - static_cast<std::size_t>(std::ranges::count(blocks, 0U));
  return std::reduce(blocks.begin(), blocks.end()) / std::max<std::size_t>(1, used);
}

class RankReader {
 public:
  RankReader(Profile& profile, int rank) : profile_(profile), rank_(rank) {}

  void add(const TracedCall& call) {
    const CallName& name = profile_.trace.calls[call.name];
    if (name.role == CallName::local && call.events.empty() && call.is_recorded) return;
    const double time = seconds(call.end - call.start);
    Profile::Total& total = profile_.by_call[name.text];
    total.count += call.count;
    total.seconds += time;
    own.communication += time;
    bool is_covered = call.is_recorded;
    std::optional<Profile::SizeClass> largest;
    for (const TracedEvent& event : call.events) {
      is_covered = is_covered && !(event.operation && event.operation->kind == Kind::work);
      const auto size = class_of(event, total);
      if (size && (!largest || size->second > largest->second)) largest = size;
    }
    // A call that completes several operations has mostly waited for the largest.
    if (largest) profile_.by_size[*largest].seconds += time;
    if (is_covered) return;
    own.uncovered += time;
    ++profile_.uncovered_calls[name.text];
  }

  Profile::Rank own;

 private:
  /// What is known of a request from its start.
  struct Started {
    Profile::Total* call;
    std::optional<Profile::SizeClass> size{};
  };

  /// Also counts the event's operation, if this is the event that tells it.
  std::optional<Profile::SizeClass> class_of(const TracedEvent& event, Profile::Total& of_call) {
    Started started{&of_call};
    if (event.stage == TracedEvent::end || event.stage == TracedEvent::cancelled) {
      if (const auto found = requests_.extract(event.request)) started = found.mapped();
    }
    if (event.operation && event.operation->kind != Kind::work)
      started.size = count(*event.operation, *started.call);
    if (event.stage == TracedEvent::start) requests_.insert_or_assign(event.request, started);
    return started.size;
  }

  Profile::SizeClass count(const detail::TracedOperation& operation, Profile::Total& of_call) {
    const std::uint64_t block = typical_block(operation);
    Profile::SizeClass size(
        operation_name(operation.kind),
        block == 0 ? 0 : std::bit_ceil(std::min(block, std::uint64_t{1} << 62)));
    if (operation.kind == Kind::receive) return size;
    const bool is_pairwise = operation.kind == Kind::alltoall || operation.kind == Kind::alltoallv;
    std::uint64_t bytes = is_pairwise ? 0 : operation.bytes;
    const auto add_pair = [&](int to, std::uint64_t sent) {
      Profile::Total& pair = profile_.by_pair[{rank_, to}];
      ++pair.count;
      pair.bytes += sent;
    };
    if (operation.kind == Kind::send) add_pair(operation.peer, bytes);
    const std::vector<int>& members = profile_.trace.communicators[operation.communicator].members;
    for (std::size_t member = 0; is_pairwise && member < members.size(); ++member) {
      const std::uint64_t sent =
          operation.bytes_to.empty() ? operation.bytes : operation.bytes_to[member];
      if (members[member] == rank_ || sent == 0) continue;
      add_pair(members[member], sent);
      bytes += sent;
    }
    of_call.bytes += bytes;
    Profile::Total& total = profile_.by_size[size];
    total = {total.count + 1, total.bytes + bytes, total.seconds, total.blocks + block};
    return size;
  }

  Profile& profile_;
  int rank_;
  std::unordered_map<std::uint64_t, Started> requests_;
};

Json json_of(const Profile::Total& total, Json entry) {
  entry.update({{"count", total.count}, {"bytes", total.bytes}});
  if (!entry.contains("from")) entry["time"] = total.seconds;
  return entry;
}

}  // namespace

Profile::Profile(const std::filesystem::path& path) : trace(path) {
  for (int rank = 0; rank < trace.ranks; ++rank) {
    RankReader reader(*this, rank);
    const detail::TracedRank told =
        trace.read(rank, [&](const TracedCall& call) { reader.add(call); });
    reader.own.length = seconds(told.length);
    ranks.push_back(reader.own);
    for (const auto& [name, count] : told.on_other_threads) on_other_threads[name] += count;
    if (!told.why_cut.empty()) cut_ranks[told.why_cut].push_back(rank);
  }
}

double Profile::sum_of(double Rank::* member) const {
  return std::accumulate(ranks.begin(), ranks.end(), 0.0,
                         [&](double sum, const Rank& rank) { return sum + rank.*member; });
}

std::string write_json(const Profile& profile) {
  Json all{{"program", profile.trace.program},
           {"trace_id", profile.trace.id},
           {"cut", profile.cut_ranks},
           {"not_recorded", profile.uncovered_calls},
           {"on_other_threads", profile.on_other_threads}};
  for (const char* list : {"ranks", "calls", "sizes", "pairs"}) all[list] = Json::array();
  for (const Profile::Rank& rank : profile.ranks)
    all["ranks"].push_back(
        {{"time", rank.length}, {"comm_time", rank.communication}, {"work_time", rank.work()}});
  for (const auto& [name, total] : profile.by_call)
    all["calls"].push_back(json_of(total, {{"call", name}}));
  for (const auto& [size, total] : profile.by_size)
    all["sizes"].push_back(json_of(total, {{"op", size.first}, {"up_to", size.second}}));
  for (const auto& [pair, total] : profile.by_pair)
    all["pairs"].push_back(json_of(total, {{"from", pair.first}, {"to", pair.second}}));
  return dump(all, 1) + "\n";
}

}  // namespace wirelap
