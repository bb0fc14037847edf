#include "files/repeat.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <wirelap/error.hpp>
#include <wirelap/results/facts.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"

namespace wirelap {
namespace {

std::vector<std::string> words_of_command(const Context& context) {
  try {
    return split_command(facts::run::command.text(context.run));
  } catch (const UsageError&) {
    return {facts::run::command.text(context.run)};
  }
}

/// `run --launches` ends the command of each launch with "--quiet -o DIR/launch-...".
bool is_of_launches_option(const std::vector<std::string>& words) {
  return words.size() > 3 && words[words.size() - 3] == "--quiet" &&
         words[words.size() - 2] == "-o" &&
         std::filesystem::path(words.back()).filename().string().starts_with("launch-");
}

}  // namespace

std::vector<std::string> measuring_command(const Context& context) {
  const std::vector<std::string> all = words_of_command(context);
  std::vector<std::string> words;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::string& word = all[index];
    if (word == "-o" || word == "--output") {
      ++index;
    } else if (word != "--quiet" &&
               !(word.starts_with("-o") && word.find('.') != std::string::npos) &&
               !word.starts_with("--output=") && !word.starts_with("--benchmark_out")) {
      words.push_back(word);
    }
  }
  return words;
}

std::string with_variables(const Fields& variables) {
  std::string words;
  for (const auto& [name, value] : variables) words += shell_word(name + "=" + value.text()) + " ";
  return words.empty() ? "" : "env " + words;
}

Repetition repetition_of(const Context& context, const std::string& place) {
  const Fields& run = context.run;
  const std::string folder = shell_word(place);
  if (facts::run::campaign_command.is_in(run)) {
    return {fmt::format("{} --output-dir {}", facts::run::campaign_command.text(run), folder),
            folder};
  }
  const std::string settings = with_variables(context.environment);
  const std::string command = shell_line(measuring_command(context));
  const std::uint64_t launches = facts::run::launches.find(run).value_or(1);
  if (is_of_launches_option(words_of_command(context))) {
    return {fmt::format("{}{} --launches {} --output-dir {}", settings, command, launches, folder),
            folder};
  }
  if (launches == 1)
    return {fmt::format("{}$LAUNCHER {} -o {}.json", settings, command, folder), folder + ".json"};
  return {fmt::format("mkdir {0}; for i in $(seq {1}); do {2}$LAUNCHER {3} -o {0}/$i.json; done",
                      folder, launches, settings, command),
          folder};
}

std::vector<std::string> with_launcher_note(std::vector<std::string> commands) {
  constexpr const char* note =
      "# LAUNCHER is what started the ranks, such as \"srun -N 2\"; leave it unset if wirelap did.";
  if (join(commands).find("$LAUNCHER") != std::string::npos)
    commands.emplace(commands.begin(), note);
  return commands;
}

}  // namespace wirelap
