#include "arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cerrno>
#include <cstring>

#include "launch.hpp"
#include "results/text_grid.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

std::string long_name(const Option& option) { return split(option.name, ',').back(); }

/// "-o, --output".
std::string dashed(const Option& option) {
  Words names = split(option.name, ',');
  for (std::string& name : names) name.insert(0, name.size() == 1 ? "-" : "--");
  return join(names);
}

std::string help_of(const Syntax& syntax) {
  constexpr std::size_t margin = 28;
  const auto entry = [](const std::string& left, const std::string& right) {
    const std::string text = wrap(std::string(margin, ' ') + right, page_width, margin) + "\n";
    if (left.size() > margin - 4) return "  " + left + "\n" + text;
    return fmt::format("  {:<{}}", left, margin - 2) + text.substr(margin);
  };
  std::string text =
      fmt::format("{}\nUsage: {} {}\n", paragraph(syntax.summary), syntax.program,
                  trim(syntax.operands.value + (syntax.groups.empty() ? "" : " [OPTIONS]")));
  if (!syntax.operands.name.empty())
    text += "\n" + entry(syntax.operands.name, syntax.operands.help);
  for (const OptionGroup& group : syntax.groups) {
    text += fmt::format("\n{}:\n", group.heading);
    for (const Option& option : group.options) {
      text += entry(dashed(option) + " " + option.value, option.help);
    }
  }
  return syntax.examples.empty() ? text : text + "\nExamples:\n" + syntax.examples;
}

}  // namespace

bool helped(const Syntax& syntax, const Words& words) {
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") == 0) return false;
  if (launched().value_or(Launched{}).rank == 0) print(help_of(syntax));
  return true;
}

int exit_code_after(const std::function<ExitCode()>& work) {
  try {
    return static_cast<int>(work());
  } catch (const std::exception& error) {
    complain(error.what());
    return static_cast<int>(exit_code_of(error));
  }
}

Arguments parse(const Syntax& syntax, const Words& words) {
  Arguments arguments;
  CLI::App app;
  app.allow_extras();
  app.set_help_flag();
  std::map<std::string, const CLI::Option*> declared;
  Words known{"--help"};
  for (const OptionGroup& group : syntax.groups) {
    for (const Option& option : group.options) {
      CLI::Option* added = option.value.empty()
                               ? app.add_flag(dashed(option))->disable_flag_override()
                               : app.add_option(dashed(option))->type_size(1)->expected(1);
      declared[long_name(option)] = added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
      known.push_back(split(dashed(option), ',').back());
    }
  }
  try {
    Words reversed(words.rbegin(), words.rend());
    app.parse(reversed);
  } catch (const CLI::Error& error) {
    throw UsageError(fmt::format("{}; see `{} --help`", error.what(), syntax.program));
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (const std::string name = word.substr(0, word.find('=')); name.starts_with('-')) {
      throw UnknownOption(unknown_word("option", name, known), name);
    }
    if (syntax.operands.name.empty()) {
      throw UsageError(fmt::format("`{}` takes no '{}'", syntax.program, word));
    }
    arguments.operands.push_back(word);
  }
  Options::Given given;
  for (const auto& [name, option] : declared) {
    if (option->count() == 0) continue;
    arguments.repeated[name] = option->results();
    given[name] = option->results().back();
  }
  arguments.options = Options(std::move(given));
  return arguments;
}

void complain(const std::string& text) {
  std::fputs(fmt::format("wirelap: {}\n", text).c_str(), stderr);
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

}  // namespace wirelap::cli
