// A fixture of one's own: a halo exchange round a ring, overlapped with computation.

#include <wirelap/gbench.hpp>

using Halo = wirelap::gbench::Fixture;

template <wirelap::Messaging Net>
wirelap::Task halo_steps(Net& net, wirelap::Buffer edges, wirelap::Buffer halos,
                         std::size_t steps) {
  const int right = (net.rank() + 1) % net.size();
  const int left = (net.rank() + net.size() - 1) % net.size();
  const std::size_t half = edges.size / 2;
  wirelap::Window window(net, 2);
  for (std::size_t step = 0; step < steps; ++step) {
    window.post(
        wirelap::op::Exchange{{right, edges.block(0, half), 0}, {left, halos.block(0, half), 0}});
    window.post(
        wirelap::op::Exchange{{left, edges.block(1, half), 1}, {right, halos.block(1, half), 1}});
    for (int cell = 0; cell < 1000; ++cell) benchmark::DoNotOptimize(cell);
    co_await window.wait();
  }
}

BENCHMARK_DEFINE_F(Halo, ring)(benchmark::State& state) {
  const wirelap::Buffer edges = allocate(2 * state.range(0));
  const wirelap::Buffer halos = allocate(2 * state.range(0));
  measure(state,
          [&](auto& net, std::size_t steps) { return halo_steps(net, edges, halos, steps); });
  state.SetBytesProcessed(state.iterations() * 2 * state.range(0));
  state.counters["ranks"] = ranks();
}
BENCHMARK_REGISTER_F(Halo, ring)
    ->Apply(wirelap::gbench::everywhere<[](auto* each) { each->Range(64, 4096); }>);

int main(int argc, char** argv) { return wirelap::gbench::run(argc, argv); }
