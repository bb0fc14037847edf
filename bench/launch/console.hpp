#pragma once

// What a program takes from its user, and prints for them.

#include <iosfwd>
#include <string>
#include <vector>

namespace wirelap::cli {

/// A command line, or a part of one.
using Words = std::vector<std::string>;

/// Each of these three prints one line on standard error. An error also goes to `note_error`.
void print_progress(const std::string& text);
void print_warning(const std::string& text);
void print_error(const std::string& text);
/// Writes to standard output. Throws `Error` if that fails.
void print(const std::string& text);

/// The environment variable by which a campaign names a file for its launch's first error.
/// Open MPI's launcher passes a variable on to other hosts only if its name starts like this.
inline constexpr const char* error_file_variable = "OMPI_WIRELAP_ERROR_FILE";
/// Writes `text` to that file, if one is named and no process of the launch has made it yet.
void note_error(const std::string& text);

/// One line of a launch's output to quote, for a launch that could not write that file: the first
/// that `print_error` wrote, or else the first in which another program says anything.
std::string line_to_quote(std::istream& output);

}  // namespace wirelap::cli
