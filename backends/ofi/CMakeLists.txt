wirelap_backend_option(ofi libfabric rdma/ ON)

if(WIRELAP_OFI)
  wirelap_find_c_library(fabric rdma/fabric.h libfabric)
endif()
if(NOT WIRELAP_OFI OR (WIRELAP_OFI STREQUAL AUTO AND NOT TARGET wirelap_found::fabric))
  return()
endif()
wirelap_require_c_library(fabric rdma/fabric.h
  "FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION) >= FI_VERSION(1, 15)" "libfabric 1.15 or later")

if(NOT WIRELAP_fabric_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  cmake_path(GET WIRELAP_fabric_INCLUDE_DIR PARENT_PATH libfabric_prefix)
endif()
wirelap_backend(ofi ${WIRELAP_fabric_LIBRARY})
target_link_libraries(wirelap_ofi PUBLIC wirelap_found::fabric)
