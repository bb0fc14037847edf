file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
wirelap_library(mpi ${sources})
# The files are small, so a second unit would mostly compile the same headers again.
set_target_properties(wirelap_mpi PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(wirelap_mpi PUBLIC wirelap::core MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(wirelap_mpi PRIVATE WIRELAP_MPIEXEC="${MPIEXEC_EXECUTABLE}")
wirelap_use_internal(wirelap_mpi core_for_all)
