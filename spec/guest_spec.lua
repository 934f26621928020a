-- parlab is a guest in someone else's process.
local support = require "spec.support"

describe("the module", function()
  it("sets no global, and loads no other library", function()
    local run = support.shell [[$LUA -e '
      local before = {}
      for name in pairs(package.loaded) do before[name] = true end
      setmetatable(_G, { __newindex = function(_, name) error("global " .. name) end })
      local pl = require "parlab"
      local study = pl.measure { kernel = "sum", n = 1000, p = { 1, 2 }, runs = 1 }
      local _ = tostring(study), study:plan(), study:fit(), pl.machine()
      for name in pairs(package.loaded) do assert(before[name] or name:find("^parlab"), name) end']]
    assert.same({ out = "", err = "", code = 0 }, run)
  end)

  it("leaves the signal handlers and the mask as they were", function()
    local run = support.lua [[
      local function signals()
        local masks = io.open("/proc/self/status"):read("a"):match("SigBlk.-SigCgt:%s*%x+")
        -- Those above 31 are libc's own.
        return (masks:gsub("%s(%x+)%f[%s\0]", function(mask) return tonumber(mask, 16) & 0x7FFFFFFF end))
      end
      local before = signals()
      pl.measure { kernel = "sum", n = 1000, p = 2, runs = 1 }
      pl.measure { command = { "true" }, p = 1, runs = 1 }
      print(before == signals())]]
    assert.equal("true\n", run.out)
  end)

  it("writes numbers with a point under any locale #timed", function()
    local dir <close> = support.folder()
    local run = support.lua_with_decimal_comma(([[
      local study = pl.study { p = { 1, 2, 4 }, n = 1.5, time = { 6.5, 3.5, 2.25 } }
      for _, name in ipairs { "a.json", "a.csv", "a.txt", "a.md" } do
        assert(study:save(%q .. name))
        assert(pl.load(%q .. name):rows()[3].time == 2.25, name)
      end
      local measured = pl.measure { command = { "echo", "t {n}" }, n = 0.25, time_from = "t", p = 1, runs = 1 }
      assert(measured:rows()[1].time == 0.25)
      print(study, study:predict(8), study:plan(), study:fit(), pl.array { 0.5 }, pl.compare(study, study))
      assert(tostring(0.5) == "0,5")]]):format(dir "", dir ""))
    assert.same({ "", 0 }, { run.err, run.code })
    assert.not_matches("%d,%d", run.out)
  end)

  it("can be loaded again, and takes the values of the first time", function()
    local run = support.lua [[
      local a, channel = pl.array { 1, 2 }, pl.parallel.channel()
      for name in pairs(package.loaded) do
        package.loaded[name] = not name:find("^parlab") and package.loaded[name] or nil
      end
      local again = require "parlab"
      again.parallel.spmd(function() channel:send(again.kernels.sum(a)) end, { p = 2 })
      print(again ~= pl, #channel, channel:receive())]]
    assert.same({ out = "true\t2\t3.0\n", err = "", code = 0 }, run)
  end)

  it("computes without io and os, and keeps them from its workers", function()
    local run = support.shell [[$LUA -e '
      io, os, debug, dofile, string.dump = nil
      package.loaded.io, package.loaded.os, package.loaded.debug = nil
      local pl = require "parlab"
      local study = pl.measure { kernel = "sum", n = 1000, p = { 1, 2 }, runs = 1 }
      assert(tostring(study) .. tostring(study:predict(4)) .. tostring(pl.machine()))
      assert(tostring(pl.dag.cholesky { n = 3 }:schedule { p = 2 }))
      assert(pl.mapreduce { input = { 5 }, map = function(x, emit) emit(x, x) end }[5][1] == 5)
      print(pl.parallel.map(1, function() return io or os or dofile or string.dump or "none" end)[1])
      for _, load in ipairs { pl.load, pl.load_array, pl.load_machine, pl.dag.load } do
        local value, message = load("README.md")
        assert(value == nil and message:find("no io library"), message)
      end']]
    assert.same({ out = "none\n", err = "", code = 0 }, run)
  end)

  it("tells an older Lua which versions work", function()
    for command, version in pairs { ["lua5.3"] = "Lua 5.3", luajit = "LuaJIT" } do
      for _, module in ipairs { "parlab", "parlab.mpi" } do
        local run = support.shell(("LD_PRELOAD= LUA_PATH='lua/?.lua;lua/?/init.lua' %s -l %s"):format(command, module))
        support.contains("parlab works with Lua 5.4 and 5.5, and this is " .. version, run.err)
      end
    end
  end)

  it("runs inside gnuplot #unsanitized #system_lua", function()
    local dir <close> = support.folder()
    local terminal = dir(
      "terminal.lua",
      [[
      local pl = require "parlab"
      local squares = pl.parallel.map(4, function(i) return i * i end, { p = 2 })
      print(pl.kernels.sum(pl.array(squares), { p = 2, backend = "openmp" }))
      term.options = function() return 1 end]]
    )
    local run = support.shell(("gnuplot -e 'set terminal lua %q'"):format(terminal))
    assert.same({ out = "30.0\n", err = "", code = 0 }, run)
  end)
end)
