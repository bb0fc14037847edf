#include <fmt/format.h>
#include <fmt/ranges.h>

#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "command/commands.hpp"
#include "job/distances.hpp"
#include "job/driver.hpp"
#include "job/host.hpp"
#include "job/placement.hpp"
#include "measure/context.hpp"
#include "plan/selection.hpp"
#include "plan/support.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

/// Whether `choice` can run the operation, and how.
std::string support(const Registry& registry, const BackendChoice& choice, const Test& test,
                    const OperationEntry& entry) {
  Case planned{.key = {test.name, entry.name, choice.name}, .demands = {.abilities = entry.needs}};
  const Limits limits = entry.needs != Needs{} ? choice.limits(entry.needs) : Limits{};
  bool own = false;
  bool portable = false;
  for (const std::string& variant : registry.variants(planned.key)) {
    planned.variant = variant;
    if (why_unsupported(registry, planned, limits).empty())
      (variant == "portable" ? portable : own) = true;
  }
  return portable ? (own ? "both" : "portable") : (own ? "yes" : "no");
}

std::string operation_table(const Registry& registry, std::span<const BackendChoice> choices,
                            const Test& test) {
  const auto line = [&](const std::string& name, const auto& cell, const std::string& rest) {
    std::string text = fmt::format("  {:<20}", name);
    for (const BackendChoice& choice : choices) {
      text +=
          fmt::format("{:<{}}", cell(choice), std::max<std::size_t>(10, choice.name.size() + 2));
    }
    return wrap(text + rest, page_width, text.size()) + "\n";
  };
  std::string text =
      line("operation", [](const BackendChoice& choice) { return choice.name; }, "meaning");
  std::string group;
  for (const OperationEntry& entry : test.operations) {
    if (std::exchange(group, entry.group) != entry.group && !group.empty()) {
      text += fmt::format("  [{}]\n", group);
    }
    text += line(
        entry.name + (entry.by_default ? "*" : ""),
        [&](const BackendChoice& choice) { return support(registry, choice, test, entry); },
        entry.summary + (entry.only_by_name ? " (not part of --op all, or of its group)" : ""));
  }
  return text;
}

std::string devices_of(MemoryKind kind) {
  try {
    const std::vector<DeviceInfo> devices = Driver::of(kind).devices();
    std::string text =
        fmt::format("{}: {}\n", name_of_kind(kind), counted(devices.size(), "device"));
    for (DeviceInfo device : devices) {
      device.numa_distance = 0;  // It depends on where a rank is bound.
      const std::string cpus = cpus_near(device.pci, "");
      text += paragraph(to_text(device) + (cpus.empty() ? "" : "; near processors " + cpus), 2);
    }
    return text;
  } catch (const Error& error) {
    return paragraph(fmt::format("{}: {}", name_of_kind(kind), error.what()));
  }
}

}  // namespace

ExitCode list(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{.program = "wirelap list",
                      .summary = "Tests and operations, and what each back end supports here.",
                      .groups = {{"Options", {axes::backend}}}};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  const Settings settings(parse(syntax, line.words).given, syntax.groups.front().options);
  std::string text;
  const Placement here = assess(std::vector{this_place()});
  std::vector<BackendChoice> choices;
  for (const BackendRequest& request : select_backends(registry, settings)) {
    choices.push_back(request.family->find(request.provider, settings, here).front());
  }
  // Tests that take the same operations share a table.
  std::string table;
  for (const Test& test : registry.tests()) {
    std::string own = operation_table(registry, choices, test);
    if (own != table && !table.empty()) text += table + "\n";
    table = std::move(own);
    text += fmt::format("{}{}: {}\n", test.name, test.by_default ? "*" : "", test.summary);
  }
  text += table +
          "\n* runs by default. [name] selects the operations below it with --op.\n"
          "portable: wirelap's own algorithm over messages. both: that and the library's own.\n";
  print(text);
  return ExitCode::ok;
}

ExitCode info(const Registry& registry, const CommandLine& line) {
  const Syntax syntax{.program = "wirelap info",
                      .summary = "Libraries, providers and their limits, GPUs, clock and cores."};
  if (print_help_if_asked(syntax, line.words)) return ExitCode::ok;
  parse(syntax, line.words);
  const Fields build = build_facts();
  const Place here = this_place();
  const ClockQuality clock = measure_clock();
  std::string text =
      paragraph(fmt::format("wirelap {} (commit {}), {} build by {}",
                            facts::run::version.text(build), facts::run::commit.text(build),
                            facts::run::build.text(build), facts::run::compiler.text(build))) +
      paragraph(fmt::format("host {}: {} usable cores, processors {}; {} of memory available",
                            here.host, here.cores.size(), fmt::join(here.cpus, ", "),
                            format_memory(static_cast<double>(here.memory)))) +
      fmt::format("clock: monotonic; resolution {}, cost {}\n", format_seconds(clock.resolution),
                  format_seconds(clock.cost));
  for (const BackendFamily& family : registry.families()) {
    const std::vector<std::string> details = family.survey();  // This may load the library.
    const std::string version = family.version();
    text += fmt::format("\n{}: {}\n", family.name, version.empty() ? "not found" : version);
    for (const std::string& detail : details) text += paragraph(detail, 2);
  }
  text += "\n" + devices_of(MemoryKind::cuda) + devices_of(MemoryKind::rocm);
  print(text);
  return ExitCode::ok;
}

}  // namespace wirelap::cli
