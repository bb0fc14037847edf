#include "present/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/measure/statistics.hpp>
#include <wirelap/text/units.hpp>

#include "results/precision.hpp"
#include "results/run_keys.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

const View& view_of(const Row& row, const Registry& registry) {
  static const View plain{.panels = {{"time in us", side_by_side("time")}},
                          .charts = {{Chart::curves, "time", "time"}}};
  const Test* test = registry.find_test(row.key.test);
  return test != nullptr && !test->view.panels.empty() ? test->view : plain;
}

std::string title_of(const Row& row, const View& view) {
  Fields params = row.key.params;
  // These differ between cases that stand side by side.
  params.erase(axes::wait.name);
  for (const std::string& name : view.series_params) params.erase(name);
  for (const std::string& name : view.line_params) params.erase(name);
  return row.key.test + (view.line_names_op ? "" : " " + row.key.op) +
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

std::vector<std::string> lines_of(const View& view, Rows rows) {
  std::vector<std::string> lines;
  for (const auto& same : grouped(rows, [&](const Row* row) { return line_of(view, *row); })) {
    lines.push_back(line_of(view, *same.front()));
  }
  return lines;
}

/// "window 64, 32, 16" for each noted key that the series has.
std::string choices_of(const View& view, Rows series) {
  std::vector<std::string> parts;
  std::vector<std::string> keys = view.noted;
  keys.emplace_back(axes::wait.name);
  for (const std::string& key : keys) {
    std::vector<std::string> values;
    for (const Row* row : series) {
      const std::string value = text_of(row->resolved, key);
      if (!value.empty() && values.size() < 100) add_once(values, value);
    }
    if (!values.empty()) parts.push_back(fmt::format("{}: {}", key, abridged(values)));
  }
  std::string text = join(parts, "; ");
  std::ranges::replace(text, '_', ' ');
  return text;
}

/// The rows' numbers under `key` in `resolved`, where they have one.
std::vector<double> resolved_numbers(const Results& results, const char* key) {
  std::vector<double> numbers;
  for (const Row& row : results.rows) {
    const auto found = row.resolved.find(key);
    if (found != row.resolved.end() && found->second.number() >= 0)
      numbers.push_back(found->second.number());
  }
  return numbers;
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
    return std::pair(title_of(*row, view_of(*row, registry)), row->key.ranks);
  };
  std::vector<Section> sections;
  for (const std::vector<const Row*>& rows : grouped(all, identity)) {
    const View& view = view_of(*rows.front(), registry);
    sections.push_back({title_of(*rows.front(), view), &view, rows,
                        detail::split_series(rows, view.series_params)});
  }
  return sections;
}

std::vector<std::string> notes_of(const Section& section) {
  std::vector<std::string> notes;
  const auto choices = [&](const auto& series) { return choices_of(*section.view, series.rows); };
  for (const auto& alike : grouped(section.series, choices)) {
    std::vector<std::string> names;
    for (const auto& series : alike) names.push_back(series.name);
    const std::string text = choices(alike.front());
    if (!text.empty()) notes.push_back(fmt::format("[{}] {}", join(names), text));
  }
  for (const auto& series : section.series) {
    const auto outcome = [](const Row* row) { return std::pair(row->status, row->reason); };
    for (const auto& alike : grouped(series.rows, outcome)) {
      const Row& row = *alike.front();
      if (row.status == Status::ok) continue;
      notes.push_back(fmt::format(
          "{} [{}; {}]: {}", row.status == Status::failed ? "FAILED" : "skipped",
          name_of_part(alike, series), abridged(lines_of(*section.view, alike)), row.reason));
    }
  }
  return notes;
}

std::vector<std::string> findings_of(const Section& section) {
  return section.view->findings ? section.view->findings(section.rows) : std::vector<std::string>{};
}

