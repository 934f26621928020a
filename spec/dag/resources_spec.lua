local pl = require "parlab"
local problem = require "parlab.dag.problem"
local reference = require "spec.dag.reference"
local support = require "spec.support"

local LISTS = { "fifo", "level", "critical_path", "heft", "cpop" }
local KINDS = {
  { pools = true },
  { memory = true },
  { cores = true },
  { cores = true, pools = true, memory = true },
  { pools = true, memory = true, communication = true },
  { pools = true, memory = true, communication = true, unequal = true },
  { cores = true, pools = true, memory = true, communication = true },
}

local ROUNDS = tonumber(os.getenv "PARLAB_FUZZ" or "") or 12

local function random_model(roll, n, p, kind)
  return reference.add_needs(reference.model(roll, n, p, kind), roll, p, kind)
end

local function schedule(model, graph, options)
  options.memory = model.memory
  return reference.validate(model, graph:schedule(options))
end

local refuses = support.refuses

--- So many tasks of one kind, between a first and a last that take no time.
local function bag(count, task, pools)
  local g = pl.dag.new({ pools = pools }):task("first", { cost = 0 })
  task.after = "first"
  for i = 1, count do
    g:task(i, task):edge(i, "last")
  end
  return g:task("last", { cost = 0 })
end

describe("schedules with resources", function()
  for number, kind in ipairs(KINDS) do
    local name = table.concat(require("parlab.base.tables").keys(kind), ", ")

    it("are valid, and optimal only if brute force agrees: " .. name, function()
      for seed = 1, ROUNDS do
        local roll = reference.dice(1000 * number + seed)
        local p = 1 + roll(2)
        local model = random_model(roll, 3 + roll(2), p, kind)
        local g, optimum = reference.graph(model, roll), reference.optimum_with_needs(model, p)
        assert(g:bounds(p, { memory = model.memory }).lower <= optimum, seed)
        for _, algorithm in ipairs(LISTS) do
          local found = schedule(model, g, { p = p, algorithm = algorithm })
          assert(found.makespan >= optimum and (found.makespan == optimum or not found.optimal))
        end
        local best = schedule(model, g, { p = p, effort = 0.05 })
        assert(best.makespan == optimum or not best.optimal, seed)
        if not (kind.cores and kind.communication) then
          local exact = schedule(model, g, { p = p, algorithm = "exact", effort = 0 })
          assert.same({ optimum, true }, { exact.makespan, exact.optimal }, seed)
        end
      end
    end)

    it("are valid on larger graphs: " .. name, function()
      local roll = reference.dice(number)
      local model = random_model(roll, 90, 6, setmetatable({ fractions = true }, { __index = kind }))
      local g = reference.graph(model, roll)
      for _, algorithm in ipairs { "best", table.unpack(LISTS) } do
        schedule(model, g, { p = 6, algorithm = algorithm, effort = 0.02 })
      end
    end)
  end

  it("are valid where the history of a resource's use is cut short", function()
    local roll, model = reference.dice(5), { costs = {}, edges = {} }
    for task = 1, 700 do
      model.costs[task] = roll(1000) / 7
    end
    reference.add_needs(model, roll, 3, { cores = true, pools = true, memory = true })
    schedule(model, reference.graph(model), { p = 3, algorithm = "heft" })
  end)

  it("take eight links in a pool of depth 1 one after another, which is proved", function()
    local g = bag(8, { cost = 3, pool = "link" }, { link = 1 })
    local found = g:schedule { p = 8 }
    assert.same({ 24, true }, { found.makespan, found.optimal })
    assert.same({ 3, 24 }, { g:bounds(8).classic, g:bounds(8).lower })
    assert.is_nil(g:bounds(8).upper)
    assert.equal(9, g:set_pool("link", 3):schedule({ p = 8 }).lower)
    assert.equal(5.625, g:set_pool("link", 8):bounds(8).upper)
  end)

  it("are proved where whole tasks do not fill a resource", function()
    assert.equal(100, bag(100, { cores = 3 }):bounds(5).lower)
    assert.equal(50, bag(100, { memory = 4 }):bounds(64, { memory = 11 }).lower)
    assert.equal(10, bag(100, { memory = 3 }):bounds(64, { memory = 32 }).lower)
  end)

  it("add up the losses of stages that wait for different pools", function()
    local g = pl.dag.new { pools = { a = 1, b = 2, c = 1 } }
    for stage, pool in ipairs { "a", "b", "c" } do
      for i = 1, 30 do
        g:task(pool .. i, { cost = 1, pool = pool, after = stage > 1 and stage - 1 or nil })
        g:edge(pool .. i, stage)
      end
      g:task(stage, { cost = 0 })
    end
    assert.equal(75, g:bounds(8).lower)
  end)

  it("fit ten tenths of the memory together", function()
    assert.equal(1, bag(10, { memory = 0.1 + 2 ^ -55 }):schedule({ p = 10, memory = 1 }).makespan)
  end)

  it("ignore memory without a limit", function()
    local g = bag(4, { memory = 1e12 })
    assert.equal(1, g:schedule({ p = 4, algorithm = "work_stealing" }).makespan)
  end)

  it("follow a given order, in which a task that does not fit is passed over", function()
    local g = pl.dag.new { pools = { link = 1 } }
    g:task("a", { cost = 1, pool = "link" }):task("b", { cost = 2, pool = "link" })
    g:task("c", { cost = 4 }):task("d", { cost = 1 })
    assert.same({ 2, 0, 0, 3 }, problem.in_order("f", g, { p = 2 }, { 2, 1, 3, 4 }).start)
    assert.same({ 0, 1, 0, 3 }, problem.in_order("f", g, { p = 2 }).start)
  end)
end)

