#pragma once

#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/parts/slots.hpp>

namespace wirelap::detail {

/// The alignment and the share of huge pages that a case's buffers really got. Each is the minimum
/// over all ranks and passes.
struct Obtained {
  /// Includes this pass's buffers in the minima. Collective.
  void add(Job& job, const Case& planned, Slots& slots);
  void describe(const Case& planned, const Spacing& spacing, CaseTraits& traits) const;

  std::size_t align = SIZE_MAX;
  double huge_share = 1;
};

}  // namespace wirelap::detail
