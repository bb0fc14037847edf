#include <csignal>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("ranks meet in any order, whoever else knocks, and run the listener's plan",
          "[rendezvous]") {
  const Sandbox box;
  const FreePort port;
  const std::string connect = "wirelap run --connect " + port.address();
  auto early = box.start("WIRELAP_TOKEN=sesame " + connect);
  auto listener = box.start("WIRELAP_TOKEN=sesame wirelap run -n 3 --sizes 8 -o r.json --listen " +
                            port.address() + brief);
  // A silent stranger that stays, a garbled one, and one that announces a huge frame.
  box.write("knock.sh", R"(at=/dev/tcp/${1/://}
    until exec 3<>"$at"; do sleep 0.05; done 2>/dev/null
    printf 'GET / HTTP/1.0\r\n\r\n' >"$at"
    printf '\3\0\0\0abc' >"$at"
    printf '\0\0\0\177' >"$at"
    (exec 4<>"/dev/tcp/127.0.0.2/${1#*:}") 2>/dev/null && touch reached-elsewhere
    touch knocked
    exec sleep 100)");
  const auto strangers = box.start("bash knock.sh " + port.address());
  REQUIRE(eventually([&] { return std::filesystem::exists(box.path() / "knocked"); }));
  CHECK(!std::filesystem::exists(box.path() / "reached-elsewhere"));
  check_refusal("WIRELAP_TOKEN=guess " + connect, "WIRELAP_TOKEN");
  check_refusal("WIRELAP_TOKEN=" + std::string(4001, 'x') + " " + connect, "over 4000 bytes");

  CHECK(box.run("WIRELAP_TOKEN=sesame " + connect).code == 0);
  CHECK(early.wait().code == 0);
  const Outcome outcome = listener.wait();
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, says("3 ranks") && says("12 ok"));
  CHECK(occurrences(box.read("r.json"), "sesame") == 0);
}

TEST_CASE("a rendezvous that cannot work says why", "[rendezvous]") {
  const FreePort port;
  check_refusal("wirelap run --listen nowhere", "HOST:PORT");
  check_refusal("wirelap run --listen 127.0.0.1:99999", "65535");
  check_refusal("wirelap run --sizes 8 --connect " + port.address(), "the listener's plan");
  check_refusal("wirelap run --backend mpi --listen " + port.address(), "needs its own launcher");
  for (const auto& [option, text] :
       {std::pair{"--listen ", "only 1 of 2 ranks came"}, {"--connect ", "no job started"}}) {
    const Outcome outcome =
        Sandbox().run("wirelap run --timeout 200ms " + (option + port.address()));
    CHECK(outcome.code == 3);
    CHECK_THAT(outcome.err, says(text));
  }
}

TEST_CASE("without a launcher, a lost rank ends the others too", "[rendezvous]") {
  const Sandbox box;
  const FreePort port;
  auto listener = box.start(
      "wirelap run latency --backend ofi:tcp --time 1s --precision 0.0001% --timeout 2s -o r.json "
      "--listen " +
      port.address());
  auto other = box.start("wirelap run --connect " + port.address());
  REQUIRE(eventually([&] { return occurrences(box.read("r.json"), "\"ok\"") > 0; }));
  other.signal(SIGKILL);
  const Outcome outcome = listener.wait();
  CAPTURE(outcome.err);
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, says("latency send ofi:tcp") && says("rank 1"));
  CHECK_THAT(outcome.out, says("INCOMPLETE"));
}

}  // namespace wirelap::test
