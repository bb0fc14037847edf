#include "support/process.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

namespace wirelap::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void collect_ranks(pid_t pid, std::map<int, pid_t>& ranks) {
  const fs::path process = "/proc/" + std::to_string(pid);
  std::istringstream variables(contents(process / "environ"));
  for (std::string variable; std::getline(variables, variable, '\0');) {
    for (const std::string name :
         {"OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "WIRELAP_LAUNCHED_RANK="}) {
      if (variable.starts_with(name)) ranks[std::stoi(variable.substr(name.size()))] = pid;
    }
  }
  std::error_code gone;
  for (const auto& task : fs::directory_iterator(process / "task", gone)) {
    std::istringstream children(contents(task.path() / "children"));
    for (pid_t child = 0; children >> child;) collect_ranks(child, ranks);
  }
}

}  // namespace

Sandbox::Sandbox(std::chrono::minutes patience) : patience_(patience) {
  std::string name = fs::temp_directory_path() / "wirelap-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Sandbox::output_of(const std::string& command) const {
  const Outcome outcome = run(command);
  CAPTURE(command, outcome.out, outcome.err);
  REQUIRE(outcome.code == 0);
  return outcome.out;
}

std::string Sandbox::read(const std::string& file) const { return contents(path_ / file); }

void Sandbox::write(const std::string& file, const std::string& text) const {
  fs::create_directories((path_ / file).parent_path());
  std::ofstream(path_ / file) << text;
}

Sandbox::Running::Running(const Sandbox& box, const std::string& command) : box_(box) {
  static int started = 0;
  name_ = ".command" + std::to_string(++started);
  const std::string script = "cd '" + box.path().string() +
                             "' && PATH='" WIRELAP_BIN "':$PATH SOURCE='" WIRELAP_SOURCE
                             "' BUILD='" WIRELAP_BUILD "' MPIRUN='" WIRELAP_MPIRUN
                             "'; exec </dev/null >" +
                             name_ + ".out 2>" + name_ + ".err; exec env " + command;
  pid_ = ::fork();
  if (pid_ != 0) return;
  ::execlp("bash", "bash", "-c", script.c_str(), nullptr);
  std::_Exit(127);
}

Sandbox::Running::~Running() {
  if (pid_ <= 0) return;
  for (const pid_t rank : ranks()) ::kill(rank, SIGKILL);
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

Outcome Sandbox::Running::wait() {
  int status = 0;
  const auto ended = [&] { return ::waitpid(pid_, &status, WNOHANG) == pid_; };
  if (!eventually(ended, box_.patience_))
    throw std::runtime_error("the command hangs; it said: " + box_.read(name_ + ".err"));
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          box_.read(name_ + ".out"), box_.read(name_ + ".err")};
}

void Sandbox::Running::signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

std::vector<pid_t> Sandbox::Running::ranks() const {
  std::map<int, pid_t> by_rank;
  collect_ranks(pid_, by_rank);
  std::vector<pid_t> pids;
  pids.reserve(by_rank.size());
  for (const auto& [rank, pid] : by_rank) pids.push_back(pid);
  return pids;
}

// The socket is bound and never listens, so a listener that also reuses addresses can take its
// port.
FreePort::FreePort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int reuse = 1;
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (socket_ < 0 || ::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
      ::bind(socket_, generic, size) != 0 || ::getsockname(socket_, generic, &size) != 0)
    throw std::runtime_error("cannot reserve a port on loopback");
  address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

FreePort::~FreePort() { ::close(socket_); }

bool eventually(const std::function<bool()>& condition, std::chrono::minutes patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

void check_refusal(const std::string& command, const std::string& text, const Sandbox& box) {
  const Outcome outcome = box.run(command);
  CAPTURE(command, outcome.err);
  CHECK(outcome.code == 2);
  CHECK(outcome.out.empty());
  CHECK(occurrences(outcome.err, "wirelap: ") == 1);
  CHECK_THAT(outcome.err, says(text));
}

}  // namespace wirelap::test
