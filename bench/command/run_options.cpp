#include "command/run_options.hpp"

#include <algorithm>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/tests.hpp>

#include "base/words.hpp"
#include "command/job_options.hpp"
#include "launch/rank_process.hpp"
#include "plan/selection.hpp"
#include "reports/formats.hpp"

namespace wirelap::cli {
namespace {

constexpr auto help_all = flag_option("help-all", "Show every option");

AnyAxis reworded(AnyAxis option, const char* placeholder, const char* help) {
  option.placeholder = placeholder;
  option.help = help;
  option.default_text.clear();
  return option;
}

/// The short help: what a first run needs, and the options that a program has added itself.
Syntax basics_of(const Syntax& whole, const Registry& registry) {
  AnyAxis ranks = options::ranks;
  ranks.help = "Ranks to start on this host";
  Syntax basics{
      .program = whole.program,
      .summary = "Measures, as one rank under mpirun or srun. Alone, it starts ranks on this host.",
      .operands = whole.operands,
      .groups = {{"",
                  {selection_axes(registry).front(),
                   reworded(axes::op, "LIST",
                            "send, put, get (the default), or others from `wirelap list`"),
                   reworded(axes::sizes, "LIST",
                            "Bytes, as in 8,4K; 1:4M (the default) doubles from 1 to 4M"),
                   reworded(axes::mode, "LIST", "blocking, nonblocking (default: both)"),
                   reworded(axes::memory_kinds, "LIST",
                            "Where the buffers lie: host (the default), cuda or rocm"),
                   ranks,
                   reworded(options::output, "FILE", "Save the results as .json, .csv or .html"),
                   options::summary,
                   reworded(options::dry_run, "", "Print the plan, and measure nothing"),
                   help_all}}},
      .examples =
          "  wirelap run latency --op send --sizes 8\n"
          "  mpirun -n 2 --map-by node wirelap run --summary -o fabric.html\n"};
  Registry standard;
  add_standard_tests(standard);
  Words standard_names;
  for (const OptionGroup& group : test_options(standard)) {
    for (const AnyAxis& option : group.options) standard_names.push_back(option.name);
  }
  for (OptionGroup& group : test_options(registry)) {
    std::erase_if(group.options, [&](const AnyAxis& own) {
      return std::ranges::count(standard_names, own.name) > 0;
    });
    if (!group.options.empty()) basics.groups.push_back(std::move(group));
  }
  return basics;
}

}  // namespace

std::vector<AnyAxis> backend_options(const Registry& registry) {
  std::vector<AnyAxis> all;
  for (const BackendFamily& family : registry.families()) {
    for (const AnyAxis& axis : family.axes) {
      if (axis.kind == AxisKind::setting && std::ranges::count(all, axis.name, &AnyAxis::name) == 0)
        all.push_back(axis);
    }
  }
  return all;
}

std::vector<OptionGroup> test_options(const Registry& registry) {
  std::vector<AnyAxis> all;
  std::map<std::string, Words> takers;
  std::map<std::string, std::string> other_defaults;
  for (const Test& test : registry.tests()) {
    for (const AnyAxis& axis : axes_of(test)) {
      if (axis.kind == AxisKind::label) continue;
      if (takers[axis.name].empty()) all.push_back(axis);
      takers[axis.name].push_back(test.name);
      AnyAxis& first = *std::ranges::find(all, axis.name, &AnyAxis::name);
      // If one test has a flag and another an option of the same name, the flag's syntax serves
      // both.
      if (axis.placeholder.empty() && !first.placeholder.empty()) first = axis;
      if (axis.identity == first.identity && axis.default_text != first.default_text)
        other_defaults[axis.name] += "; " + test.name + " " + axis.default_text;
    }
  }
  std::vector<OptionGroup> groups;
  for (AnyAxis& axis : all) {
    axis.default_text += other_defaults[axis.name];
    if (axis.default_text.starts_with(";")) axis.default_text.insert(0, "none");
    const std::string heading = "For " + join(takers[axis.name]);
    auto group = std::ranges::find(groups, heading, &OptionGroup::heading);
    if (group == groups.end()) group = groups.insert(group, {heading, {}});
    group->options.push_back(axis);
  }
  return groups;
}

Syntax run_syntax(const Registry& registry) {
  Words names;
  for (const Test& test : registry.tests())
    names.push_back(test.name + (test.by_default ? " (default)" : ""));
  Syntax syntax{
      .program = "wirelap run",
      .summary =
          "Measures. Under mpirun or srun it is one rank of that job. Alone, it starts ranks on "
          "this host. An option that changes what is measured takes a list, and gives a case for "
          "each value: --window 1,8,64, or for a flag --bidirectional=false,true.",
      .operands = {"TEST", "[TEST...]", join(names)},
      .groups = {{"What to measure", selection_axes(registry)},
                 {"The job", job_options()},
                 {"Output",
                  {options::output, options::output_dir, options::launches, options::rules,
                   options::fail_if_slow, options::bad_hosts, options::label, options::per_rank,
                   options::summary, options::strict, options::check_counters, options::dry_run,
                   options::quiet}}},
      .examples =
          "  wirelap run latency --op send --sizes 8 --tail\n"
          "  wirelap run flood --backend mpi,ofi:tcp --sizes 64K:4M --bidirectional\n"
          "  wirelap run flood --op put --sizes 8 --window 1,8,64 --rma-sync flush,fence\n"
          "  wirelap run latency --op collectives --algorithm native,portable --sizes 8,1M -n 4\n"
          "  mpirun -n 2 --map-by node wirelap run --backend ofi:verbs -o verbs.json\n"};
  std::ranges::move(test_options(registry), std::back_inserter(syntax.groups));
  syntax.basics = std::make_shared<Syntax>(basics_of(syntax, registry));
  return syntax;
}

bool print_results(const Results& results, const Registry& registry, const Arguments& arguments) {
  const bool briefly = arguments.value(options::summary);
  print(briefly ? write_summary(results, registry)
                : write_table(results, registry, arguments.value(options::per_rank)));
  return !briefly;
}

}  // namespace wirelap::cli
