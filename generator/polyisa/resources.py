"""Where the files that ship beside the Python code are."""

from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parent

# A wheel keeps them inside the package; a checkout and `cmake --install` keep them beside it.
_ROOT = PACKAGE_DIR / "share" if (PACKAGE_DIR / "share").is_dir() else PACKAGE_DIR.parents[1]

TEMPLATES_DIR = _ROOT / "templates"
RUNTIME_DIR = _ROOT / "runtime"
CMAKE_DIR = _ROOT / "cmake"
