// The commands that read saved results.

#include <fmt/format.h>

#include <wirelap/text/units.hpp>

#include "commands.hpp"
#include "evaluate/compare.hpp"
#include "evaluate/launches.hpp"
#include "evaluate/limits.hpp"
#include "recorder.hpp"
#include "results/files.hpp"
#include "results/formats.hpp"
#include "results/read.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

const Option quiet_option{"quiet", "", "Print nothing"};

/// The arguments, with `least` to `most` operands and outputs that can be written.
Arguments checked(const Syntax& syntax, const CommandLine& line, std::size_t least,
                  std::size_t most, const Words& formats) {
  Arguments arguments = parse(syntax, line.words);
  if (arguments.operands.size() < least || arguments.operands.size() > most) {
    throw UsageError(
        fmt::format("expected `{} {}`; see --help", syntax.program, syntax.operands.value));
  }
  for (const std::string& file : arguments.repeated["output"]) {
    format_of(file, formats);
    check_writable(file);
    for (const std::string& input : arguments.operands) {
      if (std::error_code absent; std::filesystem::equivalent(file, input, absent)) {
        throw UsageError(fmt::format("-o would overwrite the input '{}'", input));
      }
    }
  }
  return arguments;
}

/// Prints the digest, and saves it as JSON, or as a page above the results that it is about.
void deliver(const Registry& registry, const Arguments& arguments, const auto& verdicts,
             const std::function<Results()>& results) {
  const Digest digest = digest_of(verdicts);
  if (!arguments.options.has("quiet")) print(write_table(digest));
  for (const std::string& file : arguments.repeated.at("output")) {
    const bool as_json = format_of(file, Words{".json", ".html"}) == ".json";
    replace_file(file, as_json ? write_json(verdicts) : write_html(results(), registry, digest));
  }
}

/// A file as it is, or a folder's median, named after what the user called it.
Results run_at(const std::string& path, const std::vector<Results>& launches) {
  Results run = median_of(launches);
  if (launches.size() > 1 && text_of(run.context.run, "label").empty()) {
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
      {{"Options",
        {{"o,output", "FILE", "Write .html, .csv or .json instead of printing; repeatable"},
         {"per-rank", "", "Print every rank's figures too"}}}},
      "  wirelap report verbs.json cxi.json -o both.html\n"};
  if (helped(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 1, SIZE_MAX, {".html", ".csv", ".json"});
  std::vector<Results> runs;
  for (const std::string& path : arguments.operands) {
    std::vector<Results> launches = read_launches(path);
    runs.push_back(launches.size() == 1 ? std::move(launches.front()) : run_at(path, launches));
  }
  const Words& outputs = arguments.repeated.at("output");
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
  if (outputs.empty()) print(write_table(merged, registry, arguments.options.has("per-rank")));
  return ExitCode::ok;
}

ExitCode compare(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap compare",
      "Tells for each case whether NEW is faster or slower than BASE. The exit code is 1 if any is "
      "slower, or has broken.",
      {"BASE NEW", "BASE NEW", "Each a results file, or a folder with one file per launch"},
      {{"Options",
        {{"threshold", "PERCENT", "The smallest difference that counts (default 5%)"},
         {"match", "A=B", "Compare BASE's back end A with NEW's B; repeatable"},
         {"o,output", "FILE", "Also write .json or .html; repeatable"},
         quiet_option}}},
      "  wirelap run --launches 10 --output-dir before\n  wirelap compare before after -o "
      "change.html\n"};
  if (helped(syntax, line.words)) return ExitCode::ok;
  Arguments arguments = checked(syntax, line, 2, 2, {".json", ".html"});
  const double threshold = arguments.options.get("threshold", "5%", parse_percent);
  std::map<std::string, std::string> matches;
  for (const std::string& match : arguments.repeated["match"]) {
    const Words sides = split(lower_case(match), '=');
    if (sides.size() != 2)
      throw UsageError(fmt::format("--match: write '{}' as in ofi:verbs=ofi:cxi", match));
    matches[sides[0]] = sides[1];
  }
  const Words& paths = arguments.operands;
  const std::vector<Results> base = read_launches(paths[0]);
  const std::vector<Results> next = read_launches(paths[1]);
  const Comparison comparison = wirelap::compare(base, next, threshold, matches);
  deliver(registry, arguments, comparison,
          [&] { return side_by_side({run_at(paths[0], base), run_at(paths[1], next)}); });
  if (comparison.cases.empty())
    throw Error(
        "the two sides have no case in common; they need the same ranks and options, and for other "
        "back ends --match");
  return comparison.count(Verdict::slower) + comparison.broken > 0 ? ExitCode::failed
                                                                   : ExitCode::ok;
}

ExitCode check(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap check",
      "Holds results against promised figures. The exit code is 1 if any is missed.",
      {"RESULTS", "RESULTS --limits FILE",
       "A results file, or a folder of launches, whose median is taken"},
      {{"Options",
        {{"limits", "FILE", "The rules, in TOML"},
         {"o,output", "FILE", "Also write .json or .html; repeatable"},
         quiet_option}}},
      "  wirelap check launches --limits contract.toml -o acceptance.html\n"};
  if (helped(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = checked(syntax, line, 1, 1, {".json", ".html"});
  if (!arguments.options.has("limits")) throw UsageError("name the file of rules with --limits");
  const std::string& file = arguments.options.given().at("limits");
  const std::string limits = read_file(file, largest_limits_file);
  const Results results = median_of(read_launches(arguments.operands[0]));
  const Acceptance acceptance = check_limits(results, parse_limits(limits, file, results));
  deliver(registry, arguments, acceptance, [&] { return Results(results); });
  return acceptance.passes() ? ExitCode::ok : ExitCode::failed;
}

}  // namespace wirelap::cli