std::vector<std::string> warnings_of(const Results& results) {
  std::set<std::string_view> seen;
  std::vector<std::string> warnings;
  for (const Row& row : results.rows) {
    for (const std::string& warning : row.warnings) {
      if (!is_about_samples(warning) && seen.insert(warning).second) {
        warnings.push_back(warning);
      }
    }
  }
  for (const Context& context : results.contexts()) {
    const std::string unsteady = text_of(context.run, run_keys::unsteady);
    const std::string whose =
        results.merged_from.empty() ? "" : text_of(context.run, "label") + ": ";
    if (!unsteady.empty()) warnings.push_back(whose + unsteady);
  }
  return warnings;
}

std::vector<std::string> header_of(const Context& context) {
  const auto hosts = grouped(context.ranks, [](const Place& place) { return place.host; });
  const std::string label = text_of(context.run, "label");
  const std::string launches = text_of(context.run, run_keys::launches, "1");
  std::vector<std::string> lines{fmt::format(
      "wirelap {}{}: {} rank{} on {}; clock resolution {}, cost {}",
      text_of(context.run, "version"), label.empty() ? "" : ", " + label, context.ranks.size(),
      context.ranks.size() == 1 ? "" : "s",
      hosts.size() == 1 ? hosts.front().front().host : fmt::format("{} hosts", hosts.size()),
      format_seconds(context.clock.resolution), format_seconds(context.clock.cost))};
  if (launches != "1")
    lines.push_back("Figures are medians of " + launches +
                    " launches, with intervals between launches.");
  for (const auto& [name, fields] : context.backends) {
    std::vector<std::string> parts{text_of(context.libraries, family_of(name), "unknown library")};
    for (const char* key : {"provider", "domain", "transport", "one_sided"}) {
      const std::string value = text_of(fields, key, "unknown");
      std::string words = key;
      std::ranges::replace(words, '_', '-');
      if (value != "unknown") parts.push_back(fmt::format("{} {}", words, value));
    }
    lines.push_back(fmt::format("{}: {}", name, join(parts, "; ")));
  }
  return lines;
}

std::string drift_caveat(const Results& results) {
  constexpr double shortest_span = 10;
  const std::vector<double> spans = resolved_numbers(results, sampled_span);
  if (spans.empty() || std::round(median(spans)) >= shortest_span) return "";
  return fmt::format(
      "A row's samples span only {}, so its interval cannot see drift that is slower. For figures "
      "that repeat, lengthen the run to over {} s, for example with more sizes.",
      format_seconds(median(spans)), shortest_span);
}

std::string summary_of(const Results& results) {
  const auto count = [&](auto holds) { return std::ranges::count_if(results.rows, holds); };
  const auto with_status = [&](Status status) {
    return count([&](const Row& row) { return row.status == status; });
  };
  const auto sampled = count([](const Row& row) { return row.resolved.contains(precision_met); });
  const auto precise =
      count([](const Row& row) { return text_of(row.resolved, precision_met) == "true"; });
  const auto unchecked = count(&Row::is_unverified);
  const auto checked = count([](const Row& row) { return row.verified == true; });
  std::string text = fmt::format("{} rows: {} ok, {} skipped, {} failed.", results.rows.size(),
                                 with_status(Status::ok), with_status(Status::skipped),
                                 with_status(Status::failed));
  if (unchecked > 0) {
    text += " Data was not verified.";
  } else if (checked > 0 && with_status(Status::failed) == 0) {
    text += " All data verified.";
  }
  if (sampled > 0) text += fmt::format(" {} of {} met the precision.", precise, sampled);
  if (results.complete) return text;
  if (const auto passes = resolved_numbers(results, passes_taken); !passes.empty()) {
    const auto [fewest, most] = std::ranges::minmax(passes);
    text += fmt::format(" Passes per row: {}{}.",
                        fewest < most ? fmt::format("{} to ", fewest) : "", most);
  }
  return text + " INCOMPLETE: the run did not finish.";
}

double in_table_unit(double value, std::string_view unit) {
  if (unit == "s") return value * 1e6;
  return unit.ends_with("/s") ? value / 1e6 : value;
}

std::string table_unit(std::string_view unit) {
  if (unit == "s") return "us";
  if (unit == "B/s") return "MB/s";
  return unit == "1/s" ? "million/s" : "";
}

}  // namespace wirelap
