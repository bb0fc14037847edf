#include "campaign/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <wirelap/text/units.hpp>

#include "text/command_line.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

constexpr std::size_t most_tasks = 1000;
constexpr std::size_t longest_word = 100'000;

bool is_made_of(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || signs.find(c) != std::string::npos;
  });
}

/// The values of `{name}`.
class Substitution {
 public:
  Substitution(const TomlValue* table, const Variables& given) {
    for (const TomlValue& variable :
         table != nullptr ? table->members() : std::vector<TomlValue>{}) {
      if (!is_made_of(variable.name(), "_-"))
        variable.refuse("a variable's name may hold only letters, digits, '_' and '-'");
      if (!values_.emplace(variable.name(), variable.text()).second)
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

  std::string text_of(const TomlValue& value) {
    return value.at([&] { return filled(value.text()); });
  }

  /// It is cut into words first, so that a variable's value stays within one.
  Words words_of(const TomlValue& value) {
    return value.at([&] {
      Words words = split_command(value.text());
      for (std::string& word : words) word = filled(word);
      return words;
    });
  }

  /// A key that was meant for the top of the file is a variable if it stands below `[variables]`.
  [[nodiscard]] Words warnings() const {
    Words all;
    for (const auto& [name, value] : values_) {
      if (!used_.contains(name))
        all.push_back(
            fmt::format("'{0}' stands under [variables], and no command has {{{0}}}", name));
    }
    return all;
  }

 private:
  std::string& value_of(std::string_view name) {
    const auto found = values_.find(lower_case(name));
    if (found != values_.end()) return found->second;
    if (values_.empty())
      throw UsageError(fmt::format("unknown variable '{}'; declare it under [variables]", name));
    Words known;
    for (const auto& entry : values_) known.push_back(entry.first);
    throw unknown_word("variable", name, known);
  }

  std::string filled(std::string_view text) {
    std::string result;
    for (std::string_view rest = text; !rest.empty() && result.size() <= longest_word;) {
      const std::size_t end = rest.find('}');
      if (rest.starts_with("{{") || rest.starts_with("}}")) {
        result += rest.front();
        rest.remove_prefix(2);
      } else if (rest.front() == '{' && end != std::string_view::npos) {
        result += value_of(rest.substr(1, end - 1));
        used_.insert(lower_case(rest.substr(1, end - 1)));
        rest.remove_prefix(end + 1);
      } else if (rest.front() == '{' || rest.front() == '}') {
        throw UsageError(fmt::format(
            "'{}' has a lone brace; write a variable as {{name}}, and a plain brace twice", text));
      } else {
        result += rest.front();
        rest.remove_prefix(1);
      }
    }
    if (result.size() > longest_word)
      throw UsageError(fmt::format("a word of a command may have {} bytes", longest_word));
    return result;
  }

  Variables values_;
  std::set<std::string> used_;
};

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

/// The keys that a variant may set in place of a job.
void read_launching(const TomlValue::Entries& entries, Substitution& variables, Task& task) {
  if (const TomlValue* launcher = entry_of(entries, "launcher"))
    task.launcher = variables.words_of(*launcher);
  if (const TomlValue* program = entry_of(entries, "program")) {
    task.program = trim(variables.text_of(*program));
    if (task.program->empty()) program->refuse("name a wirelap program, or leave the key out");
  }
  if (!entries.contains("env")) return;
  for (const TomlValue& setting : entries.at("env")->members()) {
    if (!is_made_of(setting.key, "_"))
      setting.refuse(fmt::format("'{}' is no name of an environment variable", setting.key));
    task.environment[setting.key] = variables.text_of(setting);
  }
}

std::optional<Duration> timeout_in(const TomlValue::Entries& entries) {
  const TomlValue* value = entry_of(entries, "timeout");
  if (value == nullptr) return std::nullopt;
  return value->at([&] { return parse_duration(value->text()); });
}

Task read_job_table(const TomlValue& table, Substitution& variables, Words& names) {
  const auto entries = table.entries({"name", "launcher", "run", "osu", "env", "timeout"});
  Task task{"default", read_folder_name(table, entries, "job", names)};
  if (entries.contains("run") == entries.contains("osu"))
    table.refuse("a job needs either run or osu, with the arguments of that command");
  task.command = entries.contains("run") ? "run" : "osu";
  const TomlValue& arguments = *entries.at(task.command);
  task.arguments = variables.words_of(arguments);
  task.place = fmt::format("{}, line {}", arguments.file, arguments.line);
  task.timeout = timeout_in(entries);
  read_launching(entries, variables, task);
  return task;
}

/// A rule for a job that is not there could only be missed, after all the others have run.
void check_rule_names(const TomlValue& table, const Rule& rule, const Manifest& manifest) {
  for (const TomlValue& value : table.items) {
    const bool of_job = value.name() == "job";
    const std::optional<std::string>& wanted = of_job ? rule.job : rule.variant;
    const Words& known = of_job ? manifest.jobs : manifest.variants;
    if ((of_job || value.name() == "variant") && wanted &&
        std::ranges::count(known, wanted, lower_case) == 0)
      value.refuse(unknown_word(value.name(), value.text(), known).what());
  }
}

Words command_with(const Task& task, const std::string& own_program, bool masked) {
  Words settings;
  for (const auto& [name, value] : task.environment)
    settings.push_back(name + "=" + (masked && suggests_secret(name) ? "..." : value));
  if (!settings.empty()) settings.insert(settings.begin(), "env");
  Words words = settings;
  const auto add = [&](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
  add(task.launcher);
  // Again, since mpirun passes few variables on to other hosts.
  if (!task.launcher.empty()) add(settings);
  add({task.program.value_or(own_program), task.command});
  add(task.arguments);
  return words;
}

}  // namespace

Words Task::words() const {
  static const std::string own_program = std::filesystem::read_symlink("/proc/self/exe");
  return command_with(*this, own_program, false);
}

std::string Task::line() const { return shell_line(command_with(*this, "wirelap", true)); }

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
  if (const TomlValue* name = entry_of(top, "name")) manifest.name = trim(name->text());
  if (const TomlValue* launches = entry_of(top, "launches"))
    manifest.launches =
        launches->at([&] { return parse_count(launches->text(), 1, most_launches); });
  const std::optional<Duration> timeout = timeout_in(top);
  Substitution variables(entry_of(top, "variables"), given);

  const std::vector<TomlValue>& jobs = top.at("job")->tables();
  const auto variants = top.contains("variant") ? std::span(top.at("variant")->tables())
                                                : std::span<const TomlValue>();
  if (jobs.size() * std::max<std::size_t>(1, variants.size()) > most_tasks)
    throw UsageError(
        fmt::format("{}: jobs times variants may be at most {}", root.file, most_tasks));
  std::vector<TomlValue::Entries> changes;
  for (const TomlValue& table : variants) {
    changes.push_back(table.entries({"name", "env", "program", "launcher"}));
    read_folder_name(table, changes.back(), "variant", manifest.variants);
  }
  if (variants.empty()) {
    changes.emplace_back();
    manifest.variants = {"default"};
  }
  for (const TomlValue& table : jobs) {
    Task job = read_job_table(table, variables, manifest.jobs);
    if (!job.timeout) job.timeout = timeout;
    for (std::size_t index = 0; index < changes.size(); ++index) {
      Task& task = campaign.tasks.emplace_back(job);
      task.variant = manifest.variants[index];
      read_launching(changes[index], variables, task);
    }
  }
  campaign.warnings = variables.warnings();
  if (const TomlValue* limit = entry_of(top, "limit")) {
    campaign.rules = read_rules(*limit, registry, results);
    for (std::size_t index = 0; index < campaign.rules.size(); ++index)
      check_rule_names(limit->items[index], campaign.rules[index], manifest);
  }
  return campaign;
}

}  // namespace wirelap::cli
