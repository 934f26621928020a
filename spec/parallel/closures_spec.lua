-- What travels to a worker and back, and what is refused.
local packing = require("parlab.core").packing
local pl = require "parlab"
local support = require "spec.support"

local function in_worker(body, options)
  return pl.parallel.spmd(body, options or { p = 1 })[1]
end

local function refused(part, body, options)
  support.contains(part, support.error_of(in_worker, body, options))
end

describe("a worker gets", function()
  it("each upvalue, whichever comes first", function()
    local first, text, flag = math.mininteger, "a\0b" .. ("x"):rep(99), false
    local function body()
      return { first, text, flag, math.type(first), -0.0, 2 ^ 53 }
    end
    assert.same(body(), in_worker(body))
  end)

  it("tables with their cycles and sharing, to any depth", function()
    local shared, deep = {}, {}
    local t = { shared, shared, [shared] = 1.5 }
    t.self = t
    for _ = 1, 200000 do
      deep = { deep }
    end
    assert.equal(
      200000,
      in_worker(function()
        local depth, at = 0, deep
        while at[1] do
          depth, at = depth + 1, at[1]
        end
        return t.self == t and t[1] == t[2] and t[t[1]] == 1.5 and depth
      end)
    )
  end)

  it("functions that recurse, and that share a variable", function()
    local count = 0
    local function bump(n)
      count = count + 1
      return n > 1 and bump(n - 1)
    end
    local function body()
      bump(3)
      return count
    end
    assert.equal(3, in_worker(body, { p = 1, scratch = true }))
    assert.equal(0, count)
  end)

  it("objects with their methods, and gives back the caller's class", function()
    local Point = {}
    Point.__index = Point
    function Point:doubled()
      return setmetatable({ x = 2 * self.x }, Point)
    end
    local point = setmetatable({ x = 4 }, Point)
    local result = in_worker(function()
      return point:doubled()
    end)
    assert.is_true(result.x == 8 and getmetatable(result) == Point)
  end)

  it("the caller's arrays themselves, and gives back those or copies of its own", function()
    local a = pl.zeros({ 1, 2 }, "i32")
    local holder = { a }
    local result = in_worker(function()
      holder[1]:set(1, 2, 7)
      return { same = holder[1] == a, a, a:copy() }
    end)
    assert.is_true(result.same and result[1] == a and result[2] ~= a)
    assert.same({ { { 0, 7 } }, { { 0, 7 } } }, { a:totable(), result[2]:totable() })
  end)

  it("modules and their C functions by name", function()
    local sqrt, laws, sum, lpeg = math.sqrt, pl.laws, pl.kernels.sum, require "lpeg"
    local study = pl.study { p = { 1, 2 }, time = { 6, 4 } }
    assert.same(
      { 3, 1.6, 3, 2, true, 1.5 },
      in_worker(function()
        return {
          sqrt(9),
          laws.amdahl(0.25, 2),
          sum(pl.array { 1, 2 }),
          lpeg.P("a"):match("a"),
          pl == require "parlab",
          study:rows()[2].speedup,
        }
      end)
    )
  end)

  it("graphs, machines and scenarios", function()
    local g, machine, scenario = pl.dag.chain { n = 3 }, pl.machine(), pl.scenario { parallel = 8 }
    local expected = { g:span(), tostring(machine), scenario:time(1, 2) }
    assert.same(
      expected,
      in_worker(function()
        return { g:span(), tostring(machine), scenario:time(1, 2) }
      end)
    )
  end)

  it("partitions, to follow and to run on", function()
    local costs, owners = pl.array { 3, 1, 1, 1 }, pl.zeros(4)
    local loop = pl.partition.loop { p = 2, scheme = "weighted", costs = costs }
    local grid = pl.partition.grid { owners = { { 2, 1 }, { 1, 2 } } }
    costs[4] = 99
    pl.parallel.spmd(function(worker)
      for first, last in loop:ranges(worker) do
        for i = first, last do
          owners[i] = worker
        end
      end
    end, { p = 2 })
    assert.same({ 1, 2, 2, 2 }, owners:totable())
    local found = in_worker(function()
      pl.kernels.blur(pl.zeros { 2, 2 }, { partition = grid })
      return { grid, pl.parallel.map(4, pl.parallel.worker, { partition = loop }) }
    end)
    assert.same({ 2, { 1, 2, 2, 2 } }, { found[1]:owner(1, 1), found[2] })
  end)

  it("a graph that it may ask, which is no change to it", function()
    local g, spans = pl.dag.chain { n = 3 }, pl.zeros(2)
    for i = 1, 2 do
      pl.parallel.loop(1, function()
        spans[i] = g:span()
      end)
      assert.equal(g:span(), spans[i])
    end
  end)

  it("the caller's search path, preloaded modules, and globals that are modules", function()
    local dir <close> = support.folder()
    dir("mine.lua", "COUNT = 1; return { answer = 42 }")
    local run = support.lua(([[
      pl.parallel.map(1, print)
      package.path = %q .. package.path
      package.preload.built_in = function() return { answer = tostring(43) } end
      MINE = require "mine"
      print(pl.parallel.map(1, function() return MINE.answer .. require("built_in").answer end)[1])
      MINE = nil
      print(pl.parallel.map(1, function() return MINE end)[1])]]):format(dir "?.lua;"))
    assert.same({ out = "1\n4243\nnil\n", err = "", code = 0 }, run)
  end)

  it("a sandbox's _ENV as data", function()
    assert.equal(5, in_worker(load("return x", "=x", "t", { x = 5 })))
    local inheriting = setmetatable({ x = 5 }, { __index = _G })
    assert.equal(5, in_worker(load("return math.abs(-x)", "=x", "t", inheriting)))
  end)
end)

