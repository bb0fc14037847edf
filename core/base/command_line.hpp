#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wirelap {

/// Quoted, where a shell would not take it for one word as it stands.
std::string shell_word(std::string_view word);
std::string shell_line(std::span<const std::string> words);

/// Cuts at blanks, but within quotes or after a backslash. Nothing is expanded, so this undoes
/// `shell_line`. Throws `UsageError` for a quote that is not closed.
std::vector<std::string> split_command(std::string_view line);

/// Whether an environment variable of this name may hold a secret, and so must not be saved.
bool suggests_secret(std::string_view variable);
/// "NAME=VALUE" as it may be saved: with "..." for what may be a secret.
std::string masked_setting(const std::string& name, const std::string& value);

}  // namespace wirelap
