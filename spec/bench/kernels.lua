-- The kernels and the team against their peers, on two threads, through the Lua API.
local core = require "parlab.core"
local peers = require "peers"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local k, P = pl.kernels, 2

local function assert_same(ours, theirs, tolerance)
  for i = 1, #ours, 997 do
    assert(math.abs(ours[i] - theirs[i]) <= tolerance * theirs[i], "the results differ")
  end
end

local function sum()
  local a, options = pl.random(64 << 20, "f64", 1), { p = P }
  assert_same({ k.sum(a, options) }, { peers.sum(a, P) }, 1e-10)
  return race.run(function()
    k.sum(a, options)
  end, function()
    peers.sum(a, P)
  end, 4)
end

local function sum_against_memory()
  local a, options = pl.random(64 << 20, "f64", 1), { p = P }
  return race.run(function()
    k.sum(a, options)
  end, function()
    peers.touch(a, P)
  end, 4)
end

local function stencil(kernel, dtype, target)
  local function run()
    local shape = { 4096, 4096 }
    local a, theirs, spare =
      pl.random(shape, dtype, 1), pl.zeros(shape, dtype), pl.zeros(shape, dtype)
    for i, value in pairs(kernel == "life" and a or {}) do
      a[i] = value & 1
    end
    local options = { p = P, steps = 20, out = pl.zeros(shape, dtype) }
    local result = {
      race.run(function()
        k[kernel](a, options)
      end, function()
        peers[kernel](a, theirs, spare, 20, P)
      end, 2),
    }
    assert_same(options.out, theirs, 1e-5)
    return table.unpack(result)
  end
  return {
    name = ("%s 4096² %s, 20 steps"):format(kernel, dtype),
    peer = "OpenMP",
    target = target,
    run = run,
  }
end

--- For kernels that fill `out` from one array.
local function transform(kernel, a)
  local options, theirs = { p = P, out = a:copy() }, a:copy()
  local result = {
    race.run(function()
      k[kernel](a, options)
    end, function()
      peers[kernel](a, theirs, P)
    end, 2),
  }
  assert_same(options.out, theirs, 1e-10)
  return table.unpack(result)
end

local function scan()
  return transform("scan", pl.random(64 << 20, "f64", 1))
end

local function distances(n)
  local d = pl.random({ n, n }, "f64", 1)
  d:diagonal():fill(0)
  return d
end

local function floyd_warshall()
  return transform("floyd_warshall", distances(1024))
end

--- Against its arithmetic alone, in the quickest of three mixes of instructions.
local function floyd_against_limit(n)
  local function run()
    local d, quickest, least = distances(n), nil, math.huge
    for _, fused in ipairs { 0, 2, 3, 0, 2, 3 } do
      local start = pl.clock()
      peers.add_and_min(1 << 30, fused, P)
      if pl.clock() - start < least then
        quickest, least = fused, pl.clock() - start
      end
    end
    local options = { p = P, out = d:copy() }
    return race.run(function()
      k.floyd_warshall(d, options)
    end, function()
      peers.add_and_min(n * n * n, quickest, P)
    end, 1)
  end
  return { name = "floyd_warshall f64, " .. n, peer = "add and min", target = 0.8, run = run }
end

local function barrier(p, count, target)
  local function run()
    local ours, theirs, ratios = {}, {}, {}
    for round = 1, 15 do
      race.wait_until_quiet()
      ours[round] = core.probe.sample("barrier", { p = p, seconds = 0.02 })
      race.wait_until_quiet()
      peers.barriers(1, p)
      local start = pl.clock()
      peers.barriers(count, p)
      theirs[round] = (pl.clock() - start) / count
      ratios[round] = theirs[round] / ours[round]
    end
    return race.median(ours), race.median(theirs), core.stats.summarize(ratios)
  end
  return { name = "barrier, p = " .. p, peer = "libgomp", target = target, run = run }
end

local function sort(dtype)
  local function run()
    local a, ours, theirs = pl.random(1e7, dtype, 1), pl.zeros(1e7, dtype), pl.zeros(1e7, dtype)
    local function sort_ours()
      k.sort(ours, { p = P })
    end
    local function sort_theirs()
      peers.sort(theirs, P)
    end
    local result = {
      race.run(sort_ours, sort_theirs, 1, function()
        peers.copy(a, ours)
        peers.copy(a, theirs)
      end),
    }
    sort_ours()
    sort_theirs()
    assert_same(ours, theirs, 0)
    return table.unpack(result)
  end
  return { name = "sort of 10M " .. dtype, peer = "oneTBB", target = 5, run = run }
end

local function empty_team()
  local options = { p = P }
  return race.run(function()
    k.synthetic(0, options)
  end, function()
    peers.empty_team(P)
  end, 50000)
end

local RACES = {
  { name = "sum of 64M f64", peer = "OpenMP", target = 1.8, run = sum },
  { name = "sum of 64M f64", peer = "bare reads", run = sum_against_memory },
  stencil("blur", "f32", 4),
  stencil("jacobi", "f32", 3.5),
  stencil("life", "u8", 3),
  { name = "scan of 64M f64", peer = "oneTBB", target = 2.2, run = scan },
  sort("i64"),
  sort("f64"),
  { name = "floyd_warshall f64, 1024", peer = "OpenMP", run = floyd_warshall },
  floyd_against_limit(1024),
  floyd_against_limit(4096),
  barrier(P, 100000, 1 / 1.5),
  barrier(8 * P, 200),
  { name = "empty team", peer = "libgomp", target = 1 / 1.5, run = empty_team },
}

local function idle_pool()
  k.synthetic(0, { p = P })
  core.process.run({ "sleep", "0.3" }, {})
  local before = core.machine.cpu_clock()
  os.execute("sleep 1")
  return core.machine.cpu_clock() - before
end

local function require_time()
  local script = "local start = os.clock(); require 'parlab'; print(os.clock() - start)"
  local times = {}
  for i = 1, 21 do
    times[i] = tonumber(core.process.run({ arg[-1], "-e", script }, {}, { capture = true }).output)
  end
  return race.median(times)
end

return function(wanted)
  race.report(RACES, wanted)
  if wanted("idle pool") then
    print("CPU time of the process in one idle second: " .. text.seconds(idle_pool()))
  end
  if wanted("require") then
    print(('require "parlab": %s of CPU time (target: 10 ms)'):format(text.seconds(require_time())))
  end
end
