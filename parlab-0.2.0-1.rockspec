rockspec_format = "3.0"
package = "parlab"
version = "0.2.0-1"
-- Built from a checkout with `luarocks make`, which does not fetch the source.
source = { url = "git+file://." }
description = {
  summary = "How a program scales, why it stops, and what it will do on more processors",
  license = "MIT",
  labels = { "benchmark", "parallel", "performance" },
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.6", "argparse >= 0.7", "dkjson >= 2.5", "lpeg >= 1.0" }
external_dependencies = { HWLOC = { header = "hwloc.h" } }
build = {
  -- A "builtin" build cannot pass -fopenmp, nor compile a file for each instruction set.
  type = "make",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    LUA = "$(LUA)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
  },
  install_variables = {
    BINDIR = "$(BINDIR)",
    DATADIR = "$(PREFIX)/share",
    INCDIR = "$(PREFIX)/include",
    LIBDIR = "$(LIBDIR)",
    LUADIR = "$(LUADIR)",
    PKGCONFIGDIR = "$(PREFIX)/share/pkgconfig",
  },
  copy_directories = { "docs", "examples" },
}
