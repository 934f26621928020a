-- Machines that hwloc is told to see in place of this one.
local support = require "spec.support"

local function output(code, settings)
  return support.output(support.lua(code, "HWLOC_THISSYSTEM=1 " .. settings))
end

local function object(kind, set, more, inside)
  local sets = ('cpuset="%d" complete_cpuset="%d" nodeset="1" complete_nodeset="1"'):format(set, set)
  return ('<object type="%s" %s %s>%s</object>'):format(kind, sets, more, inside or "")
end

local function core(cpu, cache_bytes)
  local index, set = ('os_index="%d"'):format(cpu), 1 << cpu
  local cache = ('cache_size="%d" depth="2" cache_type="0"'):format(cache_bytes)
  return object("L2Cache", set, cache, object("Core", set, index, object("PU", set, index)))
end

describe("a machine of unequal parts #unsanitized", function()
  it("gives the first worker, and the caches' sizes, to its fastest core", function()
    local dir <close> = support.folder()
    local parts = object("NUMANode", 3, 'os_index="0"') .. core(0, 1 << 18) .. core(1, 1 << 21)
    local hybrid = '<?xml version="1.0"?>\n<topology version="2.0">'
      .. object("Machine", 3, 'os_index="0" allowed_cpuset="3" allowed_nodeset="1"', parts)
      .. '<cpukind cpuset="1" forced_efficiency="0"/><cpukind cpuset="2" forced_efficiency="1"/>'
      .. "</topology>\n"
    local code = [[
      local words = { "grep", "Cpus_allowed_list", "/proc/self/status" }
      local run = require("parlab.core").process.run(words, {}, { confine = 1, capture = true })
      print(run.output:match "%d+", pl.machine().caches[1].bytes)]]
    assert.equal("1\t2097152\n", output(code, "HWLOC_XMLFILE=" .. dir("hybrid.xml", hybrid)))
  end)

  it("has each worker of a study draw its block of the arrays to its node", function()
    local dir <close> = support.folder()
    local compile = "cc -D_GNU_SOURCE -shared -fPIC spec/kernels/page_moves.c -o "
    assert(os.execute(compile .. dir "moves.so"))
    local function bytes_moved(nodes)
      local code = [[assert(require "parlab.kernel.timer"("f", require "parlab.kernel".find("f", "sum"))
        :run(1 << 20, { verify = true }, { p = 2 }))]]
      local settings = "LD_PRELOAD=%s HWLOC_SYNTHETIC='numa:%d core:%d pu:1'"
      local by_thread, list = {}, {}
      local moves = output(code, settings:format(dir "moves.so", nodes, 2 // nodes))
      for thread, bytes in moves:gmatch "(%d+) (%d+)" do
        by_thread[thread] = (by_thread[thread] or 0) + tonumber(bytes)
      end
      for _, bytes in pairs(by_thread) do
        table.insert(list, bytes)
      end
      return list
    end
    assert.same({ 4 << 20, 4 << 20 }, bytes_moved(2))
    assert.same({}, bytes_moved(1))
  end)
end)
