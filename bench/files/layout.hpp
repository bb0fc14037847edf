#pragma once

// How folders of launches are laid out, for their readers.

#include "files/folders.hpp"

namespace wirelap {

bool has_json_name(const std::filesystem::path& file);
/// Whether the file's name is a number, as that of a campaign's launch is.
bool is_numbered(const std::filesystem::path& file);
/// The N of "launch-N.json", as `--output-dir` names its files.
std::optional<std::size_t> launch_number_of(const std::filesystem::path& file);

/// Lists a folder without its hidden entries. Numbered entries come first, by their number.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);
/// The absolute path that lies so many levels above `folder`.
std::filesystem::path above(const std::filesystem::path& folder, int levels);

/// The manifest of the campaign that `folder` belongs to, as a variant's (1) or a job's (2).
std::optional<Manifest> manifest_above(const std::filesystem::path& folder, int levels);
/// The job folders that a manifest plans. Empty unless `folder` is a campaign's or a variant's.
std::vector<std::filesystem::path> planned_jobs_in(const std::filesystem::path& folder);

}  // namespace wirelap
