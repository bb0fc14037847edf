#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "present/figures.hpp"
#include "present/formats.hpp"
#include "present/html.hpp"
#include "results/repeat.hpp"
#include "results/run_keys.hpp"
#include "text/escape.hpp"

namespace wirelap {
namespace {

std::string context_of(const Context& context) {
  const std::string label = text_of(context.run, "label");
  const auto commands = with_launcher_note({repetition_of(context, "again").command});
  std::string html = html::element("h2", "", "Context" + (label.empty() ? "" : " of " + label)) +
                     html::element("p", "note", "To reproduce it:") + html::commands_of(commands) +
                     "<table class=\"context\">";
  const auto line = [&](const std::string& name, const std::string& value) {
    html += fmt::format("<tr><td>{}<td>{}\n", escaped(name), escaped(value));
  };
  for (const Fields* fields : {&context.run, &context.libraries, &context.environment}) {
    for (const auto& [name, value] : *fields) {
      if (name != run_keys::unsteady && !value.text().empty()) line(name, value.text());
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
                       std::vector<std::string> warnings) {
  const std::vector<Section> sections = sections_of(results, registry);
  std::vector<std::string> findings{summary_of(results)};
  std::ranges::move(warnings_of(results), std::back_inserter(warnings));
  std::string body;
  std::vector<Grid> all;
  for (const Section& section : sections) {
    body += "<section><h2>" + escaped(section.title) + "</h2><div class=\"figures\">" +
            html::figures_of(section) + "</div>\n";
    for (Grid& grid : grids_of(section)) body += html::table_of(all.emplace_back(std::move(grid)));
    for (const std::string& note : notes_of(section)) {
      body += html::element("p", "note", note);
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
    for (const std::string& line : header_of(context)) heading += html::element("p", "sub", line);
    body += context_of(context);
  }
  const std::string label = text_of(results.context.run, "label");
  const std::string title = "wirelap results" + (label.empty() ? "" : ": " + label);
  return html::page(title, html::element("h1", "", title) + heading +
                               html::list_of("findings", findings) +
                               html::list_of("warnings", warnings) + body);
}

}  // namespace wirelap
