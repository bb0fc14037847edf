file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
wirelap_library(mpi ${sources})
target_link_libraries(wirelap_mpi PUBLIC wirelap::core MPI::MPI_CXX)
target_compile_definitions(wirelap_mpi PRIVATE WIRELAP_MPIEXEC="${MPIEXEC_EXECUTABLE}")
