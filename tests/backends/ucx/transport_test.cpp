#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <csignal>
#include <wirelap/mpi/transport.hpp>
#include <wirelap/session.hpp>
#include <wirelap/ucx/transport.hpp>

#include "base/words.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"
#include "support/bsp_rules.hpp"
#include "support/conformance.hpp"
#include "support/ranks.hpp"

namespace {

int copies_between_processes = 0;

}  // namespace

// The two calls by which UCX's transport cma moves data.
extern "C" ssize_t process_vm_readv(pid_t pid, const iovec* local, unsigned long locals,
                                    const iovec* remote, unsigned long remotes,
                                    unsigned long flags) noexcept {
  ++copies_between_processes;
  return ::syscall(SYS_process_vm_readv, pid, local, locals, remote, remotes, flags);
}
extern "C" ssize_t process_vm_writev(pid_t pid, const iovec* local, unsigned long locals,
                                     const iovec* remote, unsigned long remotes,
                                     unsigned long flags) noexcept {
  ++copies_between_processes;
  return ::syscall(SYS_process_vm_writev, pid, local, locals, remote, remotes, flags);
}

namespace wirelap::test {
namespace {

using UcxBackend = BackendOf<ucx::Transport>;

void conform_on_ucx(const std::string& name) {
  CAPTURE(name);
  with_backend(name, {.rma = true, .atomics = true}, [](Backend& backend) {
    auto& typed = static_cast<UcxBackend&>(backend);
    Conformance(typed).check();
    Conformance(typed).check_atomics();
    BspRules(typed).check();
  });
}

/// Holds the path that `backend` tells of an operation against what the kernel was asked to do, at
/// the sizes on both sides of each change. `move` carries the operation out.
void check_told_path(Backend& backend, const Fields& described, const Fields& resolved, CaseKey key,
                     const std::function<void(std::size_t)>& move) {
  const BackendFamily& family = *family_named(registry(), key.backend);
  const auto way_at = [&](std::size_t bytes) {
    key.bytes = bytes;
    return family.path({described, resolved, family.version(), false, key});
  };
  std::string words = way_at(1).words;
  job().broadcast(words);
  REQUIRE_THAT(words, says("UCX's shared memory (") && !says(" or "));
  std::vector<std::size_t> sizes{1, 1 << 20};
  if (const std::size_t from = words.find("from "); from != std::string::npos) {
    const std::size_t change = parse_size(split(words.substr(from), ' ').at(1));
    sizes.insert(sizes.end(), {change - 1, change});
  }
  for (const std::size_t bytes : sizes) {
    const int before = copies_between_processes;
    move(bytes);
    backend.job().barrier();
    const bool has_copied = job().any(copies_between_processes > before);
    CAPTURE(key.text(), words, bytes);
    if (job().rank() == 0) CHECK(has_copied == (way_at(bytes).route == "cma/memory"));
  }
}

template <Transport T>
void check_told_path_of_sends(Backend& backend, const Fields& described) {
  auto& net = static_cast<BackendOf<T>&>(backend).net();
  const auto memory = backend.allocate(1 << 20);
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    net.set_mode(mode);
    const CaseKey key{.op = "send", .backend = std::string(T::family), .mode = mode};
    check_told_path(backend, described, {}, key, [&](std::size_t bytes) {
      const Buffer data = memory->buffer().first(bytes);
      net.run(job().rank() == 0 ? when_all(net.send(1, data)) : when_all(net.receive(0, data)));
    });
  }
}

std::vector<void*> signal_handlers() {
  std::vector<void*> handlers;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    handlers.push_back(reinterpret_cast<void*>(action.sa_handler));
  }
  return handlers;
}

}  // namespace

TEST_CASE("the transport that plain ucx takes conforms", "[any][real-ucx]") {
  conform_on_ucx("ucx");
}

TEST_CASE("ucx conforms over TCP", "[two-to-four][ucx-on-one-host]") { conform_on_ucx("ucx:tcp"); }

