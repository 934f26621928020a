-- Users' Lua on threads, against the same code in plain Lua.
local pl = require "parlab"
local race = require "spec.bench.race"

local TWO = { p = 2 }

local function collatz_steps(first, last)
  local steps = 0
  for start = first, last do
    local n = start
    while n > 1 do
      n, steps = n & 1 == 0 and n >> 1 or 3 * n + 1, steps + 1
    end
  end
  return steps
end

local function compute()
  local n, total, add = 100000, pl.zeros(1, "i64"), pl.parallel.atomic.add
  local expected = collatz_steps(1, n)
  return race.run(function()
    total[1] = 0
    pl.parallel.loop(n, function(first, last)
      add(total, 1, collatz_steps(first, last))
    end, { p = 2, schedule = "dynamic" })
    assert(total[1] == expected)
  end, function()
    collatz_steps(1, n)
  end, 1)
end

-- The peer is the time that is allowed.
local function warm_call()
  local out = pl.zeros(2)
  local function body(first)
    out[first] = pl.laws.amdahl(0.1, first)
  end
  return race.run(function()
    pl.parallel.loop(2, body, TWO)
  end, function()
    local stop = pl.clock() + 50e-6
    repeat
    until pl.clock() >= stop
  end, 1000)
end

-- The assignment step of k-means.
local function count_by_nearest(points, centres)
  local counts = { 0, 0, 0, 0 }
  for i = 1, #points do
    local x, y, nearest, least = points[i].x, points[i].y, 0, math.huge
    for k = 1, #centres do
      local dx, dy = x - centres[k].x, y - centres[k].y
      if dx * dx + dy * dy < least then
        nearest, least = k, dx * dx + dy * dy
      end
    end
    counts[nearest] = counts[nearest] + 1
  end
  return counts
end

local function kept_points()
  local points = {}
  for i = 1, 200000 do
    points[i] = { x = math.random(), y = math.random() }
  end
  local centres = table.move(points, 1, 4, 1, {})
  local expected = count_by_nearest(points, centres)[1]
  local kept <close> = pl.parallel.keep(points, TWO)
  return race.run(function()
    local counts = kept:spmd(function(block)
      return count_by_nearest(block, centres)
    end)
    assert(counts[1][1] + counts[2][1] == expected)
  end, function()
    count_by_nearest(points, centres)
  end, 2)
end

local function sum_of(values)
  return function()
    local list, sum = values, 0.0
    for i = 1, #list do
      sum = sum + list[i]
    end
    return sum
  end
end

local function element_read()
  local array = pl.random(10000)
  local ours, theirs, ratio = race.run(sum_of(array), sum_of(array:totable()), 100)
  return ours / #array, theirs / #array, ratio
end

local function conversion(to_array)
  return function()
    local array = pl.random(1e6)
    local list = array:totable()
    return race.run(function()
      return to_array and pl.array(list) or array:totable()
    end, function()
      local from, to = to_array and list or array, to_array and pl.zeros(#list) or {}
      for i = 1, #from do
        to[i] = from[i]
      end
    end, 1, collectgarbage)
  end
end

local RACES = {
  { name = "parallel Lua loop", peer = "plain Lua", target = 1.85, run = compute },
  { name = "parallel call, warm", peer = "the limit", target = 1, run = warm_call },
  { name = "parallel over kept points", peer = "plain Lua", target = 1.6, run = kept_points },
  { name = "array element read", peer = "a table", target = 0.25, run = element_read },
  { name = "array from a table, 1M", peer = "a Lua loop", run = conversion(true) },
  { name = "array to a table, 1M", peer = "a Lua loop", run = conversion(false) },
}

return function(wanted)
  race.report(RACES, wanted)
end
