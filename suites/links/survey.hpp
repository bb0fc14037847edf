#pragma once

// Judges comparable links by their rounds and trials so far, and tells which to try next.
// docs/reference/tests/links.md has the method.

#include <map>
#include <set>
#include <vector>

#include "test.hpp"

namespace wirelap::detail::links_test {

using Pair = axes::Pairs::Pair;

/// A link's two ranks. A row that was not measured lacks them, and gets 0 and 1.
Pair ranks_of(const Row& link);

class Survey {
 public:
  enum class Outcome : unsigned char { sound, open, slow };

  struct Link {
    Pair ranks{};
    std::uint64_t rail = 0;
    const Row* round = nullptr;        ///< Null for a link that only trials have measured.
    std::vector<const Row*> trials{};  ///< In order of `vs_best`.
    double factor = 1;                 ///< Its time over the best links'.
    Outcome outcome = Outcome::sound;  ///< Beside the best links.
    bool is_far = false;
    bool is_slow = false;

    /// The row of the middle trial, or else of the round.
    [[nodiscard]] const Row& row() const {
      return trials.empty() ? *round : *trials[(trials.size() - 1) / 2];
    }
  };

  /// `rows` have times, and differ only in their links. At least one is from a round.
  explicit Survey(Rows rows);

  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  /// The links that need a trial. `turn` counts the follow-ups.
  [[nodiscard]] std::vector<Pair> suspects(std::size_t turn) const;
  /// Sound links to measure in turn with suspects.
  [[nodiscard]] std::vector<Pair> best() const;

 private:
  /// A rank as a sender, or as a receiver. In a round trip both ranks count as senders.
  using EndKey = std::pair<int, bool>;
  struct End {
    std::vector<const Link*> links{};
    bool is_sound = false;            ///< It has a sound link.
    Outcome outcome = Outcome::open;  ///< Of its trials with sound ends, if it has no sound link.
  };

  [[nodiscard]] std::array<EndKey, 2> ends_of(const Link& link) const;
  [[nodiscard]] int sound_ends_of(const Link& link) const;
  [[nodiscard]] bool has_end(const Link& link, Outcome outcome) const;
  [[nodiscard]] Outcome weigh(std::vector<const Row*> trials, double allowed = 1,
                              bool rounds_agree = false) const;
  [[nodiscard]] double usual_beside(const Link& link) const;
  [[nodiscard]] Outcome weigh_at_distance(const Link& link) const;
  [[nodiscard]] bool is_far(double factor) const;

  void find_best_time();
  void find_distance();
  [[nodiscard]] std::vector<const Link*> links_between_groups() const;
  [[nodiscard]] std::vector<const Link*> links_of_lone_hosts() const;
  void judge_ends();

  void add_tries_of_ends(std::size_t turn, std::vector<Pair>& wanted) const;
  [[nodiscard]] std::vector<const Link*> links_to_show_distance() const;

  double slow_factor_;
  bool is_directed_;
  bool is_partial_;  ///< Under `--rounds`, so trials may need links that no round has.
  std::vector<Link> links_;
  std::map<EndKey, End> ends_;
  double best_time_ = 0;
  std::vector<const Link*> maybe_far_;   ///< In order of factor.
  std::optional<Interval> far_factors_;  ///< Set once trials bear the distance out.
};

}  // namespace wirelap::detail::links_test
