file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
wirelap_library(ofi ${sources})
target_link_libraries(wirelap_ofi PUBLIC wirelap::core PkgConfig::wirelap_libfabric)
wirelap_use_internal(wirelap_ofi core_for_all)
