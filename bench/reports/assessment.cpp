#include "reports/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/html.hpp"
#include "reports/text_grid.hpp"

namespace wirelap {
namespace {

Grid lines_in_doubt(const Grid& grid) {
  Grid some{grid.caption, grid.columns};
  for (Grid::Column& column : some.columns) column.cells.clear();
  for (std::size_t line = 0; line < grid.lines(); ++line) {
    if (grid.tones[line] < Tone::doubtful) continue;
    std::vector<std::string> cells;
    for (const Grid::Column& column : grid.columns) cells.push_back(column.cells[line]);
    some.add_line(cells);
  }
  return some;
}

/// Lists the doubtful and bad cases, and the faults. A lone case would only repeat the main table.
std::string text_of_breakdown(const Breakdown& breakdown) {
  const Grid doubts = lines_in_doubt(breakdown.grid);
  const bool with_cases = doubts.lines() > 0 && breakdown.grid.lines() > 1;
  if (!with_cases && breakdown.faults.empty()) return "";
  std::string text = paragraph(breakdown.heading + ": " + breakdown.subject);
  if (with_cases) text += to_text(doubts);
  for (const std::string& fault : breakdown.faults) text += paragraph(fault, 2);
  return text + "\n";
}

/// On an HTML page, tables and lists with more lines than this start folded.
constexpr std::size_t most_judged_lines = 40;

std::string judged_table(const Grid& grid, const std::string& key) {
  return html::folded_beyond(
      most_judged_lines, grid.lines(), grid.caption.empty() ? "Table" : "Table: " + grid.caption,
      (key.empty() ? "" : html::element("p", "sub", key)) + html::table_of(grid, "judged"));
}

std::string html_of_breakdown(const Breakdown& breakdown, html::Contents& contents) {
  std::string html = "<section>" + contents.heading("h3", breakdown.heading) +
                     html::element("p", "note", breakdown.subject);
  if (breakdown.grid.lines() > 0) {
    html +=
        judged_table(breakdown.grid, breakdown.grid.bars
                                         ? "A dot is a figure, and its bar the interval. The solid "
                                           "line is the bound, and a dashed one its tolerance."
                                         : "");
  }
  for (const std::string& fault : breakdown.faults) html += html::element("p", "note bad", fault);
  for (const std::string& source : breakdown.sources) html += html::element("p", "note", source);
  return html + "</section>\n";
}

std::string html_of_assessment(const Assessment& assessment, html::Contents contents) {
  using html::element;
  std::string top =
      element("h1", "", assessment.title) +
      element("p", fmt::format("verdict {}", html::class_of(assessment.tone)), assessment.verdict) +
      html::table_of(assessment.about, "facts") + html::list_of("findings", assessment.findings);
  for (const Grid& table : assessment.tables) top += judged_table(table, assessment.legend);
  top += html::list_of("warnings", assessment.warnings);
  std::string rest;
  for (const auto& [heading, items] : assessment.lists) {
    if (items.empty()) continue;
    rest += contents.heading("h2", heading) +
            html::folded_beyond(most_judged_lines, items.size(), "List", html::list_of("", items));
  }
  if (!assessment.breakdowns.empty()) rest += element("h2", "", "Evidence");
  for (const Breakdown& breakdown : assessment.breakdowns)
    rest += html_of_breakdown(breakdown, contents);
  if (!assessment.commands.empty())
    rest += contents.heading("h2", "To reproduce it") + html::commands_of(assessment.commands);
  return top + contents.list() + rest;
}

}  // namespace

std::string write_table(const Assessment& assessment) {
  std::string text = paragraph(assessment.title);
  for (const auto& [name, told] : assessment.about) text += paragraph(name + ": " + told, 2);
  text += "\n";
  for (const Breakdown& breakdown : assessment.breakdowns) text += text_of_breakdown(breakdown);
  for (const Grid& table : assessment.tables)
    text += (table.caption.empty() ? "" : paragraph(table.caption)) + to_text(table) + "\n";
  for (const auto& [heading, items] : assessment.lists) {
    if (items.empty()) continue;
    text += heading + ":\n";
    for (const std::string& item : items) text += paragraph(item, 2);
    text += "\n";
  }
  if (!assessment.commands.empty()) {
    text += "To reproduce it:\n";
    for (const std::string& command : assessment.commands) text += "  " + printable(command) + "\n";
    text += "\n";
  }
  for (const std::string& warning : assessment.warnings) text += paragraph("Warning: " + warning);
  for (const std::string& finding : assessment.findings) text += paragraph(finding);
  return text + paragraph(assessment.verdict + ".");
}

std::string write_html(std::span<const Assessment> assessments) {
  std::string body;
  for (int number = 1; const Assessment& assessment : assessments)
    body += html_of_assessment(assessment, html::Contents(fmt::format("part-{}", number++)));
  return html::page(assessments.front().title, body);
}

}  // namespace wirelap
