-- Each pattern as a way to list `body(1)` to `body(n)`, and plain Lua as one more.
local pl = require "parlab"

local parallel, patterns = pl.parallel, {}

local function numbers(n)
  local list = {}
  for i = 1, n do
    list[i] = i
  end
  return list
end

local function join(left, right)
  return table.move(right, 1, #right, #left + 1, table.move(left, 1, #left, 1, {}))
end

function patterns.plain(n, body)
  local results = {}
  for i = 1, n do
    results[i] = body(i)
  end
  return results
end

function patterns.map(n, body, p)
  return parallel.map(n, body, { p = p })
end

function patterns.nested(n, body, p)
  return parallel.spmd(function()
    return parallel.map(n, body, { p = p })
  end, { p = 1 })[1]
end

function patterns.reduce(n, body, p)
  local function map(i)
    return { (body(i)) }
  end
  return parallel.reduce(n, join, { map = map, p = p })
end

function patterns.fork(n, body, p)
  local functions = {}
  for i = 1, n do
    functions[i] = function()
      return body(i)
    end
  end
  return parallel.fork(functions, { p = p })
end

function patterns.spmd(n, body)
  return parallel.spmd(body, { p = n })
end

function patterns.farm(n, body, p)
  return (parallel.farm({ 1 }, function(i, spawn)
    if i < n then
      spawn(i + 1)
    end
    return body(i)
  end, { p = p }))
end

function patterns.divide(n, body, p)
  return parallel.divide({ 1, n }, {
    split = function(range)
      return range[1] < range[2] and { { range[1], range[1] }, { range[1] + 1, range[2] } }
    end,
    solve = function(range)
      return { (body(range[1])) }
    end,
    combine = function(answers)
      return join(answers[1], answers[2])
    end,
    p = p,
  })
end

function patterns.mapreduce(n, body, p)
  return (assert(pl.mapreduce {
    input = numbers(n),
    map = function(i, emit)
      emit(i, (body(i)))
    end,
    reduce = function(_, values)
      return values[1]
    end,
    partitions = 2,
    p = p,
  }))
end

function patterns.graph(n, body, p)
  local graph = pl.dag.new()
  for i = 1, n do
    graph:task(i, {
      run = function()
        return body(i)
      end,
    })
  end
  graph:task("all", {
    after = numbers(n),
    run = function(results)
      return results
    end,
  })
  return assert(graph:run { p = p }).results.all
end

return patterns
