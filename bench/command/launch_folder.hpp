#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <wirelap/error.hpp>

#include "base/words.hpp"

namespace wirelap::cli {

/// The folder of `--output-dir`, which is to hold a file for each launch and no other results.
class LaunchFolder {
 public:
  /// Makes the folder. Throws `UsageError` if that fails, or if it holds results already.
  explicit LaunchFolder(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error)
      throw UsageError(
          fmt::format("cannot make the folder '{}': {}", path_.string(), error.message()));
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_, error)) {
      if (lower_case(file.extension().string()) != ".json") continue;
      throw UsageError(
          fmt::format("'{}' holds results already, which would mix with these; name another folder",
                      path_.string()));
    }
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path file_of(std::size_t launch) const {
    return path_ / fmt::format("launch-{:04}.json", launch);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace wirelap::cli
