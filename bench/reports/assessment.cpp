// Assessments as plain text.

#include "reports/assessment.hpp"

#include "reports/text_grid.hpp"

namespace wirelap {
namespace {

std::string text_of_breakdown(const Breakdown& breakdown) {
  const std::optional<Grid> doubts = doubts_in(breakdown);
  if (!doubts && breakdown.faults.empty()) return "";
  std::string text = paragraph(breakdown.heading + ": " + breakdown.subject);
  if (doubts) text += to_text(*doubts);
  for (const std::string& fault : breakdown.faults) text += paragraph(fault, 2);
  return text + "\n";
}

std::string body_of(const Assessment& assessment) {
  std::string text = paragraph(assessment.title);
  if (assessment.opening) {
    text += to_text(*assessment.opening) + paragraph(assessment.opening->key, 2);
  } else {
    for (const auto& [name, told] : assessment.about) text += paragraph(name + ": " + told, 2);
  }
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
  return text;
}

std::string ending_of(const Assessment& assessment) {
  std::string text;
  for (const std::string& warning : assessment.warnings) text += paragraph("Warning: " + warning);
  for (const std::string& finding : assessment.findings) text += paragraph(finding);
  return text + paragraph(assessment.verdict + ".");
}

}  // namespace

std::optional<Grid> doubts_in(const Breakdown& breakdown) {
  const Grid& grid = breakdown.grid;
  Grid some{grid.caption, grid.columns};
  for (Grid::Column& column : some.columns) column.cells.clear();
  for (std::size_t line = 0; line < grid.lines(); ++line) {
    if (grid.tones[line] < Tone::doubtful) continue;
    std::vector<std::string> cells;
    for (const Grid::Column& column : grid.columns) cells.push_back(column.cells[line]);
    some.add_line(cells);
  }
  return some.lines() > 0 && grid.lines() > 1 ? std::optional(some) : std::nullopt;
}

std::string write_table(std::span<const Assessment> assessments) {
  std::string text = body_of(assessments.front());
  for (const Assessment& own : assessments.subspan(1)) text += body_of(own) + ending_of(own) + "\n";
  return text + ending_of(assessments.front());
}

}  // namespace wirelap
