"""`--core`, which stands for the vendor compiler's choice of architecture."""

SOURCE = """
#include "acl/acl.h"
__global__ __aicore__ void which() {
#ifdef __DAV_CUBE__
    printf("cube\\n");
#else
    printf("vector\\n");
#endif
}
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    which<<<1, nullptr, nullptr>>>();
    return aclrtSynchronizeDevice();
}
"""


def test_it_replaces_the_inference(run, tmp_path):
    (path := tmp_path / "which.cce").write_text(SOURCE)
    assert run(path).out.split() == ["vector"]
    assert run(path, "--core", "cube").out.split() == ["cube"]
