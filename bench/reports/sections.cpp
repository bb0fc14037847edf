#include "reports/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "files/in_parallel.hpp"
#include "plan/row_series.hpp"
#include "reports/assessment.hpp"
#include "results/imported.hpp"
#include "verdicts/cases.hpp"

namespace wirelap {
namespace {

const View& plain_view() {
  static const View plain{
      .panels = {{"time in us", side_by_side("time")}},
      .charts = {{Chart::curves, "time", "time"}, {Chart::curves, "bandwidth", "bandwidth"}}};
  return plain;
}

const View& view_of(const Test* test) {
  return test != nullptr && !test->view.panels.empty() ? test->view : plain_view();
}

/// A section's title without its test, as in " put (window=8)".
std::string subject_of(const Row& row, const View& view) {
  Fields params = row.key.params;
  // The params erased here differ between cases that stand side by side in one section.
  params.erase(axes::wait.name);
  for (const std::string& name : view.series_params) params.erase(name);
  for (const std::string& name : view.line_params) params.erase(name);
  return (view.line_names_op ? "" : " " + row.key.op) +
         (params.empty() ? "" : " (" + to_text(params, ", ") + ")");
}

/// The series' name, and its mode where only one of its modes is among `rows`.
std::string name_of_part(Rows rows, const detail::RowSeries& series) {
  const Mode mode = rows.front()->key.mode;
  const auto differs = [&](const Row* row) { return row->key.mode != mode; };
  const bool one_mode =
      std::ranges::none_of(rows, differs) && std::ranges::any_of(series.rows, differs);
  return series.name + (one_mode ? fmt::format(" {}", name_of(mode)) : "");
}

/// The labels of the table lines that hold `rows`. Many adjacent ones become a range: "1 to 64".
std::string lines_of(const View& view, Rows rows, const detail::RowSeries& series) {
  const auto label = [&](const Row* row) { return line_of(view, *row); };
  const std::set<const Row*> wanted(rows.begin(), rows.end());
  std::vector<std::vector<std::string>> stretches(1);
  for (const auto& line : grouped(series.rows, label)) {
    if (std::ranges::any_of(line, [&](const Row* row) { return wanted.contains(row); })) {
      stretches.back().push_back(label(line.front()));
    } else if (!stretches.back().empty()) {
      stretches.emplace_back();
    }
  }
  if (stretches.back().empty()) stretches.pop_back();
  constexpr std::size_t most_told = 12;
  std::vector<std::string> texts;
  for (const auto& stretch : stretches | std::views::take(most_told))
    texts.push_back(abridged(stretch));
  return join(texts) + (stretches.size() > most_told ? " and more" : "");
}

/// Returns "MARK [SERIES; LINES]: REASON" for each series and each reason that `reason_of` finds.
std::vector<std::string> reasons_of(const Section& section, const char* mark,
                                    std::optional<std::string> (*reason_of)(const Row&)) {
  std::vector<std::string> notes;
  for (const auto& series : section.series) {
    for (const auto& alike :
         grouped(series.rows, [&](const Row* row) { return reason_of(*row); })) {
      const std::optional<std::string> reason = reason_of(*alike.front());
      if (!reason) continue;
      notes.push_back(fmt::format("{} [{}; {}]: {}", mark, name_of_part(alike, series),
                                  lines_of(*section.view, alike, series), *reason));
    }
  }
  return notes;
}

/// Lists the series' values of each noted fact, as in "window: 64, 32, 16", and then its paths.
std::string choices_of(const Section& section, const detail::RowSeries& series) {
  std::vector<std::string> parts;
  std::vector<AnyFact> noted = section.view->noted;
  noted.insert(noted.end(), {facts::wait, facts::device_path, facts::source, facts::source_method,
                             facts::assumed, facts::slowest_team, facts::modes});
  for (const AnyFact& fact : noted) {
    std::vector<std::string> values;
    for (const Row* row : series.rows) {
      const std::string value = text_of(row->resolved, fact.name);
      if (!value.empty() && values.size() < 100) add_once(values, value);
    }
    std::string name(fact.name);
    std::ranges::replace(name, '_', ' ');
    if (!values.empty()) parts.push_back(fmt::format("{}: {}", name, abridged(values)));
  }
  for (const Path& path : section.paths) {
    if (path.backend == series.rows.front()->key.backend) add_once(parts, path.text);
  }
  return join(parts, "; ");
}

std::vector<Answer> answers_of(const View& view, Rows rows, const Paths& paths) {
  std::vector<Answer> answers;
  // Answers rely on wirelap's own method and intervals, so an imported log gets none.
  if (std::ranges::any_of(rows, [](const Row* row) { return imported::is(*row); })) return answers;
  if (view.findings) {
    for (std::string& text : view.findings(rows))
      answers.push_back({Answer::findings, std::move(text)});
  }
  if (view.answers) std::ranges::move(view.answers(rows), std::back_inserter(answers));
  for (Answer& answer : answers) {
    if (!answer.compared.empty()) answer.text += " " + paths.likeness(answer, rows);
  }
  return answers;
}

}  // namespace

std::vector<detail::RowSeries> Section::series_where(
    const std::function<bool(const Row&)>& takes) const {
  std::vector<detail::RowSeries> taken = series;
  for (detail::RowSeries& own : taken)
    std::erase_if(own.rows, [&](const Row* row) { return takes && !takes(*row); });
  std::erase_if(taken, [](const detail::RowSeries& own) { return own.rows.empty(); });
  return taken;
}

std::vector<Panel> Section::panels() const {
  std::vector<Panel> all = view->panels;
  if (view != &plain_view()) return all;
  std::map<std::string, std::string> units;
  for (const Row* row : rows) {
    for (const auto& [name, metric] : row->metrics) units.emplace(name, table_unit(metric.unit));
  }
  for (const auto& [name, unit] : units) {
    if (name == "time" || name == "rank_mean_time" || name.starts_with("vs_")) continue;
    all.push_back({name + (unit.empty() ? "" : " in " + unit), in_both_modes(name)});
  }
  return all;
}

std::vector<detail::RowSeries> split_modes(const std::vector<detail::RowSeries>& series) {
  std::vector<detail::RowSeries> all;
  for (const detail::RowSeries& own : series) {
    for (const auto& rows : grouped(own.rows, [](const Row* row) { return row->key.mode; }))
      all.push_back({fmt::format("{} {}", own.name, name_of(rows.front()->key.mode)), rows});
  }
  return all;
}

std::string line_of(const View& view, const Row& row) {
  if (view.line) return view.line(row);
  return row.key.bytes ? format_size(*row.key.bytes) : "-";
}

std::vector<Section> sections_of(const Results& results, const Registry& registry) {
  std::vector<const Row*> all;
  all.reserve(results.rows.size());
  for (const Row& row : results.rows) all.push_back(&row);
  const auto identity = [&](const Row* row) {
    return std::tuple(row->key.test, subject_of(*row, view_of(registry.find_test(row->key.test))),
                      row->key.ranks);
  };
  const Paths paths(results, registry);
  const auto groups = grouped(all, identity);
  const bool ranks_differ = std::ranges::any_of(
      all, [&](const Row* row) { return row->key.ranks != all.front()->key.ranks; });
  const auto are_few = [](std::optional<std::uint64_t> launches) {
    return launches > 1U && launches < firm_launches;
  };
  const bool of_few = std::ranges::any_of(results.contexts(), [&](const Context& context) {
    return are_few(facts::run::launches.find(context.run));
  });
  std::vector<Section> sections(groups.size());
  in_parallel(groups.size(), all.size(), [&](std::size_t index) {
    const std::vector<const Row*>& rows = groups[index];
    const Row& first = *rows.front();
    const Test* test = registry.find_test(first.key.test);
    const View& view = view_of(test);
    const bool names_ranks = ranks_differ && first.key.ranks > 0;
    const std::string subject =
        subject_of(first, view) + (names_ranks ? fmt::format(", {} ranks", first.key.ranks) : "");
    sections[index] = {.title = first.key.test + subject,
                       .subject = view.line_names_op ? first.key.test + subject : subject.substr(1),
                       .explanation = test != nullptr ? test->summary : "",
                       .view = &view,
                       .rows = rows,
                       .series = detail::split_series(rows, view.series_params),
                       .paths = paths.taken_by(rows),
                       .answers = answers_of(view, rows, paths),
                       .has_ranges = of_few || std::ranges::any_of(rows, [&](const Row* row) {
                                       return are_few(facts::launches.find(row->resolved));
                                     })};
  });
  return sections;
}

std::vector<std::string> failures_of(const Section& section) {
  return reasons_of(section, "FAILED", [](const Row& row) {
    return row.status == Status::failed ? std::optional<std::string>(row.reason) : std::nullopt;
  });
}

std::vector<std::string> notes_of(const Section& section) {
  std::vector<std::string> notes;
  NamedTexts choices;
  for (const auto& series : section.series)
    choices.emplace_back(series.name, choices_of(section, series));
  for (const NamedTexts& alike : grouped(choices, [](const auto& own) { return own.second; })) {
    std::vector<std::string> names;
    for (const auto& own : alike) names.push_back(own.first);
    if (!alike.front().second.empty())
      notes.push_back(fmt::format("[{}] {}", join(names), alike.front().second));
  }
  const auto add = [&](std::vector<std::string> more) {
    std::ranges::move(more, std::back_inserter(notes));
  };
  add(failures_of(section));
  add(reasons_of(section, "skipped", [](const Row& row) {
    return row.status == Status::skipped ? std::optional<std::string>(row.reason) : std::nullopt;
  }));
  add(reasons_of(section, "n/m", [](const Row& row) {
    return row.status == Status::ok ? facts::not_measurable.find(row.resolved) : std::nullopt;
  }));
  return notes;
}

double in_table_unit(double value, std::string_view unit) {
  if (unit == "s") return value * 1e6;
  if (unit == "s/B") return value * 1e9;
  return unit == "B" || unit.ends_with("/s") ? value / 1e6 : value;
}

std::string table_unit(std::string_view unit) {
  if (unit == "s") return "us";
  if (unit == "s/B") return "ns/B";
  if (unit == "B") return "MB";
  if (unit == "B/s") return "MB/s";
  return unit == "1/s" ? "million/s" : "";
}

}  // namespace wirelap
