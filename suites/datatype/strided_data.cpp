#include "strided_data.hpp"

#include <algorithm>
#include <cstring>
#include <wirelap/transport/pages.hpp>

#include "facts.hpp"

namespace wirelap::detail::datatype_test {
namespace {

/// Calls `copy(strided offset, packed offset, bytes)` for each block. A length that the compiler
/// knows makes the usual case, single doubles, as fast as a person's own loop.
template <class Copy>
void for_each_block(const Strided& shape, Copy copy) {
  const auto loop = [&](std::size_t bytes) __attribute__((always_inline)) {
    for (std::size_t index = 0; index < shape.count; ++index) {
      copy(index * shape.stride * sizeof(double), index * bytes, bytes);
    }
  };
  shape.block == 1 ? loop(sizeof(double)) : loop(shape.block * sizeof(double));
}

Strided without_gaps(const Strided& shape) {
  return {1, shape.count * shape.block, shape.count * shape.block};
}

}  // namespace

Strided shape_of(const Case& planned) {
  return {axes::count.of(planned), axes::block.of(planned), axes::stride.of(planned)};
}

void pack_blocks(const Strided& shape, Buffer strided, Buffer packed) {
  for_each_block(Strided(shape), [=](std::size_t from, std::size_t to, std::size_t bytes) {
    std::memcpy(packed.data + to, strided.data + from, bytes);
  });
}

void unpack_blocks(const Strided& shape, Buffer packed, Buffer strided) {
  for_each_block(Strided(shape), [=](std::size_t to, std::size_t from, std::size_t bytes) {
    std::memcpy(strided.data + to, packed.data + from, bytes);
  });
}

StridedData::StridedData(Backend& backend, const Case& planned, Method method)
    : shape(method == Method::contiguous ? without_gaps(shape_of(planned)) : shape_of(planned)),
      roles(planned, backend.job(), true),
      verifier(backend.job(), roles, slots, std::nullopt,
               [this](const Slot& slot, Expectation& expected) { expect(slot, expected); }),
      backend_(backend),
      method_(method) {}

void StridedData::allocate() {
  const Layout layout{shape.extent(), shape.extent(),
                      2 * round_up(shape.payload(), slot_alignment)};
  slots.allocate(backend_, roles.idle() ? Layout{} : layout);
}

void StridedData::expect(const Slot& slot, Expectation& expected) const {
  for_each_block(shape, [&](std::size_t offset, std::size_t /*packed*/, std::size_t bytes) {
    expected.copy(slot.in.slice(offset, bytes), roles.site.peer, offset);
    expected.untouched(slot.in.slice(offset + bytes, shape.stride * sizeof(double) - bytes),
                       offset + bytes);
  });
}

CaseTraits StridedData::traits() const {
  CaseTraits traits{.repeats_data = true};
  roles.describe(traits);
  if (method_ == Method::iovec) {
    const std::size_t pieces = backend_.limits().pieces;
    facts::iov_limit.set(traits.resolved, pieces);
    facts::messages.set(traits.resolved, (shape.count + pieces - 1) / pieces);
  }
  traits.row_metrics = [bytes = static_cast<double>(shape.payload()), pairs = roles.pairs](
                           const Samples& slowest, const Samples& /*mean*/, Row& row) {
    const Metric best{"s", Better::lower, std::ranges::min(slowest.at("time"))};
    row.metrics["bandwidth"] = per_second(bytes * pairs, row.metrics["time"], "B/s");
    row.metrics["pair_bandwidth"] = per_second(bytes, row.metrics["time"], "B/s");
    row.metrics["best_time"] = best;
    row.metrics["best_bandwidth"] = per_second(bytes * pairs, best, "B/s");
  };
  return traits;
}

}  // namespace wirelap::detail::datatype_test
