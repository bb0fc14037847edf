#pragma once

#include <stdexcept>
#include <string>
#include <wirelap/reason.hpp>

namespace wirelap {

enum class ExitCode : int { ok = 0, failed = 1, usage = 2, lost = 3, interrupted = 130 };

/// A failure whose text names its cause and, where there is one, a remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& text, ExitCode code = ExitCode::failed)
      : std::runtime_error(text), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// Bad arguments or a bad input file.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& text) : Error(text, ExitCode::usage) {}
};

/// Thrown while a case is set up, before any traffic, to skip it. No other error becomes a skip.
class Unsupported : public Error {
 public:
  explicit Unsupported(const Reason& why) : Error(why), reason_code_(why.code) {}
  [[nodiscard]] Reason reason() const { return {what(), reason_code_}; }

 private:
  ReasonCode reason_code_;
};

inline ExitCode exit_code_of(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  return own != nullptr ? own->code() : ExitCode::failed;
}

}  // namespace wirelap
