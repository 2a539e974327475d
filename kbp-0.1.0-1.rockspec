rockspec_format = "3.0"
package = "kbp"
version = "0.1.0-1"

-- The archive that `make dist` writes, and packs into the source rock.
source = { url = "file://kbp-0.1.0.tar.gz" }

description = {
  summary = "Trading controllers for goals that do not add up over time",
  detailed = [[
    Finds the K best trading paths, rescores them by Sharpe ratio, drawdown or
    a utility of your own, trains a kernel ridge controller on the winners and
    tests it walking forward. Also trains policies by CVaR policy gradients.
  ]],
  license = "MIT",
  labels = { "finance", "machine-learning", "math" },
}

supported_platforms = { "linux" }

dependencies = {
  "lua >= 5.4, < 5.5",
  "argparse >= 0.7",
  "lpeg >= 1.0",
  "luafilesystem >= 1.8",
}

-- cblas.h goes unnamed: LuaRocks would miss it in a multiarch folder.
external_dependencies = {
  OPENBLAS = { library = "openblas" },
  LAPACKE = { header = "lapacke.h", library = "lapacke" },
}

build = {
  type = "make",
  variables = {
    BUILD = ".build/rock",
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA_INCDIR = "$(LUA_INCDIR)",
    OPENBLAS_INCDIR = "$(OPENBLAS_INCDIR)",
    OPENBLAS_LIBDIR = "$(OPENBLAS_LIBDIR)",
    LAPACKE_INCDIR = "$(LAPACKE_INCDIR)",
    LAPACKE_LIBDIR = "$(LAPACKE_LIBDIR)",
    BINDIR = "$(BINDIR)",
    LIBDIR = "$(LIBDIR)",
    LUADIR = "$(LUADIR)",
  },
  copy_directories = { "docs", "examples" },
}
