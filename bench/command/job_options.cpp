#include "command/job_options.hpp"

#include <fmt/format.h>

#include <wirelap/plan/common_axes.hpp>

#include "base/over_limit.hpp"
#include "base/words.hpp"
#include "job/host.hpp"
#include "launch/launch.hpp"

namespace wirelap::cli {

namespace {

/// The processors for a host's ranks in turn: those of `--cpus`, or else those that `launch` chose.
std::vector<int> cpus_of(const Arguments& arguments) {
  const std::optional<std::string> text =
      arguments.has(options::cpus) ? arguments.given.at(options::cpus.name) : chosen_cpus();
  constexpr std::size_t most = 10'000;
  std::vector<int> cpus;
  try {
    // `Settings` would drop a processor that stands in the list twice.
    for (const std::string& item : text.value_or("").empty() ? Words{} : split(*text, ',')) {
      const auto [first, last, step] = options::CpuRange::parse(item);
      for (int cpu = first; cpu <= last && cpus.size() <= most; cpu += step) cpus.push_back(cpu);
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", options::cpus.name, error.what()));
  }
  if (cpus.size() > most)
    throw OverLimit(fmt::format("--cpus: the list is over the limit of {} processors", most));
  return cpus;
}

}  // namespace

options::CpuRange options::CpuRange::parse(std::string_view text) {
  const auto number = [](std::string_view digits, std::uint64_t least = 0) {
    return static_cast<int>(parse_count(digits, least, 1'000'000));
  };
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos) return {number(text), number(text)};
  const std::size_t colon = text.find(':', dash);
  const CpuRange range{number(text.substr(0, dash)),
                       number(text.substr(dash + 1, colon - dash - 1)),
                       colon == std::string_view::npos ? 1 : number(text.substr(colon + 1), 1)};
  if (range.last < range.first)
    throw UsageError(fmt::format("the range '{}' ends below its start", text));
  return range;
}

Value options::CpuRange::stored() const { return fmt::format("{}-{}:{}", first, last, step); }

std::vector<AnyAxis> job_options() {
  return {options::ranks, options::listen, options::connect, options::cpus, axes::timeout};
}

JobSettings job_settings(const Arguments& arguments) {
  JobSettings settings{.timeout = arguments.value(axes::timeout),
                       .cpus = cpus_of(arguments),
                       .ranks = static_cast<int>(arguments.value(options::ranks)),
                       .ranks_are_asked = arguments.has(options::ranks)};
  const auto meet_at = [&](std::string_view address) {
    return Rendezvous::at(address, environment("WIRELAP_TOKEN").value_or(""), settings.timeout);
  };
  if (arguments.has(options::listen) && arguments.has(options::connect))
    throw UsageError("give --listen or --connect, not both");
  settings.listens = arguments.has(options::listen);
  const Axis<std::string>& option = settings.listens ? options::listen : options::connect;
  try {
    if (arguments.has(option)) settings.rendezvous = meet_at(arguments.value(option));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", option.name, error.what()));
  }
  settings.meet_as_told();
  return settings;
}

}  // namespace wirelap::cli
