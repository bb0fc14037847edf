#pragma once

#include <memory>
#include <wirelap/transport/concepts.hpp>

namespace wirelap {

/// `count` blocks of `block` doubles, whose starts lie `stride` doubles apart.
struct Strided {
  std::size_t count = 1;
  std::size_t block = 1;
  std::size_t stride = 1;

  [[nodiscard]] std::size_t payload() const { return count * block * sizeof(double); }
  [[nodiscard]] std::size_t extent() const { return count * stride * sizeof(double); }
};

enum class TypeMethod : unsigned char { vector, structure, pieces };

/// Strided memory, as a transport has described it to its library.
class Datatype {
 public:
  Datatype() = default;
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  virtual ~Datatype() = default;
};

namespace op {

struct SendTyped {
  int peer;
  const Datatype* data;
  int tag = 0;
};

struct ReceiveTyped {
  int peer;
  const Datatype* data;
  int tag = 0;
};

}  // namespace op

/// With `has_derived_types`, `make_datatype` takes the methods `vector` and `structure` (MPI's
/// derived types). Otherwise it takes `pieces` (a list of separate buffers).
template <class T>
concept DatatypeTransport = Transport<T> && Posts<T, op::SendTyped> && Posts<T, op::ReceiveTyped> &&
                            requires(T& t, Buffer memory, Strided shape, TypeMethod method) {
                              { T::has_derived_types } -> std::convertible_to<bool>;
                              {
                                t.make_datatype(memory, shape, method)
                              } -> std::same_as<std::unique_ptr<Datatype>>;
                            };

template <class T>
concept PackingTransport =
    DatatypeTransport<T> && requires(T& t, const Datatype& typed, Buffer packed) {
      t.pack(typed, packed);
      t.unpack(packed, typed);
    };

}  // namespace wirelap
