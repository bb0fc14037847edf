#pragma once

#include <wirelap/suites/add_operation.hpp>
#include <wirelap/suites/operations/atomics.hpp>
#include <wirelap/suites/operations/neighbors.hpp>
#include <wirelap/suites/operations/pairs.hpp>
#include <wirelap/suites/operations/spread.hpp>
#include <wirelap/suites/tests.hpp>
#include <wirelap/suites/workloads/congestion.hpp>
#include <wirelap/suites/workloads/datatype.hpp>
#include <wirelap/suites/workloads/stress.hpp>
#include <wirelap/suites/workloads/supersteps.hpp>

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
                         ReduceScatter, Scan, Scatterv, Gatherv, Allgatherv, Alltoallv,
                         NeighborAllgather, NeighborAlltoall>(registry);
  registry.add_kernel<T, detail::Stress<T>>("stress", "exchange");
  for (std::size_t index = 0; index < detail::method_names.size(); ++index) {
    const auto method = static_cast<detail::Method>(index);
    if (!detail::can_move_by<T>(method)) continue;
    registry.add_kernel<T, detail::DatatypePingPong<T>>("datatype", detail::method_names[index], "",
                                                        method);
  }
  registry.add_kernel(T::family, "links", "latency", "",
                      detail::pattern_factory<detail::Latency, detail::Natively, Send, T>());
  registry.add_kernel(T::family, "links", "bandwidth", "",
                      detail::pattern_factory<detail::Flood, detail::Natively, Send, T>());
  for (const char* op : {"latency", "allreduce"})
    registry.add_kernel<T, detail::Congestion<T>>("congestion", op);
  for (const char* call : {"put", "get", "send"}) {
    registry.add_kernel<T, detail::Supersteps<T>>("bsp", call);
  }
}

}  // namespace wirelap
