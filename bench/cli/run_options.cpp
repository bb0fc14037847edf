#include "cli/run_options.hpp"

#include <algorithm>

#include "launch/rank_process.hpp"
#include "plan/selection.hpp"
#include "present/formats.hpp"
#include "text/words.hpp"

namespace wirelap::cli {

std::vector<AnyAxis> backend_options(const Registry& registry) {
  std::vector<AnyAxis> all;
  for (const BackendFamily& family : registry.families()) {
    std::ranges::copy_if(family.axes, std::back_inserter(all),
                         [](const AnyAxis& axis) { return axis.kind == AxisKind::setting; });
  }
  return all;
}

std::vector<OptionGroup> test_options(const Registry& registry) {
  std::vector<AnyAxis> all;
  std::map<std::string, Words> takers;
  std::map<std::string, std::string> other_defaults;
  for (const Test& test : registry.tests()) {
    for (const AnyAxis& axis : axes_of(registry, test)) {
      if (axis.kind == AxisKind::label) continue;
      if (takers[axis.name].empty()) all.push_back(axis);
      takers[axis.name].push_back(test.name);
      AnyAxis& first = *std::ranges::find(all, axis.name, &AnyAxis::name);
      // A program's own flag keeps working if a standard test gains an option of its name.
      if (axis.placeholder.empty() && !first.placeholder.empty()) first = axis;
      if (axis.identity == first.identity && axis.default_text != first.default_text)
        other_defaults[axis.name] += "; " + test.name + " " + axis.default_text;
    }
  }
  std::vector<OptionGroup> groups;
  for (AnyAxis& axis : all) {
    axis.default_text += other_defaults[axis.name];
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
                  {options::output, options::output_dir, options::launches, options::label,
                   options::per_rank, options::summary, options::strict, options::dry_run,
                   options::quiet}}},
      .examples =
          "  wirelap run latency --op send --sizes 8 --tail\n"
          "  wirelap run flood --backend mpi,ofi:tcp --sizes 64K:4M --bidirectional\n"
          "  wirelap run flood --op put --sizes 8 --window 1,8,64 --rma-sync flush,fence\n"
          "  wirelap run latency --op collectives --algorithm native,portable --sizes 8,1M -n 4\n"
          "  mpirun -n 2 --map-by node wirelap run --backend ofi:verbs -o verbs.json\n"};
  std::ranges::move(test_options(registry), std::back_inserter(syntax.groups));
  return syntax;
}

bool print_results(const Results& results, const Registry& registry, const Arguments& arguments) {
  const bool briefly = arguments.value(options::summary);
  print(briefly ? write_summary(results, registry)
                : write_table(results, registry, arguments.value(options::per_rank)));
  return !briefly;
}

}  // namespace wirelap::cli
