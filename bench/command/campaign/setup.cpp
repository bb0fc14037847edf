#include "command/campaign/setup.hpp"

#include "base/command_line.hpp"
#include "launch/supervise.hpp"

namespace wirelap::cli {
namespace {

Words command_with(const Setup& setup, const std::string& usual_program, bool masked) {
  Words settings;
  for (const auto& [name, value] : setup.environment)
    settings.push_back(masked ? masked_setting(name, value) : name + "=" + value);
  if (!settings.empty()) settings.insert(settings.begin(), "env");
  Words words = settings;
  const auto add = [&](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
  add(setup.launcher);
  // The variables are set again after the launcher, since mpirun passes few on to other hosts.
  if (!setup.launcher.empty()) add(settings);
  if (!setup.is_own_command()) add({setup.program.value_or(usual_program), setup.command});
  add(setup.arguments);
  return words;
}

}  // namespace

Words Setup::words() const { return command_with(*this, own_program(), false); }

std::string Setup::line() const { return shell_line(command_with(*this, "wirelap", true)); }

}  // namespace wirelap::cli
