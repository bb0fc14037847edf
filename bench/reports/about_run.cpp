#include "reports/about_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/results/statistics.hpp>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "job/distances.hpp"
#include "reports/formats.hpp"
#include "results/precision.hpp"
#include "results/run_keys.hpp"

namespace wirelap {
namespace {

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

/// As in "rank 0 on device 0 (...), with mlx5_0 (...); rank 1 on ...".
std::string first_devices(const Context& context, std::span<const DeviceFacts> by_rank) {
  constexpr std::size_t most = 2;
  std::vector<std::string> parts;
  for (std::size_t rank = 0; rank < std::min(most, by_rank.size()); ++rank) {
    parts.push_back(fmt::format("rank {} on {}", rank, to_text(by_rank[rank])));
    for (const auto& [backend, nics] : context.nics) {
      if (rank < nics.size()) parts.back() += ", with " + to_text(nics[rank]);
    }
  }
  if (by_rank.size() > most) parts.emplace_back("the results file has the others");
  return join(parts, "; ");
}

}  // namespace

std::string origin_of_log(const Context& context) {
  return fmt::format("{}, read from {}", text_of(context.run, imported::programs),
                     text_of(context.run, imported::files));
}

std::string job_of(const Context& context) {
  if (imported::is(context) && context.ranks.empty()) return "a job on unknown hosts";
  const std::size_t hosts = context.hosts();
  return fmt::format("{} on {}", counted(context.ranks.size(), "rank"),
                     hosts == 1 ? context.ranks.front().host : counted(hosts, "host"));
}

std::string to_the_minute(std::string date) {
  if (date.size() != 20 || date[10] != 'T' || !date.ends_with('Z')) return date;
  date[10] = ' ';
  return date.substr(0, 16) + " UTC";
}

std::string date_of(const Context& context) {
  return to_the_minute(text_of(context.run, "date", "an unknown date"));
}

Facts libraries_of(const Context& context) {
  Facts facts;
  for (const auto& [name, fields] : context.backends) {
    std::vector<std::string> parts{text_of(context.libraries, family_of(name), "unknown library")};
    for (const auto& [key, words] : {std::pair{"provider", "provider"},
                                     {"domain", "domain"},
                                     {"transport", "transport"},
                                     {"one_sided", "one-sided"},
                                     {"passed_over", "passed over"}}) {
      const std::string value = text_of(fields, key, "unknown");
      if (value != "unknown") parts.push_back(fmt::format("{} {}", words, value));
    }
    facts.emplace_back(name, join(parts, "; "));
  }
  return facts;
}

std::vector<std::string> header_of(const Context& context) {
  const std::string label = text_of(context.run, "label");
  const std::string launches = text_of(context.run, run_keys::launches, "1");
  std::vector<std::string> lines{
      fmt::format("wirelap {}{}: {}; clock resolution {}, cost {}", text_of(context.run, "version"),
                  label.empty() ? "" : ", " + label, job_of(context),
                  format_seconds(context.clock.resolution), format_seconds(context.clock.cost))};
  if (imported::is(context)) lines = {origin_of_log(context) + ": " + job_of(context)};
  if (context.run.contains(run_keys::self_launched)) {
    lines.push_back(fmt::format(
        "wirelap started these ranks itself{}.",
        context.hosts() == 1 ? ", on one host, so no figure is of a network between hosts" : ""));
  }
  if (launches != "1")
    lines.push_back("Figures are medians of " + launches +
                    " launches, with intervals between launches.");
  for (const auto& [name, text] : libraries_of(context))
    lines.push_back(fmt::format("{}: {}", name, text));
  for (const auto& [kind, by_rank] : context.devices) {
    if (std::ranges::any_of(by_rank, [](const DeviceFacts& own) { return own.index >= 0; }))
      lines.push_back(fmt::format("{}: {}", kind, first_devices(context, by_rank)));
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

std::string tally_of(const Results& results) {
  const auto count = [&](auto holds) { return std::ranges::count_if(results.rows, holds); };
  const auto with_status = [&](Status status) {
    return count([&](const Row& row) { return row.status == status; });
  };
  const auto sampled = count([](const Row& row) { return row.resolved.contains(precision_met); });
  const auto precise =
      count([](const Row& row) { return text_of(row.resolved, precision_met) == "true"; });
  const auto unchecked = count(&Row::is_unverified);
  const auto checked = count([](const Row& row) { return row.verified == true; });
  // Scripts look for "rows: ", so even one has it.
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
  if (imported::is(results.context)) return text + " INCOMPLETE: the log is cut short or damaged.";
  return text + " INCOMPLETE: the run did not finish.";
}

}  // namespace wirelap
