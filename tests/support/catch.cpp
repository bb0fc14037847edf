#define CATCH_CONFIG_RUNNER
// Catch may run as a rank of a job, so it must install no signal handlers and print no colours.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#define CATCH_CONFIG_COLOUR_NONE
#include "support/catch.hpp"

int wirelap::test::run_catch(int argc, char** argv) { return Catch::Session().run(argc, argv); }
