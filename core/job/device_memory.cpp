#include "job/device_memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/text/units.hpp>

#include "job/driver.hpp"

namespace wirelap {
namespace {

struct DeviceAllocation {
  std::span<std::byte> memory;
  MemoryKind kind;
};

/// The live allocations. There are only a few at a time, so a linear search will do.
std::vector<DeviceAllocation>& device_allocations() {
  static auto& all = *new std::vector<DeviceAllocation>();
  return all;
}

std::atomic<bool> was_touched = false;
struct sigaction earlier_fault_action;

void on_memory_fault(int signal, siginfo_t* fault, void* /*context*/) {
  if (detail::kind_at(fault->si_addr) == MemoryKind::host) {
    ::sigaction(signal, &earlier_fault_action, nullptr);
    if (fault->si_code <= 0) ::raise(signal);  // A real fault happens again by itself.
    return;
  }
  was_touched = true;
  for (unsigned left = 10; left > 0;) left = ::sleep(left);
  ::dprintf(STDERR_FILENO, "wirelap: the host touched device memory. %s\n",
            why_host_touched_device_memory);
  std::_Exit(static_cast<int>(ExitCode::failed));
}

/// Call this after MPI and libfabric have set their SIGSEGV handlers, so that this one runs first.
void catch_memory_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_memory_fault;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSEGV, &action, &earlier_fault_action);
}

}  // namespace

std::span<std::byte> allocate_on_device(MemoryKind kind, std::size_t bytes) {
  Driver& driver = Driver::in_use(kind);
  try {
    device_allocations().push_back({{driver.allocate(bytes), bytes}, kind});
  } catch (const Error& error) {
    throw Error(fmt::format(
        "cannot allocate {} of buffers on {} device {}: {}; use smaller sizes or a smaller window",
        format_memory(static_cast<double>(bytes)), name_of_kind(kind), driver.own, error.what()));
  }
  if (!detail::uses_devices.exchange(true)) catch_memory_faults();
  return device_allocations().back().memory;
}

void free_on_device(MemoryKind kind, std::byte* memory) noexcept {
  std::erase_if(device_allocations(), [&](const auto& own) { return own.memory.data() == memory; });
  try {
    Driver::in_use(kind).free(memory);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver's next call fails too.
  }
}

bool host_touched_device_memory() { return was_touched; }

MemoryKind detail::kind_at(const void* address) {
  for (const auto& [memory, kind] : device_allocations()) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory.data());
    if (offset < memory.size()) return kind;
  }
  return MemoryKind::host;
}

}  // namespace wirelap
