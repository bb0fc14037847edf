#include "verdicts/trend.hpp"

#include "command/evaluation.hpp"
#include "command/run_options.hpp"
#include "reports/verdicts.hpp"

namespace wirelap::cli {

ExitCode trend(const Registry& registry, const CommandLine& line) {
  constexpr auto files = repeatable_option(options::output.name, "FILE",
                                           "Also write .html, .md, .csv or .json; repeatable", 'o');
  const Syntax syntax{
      "wirelap trend",
      "Orders launches by date, and charts each case over time. It names the date of each lasting "
      "change, and tells whether the latest launch is out of line. The exit code is 1 if a case is "
      "now worse than it used to be.",
      {"DIR", "DIR...",
       "Folders that hold results files or campaigns' folders, or those themselves"},
      {{"Options", {options::threshold, files, options::quiet}}},
      "  wirelap run --quiet -o nightly/$(date +%F).json\n"
      "  wirelap trend nightly -o trend.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 1, SIZE_MAX, {".html", ".md", ".csv", ".json"});
  const double threshold = arguments.value(options::threshold).share;
  const History history = read_history(arguments.operands, registry);
  for (const std::filesystem::path& file : history.files) refuse_overwriting(arguments, file);
  const Trend found = trend_of(history, threshold);
  save_and_print(arguments, std::array{assessment_of(found)},
                 [&](const std::string& format, const std::string& /*file*/) {
                   return format == ".csv" ? write_csv(found) : write_json(found);
                 });
  if (found.cases.empty()) throw Error("no launch there has a figure");
  return found.passes() ? ExitCode::ok : ExitCode::failed;
}

}  // namespace wirelap::cli
