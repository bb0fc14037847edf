#include "lanes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/number.hpp"
#include "base/words.hpp"

namespace wirelap::ucx::detail {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string> words_in(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_on_host(const std::string& lane) { return device_of(lane).starts_with("memory"); }

bool is_on_gpu(const std::string& lane) {
  return std::ranges::any_of(std::array{"cuda_", "rocm_", "gdr_", "ze_"},
                             [&](const char* start) { return lane.starts_with(start); });
}

std::string medium_of(const std::string& lane) {
  if (is_on_host(lane)) return "shared memory";
  if (is_on_gpu(lane)) return "GPU copies";
  return is_rdma(lane) ? "RDMA" : "TCP";
}

/// The start of a range such as "8249..262143" or "256K..inf".
std::optional<std::uint64_t> start_of(const std::string& range) {
  const auto number = leading_number<std::uint64_t>(range);
  if (!number) return std::nullopt;
  const std::size_t unit = range.find_first_not_of("0123456789");
  const std::size_t power =
      unit == std::string::npos ? unit : std::string_view("KMGTPE").find(range[unit]);
  return power == std::string::npos ? *number : *number << 10 * (power + 1);
}

}  // namespace

std::string transport_of(const std::string& lane) { return lane.substr(0, lane.find('/')); }
std::string device_of(const std::string& lane) { return lane.substr(lane.find('/') + 1); }
bool is_on_nic(const std::string& lane) { return !is_on_host(lane) && !is_on_gpu(lane); }
bool is_tcp(const std::string& lane) { return transport_of(lane) == "tcp"; }
bool is_rdma(const std::string& lane) { return is_on_nic(lane) && !is_tcp(lane); }

std::vector<std::string> lanes_in(std::string_view text) {
  std::vector<std::string> lanes;
  for (const std::string& word : words_in(text)) {
    // A word may go on with a comma or with "/path0". "MB/s" is no lane.
    const std::vector<std::string> parts = split(word.substr(0, word.find_first_of(",)")), '/');
    if (parts.size() < 2 || parts[0].empty() || parts[0] == "MB") continue;
    add_once(lanes, parts[0].substr(parts[0].find('(') + 1) + "/" + parts[1]);
  }
  return lanes;
}

std::string route_of(std::span<const Stretch> stretches) {
  std::vector<std::string> media;
  for (const Stretch& stretch : stretches) {
    const std::vector<std::string> lanes = lanes_in(stretch.lanes);
    if (lanes.empty()) return "";
    for (const std::string& lane : lanes) add_once(media, medium_of(lane));
  }
  if (media.empty()) return "";
  return route_text(join(media, contains(stretches.front().lanes, " or ") ? " or " : " and "),
                    stretches);
}

// A lane's line is "lane[0]:  2:sysv/memory.0 md[2] -> md[2]/sysv/sysdev[255] amo#0 am". The first
// engine adds "put[0]: ..." for each lane that does puts.
EndpointInfo::EndpointInfo(const std::string& text) : lines_(split(text, '\n')) {
  for (const std::string& line : lines_) {
    const std::vector<std::string> words = words_in(line);
    if (words.size() < 3) continue;
    if (words[1].starts_with("put[")) {
      const auto index = leading_number<std::size_t>(words[1].substr(4)).value_or(lanes_.size());
      if (index < lanes_.size()) lanes_[index].roles.emplace("put", 0);
    }
    if (!words[1].starts_with("lane[")) continue;
    const std::size_t start = words[2].find(':') + 1;
    Lane& lane = lanes_.emplace_back(Lane{words[2].substr(start, words[2].rfind('.') - start), {}});
    for (const std::string& word : std::span(words).subspan(3))
      lane.roles.emplace(word.substr(0, word.find_first_of("#{")),
                         leading_number<int>(word.substr(word.find('#') + 1)).value_or(0));
  }
}

std::vector<std::string> EndpointInfo::with_role(const std::string& role) const {
  std::multimap<int, std::string> by_place;
  for (const Lane& lane : lanes_) {
    if (lane.roles.contains(role) && !is_on_gpu(lane.name))
      by_place.emplace(lane.roles.at(role), lane.name);
  }
  std::vector<std::string> names;
  for (const auto& [place, name] : by_place) add_once(names, name);
  return names;
}

std::string EndpointInfo::eager_lane() const {
  const std::vector<std::string> offloaded = with_role("tag_offload");
  return join(offloaded.empty() ? with_role("am") : offloaded);
}

// The second engine has a table for each kind of send, with rows such as
// "| 5029..inf | (?) rendezvous zero-copy read from remote | cma/memory |".
std::vector<Stretch> EndpointInfo::by_table(bool fast) const {
  std::vector<Stretch> stretches;
  bool is_wanted = false;
  for (const std::string& line : lines_) {
    const std::vector<std::string> cells = split(line, '|');
    if (cells.size() == 3 || cells.size() == 4) {
      const auto has = [&](const char* flags) {
        return cells[cells.size() - 2] ==
               fmt::format("tagged message by ucp_tag_send*{} from host memory", flags);
      };
      is_wanted = fast ? has("(fast-completion)") : has("") || has("()");
    } else if (const auto from = cells.size() == 5 ? start_of(cells[1]) : std::nullopt;
               from && is_wanted) {
      // A rendezvous of no bytes has no lane.
      if (const auto lanes = lanes_in(cells[3]); !lanes.empty())
        stretches.push_back({*from, join(lanes, " and ")});
    }
  }
  return stretches;
}

// The first engine prints "tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)".
std::vector<Stretch> EndpointInfo::by_thresholds(bool fast) const {
  const auto line = std::ranges::find_if(lines_, [&](const std::string& own) {
    return contains(own, fast ? " tag_send_nbr: " : " tag_send: ");
  });
  if (line == lines_.end()) return {};
  const std::size_t end = line->find("..<rndv>");
  if (end == std::string::npos) return {{0, eager_lane()}};
  std::vector<std::string> lanes = with_role("rkey_ptr");
  if (lanes.empty()) lanes = with_role("rma_bw");
  // A further lane gets a share unless it is several times slower, which the text does not tell.
  const Stretch rendezvous{
      start_of(line->substr(line->find_last_not_of("0123456789", end - 1) + 1)).value_or(0),
      lanes.empty() ? eager_lane() : join(lanes, " and perhaps ")};
  if (rendezvous.from == 0) return {rendezvous};
  return {{0, eager_lane()}, rendezvous};
}

std::string EndpointInfo::messages(bool fast) const {
  const std::vector<Stretch> stretches = by_table(fast);
  return route_of(stretches.empty() ? by_thresholds(fast) : stretches);
}

std::string EndpointInfo::any() const {
  std::vector<std::string> names;
  for (const Lane& lane : lanes_) {
    const auto has = [&](const char* role) { return lane.roles.contains(role); };
    const bool only_connects =
        (has("wireup") || has("keepalive")) &&
        std::ranges::none_of(std::array{"am", "am_bw", "rma_bw", "amo", "put"}, has);
    if (!only_connects) add_once(names, lane.name);
  }
  return route_of(std::array{Stretch{0, join(names, " or ")}});
}

std::string EndpointInfo::access_lane(bool atomic, bool is_mapped) const {
  std::vector<std::string> lanes = with_role(atomic ? "amo" : "put");
  if (!is_mapped) std::erase_if(lanes, is_on_host);
  // The lanes for puts have no places in the text, and none is faster than shared memory.
  if (!atomic) std::ranges::stable_partition(lanes, is_on_host);
  if (!lanes.empty()) return lanes.front();
  return join(with_role("am"));  // The peer's processor then does the access.
}

EndpointInfo info_of(ucp_ep_h endpoint) {
  return EndpointInfo(printed([&](FILE* stream) { ucp.ep_print_info(endpoint, stream); }));
}

std::vector<std::string> lanes_of(ucp_context_h context) {
  return lanes_in(printed([&](FILE* stream) { ucp.context_print_info(context, stream); }));
}

}  // namespace wirelap::ucx::detail
