#pragma once

// How `wirelap record` tells the recorder, which it loads into the program, what to do.

namespace wirelap::record {

/// The trace's folder, as an absolute path.
inline constexpr const char* folder_variable = "WIRELAP_RECORD_FOLDER";
/// The most bytes that one rank may write.
inline constexpr const char* limit_variable = "WIRELAP_RECORD_LIMIT";
/// The process that became the program. Its children load the recorder too.
inline constexpr const char* process_variable = "WIRELAP_RECORD_PROCESS";

}  // namespace wirelap::record
