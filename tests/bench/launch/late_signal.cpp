// A library that handles SIGTERM from the moment it is loaded, and raises it when it is unloaded.

#include <csignal>
#include <cstdlib>

namespace {

[[gnu::constructor]] void load() {
  static_cast<void>(std::signal(SIGTERM, [](int) { std::_Exit(77); }));
}

[[gnu::destructor]] void unload() { static_cast<void>(std::raise(SIGTERM)); }

}  // namespace
