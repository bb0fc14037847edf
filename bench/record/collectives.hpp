#pragma once

// What the files of the collectives share.

#include <boost/preprocessor/arithmetic/inc.hpp>

#include "record/intercept.hpp"

#if defined(OPEN_MPI) && !defined(WIRELAP_HAS_MPI_4_CALLS)
#include <mpi-ext.h>
#endif

namespace wirelap::record {

/// Gives the bytes of a block by its index. `types` is one type, or an array of them.
auto listed(const auto* counts, auto types) {
  return [=](std::size_t block) {
    if constexpr (std::is_same_v<decltype(types), MPI_Datatype>) {
      return bytes_of(counts[block], types);
    } else {
      return bytes_of(counts[block], types[block]);
    }
  };
}

}  // namespace wirelap::record

// Open MPI 4 has the persistent collectives as an extension.
#ifdef WIRELAP_HAS_MPI_4_CALLS
#define WIRELAP_PERSISTENT(define, name, ...) define(MPI_##name##_init, __VA_ARGS__)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define WIRELAP_PERSISTENT(define, name, ...) define(MPIX_##name##_init, __VA_ARGS__)
#else
#define WIRELAP_PERSISTENT(...)
#endif

/// The three flavours of a collective, whose blocking call has `count` parameters.
#define WIRELAP_FLAVOURS(define, name, started, count, role, describe)                            \
  define(MPI_##name, count, role, blocking(describe))                                             \
      define(MPI_##started, BOOST_PP_INC(count), role, nonblocking(describe)) WIRELAP_PERSISTENT( \
          define, name, BOOST_PP_INC(BOOST_PP_INC(count)), role, persistent(describe))
#define WIRELAP_COLLECTIVE(...) WIRELAP_FLAVOURS(WIRELAP_INTERCEPT_COUNTED, __VA_ARGS__)
