#pragma once

namespace wirelap {

/// A key of a back end's `describe`, and of the `resolved` of a row with device memory. In a job of
/// several hosts, it tells of the traffic between them.
inline constexpr const char* device_path_key = "device_path";
inline constexpr const char* direct_path = "direct";  ///< The NIC reaches the device's memory.
inline constexpr const char* staged_path = "staged";  ///< The data goes through the host's.
inline constexpr const char* unknown_path = "unknown";

/// A key of such a row's `resolved`. It is "host" if the host does a reduction's arithmetic.
inline constexpr const char* reduced_on_key = "reduced_on";

}  // namespace wirelap
