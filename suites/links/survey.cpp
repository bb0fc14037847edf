#include "survey.hpp"

#include <algorithm>
#include <cmath>
#include <wirelap/results/statistics.hpp>

#include "facts.hpp"

namespace wirelap::detail::links_test {
namespace {

using Link = Survey::Link;

// A suspect is tried beside several sound links, at different times. For a while a sound link can
// be as far ahead as a bad link is behind, as when the scheduler places its ranks well.
constexpr std::size_t trials_to_confirm = 3;

double time_in(const Row& row) { return row.value("time").value_or(0); }

/// Samples of 20 ms are beyond the scheduler's reach, so rounds that agree can stand for trials.
bool has_long_samples(const Row& row) {
  return static_cast<double>(facts::iterations.find(row.resolved).value_or(0)) * time_in(row) >=
         0.02;
}

double ratio_in(const Row* trial) { return trial->value("vs_best").value_or(0); }
double factor_of(const Link* link) { return link->factor; }

/// The low end of a trial's ratio. One stall of the sound link pulls the ratio's interval down. A
/// stall never makes a link faster, so the low end of the link's own `time` counts too.
double least_ratio_in(const Row& trial) {
  const Metric& time = *trial.metric("time");
  const Metric& ratio = *trial.metric("vs_best");
  if (!ratio.ci || !time.ci) return ratio_in(&trial);
  return std::max(ratio.ci->low, ratio_in(&trial) * time.ci->low / time_in(trial));
}

double median_factor(const std::vector<const Link*>& links) {
  std::vector<double> factors;
  std::ranges::transform(links, std::back_inserter(factors), factor_of);
  return median(factors);
}

}  // namespace

Pair ranks_of(const Row& link) {
  const std::optional<std::string> pair = facts::pairs.find(link.resolved);
  return pair ? axes::Pairs::parse(*pair).list.front() : Pair{0, 1};
}

Survey::Survey(Rows rows)
    : slow_factor_(facts::slower_than.find(rows.front()->resolved).value_or(HUGE_VAL)),
      is_directed_(rows.front()->key.op != "latency"),
      is_partial_(facts::rounds.is_in(rows.front()->resolved)) {
  std::map<std::pair<int, int>, Link> by_ranks;
  for (const Row* row : rows) {
    const Pair ranks = ranks_of(*row);
    Link& link = by_ranks[{ranks.origin, ranks.target}];
    link.ranks = ranks;
    link.rail = facts::rail.find(row->resolved).value_or(0);
    if (facts::alone.holds(row->resolved)) {
      link.trials.push_back(row);
    } else {
      link.round = row;
    }
  }
  for (auto& [ranks, link] : by_ranks) links_.push_back(std::move(link));
  for (const Link& link : links_) {
    for (const EndKey& key : ends_of(link)) ends_[key].links.push_back(&link);
  }
  find_best_time();
  for (Link& link : links_) {
    std::ranges::stable_sort(link.trials, {}, ratio_in);
    link.factor = link.trials.empty() ? time_in(*link.round) / best_time_ : ratio_in(&link.row());
    // One look can err either way, so a link that is nearly slow gets its trials too.
    const bool looks_sound = link.trials.empty() && link.factor <= std::pow(slow_factor_, 0.75);
    link.outcome = looks_sound ? Outcome::sound : weigh(link.trials);
    for (const EndKey& key : ends_of(link)) ends_[key].is_sound |= link.outcome == Outcome::sound;
  }
  find_distance();
  judge_ends();
  for (Link& link : links_) {
    if (link.outcome == Outcome::sound) continue;
    link.is_slow = has_end(link, Outcome::slow) || weigh_at_distance(link) == Outcome::slow;
    link.is_far = far_factors_ && !link.is_slow && link.factor >= far_factors_->low;
  }
}

std::array<Survey::EndKey, 2> Survey::ends_of(const Link& link) const {
  return {{{link.ranks.origin, false}, {link.ranks.target, is_directed_}}};
}

int Survey::sound_ends_of(const Link& link) const {
  const auto is_sound = [&](const EndKey& key) { return ends_.at(key).is_sound; };
  return static_cast<int>(std::ranges::count_if(ends_of(link), is_sound));
}

bool Survey::has_end(const Link& link, Outcome outcome) const {
  return std::ranges::any_of(ends_of(link),
                             [&](const EndKey& key) { return ends_.at(key).outcome == outcome; });
}

/// What `trials` show of a link or an end that may take `allowed` times the best links' time.
Survey::Outcome Survey::weigh(std::vector<const Row*> trials, double allowed,
                              bool rounds_agree) const {
  if (trials.empty()) return Outcome::open;
  std::ranges::stable_sort(trials, {}, ratio_in);
  const double slow = allowed * slow_factor_;
  const double sound = allowed * std::sqrt(slow_factor_);
  if (ratio_in(trials.front()) <= sound || (trials.size() > 1 && ratio_in(trials[1]) <= slow))
    return Outcome::sound;
  const Row& middle = *trials[(trials.size() - 1) / 2];
  const bool is_sure = ratio_in(&middle) > slow && least_ratio_in(middle) > sound;
  if (trials.size() >= trials_to_confirm) return is_sure ? Outcome::slow : Outcome::sound;
  return is_sure && rounds_agree && has_long_samples(middle) ? Outcome::slow : Outcome::open;
}

bool Survey::is_far(double factor) const {
  return far_factors_ && far_factors_->low <= factor && factor <= far_factors_->high;
}

/// The middle factor of the other links at the link's slower end, up to the factor that is slow. A
/// further switch often adds about a fifth, too little for groups to show.
double Survey::usual_beside(const Link& link) const {
  double usual = 1;
  for (const EndKey& key : ends_of(link)) {
    std::vector<double> others;
    for (const Link* other : ends_.at(key).links) {
      if (other != &link && sound_ends_of(*other) == 2) others.push_back(other->factor);
    }
    std::ranges::sort(others);
    if (!others.empty()) usual = std::max(usual, others[others.size() / 2]);
  }
  return std::min(usual, slow_factor_);
}

/// What a link's own trials show, once its distance is allowed for.
Survey::Outcome Survey::weigh_at_distance(const Link& link) const {
  if (is_far(link.factor)) return Outcome::sound;
  if (link.outcome == Outcome::sound) return Outcome::sound;
  const bool is_beyond = far_factors_ && link.factor >= far_factors_->low;
  return weigh(link.trials, is_beyond ? far_factors_->high / slow_factor_ : usual_beside(link));
}

/// The best time is one that a tenth of the ends reach, so that no lucky link sets it. A bandwidth
/// must be that of two links, if only of the two directions between one pair.
void Survey::find_best_time() {
  std::vector<double> times;
  for (const auto& [key, end] : ends_) {
    double least = HUGE_VAL;
    for (const Link* link : end.links) {
      if (link->round != nullptr) least = std::min(least, time_in(*link->round));
    }
    if (least < HUGE_VAL) times.push_back(least);
  }
  std::ranges::sort(times);
  const std::size_t place = std::max<std::size_t>(times.size() / 10, is_directed_ ? 2 : 0);
  best_time_ = times[std::min(place, times.size() - 1)];
}

/// A bad link is an exception among its ends' links. If hosts fall into groups, those of the
/// smallest are slow with at least half of the hosts that are fast with others.
std::vector<const Link*> Survey::links_between_groups() const {
  const auto joins_sound_ends = [&](const Link* link) { return sound_ends_of(*link) == 2; };
  const auto is_between = [&](const Link* link) {
    return joins_sound_ends(link) && link->outcome != Outcome::sound;
  };
  std::set<int> apart;
  for (const auto& [key, end] : ends_) {
    const auto slow = std::ranges::count_if(end.links, is_between);
    if (slow >= 2 && 2 * slow >= std::ranges::count_if(end.links, joins_sound_ends))
      apart.insert(key.first);
  }
  std::vector<const Link*> between;
  for (const Link& link : links_) {
    if (apart.size() >= 2 && is_between(&link)) between.push_back(&link);
  }
  return between;
}

/// Hosts that are each alone on their switch have no fast link. But delays add up in a round trip,
/// so two slow hosts take longer with each other than with a sound one, and two lone hosts do not.
std::vector<const Link*> Survey::links_of_lone_hosts() const {
  std::array<std::vector<const Link*>, 3> by_sound_ends;
  for (const Link& link : links_)
    by_sound_ends.at(static_cast<std::size_t>(sound_ends_of(link))).push_back(&link);
  auto& [among, with_sound, others] = by_sound_ends;
  if (is_directed_ || among.empty() || with_sound.empty() ||
      median_factor(among) - 1 >= 1.5 * (median_factor(with_sound) - 1))
    return {};
  among.insert(among.end(), with_sound.begin(), with_sound.end());
  return among;
}

void Survey::find_distance() {
  maybe_far_ = links_between_groups();
  if (maybe_far_.empty()) maybe_far_ = links_of_lone_hosts();
  std::ranges::stable_sort(maybe_far_, {}, factor_of);
  const auto is_confirmed = [&](const Link* link) {
    return weigh(link->trials, 1, true) == Outcome::slow;
  };
  if (std::cmp_less(std::ranges::count_if(maybe_far_, is_confirmed), trials_to_confirm)) return;
  // A few at each end are left out, so that a bad link, in both directions, sets neither bound.
  const std::size_t count = maybe_far_.size();
  const std::size_t few = std::min(std::max<std::size_t>(2, count / 20), (count - 1) / 2);
  far_factors_ = {maybe_far_[few]->factor / slow_factor_,
                  maybe_far_[count - 1 - few]->factor * slow_factor_};
}

void Survey::judge_ends() {
  for (auto& [key, end] : ends_) {
    // Only a link to a sound end can show this one to be at fault, and not if distance explains it.
    const auto telling = [&](const Link* link) {
      return std::pair(sound_ends_of(*link) != 1, link->factor);
    };
    if (end.is_sound || is_far(std::ranges::min(end.links, {}, telling)->factor)) {
      end.outcome = Outcome::sound;
      continue;
    }
    std::vector<const Row*> trials;
    std::size_t rounds = 0;
    // A round that fills a trunk slows other links too, and of a few links all may cross one.
    bool is_plain = !is_partial_ && maybe_far_.empty();
    for (const Link* link : end.links) {
      if (sound_ends_of(*link) == 1) std::ranges::copy(link->trials, std::back_inserter(trials));
      const bool was_slow = link->round != nullptr && link->factor > slow_factor_;
      if (was_slow) ++rounds;
      is_plain = is_plain && was_slow && has_long_samples(*link->round);
    }
    const bool rounds_agree = rounds >= trials_to_confirm;
    end.outcome = rounds_agree && is_plain ? Outcome::slow : weigh(trials, 1, rounds_agree);
    // A single link does not tell which of its ends is at fault, nor do links to no sound end.
    const auto meets_sound_end = [&](const Link* link) { return sound_ends_of(*link) == 1; };
    const bool may_meet_others = is_partial_ && facts::ends.find(end.links[0]->row().resolved) > 2U;
    if (!may_meet_others &&
        (end.links.size() < 2 || std::ranges::none_of(end.links, meets_sound_end)))
      end.outcome = Outcome::sound;
  }
}

/// An end without a sound link is tried with a sound end, and with another one each time. Under
/// `--rounds` it also meets others of its kind, which may turn out to be on its switch.
void Survey::add_tries_of_ends(std::size_t turn, std::vector<Pair>& wanted) const {
  using Role = std::pair<std::uint64_t, bool>;  // A rail, and whether the ends receive.
  std::map<Role, std::vector<int>> sound;
  std::map<Role, std::vector<int>> open;
  for (const auto& [key, end] : ends_) {
    const Role role{end.links.front()->rail, key.second};
    if (end.is_sound) sound[role].push_back(key.first);
    if (end.outcome == Outcome::open) open[role].push_back(key.first);
  }
  const auto add = [&](int rank, bool receives, int other) {
    const bool is_target = is_directed_ ? receives : other < rank;
    wanted.push_back(is_target ? Pair{other, rank} : Pair{rank, other});
  };
  // The end's best links come first, since those are the ones that could clear it.
  const auto wear = [&](const Link* link) {
    return std::tuple(sound_ends_of(*link) != 1, link->trials.size(), link->factor);
  };
  for (const auto& [role, ranks] : open) {
    const auto [rail, receives] = role;
    const std::vector<int>& partners = sound[{rail, is_directed_ && !receives}];
    for (std::size_t index = 0; index < ranks.size(); ++index) {
      const int rank = ranks[index];
      const Link& known = *std::ranges::min(ends_.at({rank, receives}).links, {}, wear);
      if (is_partial_ && turn + 1 < ranks.size())
        add(rank, receives, ranks[(index + turn + 1) % ranks.size()]);
      if (!is_partial_ || partners.empty() || partners == std::vector{rank}) {
        wanted.push_back(known.ranks);
        continue;
      }
      const std::size_t place = index + turn * std::max<std::size_t>(1, partners.size() / 7);
      const int partner = partners[place % partners.size()];
      add(rank, receives, partner != rank ? partner : partners[(place + 1) % partners.size()]);
    }
  }
}

/// Three of the links that may be far stand for all, unless a trial has shown the rounds to be
/// noisy. Empty if all suspects need their own trials.
std::vector<const Link*> Survey::links_to_show_distance() const {
  const auto was_cleared = [](const Link& link) {
    return link.round != nullptr && !link.trials.empty() && link.outcome == Outcome::sound;
  };
  if (maybe_far_.empty() || far_factors_ || std::ranges::any_of(links_, was_cleared)) return {};
  std::vector<const Link*> chosen;
  for (std::size_t quarter = 1; quarter <= trials_to_confirm; ++quarter)
    chosen.push_back(maybe_far_[quarter * maybe_far_.size() / (trials_to_confirm + 1)]);
  std::ranges::copy_if(maybe_far_, std::back_inserter(chosen),
                       [](const Link* link) { return !link->trials.empty(); });
  std::ranges::stable_sort(chosen, std::greater(),
                           [](const Link* link) { return std::pair(link->trials.size(), link); });
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  chosen.resize(std::min(chosen.size(), trials_to_confirm));
  return chosen;
}

std::vector<Pair> Survey::suspects(std::size_t turn) const {
  std::vector<Pair> wanted;
  add_tries_of_ends(turn, wanted);
  const std::vector<const Link*> samples = links_to_show_distance();
  for (const Link* link : samples) wanted.push_back(link->ranks);
  for (const Link& link : links_) {
    if (!samples.empty() || link.is_slow || has_end(link, Outcome::open)) continue;
    // An end that its trials found nearly slow has only such links.
    if (sound_ends_of(link) < 2 && link.factor <= slow_factor_) continue;
    if (weigh_at_distance(link) == Outcome::open) wanted.push_back(link.ranks);
  }
  return wanted;
}

std::vector<Pair> Survey::best() const {
  std::vector<const Link*> sound;
  for (const Link& link : links_) {
    if (link.outcome == Outcome::sound && link.round != nullptr) sound.push_back(&link);
  }
  const auto distance = [&](const Link* link) {
    return std::abs(std::log(time_in(*link->round) / best_time_));
  };
  std::ranges::stable_sort(sound, {}, distance);
  std::vector<Pair> pairs;
  for (const Link* link : sound) {
    if (pairs.size() < trials_to_confirm) pairs.push_back(link->ranks);
  }
  return pairs;
}

}  // namespace wirelap::detail::links_test
