#include "command/run_request.hpp"

#include <fmt/format.h>

#include <wirelap/suites/axes.hpp>

#include "base/words.hpp"
#include "command/job_options.hpp"
#include "command/run_options.hpp"
#include "command/tuning.hpp"
#include "files/output_file.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap::cli {

RunRequest::RunRequest(const Registry& registry, RunSpec what, Arguments given)
    : arguments(std::move(given)),
      spec(std::move(what)),
      job(job_settings(arguments)),
      outputs(arguments.each(options::output)),
      strict(arguments.value(options::strict)),
      dry_run(arguments.value(options::dry_run)) {
  spec.label = arguments.find(options::label).value_or("");
  if (spec.tests.size() == 1 && is_tuning(spec) && !spec.settings.has(axes::backend))
    spec.settings.set(axes::backend, {"mpi"});
  // Ranks that meet without the launcher cannot have its back end, not even by default.
  Words usable;
  for (const BackendRequest& backend : select_backends(registry, spec.settings, !job.rendezvous)) {
    usable.push_back(backend.family->name);
    job.families.push_back(backend.family);
  }
  job.chooses_algorithms = spec.settings.has(axes::mpi_algorithm) || is_tuning(spec);
  job.meet_through_slurm(registry);
  if (job.rendezvous && !spec.settings.has(axes::backend)) spec.settings.set(axes::backend, usable);
  show = [&registry, given = arguments](const Results& results) {
    const bool prints = !given.value(options::quiet) || given.value(options::summary);
    return prints && print_results(results, registry, given);
  };
  make_groups = [&registry](const Plan& plan, const Placement& placement) {
    return plan_groups(registry, plan.spec, plan.backends, placement);
  };
}

void check_own_output(const RunRequest& request, const AnyAxis& option, const std::string& file) {
  namespace fs = std::filesystem;
  check_writable(file);
  for (const std::string& results : request.outputs) {
    if (fs::weakly_canonical(fs::absolute(results)) == fs::weakly_canonical(fs::absolute(file)))
      throw UsageError(
          fmt::format("-o and --{} both name '{}'; give each a file", option.name, file));
  }
}

void warn_of_ignored_options(Job& job, const RunRequest& request, const Plan& plan) {
  const Arguments& arguments = request.arguments;
  Words warnings = arguments.warnings;
  for (const std::string& name : plan.unused_options) {
    if (!arguments.given.contains(name)) continue;  // A front end has set it.
    warnings.push_back(fmt::format(
        "--{} is ignored, since it applies to none of this run's operations, back ends or modes",
        name));
  }
  for (const AnyAxis& option :
       std::vector<AnyAxis>{options::output, options::rules, options::label, options::per_rank,
                            options::summary, options::strict, options::check_counters,
                            options::fail_if_slow, options::bad_hosts, options::quiet}) {
    const std::string own = join(arguments.each(option), " ");
    std::string rank_0s = own;
    job.broadcast(rank_0s);
    const auto warning = fmt::format(
        "{} on rank {} is ignored, since only rank 0 reports; give it there",
        option.letter != 0 ? fmt::format("-{} {}", option.letter, own) : "--" + option.name,
        job.rank());
    const bool differs = !own.empty() && own != rank_0s;
    if (const auto first = job.first(differs ? std::optional(warning) : std::nullopt))
      warnings.push_back(*first);
  }
  if (job.rank() == 0) std::ranges::for_each(warnings, print_warning);
}

}  // namespace wirelap::cli
