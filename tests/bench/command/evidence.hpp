#pragma once

// Made-up evidence from every source that wirelap reads, as files.

#include <map>
#include <random>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace wirelap::test::evidence {

enum class Source : unsigned char { launches, campaign, fixture, osu, imb, nccl };

/// Each file's text by its path, within the folder of one subject.
using Files = std::map<std::string, std::string>;

/// One launch: the microseconds at each size, and how it ran.
struct Launch {
  std::map<std::uint64_t, double> times;
  std::size_t number = 1;
  std::size_t planned = 1;
  std::uint64_t window = 64;  ///< What it got, where 64 were asked.
  bool stays_within_a_host = false;
  bool is_verified = true;
  std::string processor = "one kind";
  std::uint64_t wrong_size = 0;  ///< The size that had wrong data, if any.
};

/// Every size takes about `microseconds`, and no two launches the same.
inline Launch launch_of(const std::vector<std::uint64_t>& sizes, double microseconds,
                        std::mt19937_64& random) {
  Launch launch;
  for (const std::uint64_t bytes : sizes)
    launch.times[bytes] = microseconds * (1 + static_cast<double>(random() % 100'000) / 1e7);
  return launch;
}

/// A flood of `op` on two hosts of two ranks.
inline json results_of(const Launch& launch, const std::string& op = "send") {
  json rows = json::array();
  for (const auto& [bytes, microseconds] : launch.times) {
    const json time{{"unit", "s"}, {"better", "lower"}, {"value", microseconds / 1e6}};
    const json rate{{"unit", "1/s"}, {"better", "higher"}, {"value", 1e6 / microseconds}};
    const json bandwidth{{"unit", "B/s"},
                         {"better", "higher"},
                         {"value", 1e6 * static_cast<double>(bytes) / microseconds}};
    json& row = rows.emplace_back(json{
        {"test", "flood"},
        {"op", op},
        {"backend", "mpi"},
        {"mode", "nonblocking"},
        {"bytes", bytes},
        {"ranks", 4},
        {"params", {{"window", 64}}},
        {"resolved", {{"window", launch.window}, {"across_hosts", !launch.stays_within_a_host}}},
        {"status", "ok"},
        {"verified", launch.is_verified},
        {"samples", {microseconds / 1e6}},
        {"metrics",
         {{"time", time}, {"rank_mean_time", time}, {"rate", rate}, {"bandwidth", bandwidth}}}});
    if (launch.stays_within_a_host) row["params"]["pairs"] = "0:1,2:3";
    if (bytes == launch.wrong_size)
      row.update({{"status", "failed"}, {"verified", false}, {"reason", "wrong data on rank 1"}});
  }
  json context{{"date", "2026-03-01T10:00:" + std::to_string(10 + launch.number) + "Z"},
               {"processor", launch.processor},
               {"planned_launches", launch.planned},
               {"cases", rows.size()}};
  for (const char* host : {"one", "one", "two", "two"})
    context["ranks"].push_back({{"host", host}});
  return {{"format", "wirelap-results"},
          {"version", 1},
          {"context", context},
          {"results", rows},
          {"complete", true}};
}

inline json benchmarks_of(const Launch& launch) {
  json runs = json::array();
  for (const auto& [bytes, microseconds] : launch.times) {
    json& run =
        runs.emplace_back(json{{"run_name", "Solver/step/mpi/blocking/" + std::to_string(bytes)},
                               {"label", "mpi blocking"},
                               {"real_time", microseconds},
                               {"time_unit", "us"}});
    if (bytes == launch.wrong_size) run["error_message"] = "wrong data";
  }
  return {{"context", {{"ranks", "4"}}}, {"benchmarks", runs}};
}

/// The first line is the program's title, and each row has a line that starts with a space.
inline std::string log_of(Source source, const Launch& launch) {
  const std::string least = std::to_string(launch.times.begin()->first);
  const std::string most = std::to_string(launch.times.rbegin()->first);
  std::string text =
      "# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size  Avg Latency(us)  Validation\n";
  if (source == Source::imb) {
    text = "#    Intel(R) MPI Benchmarks 2021.7, MPI-1 part\n# Minimum message length in bytes: " +
           least + "\n# Maximum message length in bytes: " + most +
           "\n\n# Benchmarking PingPong\n# #processes = 2\n"
           "#bytes #repetitions  t[usec]  Mbytes/sec  defects\n";
  } else if (source == Source::nccl) {
    text =
        "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 minBytes " + least +
        " maxBytes " + most +
        " step: 2(factor) warmup iters: 5 iters: 20\n"
        "#  Rank  0 Group  0 Pid 11 on  one device  0 [0x07] A device\n"
        "#  Rank  1 Group  0 Pid 12 on  two device  0 [0x07] A device\n"
        "#  out-of-place  in-place\n"
        "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
        "#  (B)  (elements)  (us)  (GB/s)  (GB/s)  (us)  (GB/s)  (GB/s)\n";
  }
  for (const auto& [bytes, microseconds] : launch.times) {
    const bool is_wrong = bytes == launch.wrong_size;
    const std::string time = "  " + std::to_string(microseconds);
    const double speed = static_cast<double>(bytes) / microseconds;
    text += " " + std::to_string(bytes);
    if (source == Source::osu) text += time + (is_wrong ? "  Fail" : "  Pass");
    if (source == Source::imb)
      text += "  1000" + time + "  " + std::to_string(speed) + (is_wrong ? "  3.00" : "  0.00");
    if (source == Source::nccl) {
      const std::string giga = "  " + std::to_string(speed / 1000);
      const std::string half = time + giga + giga + (is_wrong ? "  3" : "  0");
      text += "  " + std::to_string(bytes / 4) + "  float  sum  -1" + half + half;
    }
    text += "\n";
  }
  if (source == Source::imb) text += "\n# All processes entering MPI_Finalize\n";
  if (source == Source::nccl) {
    text += launch.wrong_size > 0 ? "# Out of bounds values : 6 FAILED\n"
                                  : "# Out of bounds values : 0 OK\n";
    text += "# Avg bus bandwidth    : 0.1\n";
  }
  return text;
}

/// A campaign also gets a second job, which is sound and quick.
inline Files files_of(Source source, std::vector<Launch> launches) {
  Files files;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    Launch& launch = launches[index];
    launch.number = index + 1;
    launch.planned = launches.size();
    const std::string number = std::to_string(launch.number);
    if (source == Source::launches) {
      files["launch-000" + number + ".json"] = results_of(launch).dump();
    } else if (source == Source::fixture) {
      files["run" + number + ".json"] = benchmarks_of(launch).dump(1);
    } else if (source != Source::campaign) {
      files["run" + number + ".log"] = log_of(source, launch);
    } else {
      Launch other{launch.times, launch.number, launch.planned};
      for (auto& [bytes, time] : other.times) time = 1 + time / 1e4;
      for (const auto& [job, own] : {std::pair{"send", launch}, {"put", other}}) {
        json results = results_of(own, job);
        results["context"].update(
            {{"job", job}, {"variant", "default"}, {"launch_number", launch.number}});
        files[std::string("default/") + job + "/" + number + ".json"] = results.dump();
      }
      files["manifest"] = json{
          {"format", "wirelap-campaign"},
          {"version", 1},
          {"name", "c"},
          {"launches", launches.size()},
          {"variants", {"default"}},
          {"jobs",
           {"send", "put"}}}.dump();
    }
  }
  return files;
}

inline void write(const Sandbox& box, const std::string& folder, const Files& files) {
  std::filesystem::create_directories(box.path() / folder);
  for (const auto& [path, text] : files) box.write(folder + "/" + path, text);
}

}  // namespace wirelap::test::evidence
