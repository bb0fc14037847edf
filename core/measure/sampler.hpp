#pragma once

// The order of the steps that take a group's kernels to its samples. Every call is collective.

#include "measure/policies.hpp"

namespace wirelap {

/// Checks the data, warms up and calibrates. A case that was prepared with an earlier kernel is
/// only given data and warmed up.
void prepare(Batches& batches, std::span<ActiveCase> cases, const Sampling& sampling);

/// Adds a pass to the prepared cases that have not failed. The pilot runs only the first time.
/// Returns `pass`, or a pass that is the only one if the cases are hurried.
Pass sample(Batches& batches, std::span<ActiveCase> cases, const Sampling& sampling, Pass pass = {},
            const IntervalReport& report = {});

/// Takes one sample of at least `iterations` operations, which replaces the case's earlier samples.
void sample_once(Batches& batches, ActiveCase& active, std::size_t iterations,
                 const Sampling& sampling);

}  // namespace wirelap
