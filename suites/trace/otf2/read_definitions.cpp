#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "trace/definitions.hpp"
#include "trace/otf2/archive.hpp"

namespace wirelap::detail {
namespace {

/// The global definitions as they stand in the file. They may refer to later ones.
struct DefinitionReader {
  struct Group {
    bool has_job_ranks = false;
    std::vector<std::uint64_t> members;
  };
  struct Location {
    std::uint64_t events;
    std::uint32_t process;
  };
  struct Property {
    std::uint64_t location;
    std::uint32_t name;
    OTF2_AttributeValue value;
  };

  void on_clock(std::uint64_t per_second, std::uint64_t, std::uint64_t all, std::uint64_t) {
    ticks = per_second;
    length = all;
  }
  void on_string(std::uint32_t self, const char* text) { strings[self] = text; }
  void on_location(std::uint64_t self, std::uint32_t, OTF2_LocationType, std::uint64_t events,
                   std::uint32_t process) {
    locations[self] = {events, process};
  }
  void on_property(std::uint64_t location, std::uint32_t name, OTF2_Type,
                   OTF2_AttributeValue value) {
    properties.push_back({location, name, value});
  }
  void on_region(std::uint32_t self, std::uint32_t name, std::uint32_t, std::uint32_t,
                 OTF2_RegionRole, OTF2_Paradigm, OTF2_RegionFlag, std::uint32_t, std::uint32_t,
                 std::uint32_t) {
    regions[self] = name;
  }
  void on_parameter(std::uint32_t self, std::uint32_t name, OTF2_ParameterType) {
    parameters[self] = name;
  }
  void on_group(std::uint32_t self, std::uint32_t, OTF2_GroupType type, OTF2_Paradigm paradigm,
                OTF2_GroupFlag flags, std::uint32_t count, const std::uint64_t* members) {
    if (paradigm != OTF2_PARADIGM_MPI) return;
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) ranks.assign(members, members + count);
    if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF)
      groups[self] = {(flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0, {members, members + count}};
  }
  void on_communicator(std::uint32_t self, std::uint32_t, std::uint32_t group, std::uint32_t,
                       OTF2_CommFlag) {
    communicators[self] = {group};
  }
  void on_intercommunicator(std::uint32_t self, std::uint32_t, std::uint32_t group,
                            std::uint32_t other, std::uint32_t, OTF2_CommFlag) {
    communicators[self] = {group, other};
  }

  template <auto Member, class... Arguments>
  static OTF2_CallbackCode forward(void* user, Arguments... arguments) {
    auto& self = *static_cast<DefinitionReader*>(user);
    return self.archive.guarded([&] { (self.*Member)(arguments...); });
  }

