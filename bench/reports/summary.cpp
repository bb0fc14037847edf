#include "reports/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "plan/selection.hpp"
#include "reports/about_run.hpp"
#include "reports/text_grid.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

using Part = Summary::Part;

/// More tables would leave no room for sentences.
constexpr std::size_t most_tables = 6;

std::string title_for(const Results& results) {
  if (!results.merged_from.empty())
    return fmt::format("Summary of {} side by side", counted(results.merged_from.size(), "run"));
  const Context& context = results.context;
  const std::uint64_t launches = facts::run::launches.find(context.run).value_or(1);
  return fmt::format("Summary of {}, {}: {}", job_of(context), date_of(context),
                     launches == 1 ? "one launch, and the next may differ"
                                   : "medians of " + std::to_string(launches) + " launches");
}

/// Suggests each back end whose library carried another's traffic, unless the run has it.
std::vector<std::string> backends_to_add(std::span<const Path> paths, const Registry& registry) {
  std::vector<std::string> sentences;
  for (const Path& path : paths) {
    const auto is_that = [&](const Path& other) {
      return other.backend.substr(0, other.backend.find_first_of(": ")) == path.beneath;
    };
    if (path.beneath.empty() || std::ranges::any_of(paths, is_that)) continue;
    const std::string own = path.backend.substr(0, path.backend.find(' '));
    add_once(sentences,
             fmt::format(
                 "{0} runs over {1}. To see what {0} itself costs, use --backend {0},{1}{2}.", own,
                 path.beneath,
                 family_named(registry, path.beneath) != nullptr ? "" : " in a build that has it"));
  }
  return sentences;
}

Part paths_in(const Results& results, const Registry& registry, std::span<const Section> sections) {
  std::vector<Path> all;
  for (const Section& section : sections)
    all.insert(all.end(), section.paths.begin(), section.paths.end());
  const bool one_host = std::ranges::all_of(
      results.contexts(), [](const Context& context) { return context.hosts() == 1; });
  const bool self_launched = std::ranges::all_of(results.contexts(), [](const Context& context) {
    return facts::run::self_launched.holds(context.run);
  });
  Part part{!one_host       ? "The traffic went"
            : self_launched ? "wirelap started all ranks itself, on one host. The traffic went"
                            : "All ranks are on one host. The traffic went"};
  for (const auto& backend : grouped(all, [](const Path& path) { return path.backend; })) {
    const auto by_path = grouped(backend, [](const Path& path) { return path.text; });
    std::vector<std::string> texts;
    for (const auto& alike : by_path) {
      std::vector<std::string> ops;
      for (const Path& path : alike) add_once(ops, path.op);
      if (ops.size() > 4) ops = {ops[0], ops[1], fmt::format("{} more", ops.size() - 2)};
      texts.push_back((by_path.size() > 1 ? join(ops) + " " : "") + alike.front().text);
    }
    part.sentences.push_back(backend.front().backend + ": " + join(texts, "; ") + ".");
  }
  std::ranges::move(backends_to_add(all, registry), std::back_inserter(part.sentences));
  return part;
}

struct Line {
  std::string label;
  const View* view;  ///< The view that first put a cell in this line.
  std::vector<Headline> cells{};
  std::vector<std::string> notes{};
};

bool fits_page(const Grid& grid) {
  const std::string text = to_text(grid);
  return std::ranges::all_of(text | std::views::split('\n'), [](const auto& line) {
    return width_of({line.begin(), line.end()}) <= page_width;
  });
}

/// Wide intervals take room. Columns that do not fit the page continue in a further table.
void add_within_page(Part table, Grid figures, std::vector<Part>& tables) {
  Grid rest{"", {figures.columns.front()}};
  for (; figures.columns.size() > 2 && !fits_page(figures); figures.columns.pop_back())
    rest.columns.insert(rest.columns.begin() + 1, figures.columns.back());
  table.figures = std::move(figures);
  tables.push_back(std::move(table));
  if (rest.columns.size() > 1 && tables.size() < most_tables)
    add_within_page({"Figures, continued"}, std::move(rest), tables);
}

