-- Task graphs: the speed of analysis against Python's libraries, of huge graphs, and of running.
local core = require "parlab.core"
local peers = require "peers"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local PYTHON = os.getenv("PYTHON") or "/usr/bin/python3"
local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 7

local function timed(work)
  collectgarbage()
  local start = pl.clock()
  local answer = work()
  return pl.clock() - start, answer
end

local function write_for_python(graph)
  local path = os.tmpname()
  local file <close> = assert(io.open(path, "w"))
  file:write(#graph.names, "\n")
  for _, cost in ipairs(graph.costs) do
    file:write(text.count(cost), "\n")
  end
  for i, from in ipairs(graph.from) do
    file:write(from, " ", graph.to[i], "\n")
  end
  return path
end

local function against_python(question, shape, work)
  local graph = pl.dag.random(shape)
  local path, ours, theirs, ratios = write_for_python(graph), {}, {}, {}
  work(graph)
  for round = 1, ROUNDS do
    local words = { PYTHON, "spec/bench/graph_peers.py", question, path }
    local outcome = assert(core.process.run(words, {}, { capture = true }))
    local expected, seconds = outcome.output:match("(%S+) (%S+)")
    local answer
    ours[round], answer = timed(function()
      return work(graph)
    end)
    assert(
      math.abs(answer / assert(tonumber(expected), outcome.errors) - 1) < 1e-9,
      "the answers differ"
    )
    theirs[round], ratios[round] = tonumber(seconds), seconds / ours[round]
  end
  os.remove(path)
  return race.median(ours), race.median(theirs), core.stats.summarize(ratios)
end

local function span()
  return against_python("span", { n = 1e5, edges = 5e5 }, function(graph)
    return graph:span()
  end)
end

local function width(question, reach)
  return function()
    return against_python(question, { n = 2000, edges = 10000, reach = reach }, function(graph)
      return #graph:wavefront()
    end)
  end
end

-- Both sides have their graph built, and each does one whole call.
local function executor(cost)
  return function()
    local graph, options = pl.dag.wavefront { n = 512, cost = cost }, { p = 2, scale = 0 }
    local ours, theirs, ratio = race.run(function()
      graph:run(options)
    end, function()
      peers.wavefront(512, 2)
    end, 1)
    return ours / 512 ^ 2, theirs / 512 ^ 2, ratio
  end
end

local RACES = {
  { name = "graph span, 100k tasks", peer = "NetworkX", target = 50, run = span },
  { name = "graph width, 2,000 wide", peer = "NetworkX", target = 100, run = width("width", 2000) },
  { name = "graph width, 2,000 deep", peer = "NetworkX", target = 100, run = width("width", 30) },
  { name = "graph width, wide", peer = "SciPy", target = 100, run = width("scipy_width", 2000) },
  { name = "graph run, empty task", peer = "oneTBB", target = 1, run = executor(0) },
  { name = "graph run, empty task with a cost", peer = "oneTBB", target = 1, run = executor(1) },
}

local STEPS = {
  {
    "generate",
    function(_, n)
      return pl.dag.random { n = n, edges = 5 * n }
    end,
  },
  {
    "compile",
    function(graph)
      graph:span()
    end,
  },
  {
    "analyze",
    function(graph)
      graph:analyze { width = false }
    end,
  },
  {
    "critical_path",
    function(graph)
      return nil, graph:schedule({ p = 16, algorithm = "critical_path" }).slots
    end,
  },
  {
    "heft",
    function(graph)
      return nil, graph:schedule({ p = 16, algorithm = "heft" }).slots
    end,
  },
  {
    "best",
    function(graph)
      return nil, graph:schedule({ p = 16 }).slots
    end,
  },
  {
    "width",
    function(graph)
      graph:wavefront()
    end,
  },
}

local function peak_memory()
  local file <close> = assert(io.open("/proc/self/status"))
  return 1024 * file:read("a"):match("VmHWM:%s*(%d+)")
end

local function forget_peak_memory()
  collectgarbage()
  local file <close> = assert(io.open("/proc/self/clear_refs", "w"))
  file:write("5")
end

local function large_graphs()
  local cells = { { "tasks" } }
  for _, n in ipairs { 100000, 1000000 } do
    forget_peak_memory()
    local row, graph = { text.count(n) }, nil
    for i, step in ipairs(STEPS) do
      local seconds, made = timed(function()
        return step[2](graph, n)
      end)
      cells[1][i + 1], row[i + 1], graph = step[1], text.seconds(seconds), made or graph
    end
    cells[1][#row + 1], row[#row + 1] = "peak memory", text.bytes(peak_memory())
    cells[#cells + 1] = row
  end
  print("Random graphs with five edges for each task, on 16 workers\n" .. text.columns(cells))
end

local function tiles()
  local n, matrix, graph = 64, pl.zeros { 512, 512 }, pl.dag.new()
  local function tile(row, col)
    return matrix:view({ 8 * row - 7, 8 * row }, { 8 * col - 7, 8 * col })
  end
  local adding = timed(function()
    for step = 1, n do
      for row = step, n do
        for col = step, row do
          local reads = { tile(row, step), tile(col, step) }
          graph:task((step * n + row) * n + col, { reads = reads, writes = tile(row, col) })
        end
      end
    end
  end)
  local deriving, size = timed(function()
    return tostring(graph)
  end)
  local template = "%s from the reads and writes of tiles: %s to add the tasks, %s for the edges"
  print(template:format(size, text.seconds(adding), text.seconds(deriving)))
end

return function(wanted)
  if wanted("edges from reads and writes") then
    tiles()
  end
  race.report(RACES, wanted)
  if wanted("large graphs") then
    large_graphs()
  end
end
