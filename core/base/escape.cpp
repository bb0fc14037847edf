#include "base/escape.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>

#include "base/words.hpp"

namespace wirelap {

std::string escaped(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string safe;
  while (!text.empty()) {
    auto end = text.begin();
    const utf::code_point c = utf::utf_traits<char>::decode(end, text.end());
    const bool is_utf8 = c != utf::illegal && c != utf::incomplete;
    // The decoder may have passed the byte that showed the fault, and that byte may be sound.
    const std::size_t length = is_utf8 ? static_cast<std::size_t>(end - text.begin()) : 1;
    if (!is_utf8 || c == 0xfffe || c == 0xffff) {
      safe += "\ufffd";
    } else if (std::string_view("&<>\"'").find(text.front()) != std::string_view::npos) {
      safe += fmt::format("&#{};", c);
    } else {
      // XML has no way to write most control characters.
      safe += c < ' ' && c != '\n' ? " " : text.substr(0, length);
    }
    text.remove_prefix(length);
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
