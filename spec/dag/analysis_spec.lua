local pl = require "parlab"
local reference = require "spec.dag.reference"
local support = require "spec.support"

local function sorted(list)
  table.sort(list)
  return list
end

describe("graph:analyze", function()
  it("finds a wavefront wider than any level", function()
    local g = pl.dag.new():task("a")
    for child, parent in pairs { b = "a", c = "b", x = "a", y = "b", z = "c", w = "c" } do
      g:task(child, { after = parent })
    end
    local found = g:analyze()
    assert.same({ 7, 6, 7, 4, 4, 2, 4 }, {
      found.tasks,
      found.edges,
      found.work,
      found.span,
      found.depth,
      found.widest_level,
      found.width,
    })
    assert.same({ "w", "x", "y", "z" }, sorted(found.wavefront))
    assert.same({ "c", "y" }, sorted(found.levels[3]))
    assert.same({ a = 0, b = 0, c = 0, x = 2, y = 1, z = 0, w = 0 }, found.slack)
    assert.same({ time = { 0, 1, 4 }, running = { 1, 2, 0 } }, found.profile)
    assert.equal(7 / 4, found.average_parallelism)
    assert.is_nil(g:analyze({ width = false }).width)
  end)

  it("takes an empty graph, and one without work", function()
    for _, g in ipairs { pl.dag.new(), pl.dag.chain { n = 3, cost = 0 } } do
      local found, schedule = g:analyze(), g:schedule { p = 2 }
      assert.same(
        { 0, 0, 0, #g.names },
        { found.work, found.span, found.average_parallelism, #found.critical_path }
      )
      assert.same({ 0, 0, true }, { schedule.makespan, schedule.gap, schedule.optimal })
      assert.same({ 0, 1 }, { g:bounds(3).upper, g:saturation().p })
      assert.same({}, g:run().skipped)
    end
  end)

  it("agrees with brute force on random graphs", function()
    local roll = reference.dice(1)
    for _ = 1, 300 do
      local model = reference.model(roll, roll(14), 1, {})
      local found, reach = reference.graph(model, roll):analyze(), reference.closure(model)
      local span, finish = reference.span(model)
      assert.same({ span, reference.width(model) }, { found.span, #found.wavefront })
      local gains, length = {}, 0
      for _, entry in ipairs(found.gains) do
        gains[entry.task] = entry.gain
      end
      for i, task in ipairs(found.critical_path) do
        length = length + model.costs[task]
        assert(i == 1 or reach[found.critical_path[i - 1]][task])
      end
      assert.equal(span, length)
      for task, cost in ipairs(model.costs) do
        assert(found.earliest[task] == finish[task] - cost)
        assert(reference.span(model, { [task] = cost + found.slack[task] + 1 }) == span + 1)
        assert(span - reference.span(model, { [task] = 0 }) == (gains[task] or 0))
      end
    end
  end)

  it("gives a witness of the width that a matching gives", function()
    local roll = reference.dice(2)
    for _ = 1, 25 do
      local model = reference.model(roll, 50 + roll(150), 1, {})
      local wavefront, reach =
        reference.graph(model, roll):analyze().wavefront, reference.closure(model)
      assert.equal(reference.width_by_matching(model), #wavefront)
      for _, a in ipairs(wavefront) do
        for _, b in ipairs(wavefront) do
          assert(not reach[a][b])
        end
      end
    end
  end)

  it("finds the width of a comb, whose paths all share one long chain", function()
    local g, teeth = pl.dag.new(), 25000
    for i = 1, 2 * teeth do
      g:task(i, { after = { i > 1 and i - 1 or nil } }):task(-i)
      g:edge(i <= teeth and -i or i, i <= teeth and i or -i)
    end
    assert.equal(teeth, #g:wavefront())
  end)

  it("takes a chain a million deep #unsanitized", function()
    local g = pl.dag.chain { n = 1e6 }
    local found = g:analyze()
    assert.same(
      { 1e6, 1e6, 1, 1e6, 0 },
      { found.span, found.depth, found.width, #found.critical_path, found.slack[500] }
    )
    assert.same(
      { 1e6, 1e6 },
      { g:schedule({ p = 4 }).makespan, g:schedule({ p = 4, algorithm = "heft" }).makespan }
    )
    assert.same({}, g:run({ scale = 0 }).skipped)
  end)
end)

describe("the public graphs", function()
  it("have their expected figures and HEFT makespans", function()
    local path = support.data("graphs/expected.csv") or pending("the public data is absent")
    local checked = 0
    for file, rest in support.read(path):gmatch("\n([^,]+),([^\r\n]+)") do
      local g = assert(pl.dag.load(support.data("graphs/" .. file)))
      local found = g:analyze()
      local ours = {
        found.tasks,
        found.edges,
        found.work,
        found.span,
        found.depth,
        found.widest_level,
        found.width,
      }
      for _, p in ipairs { 2, 4, 8, 16 } do
        local heft =
          reference.validate(reference.model_of(g), g:schedule { p = p, algorithm = "heft" })
        local best = reference.validate(reference.model_of(g), g:schedule { p = p, effort = 0.02 })
        assert.is_true(best.makespan <= heft.makespan * (1 + 1e-12))
        ours[#ours + 1] = heft.makespan
      end
      for expected in rest:gmatch("[^,]+") do
        assert.near(tonumber(expected), table.remove(ours, 1), 5e-4, file)
        checked = checked + 1
      end
    end
    assert.equal(77, checked)
  end)
end)

describe("the questions", function()
  local function graph()
    local g = pl.dag.new():task("read", { cost = 2 })
    for name, cost in pairs { a = 10, b = 6, c = 4 } do
      g:task(name, { cost = cost, after = "read", label = "solve" })
    end
    return g:task("write", { cost = 1, after = { "a", "b", "c" } })
  end

  it("find the gain from a faster task, which the next longest path limits", function()
    local found = graph():what_if { task = "a", speedup = 5 }
    assert.same({ 13, 9, 4 }, { found.before, found.after, found.gain })
    assert.equal(8, graph():what_if({ task = "a", speedup = 5, p = 1 }).gain)
    assert.equal(5, graph():what_if({ task = "solve", speedup = 2 }).gain)
    assert.equal(3, graph():what_if({ task = { "read", "write" } }).gain)
    assert.equal(-10, graph():what_if({ task = "a", speedup = 0.5 }).gain)
    support.raises(
      'graph:what_if: no task has the name or the label "d"',
      graph().what_if,
      graph(),
      { task = "d" }
    )
  end)

  it("take a label's first word, such as a rule of Snakemake, for all its tasks", function()
    local g = pl.dag.new()
    for i, label in ipairs { "map", "map sample: A", "mapper" } do
      g:task(i, { cost = 1, label = label })
    end
    assert.same({ 1, 2 }, g:what_if({ task = "map" }).tasks)
    assert.same({ 2 }, g:what_if({ task = "map sample: A" }).tasks)
  end)

  it("find the p beyond which workers buy nothing, which can be below the width", function()
    local found = graph():saturation()
    assert.same({ 2, 13, true }, { found.p, found.makespan, found.proved })
    assert.equal(1, pl.dag.fork_join({ n = 4, communication = 10 }):saturation().p)
    assert.equal(6, pl.dag.wavefront({ n = 6 }):saturation().p)
  end)

  it("do not take a poor search on all the workers for the best there is", function()
    local g = pl.dag.random { n = 300, communication = 3 }
    local found = g:saturation { effort = 0.2 }
    assert(found.makespan < g:schedule({ p = 300, effort = 0.2 }).makespan)
    assert(found.p < 50, "the search spreads the tasks over more workers than it needs")
    assert.same({ false, false }, { found.optimal, found.proved })
  end)

  it("tell an optimal makespan from a p that is proved the least", function()
    local found = pl.dag.random({ n = 2000 }):saturation { effort = 0 }
    assert.same({ true, false }, { found.optimal, found.proved })
    assert.matches("the least%spossible.%sFewer may do as well", tostring(found))
  end)

  it("never sweep to a longer makespan on more workers, unless a list scheduler does", function()
    local function rises(algorithm)
      local g = pl.dag.random { n = 100, communication = 3 }
      local rows = g:sweep({ p = "4-24", effort = 0.02, algorithm = algorithm }):rows()
      for i = 2, #rows do
        if rows[i].time > rows[i - 1].time then
          return true
        end
      end
      return false
    end
    assert.same({ false, true }, { rises "best", rises "fifo" })
  end)

  it("use the workers that have both a speed and costs", function()
    local g, speeds = graph():task("x", { cost = { 1, 2 } }), { 1, 2, 3 }
    assert.same(
      { 2, 2 },
      { g:schedule({ speeds = speeds }).p, #g:sweep({ speeds = speeds }):rows() }
    )
  end)

  it("blame a sweep's losses on the graph, and not on locks or caches", function()
    local found = graph():sweep({ p = { 1, 2, 4 } }):diagnose()
    assert.same({ "serial", "dependencies" }, { found.cause, found.finding })
    support.contains("The makespan there is 13.0 s, and the span 13.0 s.", found.evidence)
    local function finding(g, options)
      return g:sweep(options):diagnose().finding
    end
    assert.equal("unequal_workers", finding(graph(), { speeds = { 1, 2, 4 } }))
    assert.equal("communication", finding(pl.dag.fork_join { n = 4, communication = 1 }))
    assert.equal("scales_well", finding(pl.dag.fork_join { n = 400 }, { p = "1-4" }))
  end)

  it("find that a wide fork needs a worker for each task, with communication too", function()
    local found = pl.dag.fork_join({ n = 6000, communication = 1 }):saturation { effort = 0 }
    assert.same({ 5, true }, { found.makespan, found.p >= 5998 })
  end)

  it("give a sweep as a study", function()
    local study = graph():sweep { p = { 2, 4 } }
    assert.same({ 13, 23 / 13 }, { study:rows()[1].time, study:rows()[2].speedup })
    assert.equal(1, #pl.compare(study, graph():sweep { p = 2, algorithm = "fifo" }).rows)
    support.contains("Speedup", tostring(graph():sweep()))
  end)
end)
