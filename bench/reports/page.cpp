#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "files/in_parallel.hpp"
#include "files/repeat.hpp"
#include "job/distances.hpp"
#include "reports/about_run.hpp"
#include "reports/figures.hpp"
#include "reports/formats.hpp"
#include "reports/html.hpp"
#include "reports/summary.hpp"
#include "results/imported.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

/// Tables and lists with more lines than this start folded.
constexpr std::size_t most_lines_shown = 12;

/// A table of when and where a run was made.
std::string system_of(const Context& context, bool is_one_of_several) {
  std::vector<std::string> system{job_of(context)};
  for (const auto& fact : {facts::run::processor, facts::run::system, facts::run::kernel_release}) {
    if (const std::string text = fact.text(context.run, "unknown"); text != "unknown")
      system.push_back(text);
  }
  NamedTexts about{{"Date", date_of(context)}, {"System", join(system, "; ")}};
  if (is_one_of_several) about.insert(about.begin(), {"Run", facts::run::label.text(context.run)});
  std::ranges::move(libraries_of(context), std::back_inserter(about));
  about.push_back(imported::is(context)
                      ? NamedTexts::value_type{"Log", origin_of_log(context)}
                      : NamedTexts::value_type{"wirelap", facts::run::version.text(context.run)});
  if (const std::uint64_t launches = facts::run::launches.find(context.run).value_or(1);
      launches != 1)
    about.emplace_back("Figures", "medians of " + std::to_string(launches) +
                                      " launches, with intervals between launches");
  return html::table_of(about, "facts");
}

std::string html_of_summary(const Summary& summary) {
  std::string html = "<section class=\"summary\">" + html::element("h2", "", summary.title);
  for (const Summary::Part& part : summary.parts) {
    html += html::element("h3", "", part.heading) +
            (part.figures ? html::table_of(*part.figures)
                          : html::list_of(part.alarming ? "warnings" : "", part.sentences));
  }
  return html + html::element("p", "", summary.tally) + "</section>\n";
}

/// The section's HTML, without its heading.
std::string html_of_section(const Section& section, Rows switches) {
  std::vector<std::string> answers;
  std::vector<std::string> details;
  for (const Answer& answer : section.answers)
    (answer.topic == Answer::details ? details : answers).push_back(answer.text);
  std::string html;
  if (!section.explanation.empty()) html += html::element("p", "sub", section.explanation + ".");
  html += html::list_of("findings", answers) +
          html::folded_beyond(most_lines_shown, details.size(), "In words, size by size",
                              html::list_of("", details)) +
          "<div class=\"figures\">" + html::figures_of(section, switches) + "</div>\n";
  for (const Grid& grid : grids_of(section)) {
    html += html::folded_beyond(
        most_lines_shown, grid.lines(), "Table: " + grid.caption,
        html::table_of(grid) + html::element("p", "note key", join(key_to(grid), " ")));
  }
  for (const std::string& note : notes_of(section)) html += html::element("p", "note", note);
  return html;
}

std::string context_of(const Context& context, html::Contents& contents) {
  NamedTexts about;
  for (const Fields* fields : {&context.run, &context.libraries, &context.environment}) {
    for (const auto& [name, value] : *fields) {
      if (name != facts::run::unsteady.name && !value.text().empty())
        about.emplace_back(name, value.text());
    }
  }
  for (const auto& [name, fields] : context.backends)
    about.emplace_back(name, to_text(fields, "; "));
  if (!imported::is(context))
    about.emplace_back(
        "clock", fmt::format("resolution {}, cost {}", format_seconds(context.clock.resolution),
                             format_seconds(context.clock.cost)));
  std::vector<std::pair<std::size_t, const Place*>> ranks;
  for (const Place& place : context.ranks) ranks.emplace_back(ranks.size(), &place);
  for (const auto& host : grouped(ranks, [](const auto& rank) { return rank.second->host; })) {
    std::vector<std::string> places;
    for (const auto& [rank, place] : host) {
      places.push_back(fmt::format("rank {}{}{}", rank, place->cpus.empty() ? "" : " on CPU ",
                                   fmt::join(place->cpus, ",")));
      for (const auto& [kind, devices] : context.devices) {
        if (rank < devices.size())
          places.back() += fmt::format(", {} {}", kind, to_text(devices[rank]));
      }
      for (const auto& [backend, nics] : context.nics) {
        if (rank < nics.size())
          places.back() += fmt::format(", {} on {}", backend, to_text(nics[rank]));
      }
    }
    about.emplace_back(host.front().second->host, join(places, "; "));
  }
  const std::string label = facts::run::label.text(context.run);
  return contents.heading("h2", "Context" + (label.empty() ? "" : " of " + label)) +
         (imported::is(context) ? ""
                                : html::element("p", "note", "To reproduce it:") +
                                      html::commands_of(with_launcher_note(
                                          {repetition_of(context, "again").command}))) +
         html::folded_beyond(most_lines_shown, about.size(),
                             "The build, the hosts and the settings", html::table_of(about, ""));
}

}  // namespace

std::string write_html(const Results& results, const Registry& registry,
                       std::vector<std::string> warnings) {
  const std::vector<Section> sections = sections_of(results, registry);
  std::vector<const Row*> switches;
  for (const Section& section : sections) {
    if (!section.view->is_switch) continue;
    std::ranges::copy_if(section.rows, std::back_inserter(switches), [&](const Row* row) {
      return row->status == Status::ok && section.view->is_switch(*row);
    });
  }
  html::Contents contents;
  std::string body;
  std::ranges::move(texts_of(warnings_of(results)), std::back_inserter(warnings));
  if (std::string caveat = drift_caveat(results); !caveat.empty())
    warnings.push_back(std::move(caveat));
  std::vector<std::string> parts(sections.size());
  in_parallel(sections.size(), results.rows.size(), [&](std::size_t index) {
    parts[index] = html_of_section(sections[index], switches);
  });
  for (std::size_t index = 0; const Section& section : sections)
    body += "<section>" + contents.heading("h2", section.title) + parts[index++] + "</section>\n";
  std::string systems;
  for (const Context& context : results.contexts()) {
    systems += system_of(context, !results.merged_from.empty());
    body += context_of(context, contents);
  }
  const std::string label = facts::run::label.text(results.context.run);
  const std::string title = "wirelap results" + (label.empty() ? "" : ": " + label);
  return html::page(title, html::element("h1", "", title) + systems +
                               html_of_summary(summary_of(results, registry, sections)) +
                               (warnings.empty() ? "" : html::element("h2", "", "Warnings")) +
                               html::list_of("warnings", warnings) + contents.list() + body);
}

}  // namespace wirelap
