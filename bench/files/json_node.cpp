#include "files/json_node.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace wirelap {
namespace {

/// Takes the parser's events, under the names that it calls.
class TokenWriter {
 public:
  explicit TokenWriter(std::vector<JsonToken>& tokens) : tokens_(tokens) {}

  bool null() { return add(JsonToken::null); }
  bool boolean(bool flag) { return add(JsonToken::scalar, flag); }
  bool number_integer(std::int64_t number) { return add(JsonToken::scalar, number); }
  bool number_unsigned(std::uint64_t number) {
    return add(JsonToken::scalar,
               number <= INT64_MAX ? Value(number) : Value(static_cast<double>(number)));
  }
  bool number_float(double number, const std::string& /*text*/) {
    return add(JsonToken::scalar, number);
  }
  bool string(const std::string& text) { return add(JsonToken::scalar, text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& text) {
    key_ = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(JsonToken::object); }
  bool start_array(std::size_t /*size*/) { return open(JsonToken::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool parse_error(std::size_t /*place*/, const std::string& /*text*/,
                          const std::exception& error) {
    const std::string_view what = error.what();
    throw BadJson(std::string(what.substr(what.find("] ") + 2, 200)));
  }

 private:
  bool add(JsonToken::Kind kind, Value value = {}) {
    tokens_.push_back({kind, std::exchange(key_, {}), std::move(value)});
    return true;
  }
  bool open(JsonToken::Kind kind) {
    open_.push_back(tokens_.size());
    return add(kind);
  }
  bool close() {
    tokens_[open_.back()].size = tokens_.size() - open_.back();
    open_.pop_back();
    return true;
  }

  std::vector<JsonToken>& tokens_;
  std::vector<std::size_t> open_;
  std::string key_;
};

}  // namespace

void parse_json(std::string_view text, std::vector<JsonToken>& tokens) {
  tokens.clear();
  TokenWriter writer(tokens);
  nlohmann::json::sax_parse(text, &writer);
}

void JsonNode::refuse(const std::string& why) const {
  throw UsageError(fmt::format("{}: {}", place(), why));
}

void JsonNode::expect(bool is_right, const char* wanted) const {
  if (is_right) return;
  constexpr std::array kinds{"null", "", "array", "object"};
  const auto as_json = [](const auto& value) { return nlohmann::json(value).dump().substr(0, 40); };
  refuse(fmt::format("expected {}, and found {}", wanted,
                     token_.kind == JsonToken::scalar ? std::visit(as_json, token_.value.variant())
                                                      : kinds.at(token_.kind)));
}

std::string JsonNode::place() const {
  if (parent_ == nullptr) return *name_;
  if (parent_->token_.kind == JsonToken::list)
    return fmt::format("{}[{}]", parent_->place(), index_);
  return parent_->place() + (parent_->parent_ == nullptr ? ", at " : ".") + token_.key;
}

const std::string& JsonNode::text() const {
  expect(held<std::string>() != nullptr, "text");
  return std::get<std::string>(token_.value.variant());
}

double JsonNode::number() const {
  expect(held<double>() != nullptr || held<std::int64_t>() != nullptr, "a number");
  return token_.value.number();
}

bool JsonNode::flag() const {
  expect(held<bool>() != nullptr, "true or false");
  return std::get<bool>(token_.value.variant());
}

std::uint64_t JsonNode::count(std::uint64_t most) const {
  const auto* whole = held<std::int64_t>();
  expect(whole != nullptr && *whole >= 0 && std::cmp_less_equal(*whole, most),
         "a whole number in range");
  return static_cast<std::uint64_t>(std::get<std::int64_t>(token_.value.variant()));
}

std::size_t JsonNode::choice(const std::vector<std::string>& known) const {
  const auto found = std::ranges::find(known, name());
  if (found == known.end()) refuse(unknown_word("value", text(), known).what());
  return static_cast<std::size_t>(found - known.begin());
}

const Value& JsonNode::scalar() const {
  expect(token_.kind == JsonToken::scalar, "text");
  return token_.value;
}

}  // namespace wirelap