// It runs in processes of its own, in which nothing else has loaded UCX, or only the MPI.
TEST_CASE("ucx changes no signal's handler, and leaves no variable set", "[ucx-alone]") {
  const std::vector<void*> before = signal_handlers();
  with_backend("ucx", {.rma = true}, [&](Backend&) { CHECK(signal_handlers() == before); });
  CHECK(signal_handlers() == before);
  for (const char* name : {"UCX_HANDLE_ERRORS", "UCX_DEBUG_SIGNO", "UCX_LOG_FILE"})
    CHECK(std::getenv(name) == nullptr);
}

TEST_CASE("the path that ucx tells for each size is the one that the data takes",
          "[two][ucx-on-one-host]") {
  with_backend("ucx", {.rma = true}, [](Backend& backend) {
    check_told_path_of_sends<ucx::Transport>(backend, backend.describe());
    auto& net = static_cast<UcxBackend&>(backend).net();
    const auto region = backend.exposed_workspace(1 << 20);
    const auto memory = backend.allocate(1 << 20);
    const auto check = [&](auto make) {
      Fields resolved;
      net.transport().explain(make(0), resolved);
      check_told_path(backend, backend.describe(), resolved, {.backend = "ucx"},
                      [&](std::size_t bytes) {
                        if (job().rank() == 0) net.call(make(bytes));
                      });
    };
    const Remote remote{region.get(), 0};
    check([&](std::size_t bytes) { return op::Put{1, memory->buffer().first(bytes), remote}; });
    check([&](std::size_t bytes) { return op::Get{1, memory->buffer().first(bytes), remote}; });
  });
}

TEST_CASE("the path that an MPI over UCX is said to take is the one that its data takes",
          "[mpi-over-ucx]") {
  with_backend("mpi", {}, [](Backend& backend) {
    Fields described = beneath(job(), registry(), {.name = "mpi"}).facts;
    described.merge(backend.describe());
    check_told_path_of_sends<mpi::Transport>(backend, described);
  });
}

TEST_CASE("on a new connection in shared memory, only the first message meets page faults",
          "[two][ucx-on-one-host]") {
  with_backend("ucx", {}, [](Backend& backend) {
    auto& net = static_cast<UcxBackend&>(backend).net();
    const auto memory = backend.workspace(8192);
    backend.write_new_workspaces();
    const int peer = 1 - job().rank();
    const auto faults_after = [&](int rounds) {
      for (int round = 0; round < rounds; ++round) {
        const Buffer data = memory->buffer().first(4096);
        if (peer == 1) net.call(op::Send{peer, data});
        net.call(op::Receive{peer, data});
        if (peer == 0) net.call(op::Send{peer, data});
      }
      rusage usage{};
      ::getrusage(RUSAGE_THREAD, &usage);
      return usage.ru_minflt;
    };
    const long at_first = faults_after(1);
    // Each buffer of the ring has two pages, and the smallest ring 64 buffers.
    CHECK(faults_after(300) - at_first < 32);
  });
}

TEST_CASE("a put over TCP does not complete before its target has taken it",
          "[two][ucx-on-one-host]") {
  with_backend("ucx:tcp", {.rma = true, .atomics = true}, [](Backend& backend) {
    auto& net = static_cast<UcxBackend&>(backend).net();
    const auto region = backend.exposed_workspace(8);
    const auto source = backend.allocate(8);
    const Buffer data = source->buffer().first(8);
    data.as<std::int64_t>()[0] = 1;
    const Remote target{region.get(), 0};
    const auto check = [&](const auto& write) {
      region->buffer().as<std::int64_t>()[0] = 0;
      job().barrier();
      Duration stamp{};
      if (job().rank() == 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));  // The target stops polling.
        write();
        stamp = monotonic_now();
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        do {
          stamp = monotonic_now();
          if (region->buffer().data[0] != std::byte{0}) stamp = {};
          net.poll();
        } while (region->buffer().data[0] == std::byte{0});
      }
      const auto stamps = job().allgather(std::to_string(stamp.count()));
      CHECK(std::stoll(stamps[0]) > std::stoll(stamps[1]));
    };
    check([&] { net.call(op::Put{1, data, target}); });
    check([&] {
      net.call(op::Atomic{op::Atomic::Kind::accumulate, 1, data, target, ElementType::int64});
    });
    check([&] {
      Window window(net);
      window.post(op::Put{1, data, target});
      net.run([](auto& own) -> Task { co_await own.wait(); }(window));
    });
  });
}

