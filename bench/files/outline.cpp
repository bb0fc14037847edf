#include "files/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "files/read.hpp"

namespace wirelap {
namespace {

constexpr int depth_of_rows = 3;

/// The place of the quote that ends the string which starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2U : 1U;
  return at;
}

/// Empty unless `text` starts with the key of the samples and a list without lists or strings.
std::string_view samples_at(std::string_view text) {
  constexpr std::string_view key = "\"samples\":[";
  if (!text.starts_with(key)) return {};
  const std::string_view list = text.substr(key.size(), text.find(']') - key.size());
  const auto holds = [&](char sign) { return list.find(sign) != std::string_view::npos; };
  return std::ranges::any_of(std::string_view("[{}\""), holds) ? std::string_view() : list;
}

}  // namespace

Outline outline_of(std::string_view text, const std::string& name) {
  Outline outline;
  std::size_t copied = 0;
  std::size_t row_start = 0;
  std::string_view samples;
  bool is_in_list = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      const std::string_view list = depth == depth_of_rows ? samples_at(text.substr(at)) : "";
      if (!list.empty()) samples = list;
      at = list.empty() ? end_of_string(text, at)
                        : static_cast<std::size_t>(list.end() - text.begin());
    } else if (c == '[' || c == '{') {
      if (++depth > deepest_nesting) {
        throw UsageError(
            fmt::format("{}, line {}: nested more than {} deep, which no results file is", name,
                        1 + std::ranges::count(text.substr(0, at), '\n'), deepest_nesting));
      }
      if (depth == depth_of_rows - 1) is_in_list = c == '[';
      if (depth == depth_of_rows) std::tie(row_start, samples) = std::pair(at, std::string_view());
    } else if ((c == ']' || c == '}') && depth-- == depth_of_rows && is_in_list && c == '}') {
      outline.rest.append(text.substr(copied, row_start - copied))
          .append(fmt::format(R"({{"row":{}}})", outline.rows.size()));
      copied = at + 1;
      outline.rows.push_back({text.substr(row_start, copied - row_start), samples});
    }
  }
  outline.rest.append(text.substr(copied));
  return outline;
}

std::vector<const RowText*> rows_in(const JsonNode& list, const Outline& outline) {
  std::vector<const RowText*> texts;
  list.each_item([&](const JsonNode& item) {
    item.members({"row"}, 1, [&](std::string_view, const JsonNode& index) {
      texts.push_back(&outline.rows.at(index.count()));
    });
  });
  return texts;
}

std::string take_samples(const RowText& row, std::vector<double>& samples) {
  samples.reserve(static_cast<std::size_t>(std::ranges::count(row.samples, ',')) + 1);
  const char* const end = row.samples.end();
  for (const char* at = row.samples.begin(); at != end && *at >= '0' && *at <= '9';) {
    const auto [next, error] = std::from_chars(at, end, samples.emplace_back());
    if (error != std::errc() || (next != end && *next != ',')) break;
    if (next == end)
      return std::string(row.whole.begin(), row.samples.begin()).append(end, row.whole.end());
    at = next + 1;
  }
  samples.clear();
  return std::string(row.whole);
}

}  // namespace wirelap
