// `wirelap report`, `compare` and `check`.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "command/campaign/planned_jobs.hpp"
#include "command/evaluation.hpp"
#include "command/launch_folder.hpp"
#include "command/run_options.hpp"
#include "files/logs/logs.hpp"
#include "files/output_file.hpp"
#include "files/read.hpp"
#include "files/write.hpp"
#include "profile/profile.hpp"
#include "reports/formats.hpp"
#include "reports/verdicts.hpp"
#include "verdicts/acceptance.hpp"
#include "verdicts/compare.hpp"
#include "verdicts/launches.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap::cli {
namespace {

constexpr auto report_output =
    repeatable_option(options::output.name, "FILE",
                      "Write .html, .csv, .json or .prom instead of printing; repeatable", 'o');
constexpr auto comparison_output =
    repeatable_option(options::output.name, "FILE",
                      "Also write .html, .md, .csv, .json, or .xml for JUnit; repeatable", 'o');
constexpr auto scorecard_output = repeatable_option(
    options::output.name, "FILE",
    "Also write .html, .md, .csv, .json, .prom, or .xml for JUnit; repeatable", 'o');
constexpr auto match_option =
    repeatable_option("match", "A=B", "Compare BASE's back end A with NEW's B; repeatable");
constexpr auto metric_option =
    text_option("metric", "NAME", "The metric to compare (default: each test's own)");
constexpr auto limits_option = repeatable_option(
    "limits", "FILE", "A file of limits, or a campaign that has some; repeatable");

constexpr auto launches_output =
    text_option(options::output_dir.name, "DIR",
                "Save each launch there instead of printing, such as each run in a log");
constexpr Axis<std::uint64_t> ranks_of_logs{.name = "ranks",
                                            .placeholder = "N",
                                            .help = "How many ranks ran, where a log does not tell",
                                            .parse = count_between<1, 100'000'000>,
                                            .kind = AxisKind::setting};

constexpr const char* results_help =
    "Results files, folders of launches, whose median is taken, a campaign's folder, or logs of "
    "OSU, IMB, perftest, ucx_perftest or nccl-tests";

std::vector<Launches> read_input(const Registry& registry, const Arguments& arguments,
                                 const std::string& path) {
  if (detail::is_trace(path))
    throw UsageError(
        fmt::format("'{}' is a trace; `wirelap run replay` makes results of it", path));
  std::optional<int> ranks;
  if (arguments.has(ranks_of_logs)) ranks = static_cast<int>(arguments.value(ranks_of_logs));
  std::vector<Launches> jobs = read_jobs(path, metric_units(registry), log_reader(registry, ranks));
  for (const Launches& job : jobs) {
    for (const std::filesystem::path& file : job.files) refuse_overwriting(arguments, file);
  }
  return jobs;
}

/// Takes out the logs and folders that lie beside results files, which only `check` judges.
std::vector<Launches> without_those_beside(std::vector<Launches> jobs) {
  for (const Launches& job : jobs) {
    if (!job.is_beside || job.files.empty()) continue;
    jobs.front().warnings.push_back(fmt::format(
        "figures such as those of '{}' are left out, since results files lie beside them",
        job.files.front().string()));
  }
  std::erase_if(jobs, [](const Launches& job) { return job.is_beside; });
  return jobs;
}

/// One side of a comparison, from which no job may drop out.
std::vector<Launches> read_side(const Registry& registry, const Arguments& arguments,
                                const std::string& path) {
  std::vector<Launches> jobs = read_input(registry, arguments, path);
  if (jobs.back().is_beside &&
      jobs.back().path.parent_path().string().starts_with(jobs.front().path.string())) {
    throw UsageError(
        fmt::format("'{}' holds both results and folders of them, such as '{}'; keep the two apart",
                    path, jobs.back().path.string()));
  }
  return without_those_beside(std::move(jobs));
}

/// Reads the jobs of all operands. If there are several operands, a campaign's jobs get their
/// operand's name in front.
std::vector<Launches> read_inputs(const Registry& registry, const Arguments& arguments) {
  std::vector<Launches> all;
  for (const std::string& path : arguments.operands) {
    std::vector<Launches> jobs = read_input(registry, arguments, path);
    for (Launches& job : jobs) {
      if (arguments.operands.size() > 1 && !job.campaign.empty())
        job.name = jobs.size() > 1 ? (std::filesystem::path(path) / job.name).string() : path;
      all.push_back(std::move(job));
    }
  }
  return all;
}

/// What the files of --limits ask for.
struct Contract {
  std::vector<Clause> clauses{};
  std::vector<TomlValue> campaigns{};  ///< The files that also have jobs.
  Words warnings{};
};

Contract read_contract(const Registry& registry, const Arguments& arguments,
                       std::span<const Launches> jobs) {
  Contract contract;
  for (const std::string& file : arguments.each(limits_option)) {
    refuse_overwriting(arguments, file);
    TomlValue root = parse_toml(read_file(file, largest_toml_file), file);
    std::vector<Clause> clauses;
    if (is_campaign(root)) {
      const Campaign campaign = read_campaign(root, variables_set(arguments), registry, jobs);
      clauses = campaign.clauses;
      if (!campaign.left_out.empty()) contract.warnings.push_back(campaign.left_out);
      contract.campaigns.push_back(std::move(root));
    } else if (const TomlValue::Entries entries = root.entries({"limit"}); !entries.empty()) {
      clauses = read_clauses(*entries.at("limit"), registry, jobs);
    }
    if (clauses.empty())
      throw UsageError(file + ": there is no [[limit]], so nothing would be checked");
    std::ranges::move(clauses, std::back_inserter(contract.clauses));
  }
  if (arguments.has(set_option) && contract.campaigns.empty())
    throw UsageError("--set needs a campaign's file among those of --limits");
  return contract;
}

/// The metric of --metric as rows name it, or "" without that option.
std::string metric_to_compare(const Arguments& arguments, std::span<const Launches> base) {
  const std::optional<std::string> wanted = arguments.find(metric_option);
  if (!wanted) return "";
  std::set<std::string> known;
  for (const Launches& job : base) {
    for (const Results& run : job.runs) {
      for (const Row& row : run.rows) {
        for (const auto& [name, metric] : row.metrics) known.insert(name);
      }
    }
  }
  for (const std::string& name : {*wanted, lower_case(*wanted)}) {
    if (known.contains(name)) return name;
  }
  throw unknown_word("metric of the base", *wanted, Words(known.begin(), known.end()));
}

ExitCode report_profile(const Arguments& arguments) {
  if (arguments.operands.size() > 1) throw UsageError("a trace is reported alone; give one");
  for (const AnyAxis& option : std::initializer_list<AnyAxis>{launches_output, options::per_rank,
                                                              options::summary, ranks_of_logs}) {
    if (arguments.has(option))
      throw UsageError(fmt::format("--{} is for results, and this is a trace", option.name));
  }
  const Words outputs = arguments.each(options::output);
  for (const std::string& file : outputs) format_of(file, Words{".html", ".json"});
  const Profile profile(arguments.operands.front());
  for (const std::string& file : outputs)
    replace_file(file,
                 lower_case(file).ends_with(".json") ? write_json(profile) : write_html(profile));
  if (outputs.empty()) print(write_table(profile));
  return ExitCode::ok;
}

}  // namespace

