#pragma once

// TOML as people type it: keys count in any letter case, and every refusal names its place.

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include <wirelap/error.hpp>

namespace wirelap {

inline constexpr std::uintmax_t largest_toml_file = std::uintmax_t{1} << 20;

/// An error that names its file and line already.
struct PlacedError : UsageError {
  using UsageError::UsageError;
};

struct TomlValue {
  enum class Kind : unsigned char { scalar, list, table };
  using Entries = std::map<std::string, const TomlValue*>;

  std::string file;
  int line = 0;
  std::string key{};  ///< The key as written. Empty for an item of a list.
  Kind kind = Kind::scalar;
  std::string scalar{};
  std::vector<TomlValue> items{};  ///< A list's or table's values, in the file's order.

  [[noreturn]] void refuse(const std::string& why) const;
  /// Returns `step()`. A `UsageError` from it is thrown again with this value's file and line.
  auto at(const auto& step) const {
    try {
      return step();
    } catch (const PlacedError&) {
      throw;
    } catch (const UsageError& error) {
      refuse(error.what());
    }
  }

  /// The key, trimmed and in lower case.
  [[nodiscard]] std::string name() const;
  /// A text of up to 1,000 bytes, a number, or true or false.
  [[nodiscard]] const std::string& text() const;
  /// `text` of any length, for a caller that has limits of its own.
  [[nodiscard]] const std::string& long_text() const;
  /// The tables that stand under `[[KEY]]`.
  [[nodiscard]] const std::vector<TomlValue>& tables() const;
  /// A table's values, whatever their keys.
  [[nodiscard]] const std::vector<TomlValue>& members() const;
  /// A table's values by name. Each must be among `known`, and be given once.
  [[nodiscard]] Entries entries(const std::vector<std::string>& known) const;
};

/// The file's outermost table. `file` is for messages. Throws `UsageError`, also for a list or a
/// table of over 1,000 entries.
TomlValue parse_toml(const std::string& text, const std::string& file);

}  // namespace wirelap
