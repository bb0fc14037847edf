#pragma once

namespace wirelap {

/// A key of a back end's `describe`, and of the `resolved` of a row with device memory: "direct" if
/// the NIC reaches that memory itself, "staged" if the data goes through the host's, or "unknown".
inline constexpr const char* device_path_key = "device_path";
/// A key of such a row's `resolved`. It is "host" where a reduction's arithmetic is.
inline constexpr const char* reduced_on_key = "reduced_on";

}  // namespace wirelap
