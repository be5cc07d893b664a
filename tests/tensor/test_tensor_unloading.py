"""Unloading a library leaves nothing behind, and exiting takes nothing from a running thread."""

import pytest

from support.project import need, run

# The transposed b needs scratch memory.
PRELUDE = r"""
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int (*sgemm)(int, int, size_t, size_t, size_t, float, const float*, size_t, const float*,
                    size_t, float, float*, size_t);
static float a[300 * 300], c[300 * 300];
static sem_t asked, done;

static void* load(const char* path) {
  void* library = dlopen(path, RTLD_LAZY);
  sgemm = dlsym(library, "polyops_sgemm");
  return library;
}

static void multiply(void) {
  if (sgemm(0, 1, 300, 300, 300, 1, a, 300, a, 300, 0, c, 300) != 0) abort();
}
"""

UNLOADING = r"""
static void* serve(void* unused) {
  for (;; sem_post(&done)) sem_wait(&asked), multiply();
}

static long heap_bytes(void) { return (long)(mallinfo2().uordblks + mallinfo2().hblkhd); }

int main(int argc, char** argv) {
  pthread_t survivor;
  sem_init(&asked, 0, 0), sem_init(&done, 0, 0), pthread_create(&survivor, NULL, serve, NULL);
  long settled = 0;
  for (int round = 0; round < 100; ++round) {
    void* library = load(argv[1]);
    multiply();
    sem_post(&asked), sem_wait(&done);
    dlclose(library);
    if (round == 10) settled = heap_bytes();
  }
  printf("%ld", heap_bytes() - settled);
}
"""

# Each block has its own pages, so one that is freed too early faults. The program's own destructor
# would run before the library's, so it is the last flush that lingers.
EXITING = r"""
static void* compute(void* unused) {
  for (;; sem_post(&done)) multiply();
}

static ssize_t linger(void* unused, const char* text, size_t size) {
  while (sem_trywait(&done) == 0) continue;
  for (int i = 0; i < 3; ++i) sem_wait(&done);
  return write(1, text, size);
}

int main(int argc, char** argv) {
  pthread_t busy;
  mallopt(M_MMAP_THRESHOLD, 4096);
  load(argv[1]);
  sem_init(&done, 0, 0), pthread_create(&busy, NULL, compute, NULL), sem_wait(&done);
  fputs("ended", fopencookie(NULL, "w", (cookie_io_functions_t){.write = linger}));
}
"""


@pytest.fixture
def output_of(polyops_build, tmp_path):
    def build_and_run(program):
        need("cc")
        (tmp_path / "main.c").write_text(PRELUDE + program)
        run("cc", "-D_GNU_SOURCE", tmp_path / "main.c", "-ldl", "-pthread", "-o", tmp_path / "main")
        return run(tmp_path / "main", polyops_build / "kernels/libpolyops.so").stdout

    return build_and_run


def test_unloading_frees_the_scratch_memory_of_threads_that_live_on(output_of):
    assert int(output_of(UNLOADING)) < 20_000


def test_a_thread_may_compute_while_the_process_exits(output_of):
    assert output_of(EXITING) == "ended"
