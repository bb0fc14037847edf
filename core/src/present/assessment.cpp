#include "present/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "present/html.hpp"
#include "present/text_grid.hpp"
#include "text/escape.hpp"
#include "text/words.hpp"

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

/// A lone case without a fault would only repeat its line of the table.
std::string text_of_evidence(const Evidence& evidence) {
  const Grid doubts = lines_in_doubt(evidence.grid);
  const bool with_cases = doubts.lines() > 0 && evidence.grid.lines() > 1;
  if (!with_cases && evidence.faults.empty()) return "";
  std::string text = paragraph(evidence.heading + ": " + evidence.subject);
  if (with_cases) text += to_text(doubts);
  for (const std::string& fault : evidence.faults) text += paragraph(fault, 2);
  return text + "\n";
}

std::string html_of_evidence(const Evidence& evidence) {
  std::string html = "<section>" + html::element("h3", "", evidence.heading) +
                     html::element("p", "note", evidence.subject);
  if (evidence.grid.lines() > 0) html += html::table_of(evidence.grid, "judged");
  for (const std::string& fault : evidence.faults) html += html::element("p", "note bad", fault);
  for (const std::string& source : evidence.sources) html += html::element("p", "note", source);
  return html + "</section>\n";
}

std::string html_of_assessment(const Assessment& assessment) {
  using html::element;
  std::string html =
      element("h1", "", assessment.title) +
      element("p", fmt::format("verdict {}", html::class_of(assessment.tone)), assessment.verdict) +
      "<table class=\"context facts\">";
  for (const auto& [name, text] : assessment.facts)
    html += "<tr><td>" + escaped(name) + "<td>" + escaped(text) + "\n";
  html += "</table>\n" + html::list_of("findings", assessment.findings);
  for (const Grid& table : assessment.tables) html += html::table_of(table, "judged");
  html += element("p", "note", assessment.legend) + html::list_of("warnings", assessment.warnings);
  for (const auto& [heading, items] : assessment.lists) {
    if (!items.empty()) html += element("h2", "", heading) + html::list_of("", items);
  }
  if (!assessment.evidence.empty()) {
    html +=
        element("h2", "", "Evidence") +
        element("p", "note",
                "A dot is a figure, and its bar the interval. The solid line is the limit, and a "
                "dashed one its tolerance.");
  }
  for (const Evidence& evidence : assessment.evidence) html += html_of_evidence(evidence);
  if (!assessment.commands.empty())
    html += element("h2", "", "To reproduce it") + html::commands_of(assessment.commands);
  return html;
}

}  // namespace

std::string write_table(const Assessment& assessment) {
  std::string text = paragraph(assessment.title);
  for (const auto& [name, fact] : assessment.facts) text += paragraph(name + ": " + fact, 2);
  text += "\n";
  for (const Evidence& evidence : assessment.evidence) text += text_of_evidence(evidence);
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
  for (const Assessment& assessment : assessments) body += html_of_assessment(assessment);
  return html::page(assessments.front().title, body);
}

}  // namespace wirelap
