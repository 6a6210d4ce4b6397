// Linking this would fail.
int absent();
int unused = absent();
int main() { return unused; }
