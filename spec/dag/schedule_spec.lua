local pl = require "parlab"
local reference = require "spec.dag.reference"
local support = require "spec.support"

local LISTS = { "fifo", "level", "critical_path", "heft", "cpop", "work_stealing" }
local KINDS = {
  {},
  { fractions = true },
  { communication = true },
  { communication = true, fractions = true },
  { unequal = true, communication = true },
  { speeds = true, fractions = true },
  { speeds = true, unequal = true, communication = true },
}

local function schedule(model, options, graph)
  options.speeds = model.speeds
  return reference.validate(model, (graph or reference.graph(model)):schedule(options))
end

local function at_most(a, b)
  assert(a <= b * (1 + 1e-11), ("%.17g is above %.17g"):format(a, b))
end

describe("the example of Topcuoglu, Hariri and Wu", function()
  local model = {
    costs = {
      { 14, 16, 9 },
      { 13, 19, 18 },
      { 11, 13, 19 },
      { 13, 8, 17 },
      { 12, 13, 10 },
      { 13, 16, 9 },
      { 7, 15, 11 },
      { 5, 11, 14 },
      { 18, 12, 20 },
      { 21, 7, 16 },
    },
    edges = {},
  }
  local edges = "1 2 18, 1 3 12, 1 4 9, 1 5 11, 1 6 14, 2 8 19, 2 9 16, 3 7 23, 4 8 27, 4 9 23, "
    .. "5 9 13, 6 8 15, 7 10 17, 8 10 11, 9 10 13"
  for from, to, delay in edges:gmatch("(%d+) (%d+) (%d+)") do
    table.insert(model.edges, { tonumber(from), tonumber(to), tonumber(delay) })
  end

  it("takes 80 by HEFT and 86 by CPOP, neither of them optimal", function()
    local heft = schedule(model, { algorithm = "heft" })
    assert.same({ 80, 3, false }, { heft.makespan, heft.p, heft.optimal })
    assert.equal(80 / heft.lower - 1, heft.gap)
    assert.equal(86, schedule(model, { algorithm = "cpop" }).makespan)
  end)

  it("takes 73 by default, which is proved", function()
    local best = schedule(model, {})
    assert.same(
      { 73, 73, true, "search" },
      { best.makespan, best.lower, best.optimal, best.origin }
    )
  end)

  it("has no greedy bound, and no fourth processor", function()
    local g = reference.graph(model)
    assert.is_nil(g:bounds(3).upper)
    support.contains("does not hold with unequal workers", g:bounds(3).notes[1])
    support.raises(
      "graph:bounds: p is 4, but the tasks have costs for 3 processors",
      g.bounds,
      g,
      4
    )
  end)
end)

