#include <wirelap/error.hpp>
#include <wirelap/mpi/transport.hpp>

namespace wirelap::mpi {

using detail::check;
using detail::DerivedType;
using detail::to_count;

DerivedType::DerivedType(Buffer memory, const Strided& shape, TypeMethod method)
    : data(memory.data) {
  const int block = to_count(shape.block);
  if (method == TypeMethod::structure) {
    const MPI_Aint start = 0;
    MPI_Datatype member = MPI_DOUBLE;
    MPI_Datatype item = MPI_DATATYPE_NULL;
    check(MPI_Type_create_struct(1, &block, &start, &member, &item), "MPI_Type_create_struct");
    const int code = MPI_Type_create_resized(
        item, 0, static_cast<MPI_Aint>(shape.stride * sizeof(double)), &type);
    MPI_Type_free(&item);
    check(code, "MPI_Type_create_resized");
    count = to_count(shape.count);
  } else {
    check(MPI_Type_vector(to_count(shape.count), block, to_count(shape.stride), MPI_DOUBLE, &type),
          "MPI_Type_vector");
  }
  check(MPI_Type_commit(&type), "MPI_Type_commit");
}

DerivedType::~DerivedType() { MPI_Type_free(&type); }

std::unique_ptr<Datatype> Transport::make_datatype(Buffer memory, const Strided& shape,
                                                   TypeMethod method) {
  return std::make_unique<DerivedType>(memory, shape, method);
}

void Transport::pack(const Datatype& from, Buffer packed) {
  const auto& typed = DerivedType::of(&from);
  int position = 0;
  check(MPI_Pack(typed.data, typed.count, typed.type, packed.data, detail::bytes_in(packed),
                 &position, comm_.get()),
        "MPI_Pack");
}

void Transport::unpack(Buffer packed, const Datatype& to) {
  const auto& typed = DerivedType::of(&to);
  int position = 0;
  check(MPI_Unpack(packed.data, detail::bytes_in(packed), &position, typed.data, typed.count,
                   typed.type, comm_.get()),
        "MPI_Unpack");
}

}  // namespace wirelap::mpi
