# Installs the toolkit in the checkout's own layout, so that it finds its parts wherever it is moved.

include(GNUInstallDirs)

set(toolkit "${CMAKE_INSTALL_DATADIR}/polyisa")
install(DIRECTORY cmake generator runtime templates DESTINATION "${toolkit}" COMPONENT toolkit
  PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION "${toolkit}" COMPONENT toolkit)

file(RELATIVE_PATH generator_from_bin
  "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/polyisa/generator")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/launcher/polyisa" @ONLY CONTENT [[
#!/usr/bin/env python3
import runpy
from pathlib import Path

generator = Path(__file__).resolve().parent / "@generator_from_bin@"
runpy.run_path(str(generator / "polyisa/launch.py"), run_name="__main__")
]])
install(PROGRAMS "${PROJECT_BINARY_DIR}/launcher/polyisa" TYPE BIN COMPONENT toolkit)
