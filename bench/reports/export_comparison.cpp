// A comparison as CSV and as JUnit XML.

#include <fmt/format.h>

#include <wirelap/text/units.hpp>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/write.hpp"
#include "reports/about_jobs.hpp"
#include "reports/junit.hpp"
#include "reports/sections.hpp"
#include "reports/text_grid.hpp"
#include "reports/verdicts.hpp"

namespace wirelap {
namespace {

std::vector<std::string> remarks_on(const Comparison& comparison, const Assessment& assessment) {
  std::vector<std::string> remarks = texts_of(comparison.damage);
  for (const auto* more : {&assessment.findings, &assessment.warnings})
    remarks.insert(remarks.end(), more->begin(), more->end());
  return remarks;
}

}  // namespace

std::string write_csv(const Comparison& comparison) {
  const std::string ending = fmt::format(
      "{},{},{}\n", comparison.passes(), csv_text(headline_of(comparison)),
      csv_text(printable(join(remarks_on(comparison, assessment_of(comparison)), " | "))));
  std::string text = fmt::format(
      "job,{},new_backend,metric,unit,base,new,ratio,ratio_low,ratio_high,verdict,"
      "comparison_pass,comparison_verdict,warnings\n",
      csv_headings_of_key);
  for (const CaseComparison& own : comparison.cases) {
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{}", csv_text(own.job), csv_cells(own.key),
                        csv_text(own.new_backend), csv_text(own.metric), csv_text(own.base.unit),
                        csv_cell(own.base.value), csv_cell(own.next.value), csv_cell(own.ratio),
                        csv_cells(own.ci), name_of(own.verdict), ending);
  }
  for (const auto& [verdict, alone] :
       {std::pair{"only in base", &comparison.only_base}, {"only in new", &comparison.only_new}}) {
    for (const JobCase& own : *alone)
      text += fmt::format("{},{},,,,,,,,,{},{}", csv_text(own.job), csv_cells(own.key), verdict,
                          ending);
  }
  return text;
}

std::string write_junit(const Comparison& comparison) {
  const Assessment assessment = assessment_of(comparison);
  JunitSuite suite{"wirelap", "comparison", assessment.about, remarks_on(comparison, assessment)};
  suite.properties.emplace_back("Verdict", assessment.verdict);
  for (const CaseComparison& own : comparison.cases) {
    const auto figure = [](const Metric& side) {
      return format_number(in_table_unit(side.value.value_or(0), side.unit)) + " " +
             table_unit(side.unit);
    };
    std::string outcome = fmt::format("{}; {} {} in the base, and {} now", name_of(own.verdict),
                                      own.metric, figure(own.base), figure(own.next));
    if (own.ratio) outcome += "; ratio of costs " + format_number(*own.ratio);
    if (own.ci)
      outcome +=
          fmt::format(" ({} to {})", format_number(own.ci->low), format_number(own.ci->high));
    // A lone job is named after its folder, which would make a new test of each night's.
    suite.tests.push_back(
        {(comparison.base.jobs.size() > 1 ? own.job + ": " : "") + own.key.text_with_ranks(),
         own.verdict != Verdict::slower, outcome + provisional_note(own.launches)});
  }
  // Whatever else fails a comparison is a test too, so that no reader takes the cases for a pass.
  if (comparison.cases.empty() || !comparison.damage.empty() ||
      comparison.broken + comparison.skipped + comparison.lost > 0) {
    suite.tests.push_back({"Sound evidence for each case of the base", false,
                           comparison.cases.empty() && comparison.damage.empty()
                               ? "the two sides have no case in common"
                               : assessment.verdict});
  }
  return write_junit(std::span(&suite, 1));
}

}  // namespace wirelap
