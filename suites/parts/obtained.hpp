#pragma once

#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/suites/parts/slots.hpp>

namespace wirelap::detail {

/// What a case's buffers are really like, on the rank and in the pass where they fell shortest.
struct Obtained {
  /// Takes in the buffers of this pass. Collective.
  void add(Job& job, const Case& planned, Slots& slots);
  void describe(const Case& planned, const Spacing& spacing, CaseTraits& traits) const;

  std::size_t align = SIZE_MAX;
  double huge_share = 1;
};

}  // namespace wirelap::detail
