#include "cli/run_request.hpp"

#include "cli/run_options.hpp"
#include "plan/selection.hpp"
#include "present/formats.hpp"

namespace wirelap::cli {

RunRequest::RunRequest(const Registry& registry, RunSpec what, const Arguments& arguments)
    : spec(std::move(what)),
      job(JobSettings::from(arguments)),
      outputs(arguments.each(options::output)),
      strict(arguments.value(options::strict)),
      dry_run(arguments.value(options::dry_run)) {
  spec.label = arguments.find(options::label).value_or("");
  // Ranks that meet without the launcher cannot have its back end, not even by default.
  Words usable;
  for (const BackendRequest& backend : select_backends(registry, spec.settings, !job.rendezvous))
    usable.push_back(backend.family->name);
  if (job.rendezvous && !spec.settings.has(axes::backend)) spec.settings.set(axes::backend, usable);
  show = [&registry, quiet = arguments.value(options::quiet),
          per_rank = arguments.value(options::per_rank)](const Results& results) {
    if (!quiet) print(write_table(results, registry, per_rank));
    return !quiet;
  };
}

}  // namespace wirelap::cli
