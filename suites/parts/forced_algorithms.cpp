#include "parts/forced_algorithms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <wirelap/suites/facts.hpp>

#include "base/words.hpp"
#include "parts/groups.hpp"
#include "parts/planning.hpp"
#include "plan/selection.hpp"

namespace wirelap::detail {
namespace {

bool is_named(const LibraryAlgorithm& algorithm, const std::string& word) {
  return word == "all" || word == algorithm.name || word == std::to_string(algorithm.number);
}

std::vector<LibraryAlgorithm> chosen_for(const CaseKey& key, const PlanRequest& request) {
  const LibraryAlgorithms* library = request.settings.has(axes::mpi_algorithm)
                                         ? algorithms_of(request.registry, key.backend)
                                         : nullptr;
  if (library == nullptr) return {};
  return chosen_algorithms(*library, key, request.settings);
}

void for_each_backend_and_mode(const PlanRequest& request, const std::string& op, auto visit) {
  for (const std::string& backend : request.backends) {
    for (const Mode mode : request.settings.values(axes::mode))
      visit(CaseKey{.op = op, .backend = backend, .mode = mode});
  }
}

/// The sizes of `--mpi-segment` if the algorithm takes one, and otherwise only 0.
std::vector<Size> segments_for(const LibraryAlgorithm& algorithm, const Settings& settings) {
  return algorithm.takes_segment ? chosen_sizes(settings, axes::mpi_segment) : std::vector<Size>(1);
}

std::uint64_t segment_of(const Case& planned) { return axes::mpi_segment.of(planned).first; }

}  // namespace

const LibraryAlgorithms* algorithms_of(const Registry& registry, const std::string& backend) {
  const BackendFamily* family = family_named(registry, backend);
  return family != nullptr && family->algorithms ? &family->algorithms() : nullptr;
}

std::vector<LibraryAlgorithm> chosen_algorithms(const LibraryAlgorithms& library,
                                                const CaseKey& key, const Settings& settings) {
  const std::vector<std::string> words = settings.values(axes::mpi_algorithm);
  std::vector<LibraryAlgorithm> all = library.list(key.op, key.mode);
  std::erase_if(all, [&](const LibraryAlgorithm& own) {
    return std::ranges::none_of(words, [&](const auto& word) { return is_named(own, word); });
  });
  return all;
}

void refuse_unknown_algorithms(const PlanRequest& request) {
  if (!request.settings.has(axes::mpi_algorithm)) return;
  for (const Size segment : chosen_sizes(request.settings, axes::mpi_segment)) {
    if (segment.bytes > INT_MAX) throw UsageError("--mpi-segment: a segment must be under 2G");
  }
  std::vector<LibraryAlgorithm> all;
  bool has_library = false;
  for (const OperationEntry* entry : request.operations) {
    for_each_backend_and_mode(request, entry->name, [&](const CaseKey& key) {
      const LibraryAlgorithms* library = algorithms_of(request.registry, key.backend);
      has_library = has_library || library != nullptr;
      if (library != nullptr)
        std::ranges::move(library->list(key.op, key.mode), back_inserter(all));
    });
  }
  if (!has_library) return;
  if (all.empty()) {
    throw UsageError(
        "--mpi-algorithm: this MPI offers no choice of algorithm for these operations and modes; "
        "name a collective with --op, such as bcast");
  }
  std::vector<std::string> names;
  for (const LibraryAlgorithm& own : all) add_once(names, own.name);
  for (const std::string& word : request.settings.values(axes::mpi_algorithm)) {
    if (std::ranges::none_of(all, [&](const auto& own) { return is_named(own, word); }))
      throw unknown_word("algorithm in --mpi-algorithm", word, names);
  }
}

std::vector<Case> forced_candidates(const Case& native, const PlanRequest& request) {
  std::vector<Case> all;
  for_each_backend_and_mode(request, native.key.op, [&](const CaseKey& key) {
    for (const LibraryAlgorithm& algorithm : chosen_for(key, request)) {
      for (const Size segment : segments_for(algorithm, request.settings)) {
        Case forced = native;
        axes::mpi_algorithm.set(forced.key, algorithm.name);
        axes::mpi_segment.set(forced.key, segment.bytes);
        if (std::ranges::count(all, forced.key, &Case::key) == 0) all.push_back(std::move(forced));
      }
    }
  });
  return all;
}

bool takes_forced(Case& planned, const OperationInfo& info, const PlanRequest& request) {
  const std::vector<LibraryAlgorithm> chosen = chosen_for(planned.key, request);
  const auto own =
      std::ranges::find(chosen, axes::mpi_algorithm.of(planned), &LibraryAlgorithm::name);
  if (own == chosen.end() || std::ranges::count(segments_for(*own, request.settings),
                                                segment_of(planned), &Size::bytes) == 0)
    return false;
  if (!planned.skip.empty()) return true;
  const LibraryAlgorithms& library = *algorithms_of(request.registry, planned.key.backend);
  AlgorithmUse use = algorithm_use_of(planned, info);
  if (!axes::groups.find(planned)) use.host_of = request.placement.host_of;
  if (axes::persistent.of(planned) || planned.demands.abilities.buffers.has_device()) {
    planned.skip = "--mpi-algorithm is not for persistent requests, or for device memory";
  } else if (smallest_group.find(planned) != largest_group.find(planned)) {
    planned.skip = "--mpi-algorithm needs groups of one size, or some might fall back";
  } else {
    planned.skip = library.why_not(use);
  }
  if (!planned.skip.empty()) return true;
  planned.input = std::make_shared<Forcing>(
      Forcing{library.force(use),
              fmt::format("{} {} {} {}", use.op, name_of(use.mode), use.algorithm, use.segment)});
  return true;
}

AlgorithmUse algorithm_use_of(const Case& planned, const OperationInfo& info) {
  const Site site = site_of(planned);
  return {.op = planned.key.op,
          .mode = planned.key.mode,
          .algorithm = axes::mpi_algorithm.of(planned),
          .segment = segment_of(planned),
          .ranks = site.ranks,
          .bytes = site.bytes,
          .bytes_of_element = info.typed ? size_of(site.type) : 1,
          .in_place = axes::in_place.of(planned)};
}

const Forcing* forcing_in(const Case& planned) {
  return axes::mpi_algorithm.find(planned) ? static_cast<const Forcing*>(planned.input.get())
                                           : nullptr;
}

}  // namespace wirelap::detail
