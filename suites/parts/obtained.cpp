#include "parts/obtained.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/facts.hpp>

namespace wirelap::detail {

void Obtained::add(Job& job, const Case& planned, Slots& slots) {
  std::uintptr_t address_bits = slots.spacing().align;
  for (const Slot& slot : slots.all()) {
    for (const Buffer& buffer : {slot.out, slot.in, slot.fetched}) {
      if (buffer.size > 0) address_bits |= reinterpret_cast<std::uintptr_t>(buffer.data);
    }
  }
  for (const Buffer ring : slots.rings()) {
    if (ring.size > 0 && axes::pages.of(planned) == PageSize::huge)
      huge_share = std::min(huge_share, share_in_huge_pages(ring.data));
  }
  std::array negated{-std::exp2(std::countr_zero(address_bits)), -huge_share};
  job.reduce(negated, Reduction::max);
  align = std::min(align, static_cast<std::size_t>(-negated[0]));
  huge_share = -negated[1];
}

void Obtained::describe(const Case& planned, const Spacing& spacing, CaseTraits& traits) const {
  if (planned.key.bytes.value_or(0) == 0) return;
  facts::align.set(traits.resolved, align);
  if (spacing.cold_bytes > 0) {
    facts::cache.set(traits.resolved, axes::Cache::cold);
    facts::cold_bytes.set(traits.resolved, spacing.cold_bytes);
  }
  if (axes::pages.of(planned) != PageSize::huge) return;
  const bool all = huge_share >= 0.95;
  facts::pages.set(traits.resolved, all              ? PagesObtained::huge
                                    : huge_share > 0 ? PagesObtained::mixed
                                                     : PagesObtained::normal);
  facts::huge_share.set(traits.resolved, huge_share);
  if (all) return;
  const bool of_mpi = facts::one_sided.is_in(traits.resolved) && !axes::rma_memory.find(planned);
  traits.warnings.emplace_back(
      fmt::format("--pages huge: some buffers on {} lie in normal pages, and no limit passes on "
                  "such a row; {}",
                  planned.key.backend,
                  of_mpi ? "MPI_Win_allocate chooses its own memory, so try --rma-memory create"
                         : "reserve huge pages with vm.nr_hugepages, or allow transparent ones"));
}

}  // namespace wirelap::detail
