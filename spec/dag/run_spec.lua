local pl = require "parlab"
local reference = require "spec.dag.reference"
local support = require "spec.support"

local contains = support.contains

describe("graph:run", function()
  it("keeps to the edges on any number of threads, and runs kernels", require "spec.dag.runs")

  it("starts the task with the longest path ahead first", function()
    local model = { costs = { 3, 1, 5, 4, 2 }, edges = { { 2, 3, 0 }, { 2, 5, 0 } } }
    local slots, order =
      reference.graph(model):run({ p = 1, scale = 1e-5 }).slots, { 1, 2, 3, 4, 5 }
    table.sort(order, function(a, b)
      return slots[a].start < slots[b].start
    end)
    assert.same({ 2, 3, 4, 1, 5 }, order)
  end)

  it("lets stand-ins take their costs, and feeds the times back", function()
    local g = pl.dag.fork_join { n = 4, cost = 2, communication = 500 }
    local run = assert(g:run { p = 2, scale = 1e-3 })
    support.close(8e-3, run.predicted)
    for _, seconds in pairs(run.costs) do
      assert.is_true(seconds >= 1.999e-3)
    end
    local measured = g:with_costs(run)
    assert.same(
      { "seconds", run.costs.fork, 0.5 },
      { measured.unit, measured.costs[1], measured.communication[1] }
    )
    assert.same({ 6, 11 }, { g:span(), g:with_costs({ fork = 7 }):span() })
    support.raises('graph:with_costs: there is no task "x"', g.with_costs, g, { x = 1 })
  end)

  it("runs commands, which really overlap", function()
    local dir <close> = support.folder()
    assert(os.execute("mkfifo " .. dir "pipe"))
    local g = pl.dag.new()
    g:task("write", {
      run = {
        command = 'echo "$WORD" > ' .. dir "pipe",
        shell = true,
        env = { WORD = "a;b" },
        timeout = 20,
      },
    })
    g:task("read", { run = { "cp", dir "pipe", dir "copy" } })
    g:task(
      "show",
      { after = { "read", "write" }, run = { command = { "cat", dir "copy" }, capture = true } }
    )
    local run = assert(g:run { p = 2 })
    assert.same({ show = "a;b\n" }, run.results)
    assert.is_nil(run.predicted)
  end)

  it("names a task that fails, skips what depends on it, and finishes the rest", function()
    local g = pl.dag.new()
    g:task("bad", { run = { "sh", "-c", "echo broken >&2; exit 3" } })
    g:task("child", { after = { "bad", "good" }, run = { "true" } })
      :task("grandchild", { after = "child" })
    g:task("good", { run = { "true" } }):task("later", { after = "good", cost = 0 })
    for p = 1, 3 do
      local run, message, partial = g:run { p = p }
      assert.is_nil(run)
      assert.equal(
        'task "bad" failed: exit status 3\nbroken\n2 tasks could not start because of that',
        message
      )
      assert.same(
        { { "child", "grandchild" }, { bad = "exit status 3\nbroken" } },
        { partial.skipped, partial.failed }
      )
      assert(
        partial.slots.later
          and partial.costs.good
          and not partial.slots.child
          and not partial.costs.bad
      )
    end
  end)

  it("takes a missing program, a time-out and a kernel's refusal for failures #timed", function()
    for part, run in pairs {
      ["cannot run no-such-program"] = { "no-such-program" },
      ["timed out"] = { command = { "sleep", 30 }, timeout = 0.05 },
      ["negative cycle"] = { kernel = "floyd_warshall", pl.array { { -1 } } },
    } do
      contains(part, select(2, pl.dag.new():task("t", { run = run }):run()))
    end
  end)

  it("takes options beside a command's words, and says that it leaves communication out #timed", function()
    local g = pl.dag.new():task("a"):task("b", { run = { "sleep", "30", timeout = 0.05 } })
    local _, message, run = g:edge("a", "b", 2):run()
    support.contains("timed out", message)
    support.contains("leave communication out", table.concat(run.notes))
  end)

  it("checks every task before it starts any", function()
    local dir <close> = support.folder()
    local g = pl.dag.new():task("first", { run = { "touch", dir "started" } })
    g:task("second", { after = "first", run = { kernel = "sum", n = 10, steps = 3 } })
    contains('graph:run: task "second": unknown option "steps"', select(2, pcall(g.run, g)))
    assert.is_nil(io.open(dir "started"))
    contains(
      "either its arguments (a, b) or the option n",
      select(2, pcall(g.task, g, "x", { run = { kernel = "dot" } }))
    )
    contains(
      "run must be a function, a command",
      select(2, pcall(g.task, g, "x", { run = "ls -l" }))
    )
  end)

  it("stops on Ctrl-C, with stand-ins, kernels and commands under way #timed", function()
    local run = support.lua(
      [[local g = pl.dag.new():task("a", { cost = 200 }):task("b", { run = { "sleep", 200 } })
      g:task("c", { run = { kernel = "queens", 25 } }):task("d", { after = "a", cost = 200 })
      print(pcall(g.run, g, { p = 4 }))]],
      "timeout --foreground -s INT 0.5"
    )
    assert.matches("^false.*interrupted", run.out)
  end)
end)
