#include "files/logs/imb_benchmark.hpp"

#include <algorithm>
#include <wirelap/suites/tests/flood/axes.hpp>

#include "base/words.hpp"

namespace wirelap::cli::imb_front_end {

std::span<const Benchmark> benchmarks() {
  using enum Kind;
  static constexpr auto all =
      std::to_array<Benchmark>({{"PingPong", pair, "send"},
                                {"PingPing", pair, "shift", Mode::nonblocking},
                                {"Sendrecv", chain, "shift", Mode::blocking, 2},
                                {"Exchange", chain, "halo", Mode::nonblocking, 4},
                                {"Allreduce", reduction, "allreduce"},
                                {"Reduce", reduction, "reduce"},
                                {"Reduce_scatter", reduction, "reduce-scatterv"},
                                {"Reduce_scatter_block", reduction, "reduce-scatter"},
                                {"Allgather", collective, "allgather"},
                                {"Allgatherv", collective, "allgatherv"},
                                {"Gather", collective, "gather"},
                                {"Gatherv", collective, "gatherv"},
                                {"Scatter", collective, "scatter"},
                                {"Scatterv", collective, "scatterv"},
                                {"Alltoall", collective, "alltoall"},
                                {"Alltoallv", collective, "alltoallv"},
                                {"Bcast", collective, "bcast"},
                                {"Barrier", barrier, "barrier"},
                                {"Uniband", flood, "send", Mode::nonblocking},
                                {"Biband", flood, "send", Mode::nonblocking, 2}});
  return all;
}

const Benchmark* find_benchmark(std::string_view name) {
  const auto found = std::ranges::find(benchmarks(), lower_case(name),
                                       [](const Benchmark& own) { return lower_case(own.name); });
  return found == benchmarks().end() ? nullptr : &*found;
}

CaseKey Benchmark::case_of(std::uint64_t size, int processes, int groups) const {
  const bool is_chain = op == "shift" || op == "halo";
  CaseKey key{.test = kind == Kind::flood ? "flood"
                      : is_chain          ? "chain"
                                          : "latency",
              .op = std::string(op),
              .mode = mode,
              .ranks = processes * groups};
  // The size of reduce-scatterv is the sum of all ranks' parts.
  if (kind != Kind::barrier)
    key.bytes = size * static_cast<std::uint64_t>(op == "reduce-scatterv" ? processes : 1);
  if (kind == Kind::reduction) axes::type.set(key, ElementType::float32);
  if (mode == Mode::nonblocking) axes::wait.set(key, Wait::native);
  if (groups > 1 && name != "PingPong") axes::groups.set(key, {axes::Groups::By::div, processes});
  if (kind == Kind::flood) {
    axes::window.set(key, window);
    axes::buffers.set(key, axes::Buffers::shared);
    axes::bidirectional.set(key, messages == 2);
    axes::acknowledge.set(key, messages == 2);
  }
  return key;
}

}  // namespace wirelap::cli::imb_front_end
