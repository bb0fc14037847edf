#pragma once

// The untimed side of datatype, and the copies that a person would write by hand.

#include <array>
#include <wirelap/suites/parts/verifier.hpp>
#include <wirelap/transport/datatype.hpp>

#include "axes.hpp"

namespace wirelap::detail::datatype_test {

/// The ways to move strided data, in the order of `method_names` and of `wirelap list`.
enum class Method : unsigned char {
  contiguous,
  vector,
  structure,
  mpi_pack,
  iovec,
  pack,
  elementwise
};
inline constexpr std::array method_names{"contiguous", "vector", "struct",     "mpi-pack",
                                         "iovec",      "pack",   "elementwise"};

Strided shape_of(const Case& planned);

void pack_blocks(const Strided& shape, Buffer strided, Buffer packed);
void unpack_blocks(const Strided& shape, Buffer packed, Buffer strided);

/// A rank's place in a pair, and one slot: `out` and `in` are strided, and `scratch` has room for
/// both of them packed.
class StridedData {
 public:
  StridedData(Backend& backend, const Case& planned, Method method);

  void allocate();
  [[nodiscard]] CaseTraits traits() const;

  [[nodiscard]] Buffer packed_out() { return slots.front().scratch.first(shape.payload()); }
  [[nodiscard]] Buffer packed_in() {
    const Buffer scratch = slots.front().scratch;
    return scratch.slice(scratch.size / 2, shape.payload());
  }

  Strided shape;
  Roles roles;
  Slots slots;
  Verifier verifier;

 private:
  void expect(const Slot& slot, Expectation& expected) const;

  Backend& backend_;
  Method method_;
};

}  // namespace wirelap::detail::datatype_test
