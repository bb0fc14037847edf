#include "results/row_samples.hpp"

#include <wirelap/results/facts.hpp>

#include "results/pass.hpp"

namespace wirelap {

Series samples_in_passes(const Row& row) {
  Series samples(row.samples);
  const std::size_t passes = facts::passes.find(row.resolved).value_or(0);
  for (Pass pass{.count = passes}; pass.index < pass.count; ++pass.index)
    samples.pass_ends.push_back(pass.end(samples.size()));
  return samples;
}

}  // namespace wirelap
