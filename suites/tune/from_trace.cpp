#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <wirelap/suites/trace/trace.hpp>

#include "base/words.hpp"
#include "test.hpp"

namespace wirelap::detail::tune_test {
namespace {

/// Sizes with less of both the time and the calls are not tuned. The calls count too, since the
/// root of a broadcast spends little time in it.
constexpr double least_share = 0.005;

std::string op_of(const std::string& function) {
  if (function == "MPI_Reduce_scatter") return "reduce-scatterv";
  if (function == "MPI_Reduce_scatter_block") return "reduce-scatter";
  return lower_case(function.substr(std::string_view("MPI_").size()));
}

/// The value of `--groups` that stands for a communicator: its size, and its ranks' spacing if that
/// is even.
std::string groups_like(const std::vector<int>& members, int ranks_of_trace, int ranks_of_job) {
  const auto count = static_cast<int>(members.size());
  if (count == ranks_of_job) return "";
  const int step = members[1] - members[0];
  const bool is_even = std::ranges::adjacent_find(members, [&](int one, int next) {
                         return next - one != step;
                       }) == members.end();
  const int stride = is_even && step > 0 && ranks_of_trace == ranks_of_job ? step : 1;
  return axes::Groups{axes::Groups::By::each, count, stride}.stored().text();
}

/// The calls of one collective on communicators of one size.
struct Calls {
  struct Sizes {
    std::uint64_t smallest = UINT64_MAX;
    std::uint64_t largest = 0;
    Duration time{};
    double calls = 0;
  };

  std::map<std::uint32_t, Duration> by_communicator;
  std::map<std::uint64_t, Sizes> by_power_of_two;
};

}  // namespace

std::vector<Target> targets_in_trace(const std::string& path, int ranks_of_job) {
  const Trace trace(path);
  std::map<std::pair<std::string, std::size_t>, Calls> all;
  Duration total{};
  double all_calls = 0;
  trace.read(0, [&](const TracedCall& call) {
    if (call.events.size() != 1 || call.events[0].stage != TracedEvent::whole) return;
    const std::optional<TracedOperation>& operation = call.events[0].operation;
    if (!operation || operation->kind < Action::Kind::barrier) return;
    const std::string op = op_of(trace.calls.at(call.name).text);
    const std::size_t members = trace.communicators.at(operation->communicator).members.size();
    const std::uint64_t bytes = op == "reduce-scatterv" ? std::reduce(operation->bytes_to.begin(),
                                                                      operation->bytes_to.end())
                                                        : operation->bytes;
    if (members < 2 || (bytes == 0 && op != "barrier")) return;
    const Duration time = call.end - call.start;
    Calls& calls = all[{op, members}];
    calls.by_communicator[operation->communicator] += time;
    Calls::Sizes& sizes = calls.by_power_of_two[std::bit_floor(bytes)];
    sizes = {std::min(sizes.smallest, bytes), std::max(sizes.largest, bytes), sizes.time + time,
             sizes.calls + 1};
    ++all_calls;
    total += time;
  });
  std::vector<Target> targets;
  for (const auto& [kind, calls] : all) {
    std::set<std::uint64_t> sizes;
    for (const auto& [power, own] : calls.by_power_of_two) {
      if (own.time >= least_share * total || own.calls >= least_share * all_calls)
        sizes.insert({own.smallest, own.largest});
    }
    const auto busiest = std::ranges::max_element(calls.by_communicator, {},
                                                  [](const auto& own) { return own.second; });
    if (sizes.empty()) continue;
    targets.push_back(
        {kind.first,
         groups_like(trace.communicators.at(busiest->first).members, trace.ranks, ranks_of_job),
         {sizes.begin(), sizes.end()}});
  }
  return targets;
}

}  // namespace wirelap::detail::tune_test
