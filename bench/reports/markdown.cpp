// Assessments as Markdown. Each function returns whole blocks, with a blank line after each.

#include "base/escape.hpp"
#include "reports/assessment.hpp"
#include "reports/text_grid.hpp"

namespace wirelap {
namespace {

std::string block_of(const std::string& text, const std::string& around = "") {
  return text.empty() ? "" : around + markdown_text(text) + around + "\n\n";
}

std::string bullets_of(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + markdown_text(item) + "\n";
  return text.empty() ? "" : text + "\n";
}

std::string pipe_table_of(const Grid& grid) {
  std::string text = block_of(grid.caption);
  const auto add_line = [&](const auto& cell_of) {
    for (const Grid::Column& column : grid.columns) text += "| " + cell_of(column) + " ";
    text += "|\n";
  };
  add_line([](const Grid::Column& column) { return markdown_text(column.heading); });
  add_line([](const Grid::Column& column) { return std::string(column.left ? "---" : "--:"); });
  for (std::size_t line = 0; line < grid.lines(); ++line)
    add_line([&](const Grid::Column& column) { return markdown_text(column.cells[line]); });
  return text + "\n";
}

std::string markdown_of(const Assessment& assessment, const std::string& level) {
  const auto heading = [&](const std::string& text) { return level + "# " + block_of(text); };
  std::string text = level + " " + block_of(assessment.title);
  if (assessment.opening)
    text += pipe_table_of(*assessment.opening) + block_of(assessment.opening->key);
  text += block_of(assessment.verdict + ".", "**");
  for (const std::string& finding : assessment.findings) text += block_of(finding);
  for (const Grid& table : assessment.tables) text += pipe_table_of(table);
  std::vector<std::string> about;
  for (const auto& [name, told] : assessment.about) about.push_back(name + ": " + told);
  for (const std::string& warning : assessment.warnings) about.push_back("Warning: " + warning);
  text += bullets_of(about);
  for (const Breakdown& breakdown : assessment.breakdowns) {
    const std::optional<Grid> doubts = doubts_in(breakdown);
    if (!doubts && breakdown.faults.empty()) continue;
    text += heading(breakdown.heading) + block_of(breakdown.subject) +
            (doubts ? pipe_table_of(*doubts) : "") + bullets_of(breakdown.faults);
  }
  for (const auto& [name, items] : assessment.lists) {
    if (!items.empty()) text += heading(name) + bullets_of(items);
  }
  if (assessment.commands.empty()) return text;
  text += heading("To reproduce it");
  // Unlike a fenced block, an indented one has no end that a command could spell.
  for (const std::string& command : assessment.commands)
    text += "    " + as_utf8(printable(command)) + "\n";
  return text + "\n";
}

}  // namespace

std::string write_markdown(std::span<const Assessment> assessments) {
  std::string text;
  for (const Assessment& assessment : assessments)
    text += markdown_of(assessment, text.empty() ? "##" : "###");
  const std::string& last = assessments.back().legend;
  return text + (last.empty() ? "" : markdown_text(last) + "\n");
}

}  // namespace wirelap
