#pragma once

#include <string>

namespace wirelap {

/// Anything that spoils evidence. Every reader reports it in this form, and nothing passes with it.
struct Damage {
  /// The gravest comes first.
  enum Kind : unsigned char {
    wrong_data,
    incomplete,         ///< A file is cut short, or a run, a row or a planned launch is missing.
    failed_launch,      ///< The program or its launcher reported a failure.
    impossible_figure,  ///< Such as a negative time.
    copied_launch,
    mixed_setups,
  };

  Kind kind = incomplete;
  std::string text;  ///< Says where it is, as in "run.log, line 12: the run stops here".

  friend bool operator==(const Damage&, const Damage&) = default;
};

}  // namespace wirelap
