#include "files/json_input.hpp"

#include <fmt/format.h>

#include <sstream>

#include "files/json.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

/// simdjson does not say where a text is wrong. This handler of nlohmann-json's parser throws the
/// error with its line, and keeps no values.
class FaultLocator {
 public:
  FaultLocator(std::string_view text, std::string_view name, std::string_view hint)
      : stream_(std::string(text)), name_(name), hint_(hint) {}

  /// Throws `UsageError`. `otherwise` describes a fault that only simdjson sees.
  [[noreturn]] void refuse(const char* otherwise) {
    Json::sax_parse(stream_, this);
    throw UsageError(fmt::format("{}: not whole, valid JSON: {}{}", name_, otherwise, hint_));
  }

  static bool null() { return true; }
  static bool boolean(bool /*flag*/) { return true; }
  static bool number_integer(std::int64_t /*number*/) { return true; }
  static bool number_unsigned(std::uint64_t /*number*/) { return true; }
  static bool string(const std::string& /*text*/) { return true; }
  static bool binary(const Json::binary_t& /*bytes*/) { return true; }
  static bool key(const std::string& /*text*/) { return true; }
  bool number_float(double /*number*/, const std::string& text) {
    if (text.find_first_of(".eE") != std::string::npos) return true;
    stream_.unget();  // The parser has read one character beyond the number.
    refuse_here("a whole number has over 64 bits; write it with an exponent, as in 1e20");
  }
  bool start_object(std::size_t size) { return start_array(size); }
  bool start_array(std::size_t /*size*/) {
    if (++depth_ <= deepest_nesting) return true;
    refuse_here(fmt::format("nested more than {} deep, which no results file is", deepest_nesting));
  }
  bool end_object() { return end_array(); }
  bool end_array() { return --depth_ >= 0; }
  [[nodiscard]] bool parse_error(std::size_t /*place*/, const std::string& /*text*/,
                                 const std::exception& error) const {
    const std::string_view what = error.what();
    throw UsageError(fmt::format("{}: not whole, valid JSON: {}{}", name_,
                                 what.substr(what.find("] ") + 2, 200), hint_));
  }

 private:
  [[noreturn]] void refuse_here(const std::string& why) {
    const std::string_view read =
        stream_.view().substr(0, static_cast<std::size_t>(stream_.tellg()));
    throw UsageError(
        fmt::format("{}, line {}: {}", name_, 1 + std::ranges::count(read, '\n'), why));
  }

  std::istringstream stream_;
  std::string_view name_;
  std::string_view hint_;
  int depth_ = 0;
};

}  // namespace

simdjson::dom::document parse_json(const std::string& text, const std::string& name,
                                   std::string_view hint) {
  const std::string_view json = without_byte_order_mark(text);
  // simdjson reads a little beyond the text, and copies a text that has no room for that.
  const bool must_copy = text.capacity() - text.size() < simdjson::SIMDJSON_PADDING;
  simdjson::dom::document document;
  simdjson::dom::parser parser;
  simdjson::error_code error = parser.allocate(json.size(), deepest_nesting + 1);
  if (error == simdjson::SUCCESS)
    error = parser.parse_into_document(document, json.data(), json.size(), must_copy).error();
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS)
    FaultLocator(text, name, hint).refuse(simdjson::error_message(error));
  return document;
}

void JsonValue::refuse(const std::string& why) const {
  throw UsageError(fmt::format("{}: {}", place(), why));
}

void JsonValue::refuse_type(const char* wanted) const {
  const auto as_json = [](const auto& value) { return dump(value).substr(0, 40); };
  refuse(fmt::format("expected {}, and found {}", wanted,
                     is_null()              ? "null"
                     : element_.is_array()  ? "array"
                     : element_.is_object() ? "object"
                                            : std::visit(as_json, scalar().variant())));
}

void JsonValue::refuse_missing(std::string_view key) const {
  refuse(fmt::format("the key '{}' is missing", key));
}

std::string JsonValue::place() const {
  if (parent_ == nullptr) return std::string(key_);
  if (parent_->element_.is_array()) return fmt::format("{}[{}]", parent_->place(), index_);
  return fmt::format("{}{}{}", parent_->place(), parent_->parent_ == nullptr ? ", at " : ".", key_);
}

std::uint64_t JsonValue::count(std::uint64_t most) const {
  constexpr const char* wanted = "a whole number in range";
  const auto whole = as<std::uint64_t>(wanted);
  if (whole > most) refuse_type(wanted);
  return whole;
}

std::size_t JsonValue::choice(const std::vector<std::string>& known) const {
  const auto found = std::ranges::find(known, name());
  if (found == known.end()) refuse(unknown_word("value", text(), known).what());
  return static_cast<std::size_t>(found - known.begin());
}

Value JsonValue::scalar() const {
  if (element_.is_bool()) return flag();
  if (element_.is_int64()) return as<std::int64_t>("a number");
  return is_number() ? Value(number()) : Value(text());
}

JsonValue JsonValue::at(std::string_view key) const {
  std::optional<JsonValue> found;
  each_member([&](std::string_view own, const JsonValue& member) {
    if (own == key) found = member;
  });
  if (!found) refuse_missing(key);
  return *found;
}

}  // namespace wirelap
