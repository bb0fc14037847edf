#include "command/campaign/task.hpp"

#include <filesystem>

#include "base/command_line.hpp"

namespace wirelap::cli {
namespace {

Words command_with(const Task& task, const std::string& own_program, bool masked) {
  Words settings;
  for (const auto& [name, value] : task.environment)
    settings.push_back(masked ? masked_setting(name, value) : name + "=" + value);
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

}  // namespace wirelap::cli
