#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace wirelap {

/// A text for people, with a code for programs, which must test the code and never the words. A
/// plain text gets `Code::other`, and a copy to `std::string` loses the code.
template <class Code>
struct Coded : std::string {
  // NOLINTBEGIN(google-explicit-constructor): `model.skip = "why"` is the intended use.
  Coded() = default;
  Coded(const char* text) : std::string(text) {}
  Coded(std::string_view text) : std::string(text) {}
  Coded(std::string text, Code own = Code::other) : std::string(std::move(text)), code(own) {}
  // NOLINTEND(google-explicit-constructor)

  Code code = Code::other;
};

/// A results file keeps only a reason's text. Reading the file restores `wrong_data` from the row's
/// `verified` or from those words, and gives any other reason the code `other`.
enum class ReasonCode : unsigned char {
  other,
  out_of_memory,  ///< A skip: the case's buffers do not fit a host.
  too_large,      ///< A skip: a size or a count is beyond what the back end takes.
  shared_core,    ///< A skip: ranks share a core, so the time would be the scheduler's.
  wrong_data,     ///< A failure of the data check.
};

/// Why a case is skipped, or why it failed. Empty for a case that runs.
using Reason = Coded<ReasonCode>;

}  // namespace wirelap
