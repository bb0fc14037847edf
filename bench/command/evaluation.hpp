#pragma once

// What the commands that read saved results share.

#include <filesystem>
#include <functional>

#include "command/commands.hpp"
#include "reports/assessment.hpp"

namespace wirelap::cli {

/// Parses the arguments, and checks that there are `least` to `most` operands and that the outputs
/// can be written.
Arguments checked(const Syntax& syntax, const CommandLine& line, std::size_t least,
                  std::size_t most, const Words& formats);

void refuse_overwriting(const Arguments& arguments, const std::filesystem::path& input);

using WriteFormat = std::function<std::string(const std::string& format, const std::string& file)>;

/// Saves the assessments as a page, as Markdown, or as `write` gives them, and prints them.
void save_and_print(const Arguments& arguments, std::span<const Assessment> assessments,
                    const WriteFormat& write);

}  // namespace wirelap::cli
