#pragma once

#include <wirelap/suites/add_operation.hpp>
#include <wirelap/suites/operations/atomics.hpp>
#include <wirelap/suites/operations/neighbors.hpp>
#include <wirelap/suites/operations/pairs.hpp>
#include <wirelap/suites/operations/spread.hpp>
#include <wirelap/suites/tests.hpp>

namespace wirelap {
namespace detail {

template <Transport T, class... Ops>
void add_operations(Registry& registry) {
  (add_operation<Ops, T>(registry), ...);
}

}  // namespace detail

/// Instantiates every standard test for the transport `T`. It takes a while to compile, so give
/// each back end a source file of its own.
template <Transport T>
void add_standard_suites(Registry& registry) {
  using namespace operations;
  add_standard_tests(registry);
  detail::add_operations<T, Send, Ssend, Psend, Exchange, Put, Get>(registry);
  detail::add_operations<T, Accumulate, GetAccumulate, FetchAdd, CompareSwap>(registry);
  detail::add_operations<T, Barrier, Bcast, Reduce, Allreduce, Scatter, Gather, Allgather, Alltoall,
                         ReduceScatter, Scan, Scatterv, Gatherv, Allgatherv, Alltoallv, Alltoallw,
                         ReduceScatterv, NeighborAllgather, NeighborAlltoall>(registry);
  detail::for_each_standard_test([&](auto entry) { entry.template add_kernels<T>(registry); });
}

}  // namespace wirelap
