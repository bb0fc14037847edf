#include "results/context.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "job/host.hpp"
#include "results/run_keys.hpp"
#include "text/words.hpp"
#include "wirelap_version.hpp"

namespace wirelap {
namespace {

constexpr std::array<std::string_view, 8> secret_words{"key",  "token", "secret", "passw",
                                                       "auth", "cred",  "uuid",   "cookie"};

std::string shell_quoted(const std::string& word) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=:,./%@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Fields build_facts() {
  return {{"version", WIRELAP_VERSION},
          {"commit", WIRELAP_COMMIT},
          {"compiler", WIRELAP_COMPILER},
          {"build", WIRELAP_BUILD_TYPE}};
}

std::vector<std::string> build_warnings() {
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
  return {};
#else
  return {"this is a debug build, whose own overhead is in every figure; use a release build"};
#endif
}

Fields tuning_variables(const char* const* variables, std::span<const BackendFamily> families) {
  Fields tuning;
  for (; *variables != nullptr; ++variables) {
    const std::string_view entry = *variables;
    const std::string name(entry.substr(0, entry.find('=')));
    const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
    const auto holds = [lower = lower_case(name)](std::string_view word) {
      return lower.find(word) != std::string::npos;
    };
    const auto tunes = [&](const BackendFamily& family) {
      return std::ranges::any_of(family.tuning_prefixes, begins) &&
             std::ranges::none_of(family.launcher_prefixes, begins);
    };
    if (std::ranges::any_of(families, tunes) && std::ranges::none_of(secret_words, holds)) {
      tuning[name] = entry.substr(std::min(entry.size(), name.size() + 1));
    }
  }
  return tuning;
}

std::string distinct_over_ranks(Job& job, const std::string& own) {
  std::vector<std::string> texts;
  for (const std::string& text : job.gather(own)) {
    if (!text.empty()) add_once(texts, text);
  }
  return join(texts, " | ");
}

Context make_context(Job& job, const Registry& registry, const RunSpec& spec) {
  Context context;
  for (const auto& [name, own] : host_facts())
    context.run[name] = distinct_over_ranks(job, own.text());
  context.run[run_keys::load] = job.max(host_load());
  if (job.rank() != 0) return {};
  std::vector<std::string> words;
  std::ranges::transform(spec.command, std::back_inserter(words), shell_quoted);
  context.run.merge(build_facts());
  context.run["command"] = join(words, " ");
  context.run["label"] = spec.label;
  context.run["date"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  context.ranks = job.places();
  context.clock = job.clock();
  context.environment = tuning_variables(environ, registry.families());
  for (const BackendFamily& family : registry.families()) {
    if (family.version) context.libraries[family.name] = family.version();
  }
  return context;
}

}  // namespace wirelap
