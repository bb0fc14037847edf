#include <algorithm>
#include <wirelap/ofi/transport.hpp>

namespace wirelap::ofi {
namespace {

/// Strided memory as a list of buffers. It outlives the operations on it, as FI_ASYNC_IOV demands.
struct Pieces final : Datatype {
  Buffer first;
  std::vector<iovec> vectors;
  mutable std::vector<void*> descriptors;
};

}  // namespace

std::unique_ptr<Datatype> Transport::make_datatype(Buffer memory, const Strided& shape,
                                                   TypeMethod /*method*/) {
  auto pieces = std::make_unique<Pieces>();
  pieces->first = memory.first(shape.block * sizeof(double));
  for (std::size_t index = 0; index < shape.count; ++index) {
    pieces->vectors.push_back(
        {memory.data + index * shape.stride * sizeof(double), pieces->first.size});
  }
  pieces->descriptors.assign(shape.count, memory.registration);
  return pieces;
}

void Transport::post_pieces(Kind kind, int peer, const Datatype& data, std::uint64_t tag,
                            Request& record) {
  const auto& pieces = static_cast<const Pieces&>(data);
  for (std::size_t start = 0; start < pieces.vectors.size(); start += limits().pieces) {
    const std::size_t count = std::min(limits().pieces, pieces.vectors.size() - start);
    Operation& operation =
        new_operation(kind, peer, pieces.first.first(count * pieces.first.size), record);
    operation.tag = tag;
    operation.pieces = std::span(pieces.vectors).subspan(start, count);
    operation.descriptors = &pieces.descriptors[start];
    submit(operation, kind == Kind::send_pieces ? sends_ : receives_);
  }
}

}  // namespace wirelap::ofi
