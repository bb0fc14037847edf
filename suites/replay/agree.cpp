// The ranks find out whether their drafts fit together. They exchange only counts and checksums.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/job/together.hpp>

#include "base/words.hpp"
#include "job/wire.hpp"
#include "recording.hpp"

namespace wirelap::detail::replay_test {
namespace {

using Kind = Action::Kind;

std::uint64_t mixed(std::initializer_list<std::uint64_t> values) {
  std::uint64_t hash = 0;
  for (const std::uint64_t value : values) {
    hash = (hash ^ value ^ hash >> 29) * 0xd6e8feb86659fd93 + 1;
    hash ^= hash >> 32;
  }
  return hash;
}

std::size_t at(int rank) { return static_cast<std::size_t>(rank); }

/// Keeps those operations of each channel that lie within the span on all of its ranks. Leaving out
/// both ends of a message cannot make a rank wait for ever.
void trim(Job& job, const Trace& trace, Draft& draft) {
  struct Told {
    Channel channel;
    Stretch stretch;
  };
  std::vector<Told> own;
  std::map<Channel, std::size_t> index_of;
  for (const auto& [channel, stretch] : draft.channels) {
    index_of.emplace(channel, index_of.size());
    if (stretch.count > 0) own.push_back({channel, stretch});
  }
  struct Kept {
    std::uint64_t next = 0, first = 0, end = 0;
    std::size_t partners = 0;  ///< Those that have yet to tell of it.
  };
  std::vector<Kept> kept;
  for (const auto& [channel, stretch] : draft.channels) {
    kept.push_back({stretch.first, stretch.first, stretch.first + stretch.count,
                    channel.way == Channel::collective
                        ? trace.communicators[channel.communicator].members.size()
                        : 1});
  }
  for (int rank = 0; const std::string& bytes : job.allgather(wire::pack(own))) {
    std::vector<Told> others;
    wire::unpack(bytes, others);
    for (auto [channel, stretch] : others) {
      if (channel.way != Channel::collective) {
        if (channel.peer != job.rank()) continue;
        channel.way = channel.way == Channel::out ? Channel::in : Channel::out;
        channel.peer = rank;
      }
      if (!index_of.contains(channel)) continue;
      Kept& both = kept[index_of.at(channel)];
      both = {both.next, std::max(both.first, stretch.first),
              std::min(both.end, stretch.first + stretch.count), both.partners - 1};
    }
    ++rank;
  }
  std::set<std::uint32_t> dropped;
  for (Action& action : draft.schedule.actions) {
    if (action.kind == Kind::wait && dropped.erase(action.request) > 0) action.kind = Kind::work;
    if (!action.moves_data()) continue;
    Kept& channel = kept[action.tag];
    const std::uint64_t number = channel.next++;
    if (channel.partners == 0 && number >= channel.first && number < channel.end) continue;
    action.kind = Kind::work;
    if (action.how == Action::How::posted) dropped.insert(action.request);
  }
}

/// Numbers the channels of each pair and direction, in an order that both ends know. Returns the
/// tag of each channel.
std::vector<std::uint32_t> tags_of(const Draft& draft) {
  std::vector<bool> is_used(draft.channels.size());
  for (const Action& action : draft.schedule.actions) {
    if (action.is_message()) is_used[action.tag] = true;
  }
  std::map<Channel, std::size_t> in_order;
  for (std::size_t index = 0; index < is_used.size(); ++index) {
    if (is_used[index]) in_order.emplace(draft.channels[index].first, index);
  }
  std::vector<std::uint32_t> tags(draft.channels.size());
  std::map<std::pair<Channel::Way, int>, std::uint32_t> counts;
  for (const auto& [channel, index] : in_order)
    tags[index] = counts[{channel.way, channel.peer}]++ % schedule_tags;
  return tags;
}

/// The messages one way between two ranks.
struct Traffic {
  std::uint64_t messages = 0;
  std::uint32_t checksum = 0;
};

/// Names the first pair whose ends tell of different messages, if there is one.
void check_messages(Job& job, const Trace& trace, const std::vector<Traffic>& sent,
                    const std::vector<Traffic>& received) {
  // Sums of 32-bit numbers are exact in a double.
  std::vector<double> balance(sent.size());
  for (std::size_t peer = 0; peer < sent.size(); ++peer) {
    balance[peer] += sent[peer].checksum;
    balance[at(job.rank())] -= received[peer].checksum;
  }
  job.reduce(balance, Reduction::sum);
  const auto receiver = static_cast<std::size_t>(
      std::ranges::find_if(balance, [](double sum) { return sum != 0; }) - balance.begin());
  if (receiver == balance.size()) return;
  const std::vector<std::string> told = job.allgather(wire::pack(sent[receiver]));
  together(job, [&] {
    for (std::size_t sender = 0; at(job.rank()) == receiver && sender < told.size(); ++sender) {
      Traffic there;
      wire::unpack(told[sender], there);
      const Traffic& here = received[sender];
      if (there.checksum == here.checksum) continue;
      trace.refuse(there.messages == here.messages
                       ? fmt::format("is inconsistent: rank {} receives messages of other sizes or "
                                     "tags than rank {} sends",
                                     receiver, sender)
                       : fmt::format("is inconsistent: rank {} sends {} to rank {}, which "
                                     "completes the receives of {}",
                                     sender, counted(there.messages, "message"), receiver,
                                     here.messages));
    }
  });
}

void give_tags(Job& job, const Trace& trace, Draft& draft) {
  const std::vector<std::uint32_t> tags = tags_of(draft);
  std::vector<Traffic> sent(at(job.size()));
  std::vector<Traffic> received(sent.size());
  std::map<std::tuple<Channel::Way, int, std::uint32_t>, std::uint64_t> counts;
  for (Action& action : draft.schedule.actions) {
    if (!action.is_message()) continue;
    const Channel& channel = draft.channels[action.tag].first;
    action.tag = tags[action.tag];
    const bool sends = channel.way == Channel::out;
    Traffic& traffic = (sends ? sent : received)[at(action.peer)];
    ++traffic.messages;
    traffic.checksum += static_cast<std::uint32_t>(
        mixed({at(sends ? job.rank() : action.peer), channel.communicator, channel.tag,
               counts[{channel.way, action.peer, action.tag}]++, action.bytes}));
  }
  check_messages(job, trace, sent, received);
}

/// Tells each receiver which of its messages are synchronous, since a back end without such sends
/// needs its answer. The tags are final.
void mark_synchronous(Job& job, Schedule& schedule) {
  using Lane = std::pair<int, std::uint32_t>;  // A peer and a tag.
  struct Run {
    int to = 0;
    std::uint32_t tag = 0;
    Stretch messages{};
  };
  std::map<Lane, std::pair<std::uint64_t, std::size_t>> sent;  // The count, and the last run.
  std::vector<Run> runs;
  for (const Action& action : schedule.actions) {
    if (!action.is_message() || action.receives()) continue;
    auto& [count, last] = sent.try_emplace({action.peer, action.tag}, 0, SIZE_MAX).first->second;
    const std::uint64_t number = count++;
    if (action.kind != Kind::sync_send) continue;
    if (last == SIZE_MAX || runs[last].messages.first + runs[last].messages.count != number) {
      last = runs.size();
      runs.push_back({action.peer, action.tag, {number}});
    }
    ++runs[last].messages.count;
  }
  std::map<Lane, std::pair<std::uint64_t, std::deque<Stretch>>> expected;
  for (int rank = 0; const std::string& bytes : job.allgather(wire::pack(runs))) {
    wire::unpack(bytes, runs);
    for (const Run& run : runs) {
      if (run.to == job.rank()) expected[{rank, run.tag}].second.push_back(run.messages);
    }
    ++rank;
  }
  for (Action& action : schedule.actions) {
    const auto lane = action.receives() ? expected.find({action.peer, action.tag}) : expected.end();
    if (lane == expected.end()) continue;
    auto& [count, stretches] = lane->second;
    if (count++ < stretches.front().first) continue;
    action.kind = Kind::sync_receive;
    if (count == stretches.front().first + stretches.front().count) stretches.pop_front();
    if (stretches.empty()) expected.erase(lane);
  }
}

/// A rank's collectives on one communicator.
struct Collectives {
  std::uint32_t communicator = 0;
  std::uint64_t count = 0;
  std::uint64_t checksum = 0;
  /// Of their order among those on all communicators that have the same members.
  std::uint64_t order = 0;
};

std::vector<Collectives> collectives_of(const Trace& trace, const Draft& draft) {
  std::map<std::vector<int>, std::uint64_t> counts_by_members;
  std::map<std::uint32_t, std::pair<Collectives, std::uint64_t*>> all;
  for (const Action& action : draft.schedule.actions) {
    if (!action.is_collective()) continue;
    const std::uint32_t communicator = draft.channels[action.tag].first.communicator;
    auto& [own, count] = all[communicator];
    if (count == nullptr) count = &counts_by_members[trace.communicators[communicator].members];
    own = {communicator, own.count + 1,
           mixed({own.checksum, static_cast<std::uint64_t>(action.kind), at(action.peer),
                  action.is_varied() ? 0 : action.bytes}),
           mixed({own.order, (*count)++})};
  }
  std::vector<Collectives> list;
  for (const auto& [communicator, own] : all) list.push_back(own.first);
  return list;
}

/// A communicator that has collectives.
struct Used {
  std::uint32_t communicator = 0;
  /// Its members all start them in one order with those of its like, so one team serves them all.
  bool shares_team = true;
};

/// Compares the members' collectives. Only rank 0 has `told`.
std::vector<Used> communicators_in(const Trace& trace, const std::vector<std::string>& told) {
  std::map<std::uint32_t, std::map<int, Collectives>> by_communicator;
  for (int rank = 0; rank < std::ssize(told); ++rank) {
    std::vector<Collectives> list;
    wire::unpack(told[at(rank)], list);
    for (const Collectives& own : list) by_communicator[own.communicator][rank] = own;
  }
  std::vector<Used> used;
  for (auto& [communicator, by_rank] : by_communicator) {
    Used& added = used.emplace_back(Used{communicator});
    const std::vector<int>& members = trace.communicators[communicator].members;
    const Collectives first = by_rank[members.front()];
    for (const int member : members) {
      const Collectives& own = by_rank[member];
      added.shares_team = added.shares_team && own.order == first.order;
      if (own.checksum == first.checksum) continue;
      trace.refuse(fmt::format(
          "is inconsistent: on a communicator of {} ranks, rank {} has {}, and rank {} has {}",
          members.size(), members.front(), counted(first.count, "collective"), member,
          own.count == first.count ? "others" : std::to_string(own.count)));
    }
  }
  return used;
}

void give_teams(Job& job, const Trace& trace, Draft& draft) {
  const std::vector<std::string> told = job.gather(wire::pack(collectives_of(trace, draft)));
  std::vector<Used> used;
  together(job, [&] { used = communicators_in(trace, told); });
  std::string bytes = wire::pack(used);
  job.broadcast(bytes);
  wire::unpack(bytes, used);

  Schedule& schedule = draft.schedule;
  std::map<std::pair<std::vector<int>, std::int64_t>, std::uint32_t> teams;  // To its index here.
  std::map<std::uint32_t, std::uint32_t> team_of;
  std::vector<int> splits_of_rank(at(job.size()));
  for (const auto& [communicator, shares_team] : used) {
    const std::vector<int>& members = trace.communicators[communicator].members;
    const auto [team, is_new] = teams.try_emplace(
        {members, shares_team ? -1 : std::int64_t{communicator}}, schedule.teams.size());
    team_of[communicator] = team->second;
    if (!is_new) continue;
    // Teams that have no rank in common are made by one split.
    int split = -1;
    if (!shares_team || std::ssize(members) < job.size() || !std::ranges::is_sorted(members)) {
      for (const int member : members) split = std::max(split, splits_of_rank[at(member)]);
      for (const int member : members) splits_of_rank[at(member)] = split + 1;
      schedule.splits = std::max(schedule.splits, split + 1);
    }
    if (const auto own = std::ranges::find(members, job.rank()); own != members.end())
      schedule.teams.push_back({static_cast<int>(own - members.begin()),
                                static_cast<int>(members.size()), static_cast<int>(teams.size()),
                                split});
  }
  for (Action& action : schedule.actions) {
    if (action.is_collective())
      action.tag = team_of.at(draft.channels[action.tag].first.communicator);
  }
}

}  // namespace

void agree(Job& job, const Trace& trace, bool trims, Draft& draft) {
  if (trims) trim(job, trace, draft);
  give_tags(job, trace, draft);
  mark_synchronous(job, draft.schedule);
  give_teams(job, trace, draft);
}

}  // namespace wirelap::detail::replay_test