describe("a parallel call refuses, by name,", function()
  it("what cannot be copied", function()
    local log, settings = io.stderr, { inner = { next_word = ("a b"):gmatch("%a") } }
    local job, guarded = coroutine.create(print), setmetatable({}, { __gc = function() end })
    refused("the captured variable 'log': it holds a FILE*", function()
      return log
    end)
    refused("variable 'settings': it holds a C function at the key \"next_word\"", function()
      return settings
    end)
    refused("the captured variable 'job': it holds a coroutine", function()
      return job
    end)
    refused("'guarded': it holds a table, whose __gc", function()
      return guarded
    end)
    refused("cannot copy the result: it holds a FILE*", function()
      return io.stdout
    end)
    support.contains(
      "the list: it holds a FILE* at the key 2",
      support.error_of(pl.parallel.map, { 1, log }, print)
    )
  end)

  it("an assignment to a captured variable, however it is reached", function()
    local total, unset, nan = 0, nil, 0 / 0
    local function add()
      total = total + 1
    end
    refused("assigned to the captured variable 'total'", function()
      return add()
    end)
    refused("assigned to the captured variable 'unset'", function()
      unset = unset or nan
    end)
    support.contains("'total'", support.error_of(pl.parallel.fork, { add }))
    assert.is_true(in_worker(function()
      return nan ~= nan
    end))
  end)

  it("a change to a captured table, whatever the function returns", function()
    local results, nested = { 0 }, { {} }
    support.contains(
      "changed the captured table 'results'",
      support.error_of(pl.parallel.loop, 4, function(i)
        results[1] = i
      end)
    )
    refused("a table inside the captured variable 'nested'", function()
      nested[1].x = 1
    end)
    refused("changed the captured table 'results'", function()
      results[1] = 1
      return results[1]
    end)
    assert.is_true(pl.parallel.loop(4, function(i)
      results[i] = i
    end, { scratch = true }))
    assert.same({ { 0 }, { {} } }, { results, nested })
  end)

  it("such a change in every pattern, also beside functions that return something", function()
    local seen, parallel = {}, pl.parallel
    local function note()
      seen.x = true
    end
    local function read()
      return seen.x
    end
    local g = pl.dag.new():task("a", { run = note }):task("b", { run = read, after = "a" })
    local function halve(n)
      return n > 1 and { n // 2, n - n // 2 }
    end
    for _, call in ipairs {
      { parallel.farm, { 1, 2 }, note },
      { parallel.fork, { note, read } },
      { parallel.divide, 100, { split = halve, solve = note, combine = function() end } },
      { pl.mapreduce, { input = { 1 }, map = note } },
      { g.run, g },
    } do
      support.contains("changed the captured table 'seen'", support.error_of(table.unpack(call)))
    end
    support.contains("changed an item", support.error_of(parallel.map, { { 2, 1 } }, table.sort))
  end)

  it("an assignment to a standard global, and leaves no trace for the next call", function()
    refused("assigns to the global 'next'", load "next = 5")
    refused("stopped", load "type = nil; collectgarbage 'stop'; error 'stopped'")
    assert.same(
      { "function", true },
      in_worker(load "return { type(next), collectgarbage 'isrunning' }")
    )
  end)
end)

describe("a packed value", function()
  local function random_value(depth)
    local kind = math.random(depth > 0 and 7 or 4)
    if kind <= 4 then
      return (
        { math.random(0), math.random(), ("\0z"):rep(math.random(0, 6)), math.random(2) == 1 }
      )[kind]
    end
    local t = {}
    for i = 1, math.random(0, 5) do
      t[kind == 5 and i or kind == 6 and 2 * i or random_value(0)] = random_value(depth - 1)
    end
    return t
  end

  it("gives back random values", function()
    math.randomseed(6)
    for _ = 1, 500 do
      local value = random_value(4)
      assert.same(value, packing.decode("f", packing.encode("f", value)))
    end
  end)

  it("is refused or read, but never overrun, if it is cut short or damaged", function()
    math.randomseed(7)
    local bytes = packing.encode("f", { random_value(4), pl.zeros { 2, 3 }, ("x"):rep(20) })
    support.contains("damaged", support.error_of(packing.decode, "f", bytes:sub(1, 15)))
    for at = 1, #bytes do
      pcall(packing.decode, "f", bytes:sub(1, at))
      pcall(
        packing.decode,
        "f",
        bytes:sub(1, at - 1) .. string.char(math.random(0, 255)) .. bytes:sub(at + 1)
      )
    end
  end)
end)
