#include "command/campaign/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "command/campaign/substitution.hpp"

namespace wirelap::cli {
namespace {

constexpr std::size_t most_setups = 1000;

const TomlValue* entry_of(const TomlValue::Entries& entries, const std::string& key) {
  return entries.contains(key) ? entries.at(key) : nullptr;
}

/// Reads the name of a job or a variant, and adds it to the others of its kind.
std::string read_folder_name(const TomlValue& table, const TomlValue::Entries& entries,
                             const char* kind, Words& others) {
  if (!entries.contains("name")) table.refuse(fmt::format("a {} needs a name", kind));
  const TomlValue& value = *entries.at("name");
  const std::string name(trim(value.text()));
  const std::string lower = lower_case(name);
  if (!is_made_of(name, "._-+") || !is_made_of(name.substr(0, 1), "") || name.size() > 100) {
    value.refuse(
        fmt::format("'{}' is no safe folder name; use up to 100 letters, digits and ._-+, from a "
                    "letter or digit on",
                    name));
  }
  if (lower == Manifest::file_name || lower.ends_with(".json") || lower.ends_with(".html"))
    value.refuse(
        fmt::format("'{}' is no safe folder name, since it reads as one of our files", name));
  // Some file systems ignore letter case.
  if (std::ranges::count(others, lower, lower_case) > 0)
    value.refuse(fmt::format("there is a {} '{}' already", kind, name));
  return others.emplace_back(name);
}

/// Reads `launcher`, `program` and `env`: the keys with which a variant may override a job.
void read_launching(const TomlValue::Entries& entries, Substitution& variables, Setup& setup) {
  if (const TomlValue* launcher = entry_of(entries, "launcher"))
    setup.launcher = variables.words_of(*launcher);
  if (const TomlValue* program = entry_of(entries, "program")) {
    setup.program = trim(variables.text_of(*program));
    if (setup.program->empty()) program->refuse("name a wirelap program, or leave the key out");
  }
  if (!entries.contains("env")) return;
  for (const TomlValue& setting : entries.at("env")->members()) {
    if (!is_made_of(setting.key, "_"))
      setting.refuse(fmt::format("'{}' is no name of an environment variable", setting.key));
    setup.environment[setting.key] = variables.text_of(setting);
  }
}

std::optional<Duration> timeout_in(const TomlValue::Entries& entries) {
  const TomlValue* value = entry_of(entries, "timeout");
  if (value == nullptr) return std::nullopt;
  return value->at([&] { return parse_duration(value->text()); });
}

Setup read_job_table(const TomlValue& table, Substitution& variables, Words& names) {
  const auto entries =
      table.entries({"name", "launcher", "run", "osu", "imb", "command", "env", "timeout", "when"});
  Setup setup{"default", read_folder_name(table, entries, "job", names)};
  Words commands{"run", "osu", "imb", Setup::own_command};
  std::erase_if(commands, [&](const std::string& command) { return !entries.contains(command); });
  if (commands.size() != 1)
    table.refuse(
        "a job needs either run or osu or imb, with the arguments of that command, or else "
        "command, with a program of your own");
  setup.command = commands.front();
  const TomlValue& arguments = *entries.at(setup.command);
  setup.arguments = variables.words_of(arguments);
  if (setup.is_own_command() && setup.arguments.empty())
    arguments.refuse("name the program to run");
  setup.place = fmt::format("{}, line {}", arguments.file, arguments.line);
  setup.timeout = timeout_in(entries);
  read_launching(entries, variables, setup);
  return setup;
}

/// Whether the job has no `when`, or one that is not empty, 0 or false.
bool is_wanted(const TomlValue& job, Substitution& variables) {
  const auto when = std::ranges::find(job.items, "when", &TomlValue::name);
  if (when == job.items.end()) return true;
  const std::string value = lower_case(trim(variables.text_of(*when)));
  if (value.empty() || value == "false" || value == "true") return value == "true";
  return when->at([&] { return parse_count(value, 0); }) > 0;
}

/// Takes the jobs that are not wanted out of the campaign, with the clauses that name them.
void leave_out(const Words& jobs, Campaign& campaign) {
  if (jobs.empty()) return;
  campaign.jobs_left_out = jobs;
  const auto is_left_out = [&](const std::string& job) {
    return std::ranges::count(jobs, lower_case(job), lower_case) > 0;
  };
  std::erase_if(campaign.manifest.jobs, is_left_out);
  std::erase_if(campaign.setups, [&](const Setup& setup) { return is_left_out(setup.job); });
  const std::size_t clauses = std::erase_if(campaign.clauses, [&](const Clause& clause) {
    return clause.job && is_left_out(*clause.job);
  });
  campaign.left_out = fmt::format("by their `when`, {} left out, with {}: {}",
                                  counted(jobs.size(), "job is", "jobs are"),
                                  counted(clauses, "clause"), join(jobs));
}

/// Refuses a clause that names an unknown job or variant. It could only be missed, after all the
/// jobs have run.
void check_clause_names(const TomlValue& table, const Clause& clause, const Manifest& manifest) {
  for (const TomlValue& value : table.items) {
    const bool of_job = value.name() == "job";
    const std::optional<std::string>& wanted = of_job ? clause.job : clause.variant;
    const Words& known = of_job ? manifest.jobs : manifest.variants;
    if ((of_job || value.name() == "variant") && wanted &&
        std::ranges::count(known, wanted, lower_case) == 0)
      value.refuse(unknown_word(value.name(), value.text(), known).what());
  }
}

}  // namespace

Variables variables_set(const Arguments& arguments) {
  Variables given;
  for (const std::string& setting : arguments.each(set_option)) {
    const std::size_t sign = setting.find('=');
    if (sign == std::string::npos)
      throw UsageError(fmt::format("--set: write '{}' as in nodes=16", setting));
    given[lower_case(trim(setting.substr(0, sign)))] = setting.substr(sign + 1);
  }
  return given;
}

bool is_campaign(const TomlValue& root) {
  return std::ranges::count(root.items, "job", &TomlValue::name) > 0;
}

Campaign read_campaign(const TomlValue& root, const Variables& given, const Registry& registry,
                       std::span<const Launches> results) {
  const auto top =
      root.entries({"name", "launches", "timeout", "variables", "variant", "job", "limit"});
  if (!top.contains("job"))
    throw UsageError(root.file + ": there is no [[job]], so nothing would run");
  Campaign campaign{{.name = std::filesystem::path(root.file).stem(), .launches = 10}};
  Manifest& manifest = campaign.manifest;
  if (const TomlValue* name = entry_of(top, "name"); name != nullptr && !trim(name->text()).empty())
    manifest.name = trim(name->text());
  if (const TomlValue* launches = entry_of(top, "launches"))
    manifest.launches =
        launches->at([&] { return parse_count(launches->text(), 1, most_launches); });
  const std::optional<Duration> timeout = timeout_in(top);
  Substitution variables(entry_of(top, "variables"), given);

  const std::vector<TomlValue>& jobs = top.at("job")->tables();
  const auto variants = top.contains("variant") ? std::span(top.at("variant")->tables())
                                                : std::span<const TomlValue>();
  if (jobs.size() * std::max<std::size_t>(1, variants.size()) > most_setups)
    throw UsageError(
        fmt::format("{}: jobs times variants may be at most {}", root.file, most_setups));
  std::vector<TomlValue::Entries> changes;
  for (const TomlValue& table : variants) {
    changes.push_back(table.entries({"name", "env", "program", "launcher"}));
    read_folder_name(table, changes.back(), "variant", manifest.variants);
  }
  if (variants.empty()) {
    changes.emplace_back();
    manifest.variants = {"default"};
  }
  Words unwanted;
  for (const TomlValue& table : jobs) {
    Setup job = read_job_table(table, variables, manifest.jobs);
    // `check` lacks the variables that the campaign ran with, so a job that has results is kept.
    const bool has_results = std::ranges::any_of(
        results, [&](const Launches& own) { return lower_case(own.job) == lower_case(job.job); });
    if (!is_wanted(table, variables) && !has_results) unwanted.push_back(job.job);
    if (!job.timeout) job.timeout = timeout;
    for (std::size_t index = 0; index < changes.size(); ++index) {
      if (index > 0) table.at([&] { variables.count_copy(job); });
      Setup& setup = campaign.setups.emplace_back(job);
      setup.variant = manifest.variants[index];
      read_launching(changes[index], variables, setup);
    }
  }
  if (const TomlValue* written = entry_of(top, "limit")) {
    const TomlValue limit = variables.within_clauses(*written);
    campaign.clauses = read_clauses(limit, registry, results);
    for (std::size_t index = 0; index < campaign.clauses.size(); ++index)
      check_clause_names(limit.items[index], campaign.clauses[index], manifest);
  }
  campaign.warnings = variables.warnings();
  leave_out(unwanted, campaign);
  if (campaign.setups.empty())
    throw UsageError(root.file + ": each job's `when` leaves it out, so nothing would run");
  return campaign;
}

}  // namespace wirelap::cli
