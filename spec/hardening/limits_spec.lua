-- Each limit is stated in docs/limits.md, and what exceeds it is refused within a small budget of
-- memory and of processor time.
local support = require "spec.support"

local CAPS = "ulimit -v 400000; export MALLOC_ARENA_MAX=1; ulimit -t 10;"

local PRELUDE = [[
  local function file(start, size)
    local stream <close> = assert(io.open("file", "wb"))
    stream:write(start)
    if size then stream:seek("set", size - 1) stream:write("\n") end
    return "file"
  end
  local function list(count, make)
    local items = {}
    for i = 1, count do items[i] = make and make(i) or i end
    return items
  end
  local function named(i) return "v" .. i end
]]

-- The words of the manual, a call beyond the limit, and part of its refusal.
local LIMITS = {
  { "Memory", "pl.zeros(1e8)", "pl.zeros: not enough memory for the array: it needs 0.8 GB" },
  { "Memory", "pl.zeros(1e13)", "it needs 80 TB" },
  { "Memory", 'pl.zeros(3e7, "u8"):totable()', "array:totable: not enough memory" },
  { "Memory", 'pl.measure { kernel = "matmul", n = 1e5 }', "not enough memory" },
  {
    "Memory",
    'pl.load_array(file("P5 1 1 255 ", 1 << 40))',
    "file: not enough memory for the file",
  },
  { "Memory", 'pl.load_array(file "P5 999999999 999999999 255 ")', "it ends before its" },
  { "Memory", 'pl.load(file("p,time", 255 << 20))', "file: not enough memory" },
  { "Memory", 'pl.dag.load(file("a b", 255 << 20))', "file: not enough memory" },
  { "256 MiB", 'pl.load(file("p,time", 1 << 40))', "larger than 256 MiB" },
  { "256 MiB", 'pl.load "/dev/zero"', "larger than 256 MiB" },
  { "256 MiB", 'pl.load_machine(file("{", 1 << 40))', "larger than 256 MiB" },
  { "256 MiB", 'pl.dag.load(file("a b", 1 << 40))', "larger than 256 MiB" },
  { "2 million rows", 'pl.load(file("p,time\\n" .. ("1,1\\n"):rep(2000001)))', "rows" },
  {
    "5,000 columns",
    'pl.load(file("p,time" .. (",x"):rep(5000) .. "\\n1,1" .. (",1"):rep(5000)))',
    "columns",
  },
  { "1 MiB", 'pl.load(file("p,time\\n1,1\\n2," .. ("1"):rep(1 << 21)))', "long" },
  { "1 MiB", 'pl.load(file("a,b" .. (" "):rep(99000) .. "c\\nx," .. ("."):rep(1e6)))', "file: " },
  { "64 deep", 'pl.load(file(("["):rep(1e6)))', "64" },
  { "64 deep", 'pl.dag.load(file("digraph " .. ("{"):rep(1e6)))', "64" },
  { "5 million tasks", "pl.dag.chain { n = 5000001 }", "million" },
  { "5 million tasks", "pl.dag.cholesky { n = 1e6 }", "million" },
  { "20 million edges", "pl.dag.random { n = 1e5, edges = 20000001 }", "million" },
  {
    "20 million edges",
    'pl.dag.load(file(("digraph { {%s} -> {%s} }"):format(table.concat(list(5000), " "), table.concat(list(5000, named), " "))))',
    "edges",
  },
  { "64 tasks", 'pl.dag.chain { n = 65 }:schedule { algorithm = "exact" }', "64" },
  { "10,000 points", 'pl.measure { fn = print, p = "1-1000000000" }', "10000" },
  { "10,000 points", 'pl.measure { fn = print, p = "1-5000", n = "1-5000" }', "10000" },
  { "4,096 workers", "pl.kernels.pi(10, { p = 4097 })", "4096" },
  { "4,096 workers", "pl.parallel.spmd(print, { p = 4097 })", "4096" },
  { "4,096 workers", "pl.dag.chain { n = 1 }:run { p = 4097 }", "4096" },
  { "4,096 of each", "pl.mapreduce { input = {}, map = print, partitions = 4097 }", "4096" },
  {
    "50,000 levels",
    "pl.parallel.divide(1, { split = function(x) return { x } end, solve = print, combine = print })",
    "50000",
  },
  {
    "200 deep",
    "(function() local function nest() pl.parallel.spmd(nest, { p = 1 }) end nest() end)()",
    "200",
  },
  { "27 queens", "pl.kernels.queens(28)", "27" },
  { "2^24 bins", "pl.kernels.histogram(pl.zeros(1), { bins = (1 << 24) + 1 })", "16777216" },
  { "a million steps", "pl.kernels.mandelbrot(1, { steps = 1000001 })", "steps" },
  { "65,536 workers", 'pl.partition.loop { last = 9, p = 65537, scheme = "guided" }', "65536" },
  { "2^26 cells a side", "pl.partition.grid { rows = (1 << 26) + 1, cols = 1 }", "67108864" },
  { "2^24 workers", "pl.partition.grid { rows = 1, cols = 1, p = (1 << 24) + 1 }", "16777216" },
  { "6 loops", 'pl.partition.nest { loops = list(7, named), body = "a = 1" }', "6" },
  {
    "6 subscripts",
    'pl.partition.nest { loops = { "i" }, body = "a" .. ("[i]"):rep(7) .. " = 1" }',
    "6",
  },
  {
    "200 accesses",
    'pl.partition.nest { loops = { "i" }, body = ("a[i] = b[i];"):rep(101) }',
    "200",
  },
  { "10,000 bytes", 'pl.partition.nest { loops = { "i" }, body = (" "):rep(1e7) }', "10000" },
  { "5,000 names", "pl.partition.bernstein({ reads = list(5001, named) }, {})", "5000" },
}

describe("under a memory cap #unsanitized #timed", function()
  local manual = support.read("docs/limits.md")
  for _, limit in ipairs(LIMITS) do
    local stated, call, refusal = table.unpack(limit)
    it(call .. " is refused", function()
      local dir <close> = support.folder()
      local run = support.lua(
        PRELUDE .. ("print(select(2, pcall(function() assert(%s) end)))"):format(call),
        CAPS .. "cd " .. support.quote(dir.path) .. ";"
      )
      assert.same({ 0, "" }, { run.code, run.err })
      support.contains(refusal, run.out)
      support.contains(stated, manual)
    end)
  end
end)
