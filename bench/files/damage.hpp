#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// Anything that spoils evidence. Every reader reports it in this form, and nothing passes with it.
struct Damage {
  /// The gravest comes first.
  enum Kind : unsigned char {
    wrong_data,
    incomplete,         ///< A file is cut short, or a run, a row, a launch or a job is missing.
    failed_launch,      ///< The program or its launcher reported a failure.
    impossible_figure,  ///< Such as a negative time.
    copied_launch,
    mixed_setups,
    other_job,  ///< The results are not those of the job that the clauses come with.
  };

  Kind kind = incomplete;
  std::string text;  ///< Says where it is, as in "run.log, line 12: the run stops here".

  friend bool operator==(const Damage&, const Damage&) = default;
};

/// The kind in a few words, such as "wrong data". Results files hold these, so they never change.
std::string_view name_of(Damage::Kind kind);

std::vector<std::string> texts_of(std::span<const Damage> damage);

/// Records `damage` in results that are to be saved, so that saving evidence never mends it.
void keep_damage(Context& context, std::span<const Damage> damage);
/// What `keep_damage` has recorded.
std::vector<Damage> kept_damage(const Context& context);

}  // namespace wirelap
