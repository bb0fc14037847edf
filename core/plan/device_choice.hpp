#pragma once

// Which rank takes which device. docs/reference/gpu-memory.md gives the rules.

#include <span>
#include <wirelap/job/job.hpp>
#include <wirelap/plan/settings.hpp>

namespace wirelap {

/// The kinds of device memory in `--memory`, each once.
std::vector<MemoryKind> device_kinds(const Settings& settings);

/// The device for a rank that knows nothing of the others' choices. `visible` is not empty.
int nearest_device(std::span<const DeviceInfo> visible, std::size_t local_rank);

/// Takes this rank's devices before the communication library is initialised, since that may look
/// at the current device. Errors are left for `agree_on_devices` to report on all ranks.
void take_devices_early(const Settings& settings, std::size_t local_rank);

/// Gives each rank a device of each kind, where it can see one, and tells the job. Collective.
void agree_on_devices(Job& job, std::span<const MemoryKind> kinds, const Settings& settings);

}  // namespace wirelap
