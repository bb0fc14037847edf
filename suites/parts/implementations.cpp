#include "parts/implementations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parts/forced_algorithms.hpp"
#include "parts/pattern_plan.hpp"

namespace wirelap::detail {
namespace {

Implementation library_implementation(const Case& planned) {
  if (axes::persistent.of(planned)) return Implementation::persistent;
  return is_flush(axes::rma_sync.of(planned)) ? Implementation::native : Implementation::epochs;
}

/// Returns why the back end lacks the calls that the case needs (MPI's windows, or persistent or
/// partitioned requests), or an empty string if it has them.
std::string why_no_library_call(const Case& planned, const OperationInfo& info, auto has) {
  const CaseKey& key = planned.key;
  const char* option = axes::rma_sync.find(key)     ? axes::rma_sync.name
                       : axes::rma_memory.find(key) ? axes::rma_memory.name
                       : axes::rma_start.find(key)  ? axes::rma_start.name
                                                    : nullptr;
  if (option != nullptr && !has(Implementation::epochs))
    return fmt::format("--{} is a choice of MPI's windows, and {} has none", option, key.backend);
  if ((!axes::persistent.of(key) && !info.partitioned) || has(library_implementation(planned)))
    return "";
  return fmt::format(
      "{} has no {}{}", key.backend,
      info.partitioned ? "partitioned sends" : "persistent " + key.op,
      key.backend == "mpi" ? " in this version, or none that works; Open MPI 5 has" : "");
}

}  // namespace

bool asks_for(const Settings& settings, axes::Algorithm algorithm) {
  return std::ranges::count(settings.values(axes::algorithm), algorithm) > 0;
}

std::vector<Case> candidates(const Case& model, const PlanRequest& request) {
  Case native = model;
  native.variant = variant_of(library_implementation(model));
  std::vector<Case> all = forced_candidates(native, request);
  all.insert(all.begin(), native);
  all.emplace_back(model).variant = variant_of(Implementation::portable);
  return all;
}

bool takes_candidate(Case& planned, const OperationInfo& info, const PlanRequest& request) {
  using enum axes::Algorithm;
  if (axes::mpi_algorithm.find(planned)) return takes_forced(planned, info, request);
  const std::vector<std::string> variants = request.registry.variants(planned.key);
  const auto has = [&](Implementation implementation) {
    return std::ranges::count(variants, variant_of(implementation)) > 0;
  };
  if (std::string why = why_no_library_call(planned, info, has); !why.empty()) planned.skip = why;

  const Settings& settings = request.settings;
  const bool only_portable = asks_for(settings, portable) && !asks_for(settings, native);
  if (axes::persistent.of(planned) && only_portable) planned.skip = persistent_is_native;
  if (library_implementation(planned) != Implementation::native || !has(Implementation::portable))
    return !is_portable(planned);
  if (!has(Implementation::native)) {
    if (asks_for(settings, native) && !asks_for(settings, portable) && planned.skip.empty()) {
      planned.skip = fmt::format("{} has no native {}; leave out --algorithm for the portable one",
                                 planned.key.backend, planned.key.op);
    }
    return is_portable(planned);
  }
  if (!is_portable(planned)) return !settings.has(axes::algorithm) || asks_for(settings, native);
  axes::algorithm.set(planned.key, portable);
  return asks_for(settings, portable);
}

}  // namespace wirelap::detail
