// Whatever is done to evidence that misses, short of forging its figures, it still misses.

#include "evidence.hpp"

#include <algorithm>
#include <deque>
#include <regex>

namespace wirelap::test::evidence {
namespace {

enum class Flaw : unsigned char {
  slow,
  short_of_sizes,
  within_a_host,
  small_window,
  unverified,
  wrong_data
};

bool is_own(Source source) { return source == Source::launches || source == Source::campaign; }
bool is_log(Source source) { return !is_own(source) && source != Source::fixture; }

/// A seed's evidence and clause, and the ways to spoil that evidence.
class Trial {
 public:
  Trial(Source source, std::uint64_t seed) : source_(source), random_(seed) {
    for (std::size_t step = 0, count = 4 + below(3); step < count; ++step)
      sizes_.push_back(std::uint64_t{1024} << step);
    count_ = std::array<std::size_t, 4>{1, 3, 5, 7}.at(below(4));
    weak_size_ = sizes_[below(sizes_.size())];
  }

  /// wirelap's own files tell how many rows they had, so only for those may a clause name no size.
  /// A fixture's sizes are anyone's choice, so its clause must list them.
  std::string clause() {
    const std::string range = "bytes = '1K:" + std::to_string(sizes_.back()) + "'\n";
    const std::string list = "bytes = " + json(sizes_).dump() + "\n";
    const std::string sizes = source_ == Source::fixture || below(3) == 0 ? list
                              : is_own(source_) && below(2) == 0          ? ""
                                                                          : range;
    states_sizes_ = !sizes.empty();
    return "[[limit]]\nmax = '50 us'\n" + sizes +
           (source_ == Source::nccl ? "metric = 'rank_mean_time'\n" : "metric = 'time'\n") +
           (is_own(source_) ? "hosts = 2\nverified = true\n" : "");
  }

  std::vector<Launch> sound() {
    std::vector<Launch> launches;
    while (launches.size() < count_) launches.push_back(launch_of(sizes_, 10, random_));
    return launches;
  }

  Flaw any_flaw() {
    const auto flaw = static_cast<Flaw>(below(6));
    const bool applies =
        flaw == Flaw::short_of_sizes ? states_sizes_ : flaw == Flaw::wrong_data || is_own(source_);
    // The campaign's second job would meet a clause that leaves the first one out.
    return applies && (flaw != Flaw::within_a_host || source_ != Source::campaign) ? flaw
                                                                                   : Flaw::slow;
  }

  /// The flaw is in the barest majority of the launches, or in one where that is enough. The last
  /// launch is the likeliest to be without it.
  std::vector<Launch> flawed(Flaw flaw) {
    std::vector<Launch> launches = sound();
    for (std::size_t index = 0; index < count_; ++index) {
      Launch& launch = launches[index];
      if (flaw == Flaw::slow && 2 * index < count_) launch.times[weak_size_] *= 1000;
      if (flaw == Flaw::short_of_sizes) launch.times.erase(sizes_.back());
      launch.processor = "another kind";
      launch.stays_within_a_host = flaw == Flaw::within_a_host;
    }
    if (flaw == Flaw::small_window) launches.front().window = 16;
    if (flaw == Flaw::unverified) launches.front().is_verified = false;
    if (flaw == Flaw::wrong_data) launches.front().wrong_size = weak_size_;
    return launches;
  }

