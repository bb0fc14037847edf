#include "base/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/words.hpp"

namespace wirelap {

std::string shell_word(std::string_view word) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=:,./%@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string shell_line(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  return join(quoted, " ");
}

std::vector<std::string> split_command(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    // Web pages put no-break spaces into commands.
    const bool no_break = line.substr(at).starts_with("\u00a0");
    if (quote == 0 && (no_break || std::isspace(static_cast<unsigned char>(c)) != 0)) {
      at += no_break ? 1 : 0;
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    if (c == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == c || next == quote)))) {
      words.back() += line[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw UsageError(fmt::format("the quote {} is never closed", quote));
  return words;
}

bool suggests_secret(std::string_view variable) {
  constexpr std::array signs{"key", "token", "secret", "passw", "auth", "cred", "uuid", "cookie"};
  const std::string lower = lower_case(variable);
  // InfiniBand's partition key is a setting like any other.
  return !("_" + lower).ends_with("_pkey") && std::ranges::any_of(signs, [&](const char* sign) {
    return lower.find(sign) != std::string::npos;
  });
}

std::string masked_setting(const std::string& name, const std::string& value) {
  return name + "=" + (suggests_secret(name) ? "..." : value);
}

}  // namespace wirelap