describe("a task that can never start", function()
  local g = pl.dag.new():task("small", { cost = 1 })
  g:task("big", { cost = 1, cores = 4, memory = 2 ^ 31 })

  it("is refused by name in every question", function()
    for options, message in pairs {
      [{ p = 3 }] = 'task "big" needs 4 cores, but p is 3',
      [{ p = 4, memory = 2 ^ 30 }] = 'task "big" needs 2.00 GiB of memory, but the limit is 1.00 GiB',
    } do
      for _, method in ipairs { "schedule", "sweep", "run" } do
        refuses(("graph:%s: %s"):format(method, message), g[method], g, options)
      end
      refuses(message, g.bounds, g, options.p, { memory = options.memory })
      options.task = "small"
      refuses(message, g.what_if, g, options)
    end
    refuses('task "big" needs 2.00 GiB', g.saturation, g, { memory = 1 })
  end)

  it("is one whose pool has no depth", function()
    local lost = pl.dag.new():task("a", { pool = "link" })
    refuses('task "a" is in the pool "link", which has no depth', lost.schedule, lost)
  end)
end)

describe("wrong needs", function()
  it("are refused, and leave the graph as it was", function()
    local g = pl.dag.new()
    refuses("graph:task: cores must be", g.task, g, "a", { cores = 0 })
    refuses("graph:task: cores must be", g.task, g, "a", { cores = 1.5 })
    refuses("graph:task: memory must be", g.task, g, "a", { memory = "2G" })
    refuses("graph:task: pool must be", g.task, g, "a", { pool = false })
    refuses('the depth of the pool "x" must be', g.set_pool, g, "x", 0)
    refuses('the depth of the pool "x" must be', pl.dag.new, { pools = { x = -1 } })
    assert.equal(0, #g.names)
  end)

  it("are refused by the schedulers that cannot honour them", function()
    local g = bag(3, { cores = 2 })
    refuses("work_stealing cannot keep", g.schedule, g, { p = 4, algorithm = "work_stealing" })
    refuses("need equal workers", g.schedule, g, { speeds = { 1, 2 } })
    g:edge(1, 2, 5)
    refuses("exact search cannot take", g.schedule, g, { p = 4, algorithm = "exact" })
  end)
end)

describe("questions about resources", function()
  it("count work in cores, and sweep from where the widest task fits", function()
    local g = bag(4, { cost = 2, cores = 3 })
    local analysis = g:analyze()
    assert.same({ 24, 12 }, { analysis.work, analysis.profile.running[1] })
    local rows = g:sweep():rows()
    assert.same({ 3, 8, 3 }, { rows[1].p, rows[1].time, rows[1].speedup })
  end)

  it("find the saturation point", function()
    for g, expected in pairs {
      [bag(4, { cost = 2, cores = 3 })] = { 12, 2 },
      [bag(9, { cost = 2, cores = 2, pool = "x" }, { x = 3 })] = { 6, 6 },
      [bag(8, { cost = 2, memory = 5 })] = { 2, 8 },
    } do
      local found = g:saturation { memory = 12 }
      assert.same(expected, { found.p, found.makespan })
      assert.is_true(found.proved)
    end
  end)

  it("compare makespans, and not spans, where a pool holds the graph back", function()
    local g = bag(8, { cost = 3, pool = "link", label = "ld" }, { link = 2 })
    local found = g:what_if { task = "ld", speedup = 3 }
    assert.same({ 12, 4 }, { found.before, found.after })
    support.contains("unlimited workers would fall from 12 to 4", tostring(found))
    assert.equal(4, bag(4, { memory = 2 }):what_if({ task = 1, memory = 3 }).before)
  end)

  it("never predict less than the pools allow", function()
    local study = bag(64, { pool = "x" }, { x = 8 }):sweep { p = { 1, 2, 3, 4 } }
    assert.is_true(study:predict(64).time >= 8)
    local sweep = bag(64, { pool = "x" }, { x = 2 }):sweep { p = { 1, 2, 4, 8 } }
    assert.equal("resources", sweep:diagnose().finding)
  end)

  it("keep them in a copy with other costs", function()
    local g = bag(2, { pool = "x", cores = 2 }, { x = 1 })
    local copy = g:with_costs { 2, 3 }
    g:set_pool("x", 2)
    assert.equal(5, copy:schedule({ p = 4 }).makespan)
  end)
end)

describe("a run with resources", function()
  it("keeps to them", function()
    for seed = 1, 6 do
      local roll, p = reference.dice(seed), 1 + seed % 4
      local model = random_model(roll, 60, p, { cores = seed > 2, pools = true, memory = true })
      local g = reference.graph(model, roll)
      reference.validate(model, assert(g:run { p = p, memory = model.memory, scale = 2e-5 }))
    end
  end)

  it("predicts by them", function()
    local run = assert(bag(6, { pool = "x" }, { x = 2 }):run { p = 4, scale = 2 ^ -12 })
    assert.equal(3 * 2 ^ -12, run.predicted)
  end)

  it("frees what a failed task held", function()
    local g = pl.dag.new { pools = { x = 1 } }
    g:task("bad", { cost = 2, pool = "x", cores = 2, run = { "false" } })
    g:task("skipped", { cores = 2, after = "bad" })
    g:task("good", { cost = 1, pool = "x", cores = 2, run = { kernel = "queens", n = 6 } })
    local _, _, run = g:run { p = 2 }
    assert.equal(4, run.results.good)
    support.contains("1 task failed", tostring(run))
  end)
end)

describe("resources in files and charts", function()
  local function load(content)
    local dir <close> = support.folder()
    return pl.dag.load(dir("needs.dot", content))
  end

  it("are saved and loaded", function()
    local roll = reference.dice(3)
    local g = reference.graph(random_model(roll, 12, 4, KINDS[4]))
    g:task("odd", { pool = 'a "b",=c', memory = 0.1 }):set_pool('a "b",=c', 7)
    local dir <close> = support.folder()
    local path = dir "saved.dot"
    assert(g:save(path))
    local loaded = assert(pl.dag.load(path))
    for _, key in ipairs { "cores", "pool", "memory", "depths" } do
      assert.same(g[key], loaded[key])
    end
  end)

  it("are read from DOT as people write it", function()
    local g = assert(load 'digraph { a [pool=x pool_depth=1 memory="1.5 GiB"]; b [pool=x memory=2000] }')
    assert.same({ 1.5 * 2 ^ 30, 2000 }, g.memory)
    assert.equal(2, g:schedule({ p = 2 }).makespan)
    for content, message in pairs {
      ["a [cores=0]"] = "line 1: the number of cores must be a whole number from 1",
      ["a [memory=much]"] = "line 1: the memory must be",
      ["a [pool=x]"] = 'task "a" is in the pool "x", which has no depth',
      ["a [pool=x pool_depth=1] b [pool=x pool_depth=2]"] = 'the pool "x" has the depths 1 and 2',
    } do
      support.contains(message, select(2, load("digraph { " .. content .. " }")))
    end
  end)

  it("show a task on each of its workers", function()
    local found = pl.dag.new():task("wide", { cost = 1, cores = 3 }):schedule { p = 4 }
    assert.same({ 1, 2, 3 }, found.slots.wide.workers)
    assert.equal(3, select(2, tostring(found):gsub("%[wide", "")))
    support.contains("Worker 4 has no task.", tostring(found))
    local dir <close> = support.folder()
    local path = dir "wide.json"
    assert(found:save(path))
    assert.equal(3, select(2, support.read(path):gsub('"name":"wide"', "")))
  end)

  it("reach the command #unsanitized", function()
    local dir <close> = support.folder()
    local path = dir("flags.dot", 'digraph { node [cores=2 memory="3G"] a b c }')
    local function answer(...)
      local done = support.parlab("dag", path, "--json", ...)
      return require("dkjson").decode(done.out)
    end
    assert.equal(2, answer().schedules[1].p)
    local limited = answer("-p", "6", "--memory", "7G")
    assert.same({ 2, 4 }, { limited.schedules[1].makespan, limited.saturation.p })
  end)
end)