  /// Each way to spoil `launches` that this source has, by name.
  std::map<std::string, Files> spoiled(std::vector<Launch> launches) {
    const Files whole = files_of(source_, launches);
    std::vector<std::string> paths;
    for (const auto& [path, text] : whole) {
      if (path != "manifest" && !path.starts_with("default/put")) paths.push_back(path);
    }
    std::map<std::string, Files> all;
    const auto start = [&](const char* name) -> Files& { return all[name] = whole; };

    // A log without its title is no log, and nothing tells how many logs there were.
    const std::string& first = whole.at(paths.front());
    const std::size_t title = is_log(source_) ? first.find('\n') + 1 : 0;
    start("a file is cut anywhere")[paths.front()].resize(title + below(first.size() - title));
    start("one launch loses a case")[paths.front()] = without_weak_size(first);
    for (Files& files = start("each launch loses a case"); const std::string& path : paths)
      files[path] = without_weak_size(files[path]);
    if (is_log(source_)) {
      const std::string row = "\n " + std::to_string(weak_size_) + " ";
      const auto cut = [&](std::string& text) {
        text.resize(std::min(text.size() - 1, text.find(row)) + 1);
      };
      cut(start("a log is cut between rows")[paths.front()]);
      for (Files& files = start("each log is cut between rows"); const std::string& path : paths)
        cut(files[path]);
    }
    for (Files& files = start("a launch is copied"); const char* name : {"11", "12", "13"}) {
      const std::filesystem::path last = paths.back();
      files[(last.parent_path() / name).replace_extension(last.extension())] = std::regex_replace(
          whole.at(last), std::regex("2026-03-01"), std::string("2026-04-") + name);
    }
    if (is_own(source_)) {
      std::erase_if(start("planned launches are lost"), [&](const auto& file) {
        return std::count(paths.begin(), paths.begin() + std::ssize(paths) / 2 + 1, file.first) > 0;
      });
      const char* fact =
          std::array{"/resolved/window", "/resolved/across_hosts", "/verified"}.at(below(3));
      for (const char* name : {"a fact of each row is removed", "the hosts are removed"}) {
        for (Files& files = start(name); const std::string& path : paths)
          files[path] =
              without_fact(files[path], std::string(name).starts_with('a') ? fact : nullptr);
      }
    }
    if (source_ == Source::campaign)
      std::erase_if(start("a job is lost"),
                    [](const auto& file) { return file.first.starts_with("default/send"); });
    launches.front().wrong_size = weak_size_;
    all["wrong data is added"] = files_of(source_, launches);
    return all;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  [[nodiscard]] std::string without_weak_size(const std::string& text) const {
    const std::string size = std::to_string(weak_size_);
    if (is_log(source_)) return std::regex_replace(text, std::regex("\n " + size + " [^\n]*"), "");
    json file = json::parse(text);
    auto& rows = file[is_own(source_) ? "results" : "benchmarks"].get_ref<json::array_t&>();
    std::erase_if(rows, [&](const json& row) {
      return row.value("bytes", 0U) == weak_size_ ||
             row.value("run_name", "").ends_with("/" + size);
    });
    return file.dump(1);
  }

  /// Removes `fact` from each row, or without one the ranks' places from the context.
  static std::string without_fact(const std::string& text, const char* fact) {
    json file = json::parse(text);
    if (fact == nullptr) file["context"].erase("ranks");
    for (json& row : file["results"]) {
      if (fact != nullptr) row.patch_inplace(json::array({{{"op", "remove"}, {"path", fact}}}));
    }
    return file.dump();
  }

  Source source_;
  std::mt19937_64 random_;
  std::vector<std::uint64_t> sizes_;
  std::size_t count_ = 0;
  std::uint64_t weak_size_ = 0;
  bool states_sizes_ = false;
};

/// Runs many commands at once, since most of a command's time is spent waiting for it to start.
class Verdicts {
 public:
  explicit Verdicts(const Sandbox& box) : box_(box) {}

  /// Returns the folder that now holds `files`.
  std::string add_folder(const Files& files) {
    std::string folder = "e" + std::to_string(++folders_);
    write(box_, folder, files);
    return folder;
  }

  void expect_check(const std::string& what, const std::string& operands, bool passes) {
    const std::string out = "v" + std::to_string(started_.size());
    expect(what,
           "wirelap check " + operands + " --limits l.toml -o " + out + ".json -o " + out +
               ".csv -o " + out + ".xml -o " + out + ".html",
           passes, out);
  }

  void expect(const std::string& what, const std::string& command, bool passes,
              const std::string& out = "") {
    expected_.push_back({what, command, passes, out});
    started_.emplace_back(box_, command);
  }

  void finish() {
    for (std::size_t index = 0; index < started_.size(); ++index) {
      const Expected& expected = expected_[index];
      const Outcome outcome = started_[index].wait();
      CAPTURE(expected.what, expected.command, outcome.out, outcome.err);
      CHECK((outcome.code == 0) == expected.passes);
      CHECK(outcome.code <= 2);
      if (!expected.out.empty() && outcome.code < 2) check_formats(expected.out, outcome);
    }
  }

