#include <algorithm>
#include <numeric>
#include <string>
#include <wirelap/suites/parts/slots.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::detail {
namespace {

constexpr std::size_t small_page = 4096;

/// Returns how many bytes to skip at the start of `memory` to reach a multiple of `boundary`.
std::size_t padding_in(const Memory& memory, std::size_t boundary) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory.buffer().data);
  return boundary > small_page ? round_up(address, boundary) - address : 0;
}

}  // namespace

Slots::Ring::Ring(const Spacing& spacing, std::size_t each, std::size_t slots)
    : bytes(each),
      stride(each > 0 ? spacing.stride(each) : 0),
      places(spacing.places(each, slots)) {
  if (spacing.cold_bytes == 0) return;
  // A long step defeats the prefetcher, and one that is coprime to `places` visits every place.
  step = std::max<std::size_t>(1, places * 618 / 1000);
  while (std::gcd(step, places) != 1) --step;
}

void Slots::allocate(Backend& backend, const Layout& layout, Exposes exposes, const Site& site,
                     MemoryKind kind) {
  backend_ = &backend;
  out_ = {spacing_, layout.out, buffers_};
  in_ = {spacing_, layout.in, buffers_};
  fetched_ = {spacing_, layout.fetched, buffers_};
  scratch_ = {{}, layout.scratch, buffers_};
  remote_ = {spacing_, site.bytes, buffers_};
  spare_ = {{}, spacing_.cold_bytes, 1};

  const std::size_t boundary = spacing_.boundary();
  Ring* exposed = exposes == Exposes::out ? &out_ : exposes == Exposes::in ? &in_ : nullptr;
  std::vector<Ring*> local{&out_, &in_, &fetched_, &scratch_, &spare_};
  std::erase(local, exposed);
  // Even an empty `out` takes room, since MPI may refuse the same address for `out` and `in`.
  const auto size_of = [&](const Ring* ring) {
    const bool counts = ring->bytes > 0 || ring == &out_;
    return counts ? round_up(std::max<std::size_t>(ring->span(), 1), boundary) : 0;
  };
  const auto lay_out = [&](Ring& ring, const Memory& memory, std::size_t start) {
    const bool is_spaced = ring.bytes > 0 && &ring != &scratch_ && &ring != &spare_;
    ring.memory = memory.buffer();
    ring.start = padding_in(memory, boundary) + start + (is_spaced ? spacing_.skew() : 0);
  };
  const std::size_t most_padding = boundary - small_page;

  // The collective steps come first, so that no rank waits for one that has run out of memory.
  if (exposed != nullptr) {
    region_ = backend.exposed_workspace(most_padding + size_of(exposed), kind);
    lay_out(*exposed, *region_, 0);
    remote_.start = site.bytes > 0 ? spacing_.skew() : 0;
    if (most_padding > 0) {
      const std::vector<std::string> starts =
          backend.job().allgather(std::to_string(exposed->start));
      if (site.peer >= 0) remote_.start = std::stoull(starts[static_cast<std::size_t>(site.peer)]);
    }
  }
  std::size_t used = 0;
  for (const Ring* ring : local) used += size_of(ring);
  memory_ = backend.workspace(most_padding + used, kind);
  used = 0;
  for (Ring* ring : local) lay_out(*ring, *memory_, std::exchange(used, used + size_of(ring)));
  backend.write_new_workspaces();
  arrange(false);
}

void Slots::turn_to(std::uint64_t turn) {
  for (Ring* ring : {&out_, &in_, &fetched_, &remote_}) ring->turn_to(turn);
}

void Slots::arrange(bool shared, std::uint64_t turn) {
  rotates_ = false;
  for (std::size_t index = 0; Slot& slot : slots_) {
    const std::size_t place = shared ? 0 : index++;
    turn_to(turn + place);
    move_on(slot);
    scratch_.turn_to(place);
    slot.scratch = scratch_.next_buffer();
    slot.remote.region = region_.get();
  }
}

void Slots::synchronize() {
  if (region_) region_->synchronize();
}

std::array<Buffer, 3> Slots::rings() const {
  const auto whole = [](const Ring& ring) {
    return ring.memory.slice(ring.start, ring.span() - ring.stride + ring.bytes);
  };
  return {whole(out_), whole(in_), whole(fetched_)};
}

std::size_t Slots::first_uses() const {
  std::size_t uses = 0;
  for (const Ring* ring : {&out_, &in_, &fetched_}) {
    // A library may register each large buffer by itself.
    if (ring->stride >= small_page) uses = std::max(uses, ring->places);
  }
  // An origin may have to map each of its target's pages. Small buffers share pages, and the ring's
  // steps spread so evenly that two operations for each page reach them all.
  const std::size_t pages = std::min(remote_.places, 2 * remote_.span() / small_page);
  return exposed() && backend_->rotation < pages ? std::max(uses, pages) : uses;
}

void Slots::chill() const {
  const volatile std::byte* spare = spare_.memory.data + spare_.start;
  for (std::size_t at = 0; at < spare_.bytes; at += slot_alignment) static_cast<void>(spare[at]);
}

void Slots::resume_rotation() {
  rotates_ = spacing_.cold_bytes > 0;
  if (rotates_) turn_to(backend_->rotation);
}

}  // namespace wirelap::detail
