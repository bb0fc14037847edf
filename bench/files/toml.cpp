#include "files/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/words.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

constexpr std::size_t most_items = 1000;
constexpr std::size_t longest_text = 1000;

/// The parser recurses over dotted keys without a limit of its own.
void check_depth(const std::string& text, const std::string& file) {
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (line.starts_with('#') || std::ranges::count(line, '.') <= 8 * deepest_nesting) continue;
    TomlValue{file, number}.refuse(fmt::format("nested more than {} deep", deepest_nesting));
  }
}

TomlValue converted(const toml::node& node, const std::string& file, std::string_view key) {
  TomlValue value{file, static_cast<int>(node.source().begin.line), std::string(key)};
  const auto check_count = [&](std::size_t items) {
    if (items <= most_items) return;
    value.refuse(fmt::format("{} has {} entries, over the limit of {}",
                             key.empty() ? "a list or table" : "'" + value.key + "'", items,
                             most_items));
  };
  if (const toml::table* table = node.as_table()) {
    check_count(table->size());
    value.kind = TomlValue::Kind::table;
    for (const auto& [name, member] : *table) value.items.push_back(converted(member, file, name));
    std::ranges::stable_sort(value.items, {}, &TomlValue::line);
  } else if (const toml::array* list = node.as_array()) {
    check_count(list->size());
    value.kind = TomlValue::Kind::list;
    std::size_t bytes = 0;
    for (const toml::node& item : *list) {
      bytes += value.items.emplace_back(converted(item, file, "")).scalar.size();
      if (bytes > longest_text)
        value.refuse(fmt::format("the list is over the limit of {} bytes", longest_text));
    }
  } else if (const auto* text = node.as_string()) {
    value.scalar = text->get();
  } else if (const auto* whole = node.as_integer()) {
    value.scalar = std::to_string(whole->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.scalar = fmt::format("{}", real->get());
  } else if (const auto* flag = node.as_boolean()) {
    value.scalar = flag->get() ? "true" : "false";
  } else {
    value.refuse("this reads as a date or a time of day; put it in quotes");
  }
  return value;
}

}  // namespace

void TomlValue::refuse(const std::string& why) const {
  throw PlacedError(fmt::format("{}, line {}: {}", file, line, why));
}

std::string TomlValue::name() const { return lower_case(trim(key)); }

const std::string& TomlValue::text() const {
  if (long_text().size() > longest_text)
    refuse(fmt::format("the text is over the limit of {} bytes", longest_text));
  return scalar;
}

const std::string& TomlValue::long_text() const {
  if (kind != Kind::scalar) refuse("expected one text, number or true or false");
  if (scalar.find('\0') != std::string::npos) refuse("a text cannot hold the null character");
  return scalar;
}

const std::vector<TomlValue>& TomlValue::tables() const {
  if (kind != Kind::list || std::ranges::count(items, Kind::table, &TomlValue::kind) == 0 ||
      std::ranges::count(items, Kind::table, &TomlValue::kind) < std::ssize(items))
    refuse(fmt::format("write each {0} under [[{0}]], with two brackets", name()));
  return items;
}

const std::vector<TomlValue>& TomlValue::members() const {
  if (kind != Kind::table) refuse(fmt::format("write {} as {{ NAME = \"VALUE\" }}", name()));
  return items;
}

TomlValue::Entries TomlValue::entries(const std::vector<std::string>& known) const {
  Entries found;
  for (const TomlValue& member : members()) {
    if (std::ranges::count(known, member.name()) == 0)
      member.refuse(unknown_word("key", member.key, known).what());
    if (!found.emplace(member.name(), &member).second)
      member.refuse(fmt::format("'{}' is given twice", member.name()));
  }
  return found;
}

TomlValue parse_toml(const std::string& text, const std::string& file) {
  check_depth(text, file);
  try {
    return converted(toml::parse(text), file, "");
  } catch (const toml::parse_error& error) {
    TomlValue{file, static_cast<int>(error.source().begin.line)}.refuse(
        fmt::format("not valid TOML: {}", error.description()));
  }
}

}  // namespace wirelap
