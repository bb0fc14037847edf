#pragma once

// What a program takes from its user, and prints for them.

#include <string>
#include <vector>

namespace wirelap::cli {

/// A command line, or a part of one.
using Words = std::vector<std::string>;

/// One line on standard error.
void print_error(const std::string& text);
void print_warning(const std::string& text);
/// Throws `Error` if standard output cannot take it.
void print(const std::string& text);

}  // namespace wirelap::cli