  void read() {
    using Self = DefinitionReader;
    const std::unique_ptr<OTF2_GlobalDefReaderCallbacks,
                          decltype(&OTF2_GlobalDefReaderCallbacks_Delete)>
        owner(OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
    auto* const calls = owner.get();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(calls, forward<&Self::on_clock>);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(calls, forward<&Self::on_string>);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(calls, forward<&Self::on_location>);
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(calls, forward<&Self::on_property>);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(calls, forward<&Self::on_region>);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(calls, forward<&Self::on_parameter>);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(calls, forward<&Self::on_group>);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(calls, forward<&Self::on_communicator>);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(calls, forward<&Self::on_intercommunicator>);
    const char* const part = "its definitions";
    OTF2_GlobalDefReader* const reader = OTF2_Reader_GetGlobalDefReader(archive.get());
    archive.check(reader != nullptr ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN, part);
    archive.check(OTF2_Reader_RegisterGlobalDefCallbacks(archive.get(), reader, calls, this), part);
    std::uint64_t stated = 0;
    std::uint64_t count = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(archive.get(), &stated);
    archive.check(OTF2_Reader_ReadAllGlobalDefinitions(archive.get(), reader, &count), part);
    archive.check(count >= stated ? OTF2_SUCCESS : OTF2_ERROR_END_OF_BUFFER, part);
  }

  Archive& archive;
  std::uint64_t ticks = 0;  ///< In a second.
  std::uint64_t length = 0;
  std::vector<std::uint64_t> ranks{};
  std::unordered_map<std::uint32_t, std::string> strings{};
  std::map<std::uint64_t, Location> locations{};
  std::vector<Property> properties{};
  std::map<std::uint32_t, std::uint32_t> regions{}, parameters{};
  std::map<std::uint32_t, Group> groups{};
  std::map<std::uint32_t, std::vector<std::uint32_t>> communicators{};
};

/// The text that `get` allocates, or "" if the archive has none.
std::string text_from(auto get) {
  char* text = nullptr;
  const bool found = get(&text) == OTF2_SUCCESS && text != nullptr;
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return found ? text : "";
}

void read_anchor(const Archive& archive, Trace& trace) {
  const auto property = [&](const char* name) {
    return text_from(
        [&](char** text) { return OTF2_Reader_GetProperty(archive.get(), name, text); });
  };
  std::uint64_t id = 0;
  OTF2_Reader_GetTraceId(archive.get(), &id);
  trace.id = fmt::format("{:016x}", id);
  trace.creator =
      text_from([&](char** text) { return OTF2_Reader_GetCreator(archive.get(), text); });
  trace.program = property(trace_format::program_property);
  const std::string version = property(trace_format::version_property);
  trace.is_own = !version.empty();
  trace.sums_blocks = trace.is_own || trace.creator.starts_with("Score-P");
  if (trace.is_own && number_in<int>(version) != trace_format::version)
    trace.refuse(fmt::format("has format {}, which needs a later wirelap", version));
}

void add_ranks(DefinitionReader& file, const Trace& trace, Trace::Definitions& definitions) {
  std::map<std::uint32_t, std::size_t> rank_of_process;
  std::map<std::uint64_t, std::size_t> rank_of_location;
  for (const std::uint64_t location : file.ranks) {
    if (!file.locations.contains(location) ||
        !rank_of_location.emplace(location, definitions.ranks.size()).second)
      trace.refuse("is inconsistent: its ranks are not each one of its locations");
    rank_of_process[file.locations.at(location).process] = definitions.ranks.size();
    definitions.ranks.push_back({location, file.locations.at(location).events});
  }
  for (const auto& [location, own] : file.locations) {
    if (!rank_of_location.contains(location) && rank_of_process.contains(own.process))
      definitions.ranks[rank_of_process.at(own.process)].other_threads.push_back(location);
  }
  for (const auto& [location, name, value] : file.properties) {
    if (!trace.is_own || !rank_of_location.contains(location)) continue;
    TracedRank& told = definitions.ranks[rank_of_location.at(location)].told;
    const std::string& text = file.strings[name];
    const std::string_view of_threads = trace_format::other_threads_property;
    if (text == trace_format::stopped_property) told.why_cut = file.strings[value.stringRef];
    if (text.starts_with(of_threads))
      told.on_other_threads[text.substr(of_threads.size())] = value.uint64;
  }
}

void add_calls(DefinitionReader& file, Trace& trace, Trace::Definitions& definitions) {
  std::map<std::string, std::uint16_t> known;
  for (const auto& [region, name] : file.regions) {
    const std::optional<CallName> call = CallName::of(file.strings[name]);
    if (!call) continue;
    const auto [place, is_new] = known.try_emplace(call->text, trace.calls.size());
    if (is_new) trace.calls.push_back(*call);
    if (trace.calls.size() > UINT16_MAX) trace.refuse("names more MPI functions than there are");
    definitions.call_of_region[region] = place->second;
  }
  const auto& names = trace_format::parameter_names;
  for (const auto& [parameter, name] : file.parameters) {
    if (const auto found = std::ranges::find(names, file.strings[name]);
        found != names.end() && trace.is_own)
      definitions.parameters[parameter] =
          static_cast<trace_format::Parameter>(found - names.begin());
  }
}

void add_communicators(const DefinitionReader& file, Trace& trace,
                       Trace::Definitions& definitions) {
  const auto members_of = [&](std::uint32_t group) {
    std::vector<int> members;
    for (const std::uint64_t rank : file.groups.at(group).members) {
      if (rank >= file.ranks.size())
        trace.refuse(fmt::format("is inconsistent: a communicator has a rank {} of {}", rank,
                                 file.ranks.size()));
      members.push_back(static_cast<int>(rank));
    }
    return members;
  };
  for (const auto& [communicator, groups] : file.communicators) {
    // The others belong to another paradigm, such as OpenMP.
    if (!file.groups.contains(groups.front()) || !file.groups.contains(groups.back())) continue;
    definitions.communicators[communicator] = {
        static_cast<std::uint32_t>(trace.communicators.size()),
        file.groups.at(groups.front()).has_job_ranks};
    trace.communicators.push_back({members_of(groups.front()), groups.size() > 1
                                                                   ? members_of(groups.back())
                                                                   : std::vector<int>()});
  }
}

}  // namespace

std::shared_ptr<const Trace::Definitions> read_definitions(const std::filesystem::path& anchor,
                                                           Trace& trace) {
  const auto definitions = std::make_shared<Trace::Definitions>();
  definitions->anchor = anchor;
  Archive archive(trace, anchor);
  read_anchor(archive, trace);
  DefinitionReader file{archive};
  file.read();
  if (file.ranks.empty()) trace.refuse("has no MPI ranks");
  if (file.ticks == 0) trace.refuse("does not tell its clock's speed");
  definitions->nanoseconds_per_tick = 1e9 / static_cast<double>(file.ticks);
  trace.length = Duration(std::llround(
      std::min(1e15, static_cast<double>(file.length) * definitions->nanoseconds_per_tick)));
  trace.ranks = static_cast<int>(file.ranks.size());
  add_ranks(file, trace, *definitions);
  add_calls(file, trace, *definitions);
  add_communicators(file, trace, *definitions);
  return definitions;
}

}  // namespace wirelap::detail
