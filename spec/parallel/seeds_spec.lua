local pl = require "parlab"

local parallel = pl.parallel

local DEALS = {
  { p = 1 },
  { p = 2, schedule = "cyclic" },
  { p = 3, schedule = "dynamic", chunk = 2 },
  { p = 4, schedule = "guided" },
  { p = 5, schedule = "static", chunk = 3 },
}

local function draw()
  return math.random(1 << 40)
end

local function are_distinct(list)
  local is_seen = {}
  for _, value in ipairs(list) do
    assert.is_nil(is_seen[value])
    is_seen[value] = true
  end
end

--- `run(options)` gives a list of random numbers.
local function repeats(run, takes_schedule)
  local first = run { p = 2, seed = 7 }
  assert.is_true(#first > 1)
  are_distinct(first)
  for _, deal in ipairs(DEALS) do
    local dealt = takes_schedule and deal or {}
    assert.same(first, run { p = deal.p, schedule = dealt.schedule, chunk = dealt.chunk, seed = 7 })
  end
  are_distinct(table.move(first, 1, #first, #first + 1, run { p = 2, seed = 8 }))
end

local function join(left, right)
  return table.move(right, 1, #right, #left + 1, left)
end

describe("a seed makes math.random repeatable", function()
  it("in map, loop, reduce and fork", function()
    repeats(function(options) return parallel.map(30, draw, options) end, true)
    repeats(function(options) return parallel.fork({ draw, draw, draw }, options) end, true)
    repeats(function(options)
      local drawn = pl.zeros(30)
      parallel.loop(30, function(first, last)
        for i = first, last do drawn[i] = draw() end
      end, options)
      return drawn:totable()
    end, true)
    repeats(function(options)
      options.map = function() return { draw() } end
      return parallel.reduce(30, join, options)
    end, true)
  end)

  it("in divide, above and below the level where one worker takes over", function()
    repeats(function(options)
      options.split = function(n)
        local left = n > 1 and math.random(n - 1)
        return left and { left, n - left } or nil
      end
      options.solve = function() return { draw() } end
      options.combine = function(answers) return join(join({ draw() }, answers[1]), answers[2]) end
      return parallel.divide(150, options)
    end)
  end)

  it("in a farm's spawned tasks", function()
    for _, mode in ipairs { "pull", "push" } do
      repeats(function(options)
        options.mode = mode
        return (parallel.farm({ 3, 3 }, function(depth, spawn)
          for _ = 1, depth > 0 and math.random(3) or 0 do spawn(depth - 1) end
          return draw()
        end, options))
      end)
    end
  end)

  it("in spmd, for each worker and for each iteration of its shared loops", function()
    repeats(function(options)
      local drawn, dealt = pl.zeros(42), { schedule = options.schedule, chunk = options.chunk }
      parallel.spmd(function(worker)
        local before = draw()
        for round = 0, 1 do
          parallel.share(20, function(first, last)
            for i = first, last do drawn[20 * round + i] = draw() end
          end, dealt)
        end
        if worker == 1 then drawn[41], drawn[42] = before, draw() end
      end, { p = options.p, seed = options.seed })
      return drawn:totable()
    end, true)
    are_distinct(parallel.spmd(draw, { p = 4, seed = 1 }))
  end)

  it("in the calls that a task makes", function()
    repeats(function(options)
      local p = options.p
      options.map = function()
        return join(parallel.map(3, draw, { p = p }), join(parallel.map(3, draw), { draw() }))
      end
      return parallel.reduce(3, join, options)
    end, true)
  end)

  it("in every function of MapReduce", function()
    repeats(function(options)
      options.input, options.splits = { "a b c d e", "b c d f", "e f a" }, 2
      options.map = function(line, emit)
        for word in line:gmatch("%a") do emit(word, draw()) end
      end
      options.combine = function(_, values) return values[1] + draw() end
      local sums = assert(pl.mapreduce(options))
      return { sums.a, sums.b, sums.c, sums.d, sums.e, sums.f }
    end)
  end)

  it("when the function is captured", function()
    local random = math.random
    repeats(function(options) return parallel.map(4, function() return random(0) end, options) end)
  end)

  it("and leaves the caller's numbers and those of later calls alone", function()
    local function after_a_seeded_call()
      parallel.spmd(draw, { p = 2, seed = 1 })
      return parallel.spmd(draw, { p = 2 })
    end
    math.randomseed(3)
    local expected = draw()
    math.randomseed(3)
    are_distinct(join(after_a_seeded_call(), after_a_seeded_call()))
    assert.equal(expected, draw())
  end)

  it("with streams that look independent", function()
    local firsts, mean, product = parallel.map(20000, function() return math.random() end, { seed = 0 }), 0, 0
    for i = 2, #firsts do
      mean = mean + firsts[i] / #firsts
      product = product + (firsts[i] - 0.5) * (firsts[i - 1] - 0.5) * 12 / #firsts
    end
    assert.near(0.5, mean, 0.01)
    assert.near(0, product, 0.03)
  end)
end)
