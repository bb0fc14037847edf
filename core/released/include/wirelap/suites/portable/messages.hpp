#pragma once

// Where this header stood in the first release.

#include <wirelap/portable/messages.hpp>
