#include "relation.hpp"

namespace wirelap::detail::bsp_test {

Relation::Relation(const Case& planned, int rank, Call call)
    : call_(call),
      rank_(rank),
      ranks_(planned.key.ranks),
      word_by_word_(axes::bsp_series.find(planned) == axes::BspSeries::by_count) {
  const int destinations = axes::include_self.of(planned) ? ranks_ : ranks_ - 1;
  const std::size_t h = axes::bsp_series.find(planned) == axes::BspSeries::full
                            ? static_cast<std::size_t>(destinations)
                            : axes::h.find(planned).value_or(0);
  out_.resize(h * sizeof(double));
  in_.resize(out_.size());
  const EvenParts parts{{out_.data(), out_.size()}, destinations, sizeof(double)};
  for (int part = 0; part < parts.count && parts[part].size > 0; ++part) {
    // The other ranks come first, so that a small h still crosses the fabric.
    shares_.push_back({(part + 1) % ranks_, parts.start(part), parts[part].size});
  }
}

void Relation::register_areas(bsp::Superstep& process) {
  process.push_reg(call_ == Call::get ? out_ : in_);
  process.set_tagsize(sizeof(std::uint32_t));
}

void Relation::issue(bsp::Superstep& process) {
  for (const Share& share : shares_) {
    const int peer = (rank_ + share.shift) % ranks_;
    const std::size_t bytes = word_by_word_ ? sizeof(double) : share.bytes;
    for (std::size_t at = share.offset; at < share.offset + share.bytes; at += bytes) {
      if (call_ == Call::put) {
        process.put(peer, {&out_[at], bytes}, in_.data(), at);
      } else if (call_ == Call::get) {
        process.get(peer, out_.data(), at, {&in_[at], bytes});
      } else {
        const auto tag = static_cast<std::uint32_t>(at);
        process.send(peer, std::as_bytes(std::span(&tag, 1)), {&out_[at], bytes});
      }
    }
  }
}

void Relation::collect(bsp::Superstep& process) {
  std::uint32_t at = 0;
  while (process.get_tag(std::as_writable_bytes(std::span(&at, 1)))) {
    process.move(std::span(in_).subspan(std::min<std::size_t>(at, in_.size())));
  }
}

void Relation::expect(Expectation& expected) {
  for (const Share& share : shares_) {
    const int from = (rank_ + (call_ == Call::get ? share.shift : ranks_ - share.shift)) % ranks_;
    expected.copy({&in_[share.offset], share.bytes}, from, share.offset);
  }
}

void Relation::fill(std::uint64_t seed) {
  payload_ = {.pass = seed, .ranks = ranks_};
  payload_.write({out_.data(), out_.size()}, rank_);
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

std::optional<std::string> Relation::check() {
  return payload_.fault([&](Expectation& expected) { expect(expected); });
}

}  // namespace wirelap::detail::bsp_test
