#pragma once

// The launches of one job, as every reader gives them.

#include <ctime>
#include <filesystem>
#include <set>
#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

#include "files/damage.hpp"

namespace wirelap {

inline constexpr std::size_t most_launches = 9999;

struct Launches {
  std::string name{};  ///< Unique among the jobs of one input.
  std::string job{};
  std::string variant{};
  /// Identifies the campaign that the job belongs to. Empty for a job outside any campaign.
  std::string campaign{};
  /// The folder that holds the jobs of one variant or vendor. Empty where nothing shows one.
  std::filesystem::path home{};
  bool home_is_sure = false;  ///< Otherwise `home` may as well hold the results of several vendors.
  std::filesystem::path path{};  ///< The job's own file or folder.
  bool is_folder = true;
  bool is_beside =
      false;  ///< The job is only logs or a folder, beside the results files that were named.

  std::vector<Results> runs{};
  std::vector<std::filesystem::path> files{};  ///< The file of each run.
  std::vector<std::string> warnings{};
  std::vector<Damage> damage{};
  /// The runs that have the figures of an earlier one, and need not be copies of it. Each is an
  /// index of `runs` with a `facts::source`, since a launch may be made of several programs' logs.
  std::set<std::pair<std::size_t, std::string>> repeats{};
  /// Why the runs of a series, by its `series_text`, have no median.
  std::map<std::string, std::string> far_apart{};
};

/// Whether the results were saved as the median of several launches.
bool is_median(const Results& results);

/// When the run began. Nothing if it has no date, as another program's log has none.
std::optional<std::time_t> start_time_of(const Context& context);

/// The value of `facts::run::cases` for a finished run with these rows.
std::size_t count_cases(std::span<const Row> rows);

/// Whether a launch ought to have a case that another one has. A case that names a host, as a link
/// does, is owed only by launches on the same hosts in the same order.
bool owes_case(const Context& launch, const CaseKey& key, const Context& having);

/// Adds the damage that the runs show, alone and beside each other, and takes copies out of them.
/// `planned` launches should be there, and `missing` of them are known not to be.
void find_damage(Launches& launches, std::size_t planned = 0, std::size_t missing = 0);

/// The part of `find_damage` that looks for runs with the same figures.
void find_copies(Launches& launches);

/// The part of `find_damage` that looks for runs in logs whose figures lie far apart.
void find_far_apart(Launches& launches);

/// What identifies a case but for its size.
std::string series_text(CaseKey key);

/// Whether each launch shows that no row was taken out of it. A log cannot.
bool is_surely_whole(const Launches& launches);

}  // namespace wirelap
