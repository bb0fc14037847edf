// Finds launches that have the same figures, whatever else their files say.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "files/launches.hpp"

namespace wirelap {
namespace {

/// The digits of `figure` after the first two, which a steady machine repeats anyway.
std::size_t chance_digits(double figure) {
  std::string digits = fmt::format("{:.8e}", std::abs(figure));
  digits = digits.substr(0, digits.find('e'));
  const std::size_t length = digits.find_last_not_of("0.") + 1;  // With the decimal point.
  return length > 3 ? length - 3 : 0;
}

/// The figures that one program gave in one launch.
struct RunFigures {
  void add(const Row& row) {
    std::string text = fmt::format("{} {}", row.key.text_with_ranks(), fmt::join(row.samples, " "));
    // A figure that was worked out from a printed one has more digits, and tells no more.
    std::optional<std::size_t> fewest;
    for (const auto& [name, metric] : row.metrics) {
      if (!metric.value) continue;
      text += fmt::format(" {} {}", *metric.value, metric.mean.value_or(0));
      fewest = std::min(fewest.value_or(SIZE_MAX), chance_digits(*metric.value));
    }
    digits += fewest.value_or(0);
    for (const double sample : row.samples) digits += chance_digits(sample);
    hash += std::hash<std::string>()(text);
  }

  std::size_t hash = 0;  ///< The same for any order of the rows.
  std::size_t digits = 0;
};

/// Two short runs of OSU may well print the same two decimals.
bool is_surely_copy(const RunFigures& figures, const Fields& one, const Fields& other) {
  constexpr std::size_t beyond_chance = 12;
  // A campaign has seen each of its rounds run.
  if (facts::run::launch_number.find(one) != facts::run::launch_number.find(other)) return false;
  return figures.digits >= beyond_chance ||
         (facts::run::date.is_in(one) &&
          facts::run::date.text(one) == facts::run::date.text(other));
}

}  // namespace

void find_copies(Launches& launches) {
  std::vector<Results> runs = std::exchange(launches.runs, {});
  const std::vector<std::filesystem::path> files = std::exchange(launches.files, {});
  std::map<std::size_t, std::vector<std::size_t>> earlier;  // The kept runs that have a hash.
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Results& run = runs[index];
    std::map<std::string, RunFigures> by_source;
    for (const Row& row : run.rows) {
      if (row.status == Status::ok) by_source[facts::source.text(row.resolved)].add(row);
    }
    for (const auto& entry : by_source) {
      std::vector<std::size_t>& alike = earlier[entry.second.hash];
      const auto original = std::ranges::find_if(alike, [&](std::size_t kept) {
        return is_surely_copy(entry.second, launches.runs[kept].context.run, run.context.run);
      });
      if (original == alike.end()) {
        if (!alike.empty()) launches.repeats.emplace(launches.runs.size(), entry.first);
        alike.push_back(launches.runs.size());
        continue;
      }
      launches.damage.push_back(
          {Damage::copied_launch,
           entry.first.empty()
               ? fmt::format("'{}' is a copy of '{}'; remove it", files[index].string(),
                             launches.files[*original].string())
               : fmt::format("a run of {} is a copy of another; remove it", entry.first)});
      std::erase_if(run.rows, [&](const Row& row) {
        return facts::source.text(row.resolved) == entry.first;
      });
    }
    if (run.rows.empty() && !by_source.empty()) continue;
    launches.runs.push_back(std::move(run));
    launches.files.push_back(files[index]);
  }
  if (launches.repeats.empty()) return;
  launches.warnings.emplace_back(
      "some launches have the very same figures, by chance or as copies, so they make no verdict "
      "firmer");
}

}  // namespace wirelap
