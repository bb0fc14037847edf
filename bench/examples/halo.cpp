// A solver's step as a fixture: a halo exchange round a ring, which is overlapped with computation,
// and then one allreduce. docs/guides/embed.md goes through it.

#include <numeric>
#include <wirelap/gbench.hpp>

using wirelap::Buffer;
using Solver = wirelap::gbench::Fixture;

struct Grid {
  Buffer edges;     // What this rank sends: its left edge, and then its right one.
  Buffer halos;     // What it receives: from the left, and then from the right.
  Buffer residual;  // One double, which this code reads and writes, and so in host memory.
  std::vector<double> interior = std::vector<double>(2000, 1.0);
};

template <wirelap::Messaging Net>
wirelap::Task solve(Net& net, Grid& grid, std::size_t steps) {
  const int right = (net.rank() + 1) % net.size();
  const int left = (net.rank() + net.size() - 1) % net.size();
  const std::size_t edge = grid.edges.size / 2;
  wirelap::Window window(net, 2);
  for (std::size_t step = 0; step < steps; ++step) {
    window.post(net.exchange(left, grid.edges.block(0, edge), right, grid.halos.block(1, edge), 0));
    window.post(net.exchange(right, grid.edges.block(1, edge), left, grid.halos.block(0, edge), 1));
    grid.residual.as<double>()[0] =
        std::accumulate(grid.interior.begin(), grid.interior.end(), 0.0);
    co_await window.wait();
    co_await net.allreduce(grid.residual, grid.residual, wirelap::ElementType::float64);
  }
}

BENCHMARK_DEFINE_F(Solver, step)(benchmark::State& state) {
  const std::int64_t edge = state.range(0);
  Grid grid{allocate(2 * edge), allocate(2 * edge),
            allocate(sizeof(double), wirelap::MemoryKind::host)};
  measure(state, [&](auto& net, std::size_t steps) { return solve(net, grid, steps); });
  if (grid.residual.as<double>()[0] != 2000.0 * ranks()) state.SkipWithError("a wrong residual");
}
BENCHMARK_REGISTER_F(Solver, step)
    ->Apply(wirelap::gbench::everywhere<[](auto* each) { each->Arg(64)->Arg(4096)->Arg(262144); }>);

int main(int argc, char** argv) { return wirelap::gbench::run(argc, argv); }
