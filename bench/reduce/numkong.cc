// NumKong is packaged only for Python, whose module hands out the addresses of its C kernels.

#include <Python.h>

#include <cstdio>
#include <string>

#include "harness/compare.h"
#include "peers.h"

namespace numkong {
namespace {

PyObject* import_module() {
  Py_InitializeEx(0);
  PyList_Append(PySys_GetObject("path"), PyUnicode_FromString(PYTHON_PACKAGES));
  PyObject* module = PyImport_ImportModule("numkong");
  if (module == nullptr) {
    std::fputs("NumKong is not installed, and is left out\n", stderr);
    return nullptr;
  }
  bench::note_version("NumKong", PyUnicode_AsUTF8(PyObject_GetAttrString(module, "__version__")));
  if (bench::capped_to_avx2()) {
    for (const char* above : {"alder", "sierra", "skylake", "icelake", "genoa", "turin", "sapphire",
                              "sapphireamx", "graniteamx", "diamond"}) {
      if (!PyObject_CallMethod(module, "disable_capability", "s", above)) PyErr_Print();
    }
  }
  return module;
}

}  // namespace

Kernel find(const char* operation, const char* type) {
  static PyObject* const module = import_module();
  if (module == nullptr) return nullptr;
  const std::string method = std::string("pointer_to_") + operation;
  PyObject* address = PyObject_CallMethod(module, method.c_str(), "s", type);
  if (address == nullptr) {
    PyErr_Print();
    return nullptr;
  }
  return reinterpret_cast<Kernel>(PyLong_AsVoidPtr(address));
}

}  // namespace numkong
