#include "command/campaign/substitution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/command_line.hpp"
#include "base/words.hpp"

namespace wirelap::cli {
namespace {

constexpr std::size_t longest_value = 100'000;
constexpr std::size_t most_words = 1000;
constexpr std::size_t most_bytes_in_all = std::size_t{16} << 20;

void check_length(std::size_t bytes) {
  if (bytes <= longest_value) return;
  throw UsageError(
      fmt::format("with its variables, the text is over the limit of {} bytes", longest_value));
}

}  // namespace

bool is_made_of(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || signs.find(c) != std::string::npos;
  });
}

Substitution::Substitution(const TomlValue* table, const Variables& given) {
  for (const TomlValue& variable : table != nullptr ? table->members() : std::vector<TomlValue>{}) {
    if (!is_made_of(variable.name(), "_-"))
      variable.refuse("a variable's name may hold only letters, digits, '_' and '-'");
    if (!values_.emplace(variable.name(), variable.long_text()).second)
      variable.refuse(fmt::format("'{}' is given twice", variable.name()));
  }
  for (const auto& [name, value] : given) {
    try {
      value_of(name) = value;
    } catch (const UsageError& error) {
      throw UsageError(std::string("--set: ") + error.what());
    }
  }
}

std::string Substitution::text_of(const TomlValue& value) {
  return value.at([&] {
    count_bytes(value.key.size());
    return filled(value.long_text());
  });
}

Words Substitution::words_of(const TomlValue& value) {
  return value.at([&] {
    Words words = split_command(value.long_text());
    if (words.size() > most_words)
      throw UsageError(fmt::format("the command is over the limit of {} words", most_words));
    std::size_t bytes = 0;
    for (std::string& word : words) {
      word = filled(word);
      check_length(bytes += word.size());
    }
    return words;
  });
}

TomlValue Substitution::within_clauses(TomlValue clauses) {
  for (TomlValue& item : clauses.items) item = within_clauses(std::move(item));
  std::string& text = clauses.scalar;
  for (std::size_t at = text.find('{'); at != std::string::npos; at = text.find('{', at)) {
    const std::size_t length = text.find_first_of("{}", at + 1) - at;
    const auto found = values_.find(lower_case(std::string_view(text).substr(at + 1, length - 1)));
    if (found == values_.end() || at + length >= text.size() || text[at + length] != '}') {
      ++at;
      continue;
    }
    text.replace(at, length + 1, found->second);
    at += found->second.size();
    used_.insert(found->first);
    clauses.at([&] {
      check_length(text.size());
      count_bytes(found->second.size());
    });
  }
  return clauses;
}

void Substitution::count_copy(const Setup& job) {
  for (const Words* words : {&job.launcher, &job.arguments}) {
    for (const std::string& word : *words) count_bytes(word.size());
  }
  for (const auto& [name, value] : job.environment) count_bytes(name.size() + value.size());
}

// Even an empty text takes memory.
void Substitution::count_bytes(std::size_t bytes) {
  bytes_ += std::max(bytes, sizeof(std::string));
  if (bytes_ <= most_bytes_in_all) return;
  throw UsageError(
      fmt::format("the commands of all jobs in all variants are over the limit of {} MiB",
                  most_bytes_in_all >> 20));
}

Words Substitution::warnings() const {
  Words all;
  for (const auto& [name, value] : values_) {
    if (!used_.contains(name))
      all.push_back(fmt::format(
          "'{0}' stands under [variables], and no command or clause has {{{0}}}", name));
  }
  return all;
}

std::string& Substitution::value_of(std::string_view name) {
  const auto found = values_.find(lower_case(name));
  if (found != values_.end()) return found->second;
  if (values_.empty())
    throw UsageError(fmt::format("unknown variable '{}'; declare it under [variables]", name));
  Words known;
  for (const auto& entry : values_) known.push_back(entry.first);
  throw unknown_word("variable", name, known);
}

std::string Substitution::filled(std::string_view text) {
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = rest.front() == '{' ? rest.find('}') : std::string_view::npos;
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      result += rest.front();
      rest.remove_prefix(2);
    } else if (end != std::string_view::npos) {
      const std::string_view name = rest.substr(1, end - 1);
      result += value_of(name);
      used_.insert(lower_case(name));
      rest.remove_prefix(end + 1);
    } else if (rest.front() == '{' || rest.front() == '}') {
      throw UsageError(fmt::format(
          "'{}' has a lone brace; write a variable as {{name}}, and a plain brace twice", text));
    } else {
      result += rest.front();
      rest.remove_prefix(1);
    }
    check_length(result.size());
  }
  count_bytes(std::max(text.size(), result.size()));
  return result;
}

}  // namespace wirelap::cli
