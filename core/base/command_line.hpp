#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wirelap {

/// Quotes `word` if a shell would otherwise split or expand it.
std::string shell_word(std::string_view word);
std::string shell_line(std::span<const std::string> words);

/// Splits at blanks, except within quotes or after a backslash. Nothing is expanded, so this undoes
/// `shell_line`. Throws `UsageError` for a quote that is not closed.
std::vector<std::string> split_command(std::string_view line);

/// Whether an environment variable of this name may hold a secret, and so must not be saved.
bool suggests_secret(std::string_view variable);
/// "NAME=VALUE", or "NAME=..." if the name suggests a secret.
std::string masked_setting(const std::string& name, const std::string& value);

}  // namespace wirelap
