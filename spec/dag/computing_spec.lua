local pl = require "parlab"
local reference = require "spec.dag.reference"
local support = require "spec.support"

local result = pl.dag.result

local refuses = support.refuses

local function parents(graph)
  local by_name = {}
  for _, task in ipairs(graph:tasks()) do
    table.sort(task.after)
    by_name[task.name] = task.after
  end
  return by_name
end

--- Some part of a 6 x 8 matrix, in one of the ways that there are to name one.
local function random_view(roll, matrix)
  local function range(count)
    local first = roll(count)
    return { first, first + roll(count - first + 1) - 1 }
  end
  local block, way = matrix:view(range(6), range(8)), roll(8)
  if way == 1 then
    return block:diagonal()
  elseif way == 2 then
    return block:transpose()
  elseif way == 3 then
    return matrix:reshape(48):view(range(48))
  elseif way == 4 then
    return matrix:reshape({ 8, 6 }):column(roll(6))
  elseif way < 7 then
    return matrix:view(({ { 1, 3 }, { 4, 6 } })[roll(2)], ({ { 1, 4 }, { 5, 8 } })[roll(2)])
  end
  return block
end

--- Each element holds a number of its own, so the values tell which ones two views share.
local function share_an_element(first_views, second_views)
  local seen = {}
  for _, view in ipairs(first_views) do
    for i = 1, #view do
      seen[view[i]] = true
    end
  end
  for _, view in ipairs(second_views) do
    for i = 1, #view do
      if seen[view[i]] then
        return true
      end
    end
  end
end