ExitCode report(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap report",
      "Shows saved results as a table, or converts them. Several stand side by side. For a trace, "
      "it shows where the time went.",
      {"RESULTS", "RESULTS...", results_help},
      {{"Options",
        {report_output, launches_output, options::per_rank, options::summary, ranks_of_logs}}},
      "  wirelap report verbs.json cxi.json -o both.html\n"
      "  wirelap report trace -o profile.html\n"
      "  wirelap report osu_allreduce.log --ranks 64 -o allreduce.json\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments =
      checked(syntax, line, 1, SIZE_MAX, {".html", ".csv", ".json", ".prom"});
  if (std::ranges::any_of(arguments.operands, detail::is_trace)) return report_profile(arguments);
  std::vector<Launches> jobs = without_those_beside(read_inputs(registry, arguments));
  if (const auto folder = arguments.find(launches_output)) {
    if (jobs.size() > 1)
      throw UsageError("--output-dir holds the launches of one job; give one RESULTS");
    const LaunchFolder files(*folder);
    for (std::size_t number = 1; Results launch : jobs.front().runs) {
      keep_damage(launch.context, jobs.front().damage);
      replace_file(files.file_of(number++), write_json(launch));
    }
  }
  const Words faults = faults_of(jobs);
  std::vector<Results> runs = medians_of(std::move(jobs), registry);
  std::ranges::for_each(faults, print_warning);
  if (runs.empty()) throw UsageError("no launch there has results");
  const Words outputs = arguments.each(options::output);
  for (const std::string& file : outputs) {
    const std::string format = lower_case(std::filesystem::path(file).extension().string());
    if (format == ".json" && runs.size() > 1)
      throw UsageError("a .json file holds one run; give one RESULTS, or one job's folder");
  }
  for (const std::string& file : outputs) {
    if (lower_case(file).ends_with(".csv")) replace_file(file, write_csv(runs));
    if (lower_case(file).ends_with(".prom")) replace_file(file, write_prometheus(runs, file));
  }
  const Results merged = join_runs(std::move(runs));
  for (const std::string& file : outputs) {
    if (lower_case(file).ends_with(".json")) replace_file(file, write_json(merged));
    if (lower_case(file).ends_with(".html"))
      replace_file(file, write_html(merged, registry, faults));
  }
  const bool prints =
      (outputs.empty() && !arguments.has(launches_output)) || arguments.value(options::summary);
  if (!prints || !print_results(merged, registry, arguments))
    std::ranges::for_each(warnings_of(merged), print_warning);
  return ExitCode::ok;
}

