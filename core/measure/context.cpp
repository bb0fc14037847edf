#include "measure/context.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "job/host.hpp"
#include "wirelap_version.hpp"

namespace wirelap {

Fields build_facts() {
  return {{facts::run::version.name, WIRELAP_VERSION},
          {facts::run::commit.name, WIRELAP_COMMIT},
          {facts::run::compiler.name, WIRELAP_COMPILER},
          {facts::run::build.name, WIRELAP_BUILD_TYPE}};
}

std::vector<std::string> build_warnings() {
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
  return {};
#else
  return {"this is a debug build, whose own overhead is in every figure; use a release build"};
#endif
}

bool is_tuning_variable(std::string_view name, std::span<const BackendFamily> families) {
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(families, [&](const BackendFamily& family) {
    return std::ranges::any_of(family.tuning_prefixes, begins) &&
           std::ranges::none_of(family.launcher_prefixes, begins);
  });
}

Fields tuning_variables(const char* const* variables, std::span<const BackendFamily> families) {
  Fields tuning;
  for (; *variables != nullptr; ++variables) {
    const std::string_view entry = *variables;
    const std::string name(entry.substr(0, entry.find('=')));
    if (is_tuning_variable(name, families) && !suggests_secret(name)) {
      tuning[name] = entry.substr(std::min(entry.size(), name.size() + 1));
    }
  }
  return tuning;
}

Fields libraries_in_use(const Registry& registry) {
  Fields libraries;
  for (const BackendFamily& family : registry.families()) {
    const std::string version = family.version ? family.version() : "";
    if (!version.empty()) libraries[family.name] = version;
  }
  return libraries;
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
  facts::run::load_average.set(context.run, job.max(host_load()));
  if (job.rank() != 0) return {};
  context.run.merge(build_facts());
  facts::run::command.set(context.run, shell_line(spec.command));
  facts::run::label.set(context.run, spec.label);
  facts::run::date.set(context.run,
                       fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))));
  context.ranks = job.places();
  context.nics = job.placement().nics;
  context.devices = job.placement().devices;
  if (job.placement().self_launched) facts::run::self_launched.set(context.run, true);
  context.clock = job.clock();
  context.environment = tuning_variables(environ, registry.families());
  context.libraries = libraries_in_use(registry);
  return context;
}

}  // namespace wirelap