void add_table(const std::vector<Line>& lines, std::vector<Part>& tables) {
  Grid grid{"", {{.left = true}}};
  std::vector<std::string> notes;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    grid.columns.front().cells.push_back(lines[index].label);
    for (const std::string& note : lines[index].notes) add_once(notes, note);
    for (const Headline& cell : lines[index].cells) {
      auto column = std::ranges::find(grid.columns, cell.heading, &Grid::Column::heading);
      if (column == grid.columns.end())
        column = grid.columns.insert(column, {.heading = cell.heading, .left = true});
      column->cells.resize(lines.size());
      column->cells[index] = cell.text;
    }
  }
  add_within_page({"Figures" + (notes.empty() ? "" : " (" + join(notes, "; ") + ")")},
                  std::move(grid), tables);
}

/// A table for each test. A test whose lines are an earlier test's adds its columns to that table.
std::vector<Part> figures_in(std::span<const Section> sections) {
  std::vector<Line> lines;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (const Section& section : sections) {
    const View& view = *section.view;
    if (!view.headlines) continue;
    for (Headline& cell : view.headlines(section.rows)) {
      const std::string label = section.subject + " on " + cell.series;
      const auto [place, is_new] =
          places.try_emplace({label, section.rows.front()->key.ranks}, lines.size());
      if (is_new) lines.push_back({label, &view});
      lines[place->second].cells.push_back(std::move(cell));
      for (const std::string& note : view.headline_notes)
        add_once(lines[place->second].notes, note);
    }
  }
  std::vector<Part> tables;
  for (const std::vector<Line>& own : grouped(lines, [](const Line& line) { return line.view; })) {
    if (tables.size() < most_tables) add_table(own, tables);
  }
  return tables;
}

Part answers_on(Answer::Topic topic, std::string heading, std::span<const Section> sections) {
  Part part{std::move(heading)};
  for (const Section& section : sections) {
    for (const Answer& answer : section.answers) {
      if (answer.topic == topic) part.sentences.push_back(section.title + ": " + answer.text);
    }
  }
  return part;
}

std::string heading_for_backends(const Results& results, const Registry& registry) {
  std::vector<std::string> references;
  std::vector<std::string> others;
  for (const BackendFamily& family : registry.families()) {
    for (const Context& context : results.contexts()) {
      for (const auto& [name, described] : context.backends) {
        if (family_of(name) != family.name) continue;
        add_once(family.is_reference ? references : others,
                 family.title.empty() ? family.name : family.title);
      }
    }
  }
  if (references.empty() || others.empty()) return "One back end over another";
  return join(references) + " against " + join(others);
}

/// Where the first bracket that is still open at `end` starts, or else `end`.
std::size_t before_open_bracket(std::string_view text, std::size_t end) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < std::min(end, text.size()); ++at) {
    if (text[at] == '(') open.push_back(at);
    if (text[at] == ')' && !open.empty()) open.pop_back();
  }
  return open.empty() ? end : open.front();
}

/// A warning's remedy follows the first "; " outside brackets.
std::string without_remedy(const std::string& warning) {
  std::size_t end = warning.find("; ");
  while (end != std::string::npos && before_open_bracket(warning, end) != end)
    end = warning.find("; ", end + 1);
  return warning.substr(0, end);
}

/// The first few warnings, without their remedies.
std::vector<std::string> warnings_in_brief(const Results& results) {
  constexpr std::size_t most_told = 3;
  std::vector<std::string> brief;
  const std::vector<Warning> warnings = warnings_of_traffic(results);
  for (const std::string& warning : warnings | std::views::take(most_told))
    brief.push_back(without_remedy(warning) + ".");
  if (warnings.size() > most_told)
    brief.push_back(counted(warnings.size() - most_told, "more warning") + ".");
  const auto spoiled = static_cast<std::size_t>(std::ranges::count_if(
      results.rows, [](const Row& row) { return facts::unsteady.holds(row.resolved); }));
  if (spoiled > 0)
    brief.push_back("an unsteady machine spoiled " + counted(spoiled, "row") + ", marked !.");
  return brief;
}

