#pragma once

// This process's device memory. A `Buffer` does not say where it lies, so its address does.

#include <span>
#include <wirelap/job/memory_kind.hpp>

namespace wirelap {

/// On this rank's device of that kind.
std::span<std::byte> allocate_on_device(MemoryKind kind, std::size_t bytes);
void free_on_device(MemoryKind kind, std::byte* memory) noexcept;

/// Whether a thread has tried to read or write device memory with the host's processor. That thread
/// then waits some seconds for the watchdog to end the process, and otherwise does so itself.
bool host_touched_device_memory();
inline constexpr const char* why_host_touched_device_memory =
    "Either the library cannot take device memory for this operation, so leave it out of --op or "
    "--mode; or a program's own code used a buffer without copy_memory";

}  // namespace wirelap
