#include "base/escape.hpp"

#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("escaped text is UTF-8 that XML allows") {
  CHECK(escaped("<a b='\u00e9&\u20ac'>\U0001f600\n") ==
        "&#60;a b=&#39;\u00e9&#38;\u20ac&#39;&#62;\U0001f600\n");
  CHECK(escaped(std::string("a\0b\x1b", 4)) == "a b ");
  CHECK(escaped("m\xe9t\xe9o\xe9<") == "m\ufffdt\ufffdo\ufffd&#60;");
  CHECK(escaped("\xef\xbf\xbe\xef\xbf\xbf") == "\ufffd\ufffd");
  // A surrogate, an overlong '/', and a character that is cut short.
  for (const char* text : {"\xed\xa0\x80", "\xe0\x80\xaf", "\xf0\x9f\x98"})
    CHECK(escaped(text) == "\ufffd\ufffd\ufffd");
}

}  // namespace wirelap::test
