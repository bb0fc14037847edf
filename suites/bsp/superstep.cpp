#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <wirelap/error.hpp>
#include <wirelap/suites/bsp.hpp>

namespace wirelap::bsp {

/// The header of each put, get and message in a stream.
struct Superstep::Entry {
  static constexpr std::uint32_t is_get = 1U << 31;
  static constexpr std::uint32_t is_message = 1U << 30;

  static std::uint32_t length_of(std::size_t bytes) {
    if (bytes <= std::numeric_limits<std::uint32_t>::max())
      return static_cast<std::uint32_t>(bytes);
    throw Error(
        fmt::format("bsp: {} bytes are too many for one call; split them below 4 GiB", bytes));
  }

  std::uint64_t offset;
  std::uint32_t length;
  std::uint32_t area;  ///< The area's index, with `is_get` for a get; or `is_message` alone.
};

Superstep::Superstep(int rank, int ranks) : peers_(static_cast<std::size_t>(ranks)), rank_(rank) {}

void Superstep::push_reg(Bytes area) {
  changes_.push_back({area, true});
  has_requests_ = true;
}

void Superstep::pop_reg(const void* base) {
  auto held =
      std::ranges::count(areas_, base, [](Bytes area) -> const void* { return area.data(); });
  for (const Change& change : changes_) {
    if (change.area.data() == base) held += change.pushes ? 1 : -1;
  }
  if (held == 0) throw Error("bsp: pop_reg of an address that is not registered");
  changes_.push_back({{static_cast<std::byte*>(const_cast<void*>(base)), 0}, false});
  has_requests_ = true;
}

std::uint32_t Superstep::area_at(const void* base) const {
  for (std::size_t index = areas_.size(); index-- > 0;) {
    if (areas_[index].data() == base) return static_cast<std::uint32_t>(index);
  }
  throw Error("bsp: the address is not registered; push_reg takes effect at the next sync");
}

inline void Superstep::append(int rank, Entry entry, ConstBytes first, ConstBytes second) {
  if (rank < 0 || std::cmp_greater_equal(rank, peers_.size())) {
    throw Error(fmt::format("bsp: there is no rank {} in a job of {}", rank, peers_.size()));
  }
  Stream& out = peers_[static_cast<std::size_t>(rank)].out;
  out.append(std::as_bytes(std::span(&entry, 1)));
  out.append(first);
  out.append(second);
  has_requests_ = true;
}

void Superstep::put(int rank, ConstBytes source, const void* base, std::size_t offset) {
  if (!source.empty())
    append(rank, {offset, Entry::length_of(source.size()), area_at(base)}, source);
}

void Superstep::get(int rank, const void* base, std::size_t offset, Bytes destination) {
  if (destination.empty()) return;
  append(rank, {offset, Entry::length_of(destination.size()), area_at(base) | Entry::is_get}, {});
  peers_[static_cast<std::size_t>(rank)].gets.push_back(destination);
}

std::size_t Superstep::set_tagsize(std::size_t bytes) {
  has_requests_ = true;
  return std::exchange(next_tag_size_, bytes);
}

void Superstep::send(int rank, ConstBytes tag, ConstBytes payload) {
  if (tag.size() < tag_size_) {
    throw Error(
        fmt::format("bsp: a tag of {} bytes, where the tag size is {}", tag.size(), tag_size_));
  }
  append(rank, {0, Entry::length_of(tag_size_ + payload.size()), Entry::is_message},
         tag.first(tag_size_), payload);
}

std::optional<std::size_t> Superstep::get_tag(Bytes tag) const {
  if (moved_ == queue_.size()) return std::nullopt;
  const Message& first = queue_[moved_];
  std::copy_n(first.tag.begin(), std::min(tag.size(), first.tag.size()), tag.begin());
  return first.payload.size();
}

void Superstep::move(Bytes destination) {
  if (moved_ == queue_.size()) throw Error("bsp: move from an empty queue; ask qsize first");
  const ConstBytes payload = queue_[moved_++].payload;
  std::copy_n(payload.begin(), std::min(payload.size(), destination.size()), destination.begin());
  queued_bytes_ -= payload.size();
}

std::uint64_t Superstep::collective_calls() const { return next_tag_size_ << 32 | changes_.size(); }

void Superstep::check_collective_calls(int rank, std::uint64_t theirs) const {
  if (theirs == collective_calls()) return;
  throw Error(
      fmt::format("bsp: ranks {} and {} made different calls of push_reg, pop_reg or "
                  "set_tagsize, which are collective",
                  rank, rank_));
}

Bytes Superstep::area_of(const Entry& entry, int from) const {
  const std::size_t index = entry.area & ~Entry::is_get;
  const Bytes area = index < areas_.size() ? areas_[index] : Bytes();
  if (entry.offset > area.size() || entry.length > area.size() - entry.offset) {
    throw Error(fmt::format("bsp: rank {} reaches for {} bytes at {} of an area of {} on rank {}",
                            from, entry.length, entry.offset, area.size(), rank_));
  }
  return area.subspan(entry.offset, entry.length);
}

template <class Visit>
void Superstep::for_each_entry(Visit visit) {
  int from = 0;
  for (Peer& peer : peers_) {
    for (ConstBytes rest(peer.in.data(), peer.in.size()); !rest.empty();) {
      Entry entry{};
      std::memcpy(&entry, rest.data(), sizeof entry);
      const std::size_t carried = (entry.area & Entry::is_get) != 0 ? 0 : entry.length;
      visit(from, peer, entry, rest.subspan(sizeof entry, carried));
      rest = rest.subspan(sizeof entry + carried);
    }
    ++from;
  }
}

void Superstep::begin_sync() {
  for (Peer& peer : peers_) peer.in.clear();
  Peer& self = peers_[static_cast<std::size_t>(rank_)];
  std::swap(self.in, self.out);
  queue_.clear();
  moved_ = queued_bytes_ = 0;
}

void Superstep::answer_gets() {
  for_each_entry([&](int from, Peer& peer, const Entry& entry, ConstBytes /*carried*/) {
    if ((entry.area & Entry::is_get) == 0) return;
    const Bytes wanted = area_of(entry, from);
    (from == rank_ ? peer.replies_in : peer.replies_out).append(wanted);
  });
}

void Superstep::deliver() {
  for (Peer& peer : peers_) {
    const std::byte* reply = peer.replies_in.data();
    for (const Bytes destination : peer.gets) {
      std::memcpy(destination.data(), reply, destination.size());
      reply += destination.size();
    }
    peer.gets.clear();
    for (Stream* stream : {&peer.out, &peer.replies_out, &peer.replies_in}) stream->clear();
  }
  for_each_entry([&](int from, Peer& /*peer*/, const Entry& entry, ConstBytes carried) {
    if (entry.area == Entry::is_message) {
      queue_.push_back({carried.first(tag_size_), carried.subspan(tag_size_)});
      queued_bytes_ += queue_.back().payload.size();
    } else if ((entry.area & Entry::is_get) == 0) {
      std::ranges::copy(carried, area_of(entry, from).begin());
    }
  });
  for (const Change& change : changes_) {
    if (change.pushes) {
      areas_.push_back(change.area);
    } else {
      areas_.erase(areas_.begin() + area_at(change.area.data()));
    }
  }
  changes_.clear();
  tag_size_ = next_tag_size_;
  has_requests_ = false;
}

}  // namespace wirelap::bsp
