#pragma once

#include <string>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// The case of a Google Benchmark, from its name, as in "Halo/step/mpi/blocking/64/manual_time",
/// and its label. `usual` has the ranks, and the back end and mode of a fixture that names neither.
CaseKey key_of_benchmark(const std::string& name, const std::string& label, const CaseKey& usual);

}  // namespace wirelap