Part doubts_in(const Results& results, std::span<const Section> sections) {
  Part part = answers_on(Answer::doubts, "What looks wrong", sections);
  part.alarming = true;
  std::vector<std::string> first;
  for (const Section& section : sections) {
    for (const std::string& failure : failures_of(section))
      first.push_back(section.title + ": " + failure);
  }
  std::ranges::move(warnings_in_brief(results), std::back_inserter(first));
  part.sentences.insert(part.sentences.begin(), first.begin(), first.end());
  return part;
}

/// Truncates `text` to about `lines` lines, so that a long name or reason cannot crowd out the
/// rest.
std::string at_most_lines(std::string text, std::size_t lines) {
  std::size_t end = lines * (page_width - 15);
  if (text.size() <= end + 15) return text;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return std::string(trim(text.substr(0, before_open_bracket(text, end)))) + " ...";
}

std::size_t lines_in(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::size_t items_in(const Part& part) {
  return part.figures ? part.figures->lines() : part.sentences.size();
}

void keep_first(std::size_t count, Part& part) {
  if (count < items_in(part))
    part.heading += fmt::format(" ({} of {}; see the tables)", count, items_in(part));
  part.sentences.resize(std::min(count, part.sentences.size()));
  if (!part.figures) return;
  for (Grid::Column& column : part.figures->columns) column.cells.resize(count);
  std::erase_if(part.figures->columns, [](const Grid::Column& column) {
    return !column.heading.empty() && std::ranges::all_of(column.cells, &std::string::empty);
  });
}

/// Cuts `parts` down to `room` lines in all. The part with the fewest lines so far keeps its next
/// item, for as long as there is room.
void fit_into(std::size_t room, std::vector<Part>& parts) {
  struct Share {
    std::size_t lines = 0;
    std::size_t items = 0;
    bool is_full = false;
  };
  std::vector<Share> shares(parts.size());
  for (const Part& part : parts) room -= part.figures ? 2 : 1;
  while (!std::ranges::all_of(shares, &Share::is_full)) {
    const auto next = std::ranges::min_element(
        shares, {}, [](const Share& own) { return std::pair(own.is_full, own.lines); });
    Part& part = parts[static_cast<std::size_t>(next - shares.begin())];
    std::size_t lines = 1;
    if (next->items < part.sentences.size()) {
      std::string& sentence = part.sentences[next->items];
      sentence = at_most_lines(std::move(sentence), 4);
      lines = lines_in(paragraph(sentence, 2));
    }
    next->is_full = next->items == items_in(part) || lines > room;
    if (next->is_full) continue;
    room -= lines;
    next->lines += lines;
    ++next->items;
  }
  for (std::size_t index = 0; index < parts.size(); ++index)
    keep_first(shares[index].items, parts[index]);
}

}  // namespace

Summary summary_of(const Results& results, const Registry& registry,
                   std::span<const Section> sections) {
  Summary summary{at_most_lines(title_for(results), 2),
                  {paths_in(results, registry, sections)},
                  tally_of(results)};
  std::vector<Part>& parts = summary.parts;
  std::ranges::move(figures_in(sections), std::back_inserter(parts));
  parts.push_back(answers_on(Answer::backends, heading_for_backends(results, registry), sections));
  parts.push_back(answers_on(Answer::modes, "What nonblocking gains or costs", sections));
  parts.push_back(answers_on(Answer::findings, "Findings", sections));
  parts.push_back(doubts_in(results, sections));
  std::erase_if(parts, [](const Part& part) { return items_in(part) == 0; });
  fit_into(most_summary_lines - lines_in(paragraph(summary.title) + paragraph(summary.tally)),
           parts);
  return summary;
}

std::string to_text(const Summary& summary) {
  std::string text = paragraph(summary.title);
  for (const Part& part : summary.parts) {
    text += printable(part.heading) + ":\n";
    if (part.figures) text += to_text(*part.figures);
    for (const std::string& sentence : part.sentences) text += paragraph(sentence, 2);
  }
  return text + paragraph(summary.tally);
}

}  // namespace wirelap