TEST_CASE("a rank can first address a peer while a put from it is arriving over TCP",
          "[two][ucx-on-one-host]") {
  // A session's first back end would have connected its ranks already, to try their routes.
  ucx::detail::load();
  UcxBackend backend(job(), ucx::detail::Config{.transports = "tcp", .needs = {.rma = true}});
  auto& net = backend.net();
  constexpr std::size_t bytes = 32 << 20;
  const auto region = net.transport().expose(bytes, MemoryKind::host);
  const auto source = backend.allocate(bytes);
  const auto own = region->buffer().first(bytes).as<char>();
  std::ranges::fill(own, 0);
  std::ranges::fill(source->buffer().as<char>(), 1);
  job().barrier();
  if (job().rank() == 0) {
    while (own.front() == 0) net.poll();
    CHECK(own.back() == 0);
  }
  net.call(op::Put{1 - job().rank(), source->buffer().first(bytes), {region.get(), 0}});
  job().barrier();
  CHECK(std::ranges::count(own, 1) == bytes);
  job().detach(&backend);
  job().barrier();
}

TEST_CASE("a region of ucx has not asked for huge pages, unless the run has", "[two]") {
  with_backend(GENERATE("ucx", "ucx:tcp"), {.rma = true}, [](Backend& backend) {
    const auto region = backend.exposed_workspace(8 << 20);
    const auto own = backend.workspace(8 << 20);
    backend.write_new_workspaces();
    // The system may give huge pages to all private memory.
    CHECK((share_in_huge_pages(region->buffer().data) == 0 ||
           share_in_huge_pages(own->buffer().data) > 0));
  });
}

TEST_CASE("ucx has the atomics that UCX has, and says why it skips the others", "[two]") {
  const auto rows = measure("latency", {{"backend", "ucx"},
                                        {"op", "accumulate,get-accumulate"},
                                        {"type", "int32,int64,double"},
                                        {"sizes", "8,16"}});
  REQUIRE(rows.size() == 24);
  for (const Row& row : rows) {
    CAPTURE(row.key.text());
    const std::string type = text_of(row.key.params, "type", "double");
    if (type == "int64" && row.key.bytes == 8) {
      CHECK(row.verified == true);
    } else {
      CHECK(row.status == Status::skipped);
      CHECK_THAT(row.reason, says(type == "double" ? "only on integers" : "only on one integer"));
    }
  }
}

TEST_CASE("on ucx, a message of the wrong length or a rank that is none is an error", "[two]") {
  const auto [sent, text] =
      GENERATE(std::pair{std::size_t{6}, "2 bytes fewer"}, std::pair{std::size_t{9}, "more bytes"});
  const BackendChoice choice =
      choose_backends(job(), registry(), Settings().set(axes::backend, {"ucx"}), job().placement())
          .front();
  const std::unique_ptr<Backend> backend = choice.open(job(), {});
  job().detach(backend.get());
  auto& net = static_cast<UcxBackend&>(*backend).net();
  const auto memory = backend->allocate(32);
  const Buffer data = memory->buffer();
  CHECK_THROWS_WITH(net.call(op::Send{2, data}), says("no rank 2 in a job of 2"));
  CHECK_THROWS_WITH(net.call(op::Receive{-1, data}), says("no rank -1"));
  const op::Exchange wrong{{job().rank(), data.first(sent)}, {job().rank(), data.slice(16, 8)}};
  CHECK_THROWS_WITH(net.call(wrong), says(text));
  CHECK_THROWS_WITH(net.poll(), says("abandoned"));
}

}  // namespace wirelap::test
