#include "command/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/words.hpp"
#include "launch/launchers.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

/// "-o, --output".
std::string dashed(const AnyAxis& option) {
  return (option.letter != 0 ? fmt::format("-{}, --", option.letter) : "--") + option.name;
}

std::string help_with_default(const AnyAxis& option) {
  const bool has_default = !option.placeholder.empty() && !option.default_text.empty();
  return option.help + (has_default ? " (default " + option.default_text + ")" : "");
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
                  trim(syntax.operands.usage + (syntax.groups.empty() ? "" : " [OPTIONS]")));
  if (!syntax.operands.name.empty())
    text += "\n" + entry(syntax.operands.name, syntax.operands.help);
  for (const OptionGroup& group : syntax.groups) {
    if (!group.heading.empty()) text += fmt::format("\n{}:\n", group.heading);
    for (const AnyAxis& option : group.options) {
      text += entry(dashed(option).substr(group.with_one_dash ? 1 : 0) + " " + option.placeholder,
                    help_with_default(option));
    }
  }
  return syntax.examples.empty() ? text : text + "\nExamples:\n" + syntax.examples;
}

}  // namespace

bool print_help_if_asked(const Syntax& syntax, const Words& words) {
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  if (!has("--help") && !has("-h") && !has("--help-all")) return false;
  if (launched().value_or(Launched{}).rank == 0)
    print(help_of(syntax.basics && !has("--help-all") ? *syntax.basics : syntax));
  return true;
}

Arguments parse(const Syntax& syntax, const Words& words) {
  Arguments arguments;
  CLI::App app;
  app.allow_extras();
  app.set_help_flag();
  std::vector<std::pair<const AnyAxis*, const CLI::Option*>> declared;
  Words known{"--help", "--help-all"};
  for (const OptionGroup& group : syntax.groups) {
    for (const AnyAxis& option : group.options) {
      const bool takes_list = option.kind == AxisKind::sweep;
      CLI::Option* added = option.placeholder.empty()
                               ? app.add_flag(dashed(option))->disable_flag_override(!takes_list)
                               : app.add_option(dashed(option))->type_size(1)->expected(1);
      declared.emplace_back(&option, added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
      known.push_back("--" + option.name);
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
      throw unknown_word("option", name, known);
    }
    if (syntax.operands.name.empty()) {
      throw UsageError(fmt::format("`{}` takes no '{}'", syntax.program, word));
    }
    arguments.operands.push_back(word);
  }
  for (const auto& [axis, option] : declared) {
    if (option->count() == 0) continue;
    const Words& texts = arguments.repeated[axis->name] = option->results();
    const bool takes_one = axis->kind == AxisKind::setting;
    arguments.given[axis->name] = takes_one ? texts.back() : join(texts, {&axis->separator, 1});
    if (takes_one && std::ranges::count(texts, texts.back()) < std::ssize(texts)) {
      arguments.warnings.push_back(fmt::format(
          "--{} takes one value, so only the last, '{}', counts", axis->name, texts.back()));
    }
  }
  return arguments;
}

}  // namespace wirelap::cli
