wirelap_backend_option(ucx UCX "uc[ps]/" AUTO)

if(NOT WIRELAP_UCX)
  return()
endif()
wirelap_find_c_library(ucp ucp/api/ucp.h ucx)
set(is_recent "UCP_API_VERSION >= UCP_VERSION(1, 13)")
wirelap_check_c_library(ucp ucp/api/ucp.h "${is_recent}")
if(WIRELAP_UCX STREQUAL AUTO AND NOT wirelap_ucp_is_recent)
  return()
endif()
wirelap_require_c_library(ucp ucp/api/ucp.h "${is_recent}" "UCX 1.13 or later")

if(NOT WIRELAP_ucp_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  cmake_path(GET WIRELAP_ucp_INCLUDE_DIR PARENT_PATH ucx_prefix)
endif()
wirelap_backend(ucx ${WIRELAP_ucp_LIBRARY})

# Programs load UCX when they need it, and do not link it: see library.hpp. They look for it as for a
# linked library.
target_link_libraries(wirelap_ucx PUBLIC wirelap_found::ucp_headers PRIVATE ${CMAKE_DL_LIBS})
cmake_path(GET WIRELAP_ucp_LIBRARY PARENT_PATH folder)
if(NOT folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES AND NOT folder MATCHES "^(/usr)?/lib")
  target_link_options(wirelap_ucx INTERFACE "LINKER:-rpath,${folder}")
endif()

# An MPI's plug-ins must find the function of this name in beneath_mpi.cpp.
include(CheckLinkerFlag)
set(export "LINKER:--export-dynamic-symbol=ucp_ep_create")
check_linker_flag(CXX ${export} wirelap_can_export_one_symbol)
if(wirelap_can_export_one_symbol)
  target_link_options(wirelap_ucx INTERFACE ${export})
endif()
