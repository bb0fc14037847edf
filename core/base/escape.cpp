#include "base/escape.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>

#include "base/words.hpp"

namespace wirelap {

std::string as_utf8(std::string_view text) {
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
    } else {
      safe += c < ' ' && c != '\n' ? " " : text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return safe;
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : as_utf8(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += fmt::format("&#{};", int{c});
    }
  }
  return safe;
}

std::string markdown_text(std::string_view written) {
  const std::string text(trim(as_utf8(written)));
  const auto is_alphanumeric = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view before = std::string_view(text).substr(0, at);
    const std::string_view rest = std::string_view(text).substr(at);
    const bool starts_block = at == 0 ? std::ispunct(static_cast<unsigned char>(c)) != 0
                                      : at == text.find_first_not_of("0123456789") &&
                                            (rest.starts_with(". ") || rest.starts_with(") ") ||
                                             rest == "." || rest == ")");
    const bool starts_link = rest.starts_with("://") || (c == '.' && before.ends_with("www"));
    const bool is_markup = std::string_view("\\`*[]|&~#$").find(c) != std::string_view::npos ||
                           (c == '<' && !rest.starts_with("<= ")) ||
                           (c == '_' && !(is_alphanumeric(at - 1) && is_alphanumeric(at + 1)));
    if (starts_block || starts_link || is_markup) safe += '\\';
    safe += c == '\n' ? ' ' : c;
    // No backslash keeps a site from notifying "@name", or from making a link of an address.
    if (c == '@') safe += "<!-- -->";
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
