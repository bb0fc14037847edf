#include "algorithms.hpp"

#include <wirelap/error.hpp>
#include <wirelap/mpi/quirks.hpp>

#include "components.hpp"

namespace wirelap::mpi {

// Libraries that derive from MPICH have its variables too, but their own layers may overrule them.
const LibraryAlgorithms& library_algorithms() {
  const std::string_view name = detail::loaded_library().name;
  if (name.starts_with("Open MPI")) return open_mpi_algorithms();
  if (name.starts_with("MPICH")) return mpich_algorithms();
  throw UsageError("wirelap can choose the algorithms of Open MPI and MPICH, but not those of " +
                   library_version() + "; compare its own settings as the variants of a campaign");
}

}  // namespace wirelap::mpi
