#include <iostream>
#include <wirelap/text/units.hpp>

int main() { std::cout << wirelap::parse_size("4K") << "\n"; }
