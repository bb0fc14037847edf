#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "present/figures.hpp"
#include "present/formats.hpp"
#include "results/run_keys.hpp"

namespace wirelap {
namespace {

using html::escaped;

constexpr std::string_view style = R"(
body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:1080px;margin:2em auto;padding:0 1em}
h1{font-size:1.7em;margin-bottom:.2em}h2{font-size:1.25em;margin-top:1.8em;border-bottom:1px solid #ccd}
h2,figcaption,caption{break-after:avoid}figure,tr{break-inside:avoid}
.sub,.note{color:#505a66;font-size:.9em;margin:.15em 0}
.findings,.warnings{padding:.6em 1em .6em 2em;border-left:5px solid #0072b2;background:#f0f6fb}
.warnings{border-color:#e69f00;background:#fdf6e7}
.figures{display:flex;flex-wrap:wrap;gap:.5em 2%}figure{margin:.5em 0;width:49%;overflow-x:auto}figure.wide{width:100%}
figcaption,caption{font-weight:600;font-size:.92em;text-align:left;margin-bottom:.3em}
svg text{font-size:11px;fill:#404a55}.rule{stroke:#e2e6ea}.legend{font-size:.82em;margin:0 0 0 11%}
.legend span{white-space:nowrap;margin-right:1em;display:inline-block}
table{border-collapse:collapse;font-size:.84em;font-variant-numeric:tabular-nums;margin:.9em 0}
td,th{padding:.12em .6em;text-align:right}td{white-space:nowrap}th{border-bottom:1px solid #99a}
tbody tr:nth-child(even){background:#f5f7f9}th[colspan]{text-align:center}.left{text-align:left}
.heat{margin:0}.heat td,.heat th{text-align:center;border:1px solid #fff;padding:.25em .4em}
.context td{text-align:left;white-space:normal;overflow-wrap:anywhere}.context td:first-child{white-space:nowrap}
.bad{font-weight:700;color:#b34700}pre{background:#f5f7f9;padding:.6em;white-space:pre-wrap;overflow-wrap:anywhere}
*{print-color-adjust:exact;-webkit-print-color-adjust:exact}
@media print{body{font-size:11px;margin:0;max-width:none}}@media screen and (max-width:700px){figure{width:100%}}
)";

std::string list_of(std::string_view kind, const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += "<li>" + escaped(item) + "</li>\n";
  return html.empty() ? "" : fmt::format("<ul class=\"{}\">\n{}</ul>\n", kind, html);
}

std::string table_of(const Grid& grid) {
  std::string html = "<table><caption>" + escaped(grid.caption) + "</caption><thead>";
  const auto groups =
      grouped(grid.columns, [](const Grid::Column& column) { return column.group; });
  if (groups.size() > 1) {
    html += "<tr>";
    for (const auto& group : groups)
      html += fmt::format("<th colspan=\"{}\">{}", group.size(), escaped(group.front().group));
  }
  html += "<tr>";
  for (const Grid::Column& column : grid.columns)
    html += (column.left ? "<th class=\"left\">" : "<th>") + escaped(column.heading);
  html += "</thead><tbody>\n";
  for (std::size_t line = 0; line < grid.columns.front().cells.size(); ++line) {
    html += "<tr>";
    for (const Grid::Column& column : grid.columns) {
      const std::string& cell = column.cells[line];
      const bool bad = cell == "FAILED" || cell == "slower" || cell.starts_with("miss");
      html += (bad           ? "<td class=\"left bad\">"
               : column.left ? "<td class=\"left\">"
                             : "<td>") +
              escaped(cell);
    }
    html += "\n";
  }
  return html + "</tbody></table>\n";
}

std::string context_of(const Context& context) {
  const std::string label = text_of(context.run, "label");
  std::string html = fmt::format(
      "<h2>Context{}</h2>\n<p class=\"note\">To reproduce it, under the same launcher and "
      "settings:</p><pre>{}</pre><table class=\"context\">",
      label.empty() ? "" : " of " + escaped(label), escaped(text_of(context.run, "command")));
  const auto line = [&](const std::string& name, const std::string& value) {
    html += fmt::format("<tr><td>{}<td>{}\n", escaped(name), escaped(value));
  };
  for (const Fields* fields : {&context.run, &context.libraries, &context.environment}) {
    for (const auto& [name, value] : *fields) {
      if (name != "command" && name != run_keys::unsteady && !value.text().empty())
        line(name, value.text());
    }
  }
  for (const auto& [name, fields] : context.backends) line(name, to_text(fields, "; "));
  std::vector<std::pair<std::size_t, const Place*>> ranks;
  for (const Place& place : context.ranks) ranks.emplace_back(ranks.size(), &place);
  for (const auto& host : grouped(ranks, [](const auto& rank) { return rank.second->host; })) {
    std::vector<std::string> places;
    for (const auto& [rank, place] : host)
      places.push_back(fmt::format("rank {} on CPU {}", rank, fmt::join(place->cpus, ",")));
    line(host.front().second->host, fmt::format("{}", fmt::join(places, "; ")));
  }
  return html + "</table>\n";
}

}  // namespace

std::string write_html(const Results& results, const Registry& registry,
                       const Assessment& assessment) {
  const std::vector<Section> sections = sections_of(results, registry);
  std::vector<std::string> findings = assessment.findings;
  findings.push_back(summary_of(results));
  std::vector<std::string> warnings =
      assessment.grids.empty() ? warnings_of(results) : assessment.warnings;
  std::string body;
  for (const Grid& grid : assessment.grids) body += table_of(grid);
  for (const auto& [heading, items] : assessment.lists) {
    if (!items.empty()) body += "<h2>" + escaped(heading) + "</h2>" + list_of("", items);
  }
  std::vector<Grid> all;
  for (const Section& section : sections) {
    body += "<section><h2>" + escaped(section.title) + "</h2><div class=\"figures\">" +
            html::figures_of(section) + "</div>\n";
    for (Grid& grid : grids_of(section)) body += table_of(all.emplace_back(std::move(grid)));
    for (const std::string& note : notes_of(section)) {
      body += "<p class=\"note\">" + escaped(note) + "</p>\n";
      if (note.starts_with("FAILED")) warnings.push_back(section.title + ": " + note);
    }
    for (const std::string& finding : findings_of(section))
      findings.push_back(section.title + ": " + finding);
    body += "</section>\n";
  }
  body += "<p class=\"note\">" + escaped(legend_for(all)) +
          " Bands in the curves are the intervals. " + escaped(drift_caveat(results)) + "</p>\n";
  std::string heading;
  for (const Context& context : results.contexts()) {
    for (const std::string& line : header_of(context))
      heading += "<p class=\"sub\">" + escaped(line) + "</p>\n";
    body += context_of(context);
  }
  const std::string label = text_of(results.context.run, "label");
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<meta name=\"viewport\" "
      "content=\"width=device-width\"><title>{0}</title><style>{1}</style></head>\n"
      "<body><h1>{0}</h1>\n{2}{3}{4}{5}</body></html>\n",
      escaped(assessment.title + (label.empty() ? "" : ": " + label)), style, heading,
      list_of("findings", findings), list_of("warnings", warnings), body);
}

}  // namespace wirelap
