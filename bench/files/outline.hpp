#pragma once

// A results file, cut up so that its rows can be parsed one by one. Parsed in one piece, a large
// file takes several times its own size in memory, and most of the time goes into that.

#include <string>
#include <string_view>
#include <vector>

#include "files/json_node.hpp"

namespace wirelap {

struct RowText {
  std::string_view whole;
  /// The inside of its list of samples, where that stands as wirelap writes it.
  std::string_view samples{};
};

struct Outline {
  /// The file with `{"row":N}` in place of each object in a list at its top level.
  std::string rest;
  std::vector<RowText> rows;
};

/// Throws `UsageError`, with `name`, for text that is nested too deep.
Outline outline_of(std::string_view text, const std::string& name);

/// The rows that stood in `list`, which is of `outline.rest`.
std::vector<const RowText*> rows_in(const JsonNode& list, const Outline& outline);

/// The row without its samples, which go to `samples`. They are most of a file, and the JSON parser
/// is slow at numbers. Where they are not plain numbers, they stay.
std::string take_samples(const RowText& row, std::vector<double>& samples);

}  // namespace wirelap
