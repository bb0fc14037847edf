#include <algorithm>
#include <wirelap/suites/parts/slots.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::detail {

void Slots::allocate(Backend& backend, const Layout& layout, Exposes exposes, std::size_t bytes) {
  std::size_t local_used = 0;
  std::size_t exposed_used = 0;
  // Each area starts on a page.
  const auto take = [&](bool exposed, std::size_t each, std::size_t least = 0) {
    std::size_t& used = exposed ? exposed_used : local_used;
    const std::size_t all = size() * round_up(std::max(each, least), slot_alignment);
    return Area{exposed, std::exchange(used, used + round_up(all, 4096)), each};
  };
  // MPI may refuse one address for both `out` and `in`, even where they are empty.
  out_ = take(exposes == Exposes::out, layout.out, 1);
  in_ = take(exposes == Exposes::in, layout.in);
  scratch_ = take(false, layout.scratch);
  fetched_ = take(false, layout.fetched);
  remote_bytes_ = bytes;
  // The collective step comes first, so that no rank waits for one that has run out of memory.
  if (exposes != Exposes::nothing) region_ = backend.exposed_workspace(exposed_used);
  memory_ = backend.workspace(local_used);
  arrange(false);
}

Buffer Slots::buffer(const Area& area, std::size_t place) const {
  const Buffer whole = area.exposed ? region_->buffer() : memory_->buffer();
  return whole.slice(area.start + place * round_up(area.bytes, slot_alignment), area.bytes);
}

void Slots::arrange(bool shared) {
  for (std::size_t index = 0; Slot & slot : slots_) {
    const std::size_t place = shared ? 0 : index++;
    slot.out = buffer(out_, place);
    slot.in = buffer(in_, place);
    slot.scratch = buffer(scratch_, place);
    slot.fetched = buffer(fetched_, place);
    slot.remote = {region_.get(), place * round_up(remote_bytes_, slot_alignment)};
  }
}

void Slots::synchronize() {
  if (region_) region_->synchronize();
}

}  // namespace wirelap::detail
