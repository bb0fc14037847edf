#include "command/campaign/conclusion.hpp"

#include <algorithm>

#include "base/words.hpp"
#include "command/campaign/planned_jobs.hpp"
#include "files/logs/logs.hpp"
#include "reports/formats.hpp"
#include "reports/verdicts.hpp"
#include "verdicts/coverage.hpp"
#include "verdicts/launches.hpp"

namespace wirelap::cli {

Conclusion conclude(const Registry& registry, const Campaign& campaign, const TomlValue& root,
                    const Variables& given, const std::filesystem::path& folder, double threshold,
                    bool fails_if_slower) {
  const auto read = [&](const std::filesystem::path& path) {
    return read_jobs(path, metric_units(registry), log_reader(registry, {}));
  };
  std::vector<Launches> all = read(folder);
  Conclusion conclusion;
  for (const Launches& job : all) {
    const auto is_failure = [](const Damage& own) { return own.kind <= Damage::failed_launch; };
    if (std::ranges::any_of(job.damage, is_failure)) conclusion.failed_jobs.push_back(job.name);
  }
  const Words& names = campaign.manifest.variants;
  std::vector<std::vector<Launches>> variants;
  for (const std::string& name : names.size() > 1 ? names : Words{})
    variants.push_back(read(folder / name));
  if (campaign.clauses.empty() && variants.empty()) {
    const Results results = join_runs(medians_of(all, registry));
    conclusion.passes = std::ranges::all_of(all, [](auto& job) { return job.damage.empty(); });
    conclusion.page = write_html(results, registry, faults_of(all));
    if (!results.rows.empty()) conclusion.text = write_table(results, registry) + "\n";
    return conclusion;
  }

  std::vector<Subject> subjects = subjects_of(all);
  if (!campaign.clauses.empty()) hold_to_jobs(root, given, registry, subjects);
  Acceptance acceptance = judge(subjects, campaign.clauses, registry);
  if (!campaign.left_out.empty()) acceptance.warnings.push_back(campaign.left_out);
  std::vector<Assessment> comparisons;
  for (std::size_t index = 1; index < variants.size(); ++index) {
    const Comparison comparison =
        compare({names.front(), variants.front()}, {names[index], variants[index]},
                {.threshold = threshold,
                 .siblings = variants.size() - 1,
                 .params_of_method = params_of_method()},
                registry);
    comparisons.push_back(assessment_of(comparison));
    for (Scorecard& card : acceptance.subjects) {
      if (fails_if_slower && !comparison.passes() &&
          is_of_variant(card.subject->jobs.front(), lower_case(names[index])))
        card.regression = headline_of(comparison);
    }
  }
  conclusion.passes = acceptance.passes();
  std::vector<Assessment> parts;
  if (!campaign.clauses.empty()) parts = assessments_of(acceptance);
  std::ranges::copy(comparisons, std::back_inserter(parts));
  if (campaign.clauses.empty()) {
    for (const Assessment& own : comparisons) conclusion.text += write_table({&own, 1}) + "\n";
  } else {
    conclusion.text = write_table(parts) + "\n";
  }
  conclusion.page = write_html(parts);
  return conclusion;
}

}  // namespace wirelap::cli
