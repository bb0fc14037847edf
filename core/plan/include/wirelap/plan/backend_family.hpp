#pragma once

// What a back end tells the registry about itself.

#include <functional>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/plan/backend.hpp>
#include <wirelap/plan/settings.hpp>
#include <wirelap/results/fact.hpp>

namespace wirelap {

/// One way to open a back end, such as one provider of a library.
struct BackendChoice {
  std::string name;  ///< As rows carry it: "FAMILY" or "FAMILY:PROVIDER".
  /// It runs threads of its own, so nothing else is open while it is measured.
  bool isolated = false;
  std::vector<std::string> warnings{};
  std::function<Limits(Needs)> limits{};
  /// Collective.
  std::function<std::unique_ptr<Backend>(Job&, Needs)> open{};
  /// Where ranks have more to agree on than the name, such as who takes which NIC. It is called
  /// once all have chosen this, and may add to its `warnings` and `nics`. Collective.
  std::function<void(Job&, BackendChoice&)> settle{};
  std::vector<Nic> nics{};  ///< By rank, where they are known.
};

/// What saved results tell of the way that one row's data took.
struct Traffic {
  const Fields& backend;   ///< From its `describe`.
  const Fields& resolved;  ///< The row's.
  std::string library;     ///< From `version`.
  bool across_hosts = false;
};

struct BackendFamily {
  std::string name;
  std::function<std::string()> version{};
  /// Lines for `wirelap info`.
  std::function<std::vector<std::string>()> survey{};
  /// Its options. Each value of a `sweep` among them gives this back end a case in every group.
  std::vector<AnyAxis> axes{};
  /// The facts that its `explain` adds to rows, as in `Test::facts`.
  std::vector<AnyFact> facts{};
  /// What `provider` (the text after the colon in `--backend`, or none) may mean on this rank,
  /// best first. Throws `UsageError` if nothing.
  std::function<std::vector<BackendChoice>(const std::string& provider, const Settings&,
                                           const Placement&)>
      find{};
  /// What to check where ranks find different providers.
  std::string mismatch_remedy = "check --backend on every host";
  /// The cases of other back ends get their time over this one's, as the metric `vs_NAME`.
  bool is_reference = false;
  /// Environment variables that start with one of these tune its library, and go into the results.
  std::vector<std::string> tuning_prefixes{};
  /// Those among them that a launcher sets for its own use, and that are left out.
  std::vector<std::string> launcher_prefixes{};
  /// What carried the traffic, in words that follow "through", such as "shared memory".
  std::function<std::string(const Traffic&)> path{};
  std::string title{};  ///< What a sentence calls it, if not by its name.
  /// Told the size of the job, where a launcher gives it, before any library is initialised.
  std::function<void(int ranks)> expect_ranks{};
};

/// A way to start ranks and to find each other.
struct Launcher {
  std::string family;  ///< The back end that works only in a job that was started this way.
  /// Whether the program has joined a job by itself, by initialising the library.
  std::function<bool()> started{};
  /// Joins the job that this process was started in.
  std::function<std::unique_ptr<Control>()> join{};
  /// The words that precede a program to start `ranks` of it on this host. It may set variables.
  std::function<std::vector<std::string>(int ranks, bool oversubscribed)> command{};
  /// How long the library took to initialise, where `join` had it do so.
  std::function<Duration()> time_to_initialize{};
};

}  // namespace wirelap
