#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/reason.hpp>

namespace wirelap {

/// Each but `other` has opening words of its own, in warning.cpp.
enum class WarningCode : unsigned char {
  other,
  missed_precision,  ///< The row's interval is wider than was wanted.
  unsteady_row,      ///< An unsteady machine spoiled the row.
  shared_buffers,    ///< The operations in flight use one buffer.
  may_send_nothing,  ///< The library need not communicate for 0 bytes.
  work_missed,       ///< The computation took far more or less time than was asked.
};

using Warning = Coded<WarningCode>;

/// The warning "SUBJECT OPENING REST", with the code's own opening. `subject` is one word, or none.
Warning make_warning(WarningCode code, std::string_view rest, std::string_view subject = "");

/// For readers of files, which keep only a warning's text. The code comes from its opening words.
Warning stored_warning(std::string text);

/// Such a warning is about one row's own samples. A table has a mark in its place.
inline bool is_about_samples(const Warning& warning) {
  return warning.code == WarningCode::missed_precision || warning.code == WarningCode::unsteady_row;
}

/// Appends `warning` unless its text is there already.
void add_once(std::vector<Warning>& warnings, const Warning& warning);

inline std::vector<std::string> texts_of(std::span<const Warning> warnings) {
  return {warnings.begin(), warnings.end()};
}

}  // namespace wirelap
