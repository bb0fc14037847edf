#pragma once

#include <set>

#include "command/campaign/setup.hpp"
#include "files/toml.hpp"

namespace wirelap::cli {

/// Whether `text` is one or more letters, digits and `signs`.
bool is_made_of(std::string_view text, std::string_view signs);

/// Puts the variables' values in place of `{name}`. Each member may throw `UsageError`, also
/// where one text, or all together, grow beyond their limit.
class Substitution {
 public:
  /// `table` is the file's `[variables]`, or null. `given` replace its values.
  Substitution(const TomlValue* table, const Variables& given);

  std::string text_of(const TomlValue& value);
  /// Cuts the value into words first, so that a variable's value stays within one word.
  Words words_of(const TomlValue& value);
  /// Fills in the texts at any depth of `clauses`. Braces around anything but a variable's name
  /// stay as they are, since a clause's name is free text.
  TomlValue within_clauses(TomlValue clauses);
  /// Counts a further copy of what was read for `job` towards the limit.
  void count_copy(const Setup& job);

  /// A warning for each variable that nothing has used. That also catches a key which was meant for
  /// the top of the file, and stands below `[variables]`.
  [[nodiscard]] Words warnings() const;

 private:
  std::string& value_of(std::string_view name);
  std::string filled(std::string_view text);
  void count_bytes(std::size_t bytes);

  std::size_t bytes_ = 0;
  Variables values_;
  std::set<std::string> used_;
};

}  // namespace wirelap::cli
