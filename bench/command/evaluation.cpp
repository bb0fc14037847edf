#include "command/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "command/run_options.hpp"
#include "files/output_file.hpp"

namespace wirelap::cli {

Arguments checked(const Syntax& syntax, const CommandLine& line, std::size_t least,
                  std::size_t most, const Words& formats) {
  Arguments arguments = parse(syntax, line.words);
  if (arguments.operands.size() < least || arguments.operands.size() > most) {
    throw UsageError(
        fmt::format("expected `{} {}`; see --help", syntax.program, syntax.operands.usage));
  }
  for (const std::string& file : arguments.each(options::output)) {
    format_of(file, formats);
    check_writable(file);
  }
  std::ranges::for_each(arguments.warnings, print_warning);
  return arguments;
}

void refuse_overwriting(const Arguments& arguments, const std::filesystem::path& input) {
  for (const std::string& file : arguments.each(options::output)) {
    if (std::error_code absent; std::filesystem::equivalent(file, input, absent))
      throw UsageError(fmt::format("-o would overwrite the input '{}'", input.string()));
  }
}

// The files come first, since a reader that has closed its pipe ends this process.
void save_and_print(const Arguments& arguments, std::span<const Assessment> assessments,
                    const WriteFormat& write) {
  Words errors;
  for (const std::string& file : arguments.each(options::output)) {
    const std::string format = lower_case(std::filesystem::path(file).extension().string());
    try {
      replace_file(file, format == ".html" ? write_html(assessments)
                         : format == ".md" ? write_markdown(assessments)
                                           : write(format, file));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  if (arguments.value(options::quiet)) {
    Words warnings;
    for (const Assessment& assessment : assessments) {
      for (const std::string& warning : assessment.warnings) add_once(warnings, warning);
    }
    std::ranges::for_each(warnings, print_warning);
  } else {
    print(write_table(assessments));
  }
  if (!errors.empty()) throw Error(join(errors, "; "));
}

}  // namespace wirelap::cli
