#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/words.hpp"
#include "reports/about_run.hpp"
#include "reports/formats.hpp"
#include "reports/sections.hpp"
#include "reports/summary.hpp"
#include "reports/text_grid.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

/// One group of columns as lines of equal width: its name, the headings, then the cells.
std::vector<std::string> lay_out(std::span<const Grid::Column> columns) {
  std::vector<std::string> lines(2 + columns.front().cells.size());
  const bool spacious = columns.front().left;
  for (const Grid::Column& column : columns) {
    std::size_t width = width_of(column.heading);
    for (const std::string& cell : column.cells) width = std::max(width, width_of(cell));
    for (std::size_t line = 1; line < lines.size(); ++line) {
      const std::string& text = line == 1 ? column.heading : column.cells[line - 2];
      const std::string padding(width - width_of(text), ' ');
      lines[line] += (spacious ? "  " : " ") + (column.left ? text + padding : padding + text);
    }
  }
  const std::string& name = columns.front().group;
  const std::size_t width = std::max(width_of(lines[1]), width_of(name) + 1);
  if (!name.empty()) {
    const bool ruled = columns.size() > 1 && width >= width_of(name) + 5;
    lines[0] = ruled ? fmt::format(" {:-^{}}", " " + name + " ", width - 1) : name;
  }
  for (std::string& line : lines) line.insert(0, 1 + width - width_of(line), ' ');
  return lines;
}

/// Splits a group into the fewest parts that each fit the page beside labels of width `labels`.
std::vector<std::vector<std::string>> lay_out_beside(std::size_t labels,
                                                     std::span<const Grid::Column> columns) {
  std::vector<std::vector<std::string>> parts;
  while (!columns.empty()) {
    std::size_t taken = columns.size();
    std::vector<std::string> lines = lay_out(columns);
    while (taken > 1 && labels + width_of(lines[1]) > page_width)
      lines = lay_out(columns.first(--taken));
    parts.push_back(std::move(lines));
    columns = columns.subspan(taken);
  }
  return parts;
}

std::string finish(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!trim(line).empty())
      text += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n";
  }
  return text;
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string to_text(const Grid& grid) {
  const auto groups =
      grouped(grid.columns, [](const Grid::Column& column) { return column.group; });
  const std::vector<std::string> labels = lay_out(groups.front());
  std::vector<std::string> block = labels;
  std::string text;
  for (const auto& group : std::span(groups).subspan(1)) {
    for (const std::vector<std::string>& lines : lay_out_beside(width_of(labels[1]), group)) {
      if (block[1] != labels[1] && width_of(block[1]) + width_of(lines[1]) > page_width) {
        text += finish(std::exchange(block, labels));
      }
      for (std::size_t line = 0; line < lines.size(); ++line) block[line] += lines[line];
    }
  }
  return text + finish(block);
}

std::string paragraph(std::string text, std::size_t indent) {
  return wrap(std::string(indent, ' ') + printable(std::move(text)), page_width, indent + 2) + "\n";
}

std::string write_table(const Results& results, const Registry& registry, bool per_rank) {
  std::string text;
  for (const Context& context : results.contexts()) {
    for (const std::string& line : header_of(context)) text += paragraph(line);
  }
  const std::vector<Section> sections = sections_of(results, registry);
  std::set<std::string> explained;
  for (const Section& section : sections) {
    std::vector<Grid> grids = grids_of(section);
    if (per_rank) std::ranges::move(rank_grids_of(section), std::back_inserter(grids));
    if (grids.empty()) text += "\n" + paragraph(section.title);
    for (const Grid& grid : grids) {
      text += "\n" + paragraph(section.title + ": " + grid.caption) + to_text(grid);
      // Each sign is explained only once. The sentence on ratios repeats, since tables differ in
      // it.
      std::vector<std::string> key = key_to(grid);
      std::erase_if(key,
                    [&](auto& own) { return !explained.insert(own).second && own != grid.ratios; });
      if (!key.empty()) text += paragraph(join(key, " "), 2);
    }
    for (const std::string& note : notes_of(section)) text += paragraph(note, 2);
    for (const Answer& answer : section.answers) text += paragraph(answer.text, 2);
  }
  std::string remarks;
  if (const std::string caveat = drift_caveat(results); !caveat.empty())
    remarks = paragraph(caveat);
  for (const std::string& warning : warnings_of(results))
    remarks += paragraph("Warning: " + warning);
  return text + (remarks.empty() ? "" : "\n" + remarks) + "\n" +
         to_text(summary_of(results, registry, sections));
}

std::string write_summary(const Results& results, const Registry& registry) {
  return to_text(summary_of(results, registry, sections_of(results, registry)));
}

}  // namespace wirelap
