#include "launch/console.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <wirelap/error.hpp>

namespace wirelap::cli {

void print_error(const std::string& text) {
  std::fputs(fmt::format("wirelap: {}\n", text).c_str(), stderr);
}

void print_warning(const std::string& text) { print_error("warning: " + text); }

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

}  // namespace wirelap::cli
