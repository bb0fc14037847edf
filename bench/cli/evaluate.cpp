// The commands that read saved results.

#include <fmt/format.h>

#include <wirelap/text/units.hpp>

#include "cli/commands.hpp"
#include "cli/recorder.hpp"
#include "cli/run_options.hpp"
#include "evaluate/compare.hpp"
#include "evaluate/launches.hpp"
#include "evaluate/limits.hpp"
#include "present/formats.hpp"
#include "results/files.hpp"
#include "results/read.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

constexpr auto report_output =
    repeatable_option(options::output.name, "FILE",
                      "Write .html, .csv or .json instead of printing; repeatable", 'o');
constexpr auto verdict_output =
    repeatable_option(options::output.name, "FILE", "Also write .json or .html; repeatable", 'o');
constexpr auto match_option =
    repeatable_option("match", "A=B", "Compare BASE's back end A with NEW's B; repeatable");
constexpr auto limits_option =
    repeatable_option("limits", "FILE", "The rules, in TOML; repeatable");
constexpr Axis<Percentage> threshold_option{.name = "threshold",
                                            .placeholder = "PERCENT",
                                            .help = "The smallest difference that counts",
                                            .default_text = "5%",
                                            .parse = Percentage::parse,
                                            .kind = AxisKind::setting};

/// The arguments, with `least` to `most` operands and outputs that can be written.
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

std::vector<Results> read_input(const Registry& registry, const Arguments& arguments,
                                const std::string& path) {
  Launches launches = read_launches(path, metric_units(registry));
  for (const std::filesystem::path& file : launches.files) refuse_overwriting(arguments, file);
  for (const std::string& warning : launches.warnings) print_warning(warning);
  return std::move(launches.runs);
}

/// Saves the assessment as JSON, or as a page above the results that it is about, and prints it.
/// The files come first, since a reader that has closed its pipe ends this process.
void save_and_print(const Registry& registry, const Arguments& arguments, const auto& verdicts,
                    const std::function<Results()>& results) {
  const Assessment assessment = assessment_of(verdicts);
  Words errors;
  for (const std::string& file : arguments.each(options::output)) {
    const bool as_json = format_of(file, Words{".json", ".html"}) == ".json";
    try {
      replace_file(file,
                   as_json ? write_json(verdicts) : write_html(results(), registry, assessment));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  if (arguments.value(options::quiet)) {
    for (const std::string& warning : assessment.warnings) print_warning(warning);
  } else {
    print(write_table(assessment));
  }
  if (!errors.empty()) throw Error(join(errors, "; "));
}

/// A file as it is, or a folder's median, named after what the user called it.
Results run_at(const std::string& path, std::vector<Results> launches) {
  const std::size_t count = launches.size();
  Results run = count == 1 ? std::move(launches.front()) : median_of(launches);
  // Of one launch too, or it would count as a second if it is saved in that folder.
  if (std::filesystem::is_directory(path)) run.context.run.emplace("launches", count);
  if (count > 1 && text_of(run.context.run, "label").empty()) {
    run.name = (std::filesystem::path(path) / "").parent_path().filename();
  }
  return run;
}

}  // namespace

ExitCode report(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap report",
      "Shows saved results as a table, or converts them. Several stand side by side.",
      {"RESULTS", "RESULTS...", "Results files, or folders of launches, whose median is taken"},
      {{"Options", {report_output, options::per_rank}}},
      "  wirelap report verbs.json cxi.json -o both.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 1, SIZE_MAX, {".html", ".csv", ".json"});
  std::vector<Results> runs;
  for (const std::string& path : arguments.operands)
    runs.push_back(run_at(path, read_input(registry, arguments, path)));
  const Words outputs = arguments.each(options::output);
  for (const std::string& file : outputs) {
    const std::string format = lower_case(std::filesystem::path(file).extension().string());
    if (format == ".json" && runs.size() > 1)
      throw UsageError("a .json file holds one run; give one RESULTS");
  }
  for (const std::string& file : outputs) {
    if (lower_case(file).ends_with(".csv")) replace_file(file, write_csv(runs));
  }
  const Results merged = side_by_side(std::move(runs));
  for (const std::string& file : outputs) {
    if (!lower_case(file).ends_with(".csv")) replace_file(file, render(file, merged, registry));
  }
  if (outputs.empty()) {
    print(write_table(merged, registry, arguments.value(options::per_rank)));
  } else {
    for (const std::string& warning : warnings_of(merged)) print_warning(warning);
  }
  return ExitCode::ok;
}

ExitCode compare(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap compare",
      "Tells for each case whether NEW is faster or slower than BASE. The exit code is 1 if any is "
      "slower, or no longer gives a time.",
      {"BASE NEW", "BASE NEW", "Each a results file, or a folder with one file per launch"},
      {{"Options", {threshold_option, match_option, verdict_output, options::quiet}}},
      "  wirelap run --launches 10 --output-dir before\n  wirelap compare before after -o "
      "change.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 2, 2, {".json", ".html"});
  const double threshold = arguments.value(threshold_option).share;
  std::map<std::string, std::string> matches;
  for (const std::string& match : arguments.each(match_option)) {
    const Words sides = split(lower_case(match), '=');
    if (sides.size() != 2)
      throw UsageError(fmt::format("--match: write '{}' as in ofi:verbs=ofi:cxi", match));
    matches[sides[0]] = sides[1];
  }
  const Words& paths = arguments.operands;
  const std::vector<Results> base = read_input(registry, arguments, paths[0]);
  const std::vector<Results> next = read_input(registry, arguments, paths[1]);
  const Comparison comparison = wirelap::compare(base, next, threshold, matches);
  save_and_print(registry, arguments, comparison,
                 [&] { return side_by_side({run_at(paths[0], base), run_at(paths[1], next)}); });
  if (comparison.cases.empty())
    throw Error(
        "the two sides have no case in common; they need the same ranks and options, and for other "
        "back ends --match");
  return comparison.regressed() ? ExitCode::failed : ExitCode::ok;
}

ExitCode check(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{"wirelap check",
                      "Holds results against promised figures. The exit code is 1 if any is "
                      "missed, or any data was wrong.",
                      {"RESULTS", "RESULTS --limits FILE",
                       "A results file, or a folder of launches, whose median is taken"},
                      {{"Options", {limits_option, verdict_output, options::quiet}}},
                      "  wirelap check launches --limits contract.toml -o acceptance.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 1, 1, {".json", ".html"});
  if (!arguments.has(limits_option)) throw UsageError("name the file of rules with --limits");
  const Results results = median_of(read_input(registry, arguments, arguments.operands[0]));
  std::vector<Rule> rules;
  for (const std::string& file : arguments.each(limits_option)) {
    refuse_overwriting(arguments, file);
    std::ranges::move(parse_limits(read_file(file, largest_limits_file), file, registry, results),
                      std::back_inserter(rules));
  }
  const Acceptance acceptance = check_limits(results, rules);
  save_and_print(registry, arguments, acceptance, [&] { return Results(results); });
  return acceptance.passes() ? ExitCode::ok : ExitCode::failed;
}

}  // namespace wirelap::cli
