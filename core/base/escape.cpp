#include "base/escape.hpp"

#include <fmt/format.h>

#include "base/words.hpp"

namespace wirelap {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(c));
    } else {
      // XML has no way to write most control characters.
      safe += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return safe;
}

std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == text.find_first_not_of(' ') && !trim(text).empty()) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

}  // namespace wirelap