describe("a scheduler", function()
  it("follows its own rule", function()
    -- Two short tasks are listed before a chain of a short and a long one.
    local model = { costs = { 2, 3, 1, 5, 1 }, edges = { { 3, 4, 0 }, { 1, 5, 0 } } }
    for algorithm, start in pairs { fifo = 3, level = 3, critical_path = 1, work_stealing = 1 } do
      assert.equal(
        start,
        schedule(model, { p = 2, algorithm = algorithm }).slots[4].start,
        algorithm
      )
    end
    local function start_of_last(algorithm)
      return schedule(model, { p = 1, algorithm = algorithm }).slots[5].start
    end
    assert.same(
      { 6, 11, 2 },
      { start_of_last "fifo", start_of_last "level", start_of_last "work_stealing" }
    )
  end)

  it("inserts a task into a gap, if it is HEFT", function()
    local model = { costs = { { 5, 90 }, { 90, 5 }, { 90, 3 } }, edges = { { 1, 2, 1 } } }
    assert.same(
      { worker = 2, start = 0, finish = 3 },
      schedule(model, { algorithm = "heft" }).slots[3]
    )
  end)

  it("gives valid schedules within the bounds", function()
    local roll = reference.dice(3)
    for round = 1, 140 do
      local p = roll(6)
      local model = reference.model(roll, roll(70), p, KINDS[round % #KINDS + 1])
      local g = reference.graph(model, roll)
      local bounds = g:bounds(p, { speeds = model.speeds })
      local best = schedule(model, { p = p, effort = 0.003, seed = round }, g)
      at_most(bounds.classic, bounds.lower)
      at_most(bounds.lower, best.makespan)
      for _, algorithm in ipairs(LISTS) do
        local makespan = schedule(model, { p = p, algorithm = algorithm, seed = round }, g).makespan
        local is_greedy = algorithm == "fifo"
          or algorithm == "critical_path"
          or algorithm == "work_stealing"
        at_most(best.makespan, makespan)
        at_most(makespan, is_greedy and bounds.upper or math.huge)
      end
    end
  end)

  it("is exact on small graphs, and no bound is above their optimum", function()
    local roll = reference.dice(4)
    for round = 1, tonumber(os.getenv("PARLAB_FUZZ")) or 280 do
      local p = 1 + roll(2)
      local model = reference.model(roll, 3 + roll(7 - p), p, KINDS[round % #KINDS + 1])
      local g, optimum = reference.graph(model, roll), reference.optimum(model, p)
      at_most(g:bounds(p, { speeds = model.speeds }).lower, optimum)
      for _, options in ipairs { { p = p }, { p = p, algorithm = "exact", effort = 0 } } do
        local found = schedule(model, options, g)
        support.close(optimum, found.makespan)
        assert.is_true(found.optimal)
      end
    end
  end)

  it("has no bound above the optimum where communication is dear", function()
    local roll = reference.dice(9)
    for round = 1, tonumber(os.getenv("PARLAB_FUZZ")) or 40 do
      local model = reference.model(roll, 6, 3, { communication = true, fractions = round % 2 == 0 })
      for task = 2, 6 do
        table.insert(model.edges, { roll(task - 1), task, 3 * roll(10) })
      end
      at_most(reference.graph(model):bounds(3).lower, reference.optimum(model, 3))
    end
  end)

  it("proves the optimum where dear edges keep tasks together", function()
    -- A second worker saves less than the edge to it or from it costs.
    assert.equal(15, pl.dag.tree({ n = 8, communication = 20 }):bounds(8).lower)
    -- No edge is too dear by itself, but a task elsewhere pays for two.
    assert.equal(10, pl.dag.fork_join({ n = 8, communication = 4 }):bounds(8).lower)
    local found = pl.dag.wavefront({ n = 12, communication = 10 }):schedule { p = 16, effort = 0.3 }
    assert.is_true(found.gap < 0.25)
  end)

  it("improves on the lists by a search that a seed repeats", function()
    local g = pl.dag.random { n = 80, communication = 2, seed = 5 }
    local model = reference.model_of(g)
    local listed, found =
      schedule(model, { p = 4, effort = 0 }, g), schedule(model, { p = 4, effort = 0.05 }, g)
    assert.is_true(found.makespan < listed.makespan)
    assert.same({ "search", false }, { found.origin, found.optimal })
    assert.same(found.slots, g:schedule({ p = 4, effort = 0.05 }).slots)
  end)

  it("takes any number of workers, and makes the slots of a large graph on demand", function()
    local g = pl.dag.wavefront { n = 101 }
    assert.equal(201, schedule(reference.model_of(g), { p = 2e9, algorithm = "heft" }, g).makespan)
  end)

  it("stops on Ctrl-C #timed", function()
    local run = support.lua(
      "local g = pl.dag.random { n = 60, communication = 1 }\n"
        .. "print(pcall(g.schedule, g, { p = 4, algorithm = 'exact', effort = 0 }))",
      "timeout --foreground -s INT 0.5"
    )
    assert.matches("^false.*interrupted", run.out)
  end)
end)

describe("graph:bounds", function()
  local function bounds(g, p)
    local found = g:bounds(p)
    return { found.classic, found.lower, found.upper }
  end

  it("counts heads and tails", function()
    assert.same({ 5, 6, 6.5 }, bounds(pl.dag.fork_join { n = 8 }, 2))
  end)

  it("counts that tasks cannot be split, in each stage", function()
    local g = pl.dag.fork_join { n = 5, stages = 3, cost = 1.5 }
    assert.same({ 1.5 * 7, 1.5 * (4 + 3 * 2), 1.5 * (12 / 4 + 7) }, bounds(g, 4))
  end)

  it("counts communication that cannot be avoided", function()
    assert.same({ 3, 4 }, bounds(pl.dag.fork_join { n = 2, communication = 10 }, 2))
  end)
end)
