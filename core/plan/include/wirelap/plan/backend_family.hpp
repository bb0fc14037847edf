#pragma once

// What a back end tells the registry about itself.

#include <functional>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/plan/backend.hpp>
#include <wirelap/plan/library_algorithms.hpp>
#include <wirelap/plan/settings.hpp>
#include <wirelap/results/fact.hpp>

namespace wirelap {

/// One way to open a back end, such as one provider of a library.
struct BackendChoice {
  std::string name;  ///< The name in rows: "FAMILY" or "FAMILY:PROVIDER".
  /// The back end runs threads of its own, so no other is open while it is measured.
  bool isolated = false;
  std::vector<std::string> warnings{};
  std::function<Limits(Needs)> limits{};
  /// Opens the back end. Collective.
  std::function<std::unique_ptr<Backend>(Job&, Needs)> open{};
  /// Lets the ranks agree on more than the name, such as who takes which NIC. It is called once all
  /// have made this choice, and may add to `warnings` and `nics`. Collective.
  std::function<void(Job&, BackendChoice&)> settle{};
  std::vector<Nic> nics{};   ///< Each rank's NIC, if they are known.
  bool may_use_nics = true;  ///< False if its traffic is known to pass through none.
};

/// What saved results tell of the way that one row's data took.
struct Traffic {
  const Fields& backend;   ///< What the back end's `describe` returned.
  const Fields& resolved;  ///< The row's facts.
  std::string library;     ///< What `BackendFamily::version` returned.
  bool across_hosts = false;
  CaseKey key{};
};

/// What carried a row's data.
struct Way {
  // NOLINTNEXTLINE(google-explicit-constructor): a back end may give the words alone.
  Way(std::string own_words, std::string own_route = "")
      : words(std::move(own_words)), route(std::move(own_route)) {}
  Way(const char* own_words) : words(own_words) {}  // NOLINT(google-explicit-constructor)

  std::string words;  ///< They follow "through", such as "shared memory".
  /// A short name, which is equal for two back ends only if their data takes the same path at this
  /// size. Empty if the path is not known for sure.
  std::string route;
  std::string beneath{};  ///< The family whose library carried the data, if that is another's.
};

/// What a library can tell of the launcher's library, which runs over it.
struct Beneath {
  Fields facts{};  ///< For the launcher's back end, as from its `describe`. Only rank 0 has them.
  std::vector<std::string> warnings{};
};

struct BackendFamily {
  std::string name;
  /// The library and its release. Empty for one that is loaded on demand, and has not been.
  std::function<std::string()> version{};
  /// Lines for `wirelap info`.
  std::function<std::vector<std::string>()> survey{};
  /// The family's options. Each value of a `sweep` among them gives the back end a case in every
  /// group.
  std::vector<AnyAxis> axes{};
  /// The facts that the transport's `explain` adds to rows, as in `Test::facts`.
  std::vector<AnyFact> facts{};
  /// What `provider` (the text after the colon in `--backend`, or none) may mean on this rank,
  /// best first. Throws `UsageError` if nothing.
  std::function<std::vector<BackendChoice>(const std::string& provider, const Settings&,
                                           const Placement&)>
      find{};
  /// The remedy in the message for ranks that find different providers.
  std::string mismatch_remedy = "check --backend on every host";
  /// The cases of other back ends get their time over this one's, as the metric `vs_NAME`.
  bool is_reference = false;
  /// Environment variables that start with one of these tune its library, and go into the results.
  std::vector<std::string> tuning_prefixes{};
  /// Prefixes of variables that a launcher sets for its own use, and that the results leave out.
  std::vector<std::string> launcher_prefixes{};
  std::function<Way(const Traffic&)> path{};
  std::string title{};  ///< The family's name in a sentence, if that is not `name`.
  /// Called with the size of the job, if a launcher gives it, before any library is initialised.
  /// It is not called where the launcher's own library is measured, since it might tune that too.
  std::function<void(int ranks)> expect_ranks{};
  /// Whether it runs where `--backend` names none. If no family of a run does, all do.
  bool by_default = true;
  /// Called where the launcher's back end is measured: while planning, and after each pass.
  /// Collective.
  std::function<Beneath(Job&)> beneath{};
  /// The library's own algorithms for collectives. A run that chooses among them calls this before
  /// the library is initialised. Throws `UsageError` if this library offers no choice.
  std::function<const LibraryAlgorithms&()> algorithms{};
};

/// Which of a process's threads may call the library, in MPI's terms.
enum class ThreadLevel : unsigned char { single, funneled, serialized, multiple };

/// A way to start ranks and to find each other.
struct Launcher {
  std::string family;  ///< The back end that works only in a job that was started this way.
  /// Whether the program has joined a job by itself, by initialising the library.
  std::function<bool()> started{};
  /// Joins the job that this process was started in.
  std::function<std::unique_ptr<Control>()> join{};
  /// The words that precede a program to start `ranks` of it on this host. It may set variables.
  std::function<std::vector<std::string>(int ranks, bool oversubscribed)> command{};
  /// How long the library took to initialise, if `join` initialised it.
  std::function<Duration()> time_to_initialize{};
  /// Makes `join` initialise the library for this level, or fail if the library cannot give it.
  std::function<void(ThreadLevel)> ask_for_threads{};
};

}  // namespace wirelap
