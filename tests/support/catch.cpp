#define CATCH_CONFIG_RUNNER
// Signals and colours are not Catch's to handle where it runs as a rank of a job.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#define CATCH_CONFIG_COLOUR_NONE
#include "support/catch.hpp"

int wirelap::test::run_catch(int argc, char** argv) { return Catch::Session().run(argc, argv); }
