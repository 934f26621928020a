local support = require "spec.support"

local VERSION = _VERSION:sub(5)
local BARE = ("env -u LUA_PATH# -u LUA_CPATH# "):gsub("#", support.LUA_SUFFIX)
  .. "-u MAKEFLAGS -u MAKELEVEL -u MFLAGS "

local function succeeds(command)
  local run = support.shell(BARE .. "sh -c " .. support.quote(command))
  assert.equal(0, run.code, run.out .. run.err)
  return run.out
end

--- Uses the command, the tracer, the recorder, the module and OpenMP from outside the checkout.
local function works_from(dir, prefix)
  dir("a.json", '{"p": [1, 2, 4], "time": [6, 4, 3]}')
  support.contains(
    "p = 8: 2.50 s",
    succeeds(("cd %s && %s/bin/parlab analyze a.json --predict 8"):format(dir.path, prefix))
  )
  support.contains(
    "print(pl.laws.amdahl(0.2, 4)) --> 2.5",
    succeeds(
      ("cd %s && echo 'pl.help(pl.laws.amdahl)' | %s/bin/parlab repl"):format(dir.path, prefix)
    )
  )
  support.contains("Work-group", succeeds(("echo 'help \"opencl#cudas-terms\"' | %s/bin/parlab repl"):format(prefix)))
  dir("own.lua", 'print(pl.kernel { body = "result += i;", reduce = "sum" } { range = 4 })')
  local own = "cd %s && XDG_CACHE_HOME=$PWD %s/bin/parlab repl < own.lua"
  assert.equal("6.0\n", succeeds(own:format(dir.path, prefix)))
  succeeds(("cc -O2 -g -fopenmp spec/trace/programs/serial.c -o %s"):format(dir "serial"))
  local line = "cd %s && SCALE=0.1 %s/bin/parlab trace -p 8 --json -- ./serial"
  local trace = require("dkjson").decode(succeeds(line:format(dir.path, prefix)))
  assert.same({ "virtual_time", "read_input" }, { trace.method, trace.losses[1].name })
  dir("Makefile", "b: a ; @true\na: ; @true\n")
  line = "cd %s && %s/bin/parlab build -p 2 --json -- make"
  assert.equal("make", require("dkjson").decode(succeeds(line:format(dir.path, prefix))).build.tool)
  for _, name in ipairs { "editor", "message_costs" } do
    local path = ("%s/lib/lua/%s/parlab/%s.so"):format(prefix, VERSION, name)
    assert.is_truthy(require("lfs").attributes(path))
  end
  line = ([[LUA_PATH='{P}/share/{V}/?.lua;{P}/share/{V}/?/init.lua' LUA_CPATH='{P}/lib/{V}/?.so' \
    $LUA -l pl=parlab -e 'print(pl.kernels.sum(pl.array { 1, 2, 3 }, { p = 2, backend = "openmp" }))'
  ]]):gsub("{(%u)}", { P = prefix, V = "lua/" .. VERSION })
  assert.equal("6.0\n", succeeds(("cd %s && %s"):format(dir.path, line)))
end

--- The man page and the completions are there, and pkg-config's flags compile a host.
local function has_extras(share, pkgconfig)
  for _, name in ipairs {
    "man/man1/parlab.1",
    "bash-completion/completions/parlab",
    "zsh/site-functions/_parlab",
    "fish/vendor_completions.d/parlab.fish",
  } do
    support.contains("deadline", support.read(share .. "/" .. name))
  end
  local flags = ("$(PKG_CONFIG_PATH=%s:$PKG_CONFIG_PATH pkg-config --cflags parlab)"):format(pkgconfig)
  succeeds("cc -fsyntax-only examples/host.c " .. flags)
end

describe("installing #unsanitized", function()
  it("works with make", function()
    local dir <close> = support.folder()
    succeeds(("make -s install BUILD=%s PREFIX=%s"):format(support.build, dir "prefix"))
    works_from(dir, dir "prefix")
    assert.equal(support.read("csrc/include/parlab.h"), support.read(dir "prefix/include/parlab.h"))
    has_extras(dir "prefix/share", dir "prefix/lib/pkgconfig")
  end)

  -- One build serves for all: it is the slowest spec as it is.
  it("works with LuaRocks, from git and packed, without any optional part #system_lua", function()
    local dir <close> = support.folder()
    -- An empty folder as the only server keeps LuaRocks off the network.
    succeeds(("mkdir %s %s"):format(dir "server", dir "parlab"))
    dir(
      "config.lua",
      ([[rocks_servers = { %q }
      rocks_provided = { argparse = "0.7.1-1", dkjson = "2.6-1", lpeg = "1.0.2-1" }]]):format(
        dir "server"
      )
    )
    succeeds(
      ([[cp -r Makefile csrc lua docs examples %s && cd %s && git init -q && git add . &&
      git -c user.name=spec -c user.email=spec@localhost commit -qm source]]):format(
        dir "parlab",
        dir "parlab"
      )
    )
    dir(
      "parlab-0.2.0-1.rockspec",
      (support.read("parlab-0.2.0-1.rockspec"):gsub("git%+file://%.", "git+file://" .. dir "parlab"))
    )
    local start = ("cd %s && LUAROCKS_CONFIG=%s "):format(dir.path, dir "config.lua")
      .. "MAKEFLAGS=-j$(nproc) OPENCL= MPI_PACKAGE= PORTABLE=1 luarocks --lua-version "
      .. VERSION
    local function luarocks(words)
      succeeds(start .. " " .. words .. (words:find "install" and " CFLAGS=-O0" or ""))
    end
    luarocks "pack parlab-0.2.0-1.rockspec"
    luarocks "--tree built install parlab-0.2.0-1.src.rock"
    works_from(dir, dir "built")
    luarocks "--tree built pack parlab"
    succeeds("rm -r " .. dir "built")
    luarocks "--tree tree install parlab-0.2.0-1.linux-*.rock"
    works_from(dir, dir "tree")
    local share = succeeds(start .. " --tree tree show --rock-dir parlab"):match("[^\n]+") .. "/share"
    has_extras(share, share .. "/pkgconfig")

    local answers = succeeds(([[cd %s && echo 'print(pl.machine().isa, pl.opencl.devices())
      print(require("parlab.mpi").available())' | tree/bin/parlab repl]]):format(dir.path))
    assert.matches("^portable\t.*built without OpenCL.*built without MPI", answers)
  end)
end)
