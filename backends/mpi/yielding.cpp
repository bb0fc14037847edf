#include <dlfcn.h>

#include <wirelap/mpi/yielding.hpp>

namespace wirelap::mpi::detail {
namespace {

/// Open MPI reads its parameter mpi_yield_when_idle only in MPI_Init, before anybody knows where
/// the ranks run. Returns the setter behind that parameter, or null if the library has none. The
/// setter returns the earlier setting.
auto yield_setter() {
  using Setter = bool (*)(bool);
  return reinterpret_cast<Setter>(::dlsym(RTLD_DEFAULT, "opal_progress_set_yield_when_idle"));
}

}  // namespace

bool Yielding::is_possible() { return yield_setter() != nullptr; }

Yielding::Yielding(bool wanted) : active_(wanted && is_possible()) {
  if (active_) before_ = yield_setter()(true);
}

Yielding::~Yielding() {
  if (active_) yield_setter()(before_);
}

}  // namespace wirelap::mpi::detail
