namespace wirelap::test {
int run_catch(int argc, char** argv);
}

int main(int argc, char** argv) { return wirelap::test::run_catch(argc, argv); }
