#pragma once

// The files of a trace while it is recorded. The ranks meet only through these: the recorder sends
// no message, which the program could take for one of its own.

#include <filesystem>
#include <string>

#include "trace/format.hpp"

namespace wirelap::record {

struct Folder {
  // Each rank has one of these three files.
  static constexpr const char* open = ".open";  ///< It is recording.
  static constexpr const char* part = ".part";  ///< It has finished, and the file holds its `Part`.
  static constexpr const char* lost = ".lost";  ///< It could not write its events.

  [[nodiscard]] std::filesystem::path anchor() const {
    return path / (std::string(trace_format::archive) + ".otf2");
  }
  [[nodiscard]] std::filesystem::path of_ranks() const { return path / trace_format::archive; }
  [[nodiscard]] std::filesystem::path file(int rank, const char* ending) const {
    return of_ranks() / (std::to_string(rank) + ending);
  }
  /// Whether `rank` would overwrite something. Other ranks of its own job may have begun already.
  [[nodiscard]] bool is_taken(int rank) const {
    std::error_code absent;
    for (const char* ending : {open, part, lost, ".evt"}) {
      if (exists(file(rank, ending), absent)) return true;
    }
    return exists(anchor(), absent);
  }

  std::filesystem::path path;
};

}  // namespace wirelap::record
