file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
wirelap_library(ofi ${sources})
# The files are small, so a second unit would mostly compile the same headers again.
set_target_properties(wirelap_ofi PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(wirelap_ofi PUBLIC wirelap::core wirelap_found::fabric)
wirelap_use_internal(wirelap_ofi core_for_all)
