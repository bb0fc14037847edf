// Assessments as one HTML page.

#include <fmt/format.h>

#include <set>

#include "reports/html.hpp"

namespace wirelap {
namespace {

using html::element;

/// Tables and lists with more lines than this start folded.
constexpr std::size_t most_judged_lines = 40;

std::string place_to_sign() {
  const std::string line = "<tr><td><td><td><td>\n";
  return "<table class=\"signatures\"><tr><th>Name<th>On behalf of<th>Date<th>Signature\n" + line +
         line + line + "</table>\n";
}

class AssessmentPage {
 public:
  std::string part(const Assessment& assessment, html::Contents contents) {
    std::string top = element("h1", "", assessment.title);
    const std::string verdict = element(
        "p", fmt::format("verdict {}", html::class_of(assessment.tone)), assessment.verdict);
    const std::string findings = html::list_of("findings", assessment.findings);
    const std::string about = html::table_of(assessment.about, "facts");
    if (assessment.opening) {
      // A committee looks for the ranking, and one vendor's miss is no headline.
      top += html::table_of(*assessment.opening, "judged opening") + findings +
             element("p", "sub", assessment.verdict) + legend(assessment.opening->key) +
             element("h2", "", "Whose systems") + about;
    } else {
      top += verdict + about + findings;
    }
    if (!assessment.tables.empty()) top += legend(assessment.legend);
    for (const Grid& table : assessment.tables) top += judged_table(table);
    top += html::list_of("warnings", assessment.warnings);
    if (assessment.is_signed) top += place_to_sign();
    const std::string rest = details_of(assessment, contents);
    return top + contents.list() + rest;
  }

 private:
  std::string legend(const std::string& text) {
    return !text.empty() && told_.insert(text).second ? element("p", "sub", text) : "";
  }

  static std::string judged_table(const Grid& grid) {
    return html::folded_beyond(most_judged_lines, grid.lines(),
                               grid.caption.empty() ? "Table" : "Table: " + grid.caption,
                               html::table_of(grid, "judged"));
  }

  static std::string section_of(const Breakdown& breakdown, html::Contents& contents) {
    std::string html = "<section>" + contents.heading("h3", breakdown.heading) +
                       element("p", "note", breakdown.subject);
    if (breakdown.grid.lines() > 0) html += judged_table(breakdown.grid);
    for (const std::string& fault : breakdown.faults) html += element("p", "note bad", fault);
    for (const std::string& source : breakdown.sources) html += element("p", "note", source);
    return html + "</section>\n";
  }

  std::string details_of(const Assessment& assessment, html::Contents& contents) {
    std::string html;
    for (const auto& [heading, items] : assessment.lists) {
      if (items.empty()) continue;
      html +=
          contents.heading("h2", heading) +
          html::folded_beyond(most_judged_lines, items.size(), "List", html::list_of("", items));
    }
    if (!assessment.charts.empty()) html += contents.heading("h2", "Charts") + assessment.charts;
    if (!assessment.breakdowns.empty()) {
      html += element("h2", "", "Evidence") +
              legend(
                  "A dot is a figure, and its bar the interval. The solid line is the bound, "
                  "and a dashed one its tolerance.");
    }
    for (const Breakdown& breakdown : assessment.breakdowns)
      html += section_of(breakdown, contents);
    if (!assessment.commands.empty())
      html += contents.heading("h2", "To reproduce it") + html::commands_of(assessment.commands);
    return html;
  }

  std::set<std::string> told_;
};

}  // namespace

std::string write_html(std::span<const Assessment> assessments) {
  AssessmentPage page;
  std::string body;
  for (int number = 1; const Assessment& assessment : assessments)
    body += page.part(assessment, html::Contents(fmt::format("part-{}", number++)));
  return html::page(assessments.front().title, body);
}

}  // namespace wirelap