ExitCode compare(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap compare",
      "Tells for each case whether NEW is faster or slower than BASE. The exit code is 1 if any is "
      "slower or no longer gives a figure, or if either side's evidence is damaged.",
      {"BASE NEW", "BASE NEW",
       "Each a results file, a folder with one file per launch, the folder of a campaign's "
       "variant, or a log of OSU, IMB, perftest, ucx_perftest or nccl-tests"},
      {{"Options",
        {options::threshold, metric_option, match_option, comparison_output, options::quiet,
         ranks_of_logs}}},
      "  wirelap campaign two-mpis.toml --output-dir ab\n"
      "  wirelap compare ab/open-mpi ab/mpich -o change.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments =
      checked(syntax, line, 2, 2, {".json", ".html", ".md", ".csv", ".xml"});
  const double threshold = arguments.value(options::threshold).share;
  std::map<std::string, std::string> matches;
  for (const std::string& match : arguments.each(match_option)) {
    const Words sides = split(lower_case(match), '=');
    if (sides.size() != 2)
      throw UsageError(fmt::format("--match: write '{}' as in ofi:verbs=ofi:cxi", match));
    matches[sides[0]] = sides[1];
  }
  const Words& paths = arguments.operands;
  const std::vector<Launches> base = read_side(registry, arguments, paths[0]);
  const std::vector<Launches> next = read_side(registry, arguments, paths[1]);
  const Comparison comparison = wirelap::compare({paths[0], base}, {paths[1], next},
                                                 {.threshold = threshold,
                                                  .matches = matches,
                                                  .params_of_method = params_of_method(),
                                                  .metric = metric_to_compare(arguments, base)},
                                                 registry);
  save_and_print(arguments, std::array{assessment_of(comparison)},
                 [&](const std::string& format, const std::string& /*file*/) {
                   if (format == ".xml") return write_junit(comparison);
                   return format == ".csv" ? write_csv(comparison) : write_json(comparison);
                 });
  if (comparison.cases.empty() && comparison.damage.empty())
    throw Error(
        "the two sides have no case in common; they need the same ranks and options, and for other "
        "back ends --match, and a log may need --ranks");
  return comparison.passes() ? ExitCode::ok : ExitCode::failed;
}

ExitCode check(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{
      "wirelap check",
      "Holds results against promised figures, and gives a scorecard for each system, vendor or "
      "variant among them, and ranks those. The exit code "
      "is 1 if any clause is missed, or the evidence is damaged, as by wrong data.",
      {"RESULTS", "RESULTS... --limits FILE", results_help},
      {{"Options", {limits_option, set_option, scorecard_output, options::quiet, ranks_of_logs}}},
      "  wirelap check pair.json launches --limits contract.toml -o scorecard.html\n"
      "  wirelap check bids/acme bids/borealis --limits tender.toml -o tender.html\n"};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Arguments arguments =
      checked(syntax, line, 1, SIZE_MAX, {".json", ".html", ".md", ".csv", ".xml", ".prom"});
  if (!arguments.has(limits_option)) throw UsageError("name the file of clauses with --limits");
  std::vector<Launches> jobs = read_inputs(registry, arguments);
  const Contract contract = read_contract(registry, arguments, jobs);
  std::vector<Subject> subjects = subjects_of(jobs, ways_to_pick_jobs(contract.clauses));
  for (const TomlValue& campaign : contract.campaigns)
    hold_to_jobs(campaign, variables_set(arguments), registry, subjects);
  Acceptance acceptance = judge(subjects, contract.clauses, registry);
  acceptance.warnings = contract.warnings;
  save_and_print(arguments, assessments_of(acceptance),
                 [&](const std::string& format, const std::string& file) {
                   if (format == ".prom") return write_prometheus(acceptance, file);
                   if (format == ".xml") return write_junit(acceptance);
                   return format == ".csv" ? write_csv(acceptance) : write_json(acceptance);
                 });
  return acceptance.passes() ? ExitCode::ok : ExitCode::failed;
}

}  // namespace wirelap::cli
