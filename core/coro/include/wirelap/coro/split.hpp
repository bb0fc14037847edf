#pragma once

// The members of `Network` that make a team.

#include <algorithm>
#include <string>
#include <wirelap/coro/network.hpp>  // NOLINT(misc-header-include-cycle)

namespace wirelap {

template <Transport T>
Network<T> Network<T>::split(int colour, int key) {
  const std::size_t all = static_cast<std::size_t>(size_) * sizeof(detail::SplitEntry);
  const detail::Scratch scratch(*this, {}, all + sizeof(detail::SplitEntry));
  const std::span entries = scratch.buffer().template as<detail::SplitEntry>();
  entries.back() = {colour, key, 1};
  for (const Network* team : whole_.teams_)
    entries.back().tag_spaces_in_use |= std::uint64_t{1} << team->members_.tag_space;
  call(op::Allgather{scratch.buffer().slice(all, sizeof entries[0]), scratch.buffer().first(all)});
  return {*this, detail::Members::split_from(members_, entries.first(entries.size() - 1), rank_)};
}

template <Transport T>
Network<T>::Network(Network& parent, detail::Members members)
    : own_transport_(parent.transport_for(members)),
      transport_(own_transport_ ? *own_transport_ : parent.transport_),
      job_(parent.job_),
      pulse_(parent.pulse_),
      whole_(parent.whole_),
      mode_(parent.mode_),
      wait_(parent.wait_),
      is_team_(true),
      rank_(members.own),
      size_(static_cast<int>(members.ranks.size())),
      members_(std::move(members)) {
  whole_.teams_.push_back(this);
}

template <Transport T>
std::unique_ptr<T> Network<T>::transport_for(detail::Members& team) {
  if constexpr (detail::HasTagSpaces<T>) {
    const int spaces = std::min(transport_.tag_spaces(), detail::most_tag_spaces);
    if (team.tag_space < spaces) return nullptr;
    throw Error("this back end has tags for " + std::to_string(spaces - 1) +
                " teams at a time; destroy some before the next split");
  } else {
    team.tag_space = 0;
    if constexpr (requires { transport_.split(0, 0); }) {
      return transport_.split(team.ranks.front(), team.own);
    } else if constexpr (detail::SplitsNatively<T>) {
      if (team.is_reordered) throw Error("this back end's teams keep the ranks in their order");
      return transport_.split(team.ranks.front());
    }
    return nullptr;
  }
}

}  // namespace wirelap
