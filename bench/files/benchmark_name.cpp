#include "files/benchmark_name.hpp"

#include <algorithm>
#include <wirelap/plan/common_axes.hpp>

#include "base/number.hpp"
#include "base/words.hpp"

namespace wirelap {
namespace {

std::optional<Mode> mode_named(const std::string& word) {
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    if (word == name_of(mode)) return mode;
  }
  return std::nullopt;
}

/// Google Benchmark ends a name with how it was timed.
void drop_timing(std::vector<std::string>& parts) {
  for (const char* start : {"threads:1", "manual_time", "real_time", "process_time",
                            "repeats:", "iterations:", "min_warmup_time:", "min_time:"}) {
    const bool is_prefix = std::string_view(start).ends_with(':');
    if (parts.size() > 1 && (is_prefix ? parts.back().starts_with(start) : parts.back() == start))
      parts.pop_back();
  }
}

/// A first argument without a name is taken for the size, and a second is called "arg2".
void add_argument(CaseKey& key, const std::string& part, std::size_t place) {
  const std::size_t colon = part.find(':');
  const std::string text = part.substr(colon + 1);
  std::string name = colon == std::string::npos ? "" : part.substr(0, colon);
  if (name.empty()) name = place == 1 ? "bytes" : "arg" + std::to_string(place);
  const std::optional<std::int64_t> number = number_in<std::int64_t>(text);
  if (name == "bytes" && number >= 0) {
    key.bytes = number;
  } else if (name == "bytes") {
    key.params["arg" + std::to_string(place)] = text;
  } else if (text == "true" || text == "false") {
    key.params[name] = text == "true";
  } else {
    key.params[name] = number ? Value(*number) : Value(text);
  }
}

}  // namespace

CaseKey key_of_benchmark(const std::string& name, const std::string& label, const CaseKey& usual) {
  std::vector<std::string> parts = split(lower_case(name), '/');
  CaseKey key = usual;
  // Every fixture has manual time. Any other benchmark ran on rank 0 alone.
  if (std::ranges::count(parts, "manual_time") == 0) key = {.backend = "none", .ranks = 1};
  drop_timing(parts);
  key.test = parts.front();
  std::size_t arguments = 0;
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const std::string& part = parts[at];
    if (const std::optional<Mode> mode = mode_named(at + 1 < parts.size() ? parts[at + 1] : "")) {
      key.mode = *mode;
      key.backend = part;
      ++at;
    } else if (part.starts_with("memory:") &&
               !number_in<std::int64_t>(part.substr(part.find(':') + 1))) {
      add_argument(key, part, 0);  // "memory:" is not among a fixture's own arguments.
    } else if (number_in<std::int64_t>(part) || part.find(':') != std::string::npos) {
      add_argument(key, part, ++arguments);
    } else {
      key.op += (key.op.empty() ? "" : "/") + part;
    }
  }
  if (key.op.empty()) key.op = "-";
  // Unless the fixture has set a label of its own, the label also names the provider.
  const std::vector<std::string> words = split(label, ' ');
  if (const std::optional<Mode> mode = mode_named(words.size() > 1 ? words[1] : "")) {
    key.backend = lower_case(words.front());
    key.mode = *mode;
    if (std::ranges::count(words, "wait=native") > 0) axes::wait.set(key, Wait::native);
  }
  return key;
}

}  // namespace wirelap
