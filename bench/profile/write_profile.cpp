// A profile as text, and as a page.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <wirelap/text/units.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "profile/profile.hpp"
#include "reports/heat_maps.hpp"
#include "reports/html.hpp"
#include "reports/text_grid.hpp"

namespace wirelap {
namespace {

using Rank = Profile::Rank;
using Total = Profile::Total;
using Texts = std::vector<std::string>;

constexpr std::size_t most_lines = 12;
/// The sizes that matter are the fewest that take this share of the time in communication.
constexpr double share_that_matters = 0.8;
constexpr std::size_t most_that_matter = 6;

std::string percent_text(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

/// The entries of `totals`, the longest first.
template <class Key>
std::vector<std::pair<Key, Total>> by_time(const std::map<Key, Total>& totals) {
  std::vector<std::pair<Key, Total>> entries(totals.begin(), totals.end());
  std::ranges::stable_sort(entries, std::greater(),
                           [](const auto& entry) { return entry.second.seconds; });
  return entries;
}

/// `label` gives the first cell of a line. The shortest entries share the last line.
template <class Key>
Grid grid_of(const Profile& profile, std::string caption, const Texts& headings,
             const std::map<Key, Total>& totals, auto label) {
  Grid grid = Grid::with_headings(std::move(caption), headings);
  grid.columns.back().left = false;
  const auto add = [&](const std::string& name, const Total& total) {
    grid.add_line({name, std::to_string(total.count),
                   total.bytes > 0 ? format_memory(static_cast<double>(total.bytes)) : "",
                   format_seconds(total.seconds / profile.trace.ranks),
                   percent_text(total.seconds, profile.sum_of(&Rank::length))});
  };
  Total rest;
  for (const auto& [key, total] : by_time(totals)) {
    if (grid.lines() + 1 < most_lines || totals.size() == most_lines) {
      add(label(key), total);
    } else {
      rest = {rest.count + total.count, rest.bytes + total.bytes, rest.seconds + total.seconds};
    }
  }
  if (totals.size() > most_lines)
    add(fmt::format("{} others", totals.size() + 1 - most_lines), rest);
  return grid;
}

std::string size_label(const Profile::SizeClass& size) {
  const auto& [operation, top] = size;
  if (operation == "barrier") return operation;
  return top <= 2 ? fmt::format("{} of {}", operation, top)
                  : fmt::format("{} over {}, up to {}", operation, format_size(top / 2),
                                format_size(top));
}

std::vector<Grid> grids_of(const Profile& profile) {
  return {grid_of(profile, "By call", {"call", "calls", "bytes", "time a rank", "of the run"},
                  profile.by_call, std::identity()),
          grid_of(profile, "By size, in bytes of a message or of a collective's block",
                  {"operation", "count", "bytes", "time a rank", "of the run"}, profile.by_size,
                  size_label)};
}

/// The bytes from each block of ranks to each other. A job of up to `most` ranks has one in each.
struct PairMatrix {
  PairMatrix(const Profile& profile, int most) {
    const int ranks = profile.trace.ranks;
    const int each = (ranks + most - 1) / most;
    for (int first = 0; first < ranks; first += each) {
      const int last = std::min(first + each, ranks) - 1;
      names.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    bytes.assign(names.size(), std::vector<double>(names.size()));
    for (const auto& [pair, total] : profile.by_pair)
      bytes[static_cast<std::size_t>(pair.first / each)]
           [static_cast<std::size_t>(pair.second / each)] += static_cast<double>(total.bytes);
  }

  static constexpr const char* caption =
      "Messages and all-to-alls from each rank on the left to each rank above";
  Texts names;
  std::vector<std::vector<double>> bytes;
};

Grid traffic_grid(const Profile& profile) {
  const PairMatrix traffic(profile, 8);
  Texts headings = traffic.names;
  headings.insert(headings.begin(), "");
  Grid grid = Grid::with_headings(PairMatrix::caption, headings);
  grid.columns.back().left = false;
  for (std::size_t from = 0; from < traffic.names.size(); ++from) {
    Texts cells{traffic.names[from]};
    for (const double bytes : traffic.bytes[from])
      cells.push_back(bytes > 0 ? format_memory(bytes) : "-");
    grid.add_line(cells);
  }
  return grid;
}

std::string title_of(const Profile& profile) {
  const std::string& program = profile.trace.program;
  return fmt::format("Profile of {}: {}, {}",
                     program.empty() ? profile.trace.path.string() : program,
                     counted(profile.ranks.size(), "rank"),
                     format_seconds(std::ranges::max(profile.ranks, {}, &Rank::length).length));
}

std::string imbalance_of(const Profile& profile) {
  const auto [least, most] = std::ranges::minmax_element(profile.ranks, {}, &Rank::work);
  const double mean =
      (profile.sum_of(&Rank::length) - profile.sum_of(&Rank::communication)) / profile.trace.ranks;
  return fmt::format(
      "Imbalance: rank {} works for {}, and rank {} for {}. The busiest is {} over the mean, so "
      "the "
      "average rank waits {} of the run, on any fabric.",
      most - profile.ranks.begin(), format_seconds(most->work()), least - profile.ranks.begin(),
      format_seconds(least->work()), percent_text(most->work() - mean, mean),
      percent_text(most->work() - mean, most->length));
}

Texts findings_of(const Profile& profile) {
  Texts findings{fmt::format(
      "Communication takes {} of the time.",
      percent_text(profile.sum_of(&Rank::communication), profile.sum_of(&Rank::length)))};
  if (profile.ranks.size() > 1) findings.push_back(imbalance_of(profile));
  findings.push_back(fmt::format("The trace's id is {}.", profile.trace.id));
  return findings;
}

Texts warnings_of(const Profile& profile) {
  Texts warnings;
  for (const auto& [why, ranks] : profile.cut_ranks) {
    warnings.push_back(fmt::format(
        "The trace is cut on {}, from rank {} on, since {}. This is a profile of what came before.",
        counted(ranks.size(), "rank"), ranks.front(), why));
  }
  if (!profile.uncovered_calls.empty()) {
    warnings.push_back(
        fmt::format("A replay cannot make these calls, which take {} of the time: {}.",
                    percent_text(profile.sum_of(&Rank::uncovered), profile.sum_of(&Rank::length)),
                    detail::list_of_calls(profile.uncovered_calls)));
  }
  if (!profile.on_other_threads.empty())
    warnings.push_back("The calls of other threads are only counted: " +
                       detail::list_of_calls(profile.on_other_threads) + ".");
  return warnings;
}

/// The mean size of a class. A reduction's must hold whole doubles.
std::uint64_t typical_size(const std::string& operation, const Total& total) {
  const std::uint64_t mean = total.blocks / std::max<std::uint64_t>(1, total.count);
  const bool reduces = operation == "scan" || operation.find("reduce") != std::string::npos;
  return reduces ? (mean + 7) / 8 * 8 : mean;
}

Texts commands_of(const Profile& profile) {
  if (profile.ranks.size() < 2) return {};
  std::map<std::string, std::set<std::uint64_t>> sizes;
  Texts operations;
  double left = 0;
  for (const auto& [size, total] : profile.by_size) left += share_that_matters * total.seconds;
  for (std::size_t taken = 0; const auto& [size, total] : by_time(profile.by_size)) {
    if (left <= 0 || ++taken > most_that_matter) break;
    left -= total.seconds;
    add_once(operations, size.first);
    sizes[size.first].insert(typical_size(size.first, total));
  }
  const std::string start = fmt::format("mpirun -n {} wirelap run ", profile.trace.ranks);
  Texts lines;
  if (profile.cut_ranks.empty())
    lines.push_back(start + "replay --calls recorded,overlapped " +
                    shell_word("--trace=" + profile.trace.path.string()));
  for (const std::string& operation : operations) {
    Texts listed;
    for (const std::uint64_t bytes : sizes[operation]) listed.push_back(format_size(bytes));
    lines.push_back(fmt::format("{}{} --op {}{}", start,
                                operation == "send" ? "latency flood" : "latency", operation,
                                operation == "barrier" ? "" : " --sizes " + join(listed, ",")));
  }
  return lines;
}

constexpr const char* before_commands =
    "To try it on a fabric, and to measure the sizes that matter";

}  // namespace

std::string write_table(const Profile& profile) {
  std::string text = paragraph(title_of(profile));
  for (const std::string& finding : findings_of(profile)) text += paragraph(finding, 2);
  for (const std::string& warning : warnings_of(profile))
    text += paragraph("Warning: " + warning, 2);
  std::vector<Grid> grids = grids_of(profile);
  if (!profile.by_pair.empty()) grids.push_back(traffic_grid(profile));
  for (const Grid& grid : grids) {
    if (grid.lines() > 0) text += "\n" + paragraph(grid.caption) + to_text(grid);
  }
  const Texts commands = commands_of(profile);
  if (!commands.empty()) text += fmt::format("\n{}:\n", before_commands);
  for (const std::string& command : commands) text += "  " + printable(command) + "\n";
  return text;
}

std::string write_html(const Profile& profile) {
  std::string body = html::element("h1", "", title_of(profile)) +
                     html::list_of("findings", findings_of(profile)) +
                     html::list_of("warnings", warnings_of(profile));
  for (Grid grid : grids_of(profile)) {
    const std::string heading = std::exchange(grid.caption, "");
    if (grid.lines() > 0) body += html::element("h2", "", heading) + html::table_of(grid);
  }
  const PairMatrix traffic(profile, 32);
  html::HeatMaps pairs("", true);
  for (std::size_t from = 0; from < traffic.names.size() && !profile.by_pair.empty(); ++from) {
    for (std::size_t to = 0; to < traffic.names.size(); ++to)
      pairs.add(PairMatrix::caption, traffic.names[from], traffic.names[to],
                {.unit = "B", .value = traffic.bytes[from][to]});
  }
  if (!profile.by_pair.empty()) body += html::element("h2", "", "Who talks to whom") + pairs.draw();
  html::HeatMaps shares("ranks", false);
  const std::size_t each = (profile.ranks.size() + 31) / 32;
  for (std::size_t block = 0; block < traffic.names.size(); ++block) {
    Rank all;
    for (const Rank& rank :
         std::span(profile.ranks)
             .subspan(block * each, std::min(each, profile.ranks.size() - block * each)))
      all = {all.length + rank.length, all.communication + rank.communication};
    shares.add("The time in communication, which is least on the busiest rank", "",
               traffic.names[block],
               {.value = all.length > 0 ? all.communication / all.length : 0});
  }
  body += html::element("h2", "", "Imbalance") + shares.draw();
  if (const Texts commands = commands_of(profile); !commands.empty())
    body += html::element("h2", "", before_commands) + html::commands_of(commands);
  return html::page(title_of(profile), body);
}

}  // namespace wirelap
