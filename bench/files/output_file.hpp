#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace wirelap {

/// The lower-case extension, which must be one of `known`. Throws `UsageError`.
std::string format_of(const std::filesystem::path& file, std::span<const std::string> known);

/// Throws `UsageError` unless `replace_file` can be expected to work. It changes nothing.
void check_writable(const std::filesystem::path& file);

/// Where `OldFile::keep` puts the old file. Its ending keeps it from being read as a launch.
std::filesystem::path kept_file(const std::filesystem::path& file);

/// Removes what `replace_file` would replace, unless that is a device or a pipe.
void remove_file(const std::filesystem::path& file);

enum class OldFile : unsigned char { drop, keep };

/// Replaces the file by rename, so that it is whole at every moment. Throws `Error`.
void replace_file(const std::filesystem::path& file, std::string_view content,
                  OldFile old = OldFile::drop);

}  // namespace wirelap
