#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/reason.hpp>

namespace wirelap {

/// A warning's text opens with fixed words for its code, except for `other`. See warning.cpp.
enum class WarningCode : unsigned char {
  other,
  missed_precision,  ///< The row's interval is wider than was wanted.
  unsteady_row,      ///< The machine's speed changed while the row was measured.
  shared_buffers,    ///< The operations in flight use one buffer.
  may_send_nothing,  ///< The library need not communicate for 0 bytes.
  work_missed,       ///< The computation took far more or less time than was asked.
};

using Warning = Coded<WarningCode>;

/// The warning "SUBJECT OPENING REST", with the code's own opening. `subject` is one word, or none.
Warning make_warning(WarningCode code, std::string_view rest, std::string_view subject = "");

/// Rebuilds a warning from a file, which keeps only its text. The opening words give the code.
Warning stored_warning(std::string text);

/// Whether the warning is about one row's own samples. A table shows a mark instead of its text.
inline bool is_about_samples(const Warning& warning) {
  return warning.code == WarningCode::missed_precision || warning.code == WarningCode::unsteady_row;
}

/// Appends `warning` unless its text is there already.
void add_once(std::vector<Warning>& warnings, const Warning& warning);

inline std::vector<std::string> texts_of(std::span<const Warning> warnings) {
  return {warnings.begin(), warnings.end()};
}

}  // namespace wirelap
