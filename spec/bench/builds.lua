-- Recorded builds against real ones. It uses the make and the ninja that are first on the PATH.
-- PARLAB_CMAKE_PROJECT names the sources of a CMake project, and PARLAB_CMAKE_FLAGS its options.
local core = require "parlab.core"
local pl = require "parlab"
local race = require "spec.bench.race"
local sleepers = require "spec.builds.sleepers"
local support = require "spec.support"
local tables = require "parlab.base.tables"

-- The make that runs the benchmarks must not pass its options on.
local ALONE = { "env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-u", "MAKEOVERRIDES" }
local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 3

local function alone(...)
  return tables.join(ALONE, { ... })
end

local function run(...)
  local outcome = assert(core.process.run(alone(...), {}, {}))
  assert(outcome.exit_code == 0, outcome.errors)
  return outcome.time, outcome.cpu
end

local function record(...)
  return assert(pl.build { command = alone(...) })
end

local function print_miss(name, p, predicted, real)
  local miss = predicted / real - 1
  local row = "%-38s -j%-2d  as built %7.3f s, real %7.3f  %+5.1f%%  %s"
  local verdict = math.abs(miss) <= 0.1 and "ok" or "MISSED"
  print(row:format(name, p, predicted, real, 100 * miss, verdict))
end

--- Each is recorded once, at -j8. The steps make no files, so nothing needs cleaning.
local function sleeping(wanted)
  for _, kind in ipairs { "make", "recursive_make", "ninja", "ninja_with_pools" } do
    for seed = 1, ROUNDS do
      local name, tool = ("build sleeping %s %d"):format(kind, seed), kind:match("ninja") or "make"
      if wanted(name) then
        local dir <close> = support.folder()
        sleepers[kind](sleepers.project(seed, 10, 0.08), dir)
        local graph = record(tool, "-C", dir.path, "-j8")
        for _, p in ipairs { 2, 4, 8, 16, 32 } do
          print_miss(name, p, graph:as_built(p), (run(tool, "-C", dir.path, "-j" .. p)))
        end
      end
    end
  end
end

local function predict_two(name, clean, ...)
  local words = { ... }
  local function with_jobs(jobs)
    clean()
    return table.unpack(tables.join(words, { jobs }))
  end
  local graph = record(with_jobs "-j1")
  local time, cpu = run(with_jobs "-j2")
  print_miss(name, 2, graph:as_built(2), time)
  -- A machine whose speed drifts shows here, and the prediction cannot be closer than that.
  local recorded = 0
  for _, step in pairs(graph.build.steps) do
    recorded = recorded + step.cpu
  end
  print(("%-38s the recording's CPU time is %+.1f%% off"):format("", 100 * (recorded / cpu - 1)))
end

local function own_build(wanted)
  if wanted "build own" then
    local dir <close> = support.folder()
    predict_two("build own", function()
      run("rm", "-rf", dir "out")
    end, "make", "BUILD=" .. dir "out")
  end
end

local function cmake_builds(wanted)
  local sources = os.getenv("PARLAB_CMAKE_PROJECT")
  for _, generator in ipairs { "Unix Makefiles", "Ninja" } do
    local name = "build cmake " .. generator
    if wanted(name) and not sources then
      print(name .. ": set PARLAB_CMAKE_PROJECT to the sources of a project")
    elseif wanted(name) then
      local dir <close> = support.folder()
      local configure = 'cmake -S "$1" -B "$2" -G "$3" $PARLAB_CMAKE_FLAGS'
      run("sh", "-c", configure, "sh", sources, dir.path, generator)
      predict_two(name, function()
        run("cmake", "--build", dir.path, "--target", "clean")
      end, "cmake", "--build", dir.path)
    end
  end
end

--- Steps that do next to nothing, so that the recorder's share is as large as it can be. The time
--- includes making the graph.
local function overhead(wanted)
  local STEPS = 500
  for _, tool in ipairs { "make", "ninja" } do
    if wanted("build overhead " .. tool) then
      local dir <close> = support.folder()
      local names, edges = {}, {}
      for i = 1, STEPS do
        names[i], edges[i] = "t" .. i, ("build t%d: step\n"):format(i)
      end
      local all = table.concat(names, " ")
      dir("Makefile", ("all: %s\n%s: ; @/bin/true $@; /bin/true\n"):format(all, all))
      dir("build.ninja", "rule step\n command = /bin/true $out; /bin/true\n" .. table.concat(edges))
      local extra = {}
      for round = 1, 5 do
        local start = pl.clock()
        record(tool, "-C", dir.path, "-j1")
        local recorded = pl.clock() - start
        extra[round] = (recorded - run(tool, "-C", dir.path, "-j1")) / STEPS
      end
      local each = race.median(extra)
      local row = "%-38s %.2f ms for a step of three processes  %s"
      print(row:format("build overhead " .. tool, 1e3 * each, each < 2e-3 and "ok" or "MISSED"))
    end
  end
end

return function(wanted)
  sleeping(wanted)
  own_build(wanted)
  cmake_builds(wanted)
  overhead(wanted)
end
