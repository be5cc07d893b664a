"""Loading and unloading a library leaves nothing behind."""

from support.project import need, run

# More rounds than a process has thread-specific keys. The transposed b needs scratch memory.
PROGRAM = r"""
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>

typedef int Sgemm(int, int, size_t, size_t, size_t, float, const float*, size_t, const float*,
                  size_t, float, float*, size_t);
static float a[150 * 150], c[150 * 150];

int main(int argc, char** argv) {
  size_t settled = 0;
  for (int round = 0; round < 1100; ++round) {
    void* library = dlopen(argv[1], RTLD_LAZY);
    Sgemm* sgemm = (Sgemm*)dlsym(library, "polyops_sgemm");
    if (sgemm(0, 1, 150, 150, 150, 1, a, 150, a, 150, 0, c, 150) != 0) return 1;
    dlclose(library);
    struct mallinfo2 heap = mallinfo2();
    if (round == 10) settled = heap.uordblks + heap.hblkhd;
    if (round == 1099) printf("%ld", (long)(heap.uordblks + heap.hblkhd - settled));
  }
}
"""


def test_a_threads_scratch_memory_and_its_key_are_released(polyops_build, tmp_path):
    need("cc")
    (tmp_path / "main.c").write_text(PROGRAM)
    run("cc", tmp_path / "main.c", "-ldl", "-o", tmp_path / "main")
    library = polyops_build / "kernels/libpolyops.so"
    assert int(run(tmp_path / "main", library).stdout) < 20_000
