# Runs at every build, so that results name the commit that was built. OUTPUT is rewritten only if it differs.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS ${SOURCE}/COMMIT) # A bundle has this file in place of git's history.
  file(STRINGS ${SOURCE}/COMMIT commit)
elseif(NOT commit OR NOT EXISTS ${SOURCE}/.git)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#pragma once
#define WIRELAP_VERSION "@VERSION@"
#define WIRELAP_COMMIT "@commit@"
#define WIRELAP_COMPILER "@COMPILER@"
#define WIRELAP_BUILD_TYPE "@BUILD_TYPE@"
]])