 private:
  struct Expected {
    std::string what;
    std::string command;
    bool passes;
    std::string out;
  };

  void check_formats(const std::string& out, const Outcome& outcome) const {
    const json verdict = box_.read_json(out + ".json");
    const bool passes = outcome.code == 0;
    const std::string headline = verdict["verdict"];
    CHECK(verdict["pass"] == passes);
    CHECK(headline.starts_with(passes ? "PASS" : "MISS"));
    CHECK(std::regex_replace(outcome.out, std::regex("\\s+"), " ").ends_with(headline + ". "));
    CHECK_THAT(box_.read(out + ".html"), says(">" + headline + "</p>"));
    const std::string csv = box_.read(out + ".csv");
    const std::string junit = box_.read(out + ".xml");
    CHECK((occurrences(csv, ",MISS,") + occurrences(csv, "\"MISS, borderline\"") == 0) == passes);
    CHECK((occurrences(junit, "<failure") == 0) == passes);
    for (const json& subject : verdict.value("subjects", json::array())) {
      for (const std::string& text : {csv, junit})
        CHECK_THAT(text, says(subject["verdict"].get<std::string>()));
    }
  }

  const Sandbox& box_;
  std::vector<Expected> expected_;
  std::deque<Sandbox::Running> started_;
  int folders_ = 0;
};

constexpr std::uint64_t seeds = 6;

Source any_source() {
  return GENERATE(Source::launches, Source::campaign, Source::fixture, Source::osu, Source::imb,
                  Source::nccl);
}

}  // namespace

TEST_CASE("sound evidence passes, and spoiling flawed evidence never makes it pass", "[evidence]") {
  const Source source = any_source();
  const std::uint64_t seed =
      GENERATE(range<std::uint64_t>(0, seeds)) + 100 * static_cast<std::uint64_t>(source);
  const Sandbox box;
  Trial trial(source, seed);
  const std::string clause = trial.clause();
  const Flaw flaw = trial.any_flaw();
  CAPTURE(source, seed, clause, flaw);
  box.write("l.toml", clause);
  Verdicts verdicts(box);
  const std::string sound = verdicts.add_folder(files_of(source, trial.sound()));
  const std::vector<Launch> launches = trial.flawed(flaw);
  const std::string flawed = verdicts.add_folder(files_of(source, launches));
  verdicts.expect_check("sound", sound, true);
  verdicts.expect_check("two sound subjects",
                        sound + " " + verdicts.add_folder(files_of(source, trial.sound())), true);
  verdicts.expect_check("flawed", flawed, false);
  verdicts.expect_check("another subject is added", flawed + " " + sound, false);
  const auto through_median = [&](const std::string& what, const std::string& folder, bool passes) {
    const std::string job = source == Source::campaign ? folder + "/default/send" : folder;
    verdicts.expect(what + ", and saved as a median",
                    "sh -c 'wirelap report " + job + " -o " + folder + ".json && wirelap check " +
                        folder + ".json --limits l.toml'",
                    passes);
  };
  through_median("sound", sound, true);
  for (const auto& [what, files] : trial.spoiled(launches)) {
    const std::string folder = verdicts.add_folder(files);
    verdicts.expect_check(what, folder, false);
    through_median(what, folder, false);
  }
  verdicts.finish();
}

TEST_CASE("spoiling a slower side never makes its comparison pass", "[evidence]") {
  const Source source = any_source();
  const std::uint64_t seed =
      GENERATE(range<std::uint64_t>(0, seeds / 2)) + 100 * static_cast<std::uint64_t>(source);
  CAPTURE(source, seed);
  const Sandbox box;
  Trial trial(source, seed);
  Verdicts verdicts(box);
  const std::string compare =
      "wirelap compare " + verdicts.add_folder(files_of(source, trial.sound())) + " ";
  verdicts.expect("sound", compare + verdicts.add_folder(files_of(source, trial.sound())), true);
  const std::vector<Launch> slow = trial.flawed(Flaw::slow);
  verdicts.expect("slower", compare + verdicts.add_folder(files_of(source, slow)), false);
  for (const auto& [what, files] : trial.spoiled(slow))
    verdicts.expect(what, compare + verdicts.add_folder(files), false);
  verdicts.finish();
}

}  // namespace wirelap::test::evidence
