// `wirelap record`: becomes the program, with the recorder loaded into it.

#include <elf.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <fstream>
#include <wirelap/text/units.hpp>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "command/commands.hpp"
#include "job/host.hpp"
#include "launch/launchers.hpp"
#include "launch/supervise.hpp"
#include "record/folder.hpp"
#include "record/settings.hpp"

namespace wirelap::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto output =
    text_option("output", "DIR", "The trace's folder, which all hosts must share", 'o');
constexpr Axis<std::uint64_t> max_size{.name = "max-size",
                                       .placeholder = "BYTES",
                                       .help = "Stop recording once a rank has written so much",
                                       .default_text = "1G",
                                       .parse =
                                           [](std::string_view text) {
                                             const std::uint64_t bytes = parse_size(text);
                                             if (bytes < 2 << 20)
                                               throw UsageError("give at least 2M");
                                             return bytes;
                                           },
                                       .kind = AxisKind::setting};

fs::path recorder_file() {
  fs::path file =
      fs::path(own_program()).parent_path().parent_path() / "lib/wirelap/libwirelap-record.so";
  if (std::error_code absent; !fs::exists(file, absent))
    throw UsageError(fmt::format(
        "there is no recorder at '{}'; it is built only with MPI and OTF2 3", file.string()));
  return file;
}

/// Puts `value` in front of the list in an environment variable.
void prepend(const char* variable, const std::string& value) {
  const std::string others = environment(variable).value_or("");
  ::setenv(variable, (value + (others.empty() ? "" : ":" + others)).c_str(), 1);
}

void preload(const fs::path& file) {
  if (file.string().find_first_of(" :") == std::string::npos) return prepend("LD_PRELOAD", file);
  // LD_PRELOAD would split the path, so the loader is left to find the file by its name.
  prepend("LD_LIBRARY_PATH", file.parent_path());
  prepend("LD_PRELOAD", file.filename());
}

/// The files that the loader would take for `file`, by their libraries' names.
std::map<std::string, fs::path> libraries_of(const fs::path& file) {
  const std::string ldd = "ldd " + shell_word(fs::absolute(file).string()) + " 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor): the path is quoted.
  const std::unique_ptr<std::FILE, decltype(&::pclose)> listing(::popen(ldd.c_str(), "r"),
                                                                ::pclose);
  std::map<std::string, fs::path> libraries;
  for (std::array<char, 2 * PATH_MAX> text{};
       listing && std::fgets(text.data(), text.size(), listing.get()) != nullptr;) {
    const std::string_view line = trim(text.data());
    const std::size_t arrow = line.find(" => /");
    if (arrow != line.npos)
      libraries[std::string(line.substr(0, arrow))] =
          line.substr(arrow + 4, line.rfind(" (") - arrow - 4);
  }
  return libraries;
}

/// The loader takes the recorder's libraries before those that the program reaches through its own.
/// So where the program has another copy of one, such as its own MPI, that is loaded first.
void load_recorder_into(const fs::path& program, const fs::path& recorder) {
  const auto recorders = libraries_of(recorder);
  for (const auto& [name, file] : libraries_of(program)) {
    if (std::error_code absent;
        recorders.contains(name) && !fs::equivalent(file, recorders.at(name), absent))
      preload(file);
    if (name.find("asan") != std::string::npos) prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  }
  preload(recorder);
}

/// Whether `file` is a program that no loader starts, and so nothing can be loaded into.
bool is_static(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  const auto read = [&](auto& part) {
    return bool(stream.read(reinterpret_cast<char*>(&part), sizeof part));
  };
  ElfW(Ehdr) head{};
  if (!read(head) || std::memcmp(head.e_ident, ELFMAG, SELFMAG) != 0) return false;
  stream.seekg(static_cast<std::streamoff>(head.e_phoff));
  for (ElfW(Phdr) segment{}; head.e_phnum > 0 && read(segment); --head.e_phnum) {
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

void prepare(const record::Folder& folder) {
  if (folder.is_taken(launched().value_or(Launched{}).rank)) {
    throw UsageError(fmt::format("'{}' holds a trace already; remove it, or name another folder",
                                 folder.path.string()));
  }
  std::error_code error;
  fs::create_directories(folder.of_ranks(), error);
  if (!error && ::access(folder.of_ranks().c_str(), W_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error)
    throw UsageError(
        fmt::format("cannot write to '{}': {}", folder.path.string(), error.message()));
}

}  // namespace

ExitCode record_program(const Registry& /*registry*/, const CommandLine& line) {
  const Syntax syntax{
      "wirelap record",
      "Runs an MPI program unchanged, and saves its calls and the time between them as an "
      "OTF2 trace, for `wirelap report` and `wirelap run replay`. Start it in the program's place.",
      {.usage = "-o DIR -- PROGRAM [ARGUMENT...]"},
      {{"Options", {output, max_size}}},
      "  mpirun -n 64 wirelap record -o trace -- ./app its arguments\n"};
  const auto dashes = std::ranges::find(line.words, "--");
  const Words own(line.words.begin(), dashes);
  if (print_help_if_asked(syntax, own)) return ExitCode::ok;
  if (line.words.end() - dashes < 2)
    throw UsageError("name the program after --, as in `wirelap record -o trace -- ./app`");
  const Arguments arguments = parse(syntax, own);
  if (arguments.find(output).value_or("").empty())
    throw UsageError("name the trace's folder with -o");
  Words program(dashes + 1, line.words.end());
  const fs::path file = find_program(program.front(), environment("PATH").value_or(""));
  if (::access(file.c_str(), X_OK) != 0 || fs::is_directory(file))
    throw UsageError(fmt::format("there is no program '{}'", program.front()));
  if (is_static(file)) {
    throw UsageError(
        fmt::format("'{}' is linked statically, so no recorder can be loaded into it; link it with "
                    "a shared MPI library",
                    program.front()));
  }
  const std::string name = file.filename();
  if (name == "srun" || name.starts_with("mpirun") || name.starts_with("mpiexec"))
    throw UsageError(fmt::format(
        "the launcher comes first, as in `{} -n 4 wirelap record -o trace -- ./app`", name));
  const fs::path recorder = recorder_file();
  const std::string limit = std::to_string(arguments.value(max_size));
  const record::Folder folder{fs::absolute(arguments.value(output))};
  prepare(folder);
  load_recorder_into(file, recorder);
  ::setenv(record::folder_variable, folder.path.c_str(), 1);
  ::setenv(record::limit_variable, limit.c_str(), 1);
  ::setenv(record::process_variable, std::to_string(::getpid()).c_str(), 1);
  std::vector<char*> words;
  for (std::string& word : program) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words.front(), words.data());
  throw UsageError(fmt::format("cannot run '{}': {}", program.front(), std::strerror(errno)));
}

}  // namespace wirelap::cli
