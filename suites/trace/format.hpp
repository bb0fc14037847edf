#pragma once

// What `wirelap record` adds to OTF2's own records. docs/reference/traces.md describes the format.

#include <array>
#include <cstdint>

namespace wirelap::trace_format {

inline constexpr int version = 1;
inline constexpr const char* creator = "wirelap";
/// The anchor file is NAME.otf2, and the ranks' files are in the folder NAME.
inline constexpr const char* archive = "traces";

// Properties of the archive.
inline constexpr const char* version_property = "WIRELAP::FORMAT";
inline constexpr const char* program_property = "WIRELAP::PROGRAM";

// Properties of a rank's location.
/// Why the recording ended before the program did.
inline constexpr const char* stopped_property = "stopped";
/// Followed by a call's name: how often other threads made it.
inline constexpr const char* other_threads_property = "other threads: ";

/// Parameters, which stand within a call.
enum Parameter : std::uint32_t {
  polls,         ///< The call stands for so many in a row that found nothing complete.
  bytes_to,      ///< One for each block that a collective sends, if they differ in size.
  bytes_from,    ///< The same for those that it receives.
  not_recorded,  ///< The call failed, or its communicator or request was unknown.
};
inline constexpr std::array parameter_names{"polls", "bytes to a member", "bytes from a member",
                                            "not recorded"};

/// Polls that follow each other within so many nanoseconds are one loop.
inline constexpr std::uint64_t gap_within_loop = 1000;

// MPI's tags have at most 31 bits, so these cannot be a program's.
inline constexpr std::uint32_t neighbor_tag = 1U << 31;
inline constexpr std::uint32_t partitioned_tag = 3U << 30;

}  // namespace wirelap::trace_format