describe("reads and writes", function()
  it("give flow, anti and output dependences, and none between readers", function()
    local x, y, g = pl.zeros(4), pl.zeros(4), pl.dag.new()
    g:task("write", { writes = x })
    g:task("read", { reads = x, writes = y }):task("also", { reads = { x } })
    g:task("overwrite", { writes = x }):task("again", { reads = x, writes = x })
    g:task("other", { writes = y, after = "also" })
    assert.equal("Task graph: 6 tasks, 7 edges", tostring(g))
    assert.same({
      write = {},
      read = { "write" },
      also = { "write" },
      overwrite = { "also", "read" },
      again = { "overwrite" },
      other = { "also", "read" },
    }, parents(g))
  end)

  it("order exactly the tasks that Bernstein's conditions order", function()
    local matrices = { pl.range(1, 48):reshape { 6, 8 }, pl.range(49, 96):reshape { 6, 8 } }
    for seed = 1, tonumber(os.getenv "PARLAB_FUZZ" or "") or 40 do
      local roll, g, all = reference.dice(seed), pl.dag.new(), {}
      local model = { costs = {}, edges = {} }
      for task = 1, 14 do
        local own = { reads = {}, writes = {} }
        for _ = 1, roll(3) do
          local list = roll(3) == 1 and own.writes or own.reads
          table.insert(list, random_view(roll, matrices[roll(2)]))
        end
        for earlier, other in ipairs(all) do
          if
            share_an_element(own.writes, other.writes)
            or share_an_element(own.writes, other.reads)
            or share_an_element(own.reads, other.writes)
          then
            table.insert(model.edges, { earlier, task })
          end
        end
        all[task], model.costs[task] = own, 1
        g:task(task, own)
        if roll(5) == 1 then
          g:span() -- the graph grows on after a question
        end
      end
      g:span()
      assert.same(reference.closure(model), reference.closure(reference.model_of(g)), seed)
    end
  end)

  it("give the tiles of a Cholesky factorisation just the edges that they need", function()
    local n, matrix, g = 7, pl.zeros { 14, 14 }, pl.dag.new()
    local function tile(row, col)
      return matrix:view({ 2 * row - 1, 2 * row }, { 2 * col - 1, 2 * col })
    end
    for _, task in ipairs(pl.dag.cholesky({ n = n }):tasks()) do
      local step, row, col = task.name:match "(%d),(%d),(%d)"
      step, row, col = tonumber(step), tonumber(row), tonumber(col)
      g:task(task.name, { reads = { tile(row, step), tile(col, step) }, writes = tile(row, col) })
    end
    assert.same(parents(pl.dag.cholesky { n = n }), parents(g))
  end)

  it("do not pile up edges where a whole array is read between the writes of its parts", function()
    local x, g = pl.zeros(10), pl.dag.new()
    for step = 1, 50 do
      for i = 1, 10 do
        g:task(100 * step + i, { writes = x:view { i, i } })
      end
      g:task(100 * step, { reads = x })
    end
    assert.is_true(g:analyze().edges <= 3 * 500)
    assert.equal(100, g:span())
  end)

  it("make a run compute what the tasks would in turn", function()
    local x, g = pl.array { 5, 3, 4, 1, 9, 2 }, pl.dag.new()
    local left, right = x:view { 1, 3 }, x:view { 3, 6 }
    g:task("before", { reads = left, run = { kernel = "sum", left } })
    g:task("left", { writes = left, run = { kernel = "sort", left } })
    g:task("right", { writes = right, run = { kernel = "sort", right } })
    g:task("after", { reads = left, run = { kernel = "sum", left } })
    local run = assert(g:with_costs({ right = 9 }):run { p = 3 })
    assert.same({ 3, 4, 1, 2, 5, 9 }, x:totable())
    assert.same({ 12, 8 }, { run.results.before, run.results.after })
  end)

  it("refuse what is no array", function()
    local g = pl.dag.new()
    refuses("graph:task: reads must be an array or a view", g.task, g, "a", { reads = "x" })
    refuses("writes[2] must be an array", g.task, g, "a", { writes = { pl.zeros(1), 2 } })
    assert.equal(0, #g:tasks())
  end)
end)

describe("a kernel task that takes a result", function()
  it("gets a kernel's array itself, also from a task that is added later", function()
    local g = pl.dag.new()
    g:task("total", { run = { kernel = "sum", result "sums" } })
    g:task("sums", { run = { kernel = "scan", result "sorted" } })
    g:task("sorted", { run = { kernel = "sort", pl.array { 3, 1, 2 } } })
    assert.same({ "sums" }, parents(g).total)
    for _ = 1, 2 do
      assert.equal(10, assert(g:run { p = 2 }).results.total)
    end
  end)

  it("gets a function's array, and a kernel's number", function()
    local g = pl.dag.new()
    g:task("make", {
      run = function()
        return pl.array { 1, 1, 1 }
      end,
    })
    g:task("sums", { run = { kernel = "scan", result "make" } })
    g:task("six", { run = { kernel = "sum", result "sums" } })
    g:task("queens", { run = { kernel = "queens", result "six" } })
    local results = assert(g:run { p = 2 }).results
    assert.same({ { 1, 2, 3 }, 6, 4 }, { results.sums:totable(), results.six, results.queens })
  end)

  it("gets only the elements that compact kept", function()
    local g = pl.dag.new():task("kept", { run = { kernel = "compact", pl.array { 5, 0, 2, 0 } } })
    g:task("least", { run = { kernel = "min", result "kept" } })
    g:task("sums", { run = { kernel = "scan", result "kept" } })
    g:task("sorted", { after = "sums", run = { kernel = "sort", result "kept" } })
    g:task("total", { run = { kernel = "sum", result "sorted" } })
    local results = assert(g:run { p = 2 }).results
    assert.same({ 2, 7 }, { results.least, results.total })
    assert.same({ { 5, 7 }, { 2, 5 } }, { results.sums:totable(), results.sorted:totable() })
  end)

  it("adds to it as its out", function()
    local a = pl.array { { 1, 2 }, { 3, 4 } }
    local function square()
      return pl.kernels.matmul(a, a)
    end
    for _, first in ipairs { { kernel = "matmul", a, a }, square } do
      local g = pl.dag.new():task("once", { run = first })
      g:task("twice", { run = { kernel = "matmul", a, a, out = result "once", beta = 1 } })
      assert.same({ "once" }, parents(g).twice)
      assert.same({ { 14, 20 }, { 30, 44 } }, assert(g:run { p = 2 }).results.twice:totable())
    end
  end)

  it("may be a kernel of one's own #unsanitized", function()
    local divide = assert(pl.kernel {
      args = "double y[n], const double x[n], double by",
      body = "y[i] = x[i] / by;",
    })
    local g, halves, shares = pl.dag.new(), pl.zeros(3), pl.zeros(3)
    g:task("sums", { run = { kernel = "scan", pl.array { 2, 2, 6 } } })
    g:task("halves", { run = { kernel = divide, halves, result "sums", 2 } })
    g:task("total", { run = { kernel = "sum", result "halves" } })
    g:task("shares", { run = { kernel = divide, shares, result "halves", result "total" } })
    assert.equal(shares, assert(g:run { p = 2 }).results.shares)
    assert.same({ 1 / 8, 2 / 8, 5 / 8 }, shares:totable())
  end)

  it("fails if the result does not suit it", function()
    for message, value in pairs { ["must be an array"] = { "text" }, ["has no result"] = {} } do
      local g = pl.dag.new():task("sum", { run = { kernel = "sum", result "make" } })
      g:task("make", {
        run = function()
          return value[1]
        end,
      })
      local _, _, run = g:run()
      support.contains(message, run.failed.sum)
    end
  end)

  it("is refused if its parent gives nothing, or is unknown", function()
    local g = pl.dag.new():task("b", { run = { kernel = "sum", result "a" } })
    refuses('task "b" has the unknown parent "a"', g.run, g)
    refuses('task "b": its parent "a" is no kernel or function', g.run, g:task "a")
  end)
end)

describe("generators", function()
  it("give every task the same run", function()
    local function count_paths(results)
      local paths = next(results) and 0 or 1
      for _, each in pairs(results) do
        paths = paths + each
      end
      return paths
    end
    local run = assert(pl.dag.wavefront({ n = 5, run = count_paths }):run { p = 2 })
    assert.equal(70, run.results["5,5"])
    assert.is_nil(run.predicted)
    local kernels = pl.dag.tree { n = 2, run = { kernel = "queens", n = 6 } }
    assert.same({ 4, 4, 4 }, assert(kernels:run()).results)
  end)

  it("give each task options of its own", function()
    local g = pl.dag.wavefront {
      n = 2,
      cols = 3,
      cost = 7,
      each = function(name, row, col)
        return row == 2 and { cost = col, label = name, run = { kernel = "queens", 3 + col } } or nil
      end,
    }
    assert.same({ name = "2,3", cost = 3, label = "2,3", after = { "1,3", "2,2" } }, g:tasks()[6])
    assert.equal(24, g:span())
    assert.equal(4, assert(g:run { scale = 0 }).results["2,3"])
  end)

  it("refuse a wrong run by their own name", function()
    refuses("pl.dag.chain: run must be", pl.dag.chain, { n = 2, run = 5 })
    refuses("pl.dag.chain: what each returns must be", pl.dag.chain, { n = 2, each = tostring })
  end)
end)

describe("graph:tasks", function()
  it("lists copies of what each task has", function()
    local x, g = pl.zeros(2), pl.dag.new { pools = { io = 1 } }
    g:task("a", { cost = { 1, 2 }, reads = x }):task(2, { after = { "a", "a" }, pool = "io" })
    local list = g:tasks()
    assert.same({ name = "a", cost = { 1, 2 }, after = {}, reads = { x } }, list[1])
    assert.same({ name = 2, pool = "io", after = { "a" } }, list[2])
    list[1].cost[1] = 9
    assert.equal(1, g:tasks()[1].cost[1])
  end)
end)
