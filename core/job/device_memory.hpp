#pragma once

// This process's device memory. A `Buffer` does not record its kind: that is looked up by address.

#include <span>
#include <wirelap/job/memory_kind.hpp>

namespace wirelap {

/// Allocates on this rank's GPU of that kind. Throws `Error` if the driver refuses.
std::span<std::byte> allocate_on_device(MemoryKind kind, std::size_t bytes);
void free_on_device(MemoryKind kind, std::byte* memory) noexcept;

/// Whether host code has faulted on an address in device memory. The faulting thread waits ten
/// seconds for the watchdog to end the process, and otherwise ends it itself.
bool host_touched_device_memory();
inline constexpr const char* why_host_touched_device_memory =
    "Either the library cannot take device memory for this operation, so leave it out of --op or "
    "--mode; or a program's own code used a buffer without copy_memory";

}  // namespace wirelap
