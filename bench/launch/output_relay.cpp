#include "launch/output_relay.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <wirelap/error.hpp>

#include "launch/console.hpp"

namespace wirelap::cli {

OutputRelay::OutputRelay() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  output_ = ends[0];
  input_ = ends[1];
  thread_ = std::thread([this] { copy(); });
}

OutputRelay::~OutputRelay() {
  stop();
  ::close(output_);
}

void OutputRelay::copy() {
  // A reader that has gone must not end this process, and with it the ranks.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

  std::string chunk(std::size_t{1} << 16, '\0');
  for (;;) {
    // A stray child of the launcher may keep the pipe open, so `stop` ends the loop too.
    const bool is_last_look = stopping_;
    pollfd readable{output_, POLLIN, 0};
    if (::poll(&readable, 1, is_last_look ? 0 : 1000) <= 0) {
      if (is_last_look) return;
      continue;
    }
    const ssize_t count = ::read(output_, chunk.data(), chunk.size());
    if (count <= 0) return;
    try {
      if (!error_) print(chunk.substr(0, static_cast<std::size_t>(count)));
    } catch (const Error&) {
      error_ = std::current_exception();
    }
  }
}

void OutputRelay::stop() {
  if (stopping_.exchange(true)) return;
  ::close(input_);
  thread_.join();
}

void OutputRelay::finish() {
  stop();
  if (error_) std::rethrow_exception(error_);
}

}  // namespace wirelap::cli
