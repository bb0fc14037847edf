// `wirelap campaign`.

#include <fmt/format.h>

#include <algorithm>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "command/campaign/conclusion.hpp"
#include "command/campaign/rounds.hpp"
#include "command/commands.hpp"
#include "command/run_options.hpp"
#include "files/output_file.hpp"
#include "files/read.hpp"
#include "files/repeat.hpp"
#include "launch/launch.hpp"
#include "measure/context.hpp"
#include "plan/case_count.hpp"

namespace wirelap::cli {
namespace {

constexpr auto folder_option =
    text_option(options::output_dir.name, "DIR", "Where the launches and report.html go");
constexpr auto plan_option =
    flag_option(options::dry_run.name, "Print each command and the expected time, and run nothing");
constexpr auto slower_option =
    flag_option("fail-if-slower", "Exit with 1 if a variant is slower than the first");

Syntax campaign_syntax() {
  return {
      "wirelap campaign",
      "Launches the jobs of a file in rounds, holds them against its clauses, and compares its "
      "variants. The same command resumes it. The exit code is 1 if a job failed or a clause was "
      "missed.",
      {"FILE", "FILE --output-dir DIR", "The campaign, in TOML; see docs/reference/campaigns.md"},
      {{"Options",
        {folder_option, set_option, plan_option, slower_option, options::threshold,
         options::quiet}}},
      "  wirelap campaign acceptance.toml --set nodes=64 --dry-run\n"
      "  wirelap campaign two-mpis.toml --output-dir ab --fail-if-slower\n"};
}

/// The command that repeats the campaign, with the tuning variables that it inherited and without
/// `--output-dir`.
std::string command_to_repeat(const Registry& registry, const std::string& file,
                              const Variables& given) {
  Words words{"wirelap", "campaign", file};
  for (const auto& [name, value] : given)
    words.insert(words.end(), {"--set", masked_setting(name, value)});
  return with_variables(tuning_variables(environ, registry.families())) + shell_line(words);
}

/// Estimates each setup, and prints the warnings. A job that is sure to fail is an error in a dry
/// run, and otherwise a warning, since the other jobs may as passed run.
std::vector<Estimate> estimates_for(const Registry& registry, const Campaign& campaign,
                                    bool dry_run) {
  std::vector<Estimate> estimates;
  Words warnings = campaign.warnings;
  if (!campaign.left_out.empty()) warnings.push_back(campaign.left_out);
  const CaseCount count;
  for (const Setup& setup : campaign.setups) {
    const Estimate& own = estimates.emplace_back(estimate(registry, setup));
    if (dry_run && !own.fault.empty()) throw UsageError(own.fault);
    for (const std::string& text : {own.fault, own.doubt}) {
      if (!text.empty()) add_once(warnings, text);
    }
  }
  std::ranges::for_each(warnings, print_warning);
  std::ranges::for_each(hopeless_clauses(registry, campaign, estimates), print_warning);
  return estimates;
}

}  // namespace

ExitCode campaign(const Registry& registry, const CommandLine& line) {
  const Syntax syntax = campaign_syntax();
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments = parse(syntax, line.words);
  const bool dry_run = arguments.value(plan_option);
  if (arguments.operands.size() != 1 ||
      (!dry_run && arguments.find(folder_option).value_or("").empty()))
    throw UsageError(
        fmt::format("expected `{} {}`; see --help", syntax.program, syntax.operands.usage));
  if (launched().value_or(Launched{}).ranks.value_or(1) > 1)
    throw UsageError(
        "a campaign starts its own jobs; run it once, and put the launcher into its file");
  static_cast<void>(arguments.value(options::threshold));
  std::ranges::for_each(arguments.warnings, print_warning);

  const std::string& file = arguments.operands.front();
  const Variables given = variables_set(arguments);
  const TomlValue root = parse_toml(read_file(file, largest_toml_file), file);
  const Campaign campaign = read_campaign(root, given, registry);
  CampaignFolder folder(arguments.find(folder_option).value_or("DIR"), campaign,
                        command_to_repeat(registry, file, given), registry);
  const std::vector<Estimate> estimates = estimates_for(registry, campaign, dry_run);
  if (dry_run) {
    print(describe_campaign(campaign, estimates, folder));
    return ExitCode::ok;
  }
  folder.claim();
  const bool quiet = arguments.value(options::quiet);
  const bool finished = run_rounds(registry, campaign, estimates, folder, quiet);
  if (!finished) print_error("the campaign was stopped; the same command resumes it");
  const Conclusion conclusion =
      conclude(registry, campaign, root, given, arguments.value(folder_option),
               arguments.value(options::threshold).share, arguments.value(slower_option));
  replace_file(folder.report(), conclusion.page);
  if (!finished) return ExitCode::interrupted;
  if (!quiet) {
    print(conclusion.text + "The report is " + folder.report().string() + "\n");
    for (const std::string& job : conclusion.failed_jobs)
      print_error(fmt::format("the job {} did not succeed in every launch", job));
  }
  return conclusion.passes ? ExitCode::ok : ExitCode::failed;
}

}  // namespace wirelap::cli
