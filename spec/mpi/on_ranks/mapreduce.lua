local assert = require "luassert"
local common = require "spec.mpi.on_ranks.common"
local pl = require "parlab"
local support = require "spec.support"

local checks, check = common.checks()

local LINES = {}
for i = 1, 300 do
  LINES[i] = ("w%d w%d all"):format(i % 7, i * i % 31)
end

local function words(line, emit, source)
  for word in line:gmatch("%S+") do
    emit(word, source)
  end
end

local function count(_, values)
  return #values
end

check("a job gives what it gives on threads", function(world)
  if world.rank == 0 then
    support.write("text", table.concat(LINES, "\n"))
  end
  local JOBS = {
    { input = LINES, map = words }, -- each key's values, whose order must be the same
    { input = LINES, map = words, reduce = count, partitions = 3, p = 2 },
    { files = "text", map = words, reduce = count, splits = 7 },
    {
      input = { "one" },
      map = words,
      combine = count,
      partition = function()
        return 1
      end,
      partitions = 1,
    },
    { input = {}, map = words },
    { input = LINES, map = function(line, emit) emit(line, math.random(1000)) end, seed = 5 },
  }
  world:barrier()
  for _, job in ipairs(JOBS) do
    assert.same({ pl.mapreduce(job) }, { world:mapreduce(job) })
  end
  assert.equal(300, world:mapreduce(JOBS[3]).all)
end)

check("the keys can stay where they were reduced", function(world)
  local job =
    { input = world.rank == 0 and LINES or nil, map = words, reduce = count, gather = false }
  local own, merged = world:mapreduce(job), {}
  assert.is_not_nil(next(own))
  for _, part in ipairs(world:allgather(own)) do
    for word, total in pairs(part) do
      merged[word] = (merged[word] or 0) + total
    end
  end
  assert.same(pl.mapreduce { input = LINES, map = words, reduce = count }, merged)
end)

check("a failed task is tried again, and counts once", function(world)
  local tried = pl.zeros(1, "u8")
  local output, details = world:mapreduce {
    input = LINES,
    map = function(_, emit, i)
      emit("lines", 1)
      if i == 300 and tried[1] == 0 then
        tried[1] = 1
        error("once")
      end
    end,
    reduce = count,
  }
  assert.same({ 300, 1 }, { output.lines, details.retries })
end)

check("a failure on one rank reaches all", function(world)
  local FAILURES = {
    ["^the map of .* failed 3 times: no map"] = {
      input = LINES,
      map = function(_, _, i)
        return i == 300 and error("no map", 0)
      end,
    },
    ["^the reduce of partition %d+ failed 3 times: no reduce"] = {
      input = LINES,
      map = words,
      reduce = function(word)
        return word == "all" and error("no reduce", 0)
      end,
    },
    ["^absent: No such file"] = { files = "absent", map = words },
  }
  local patterns = {}
  for pattern in pairs(FAILURES) do
    patterns[#patterns + 1] = pattern
  end
  table.sort(patterns)
  for _, pattern in ipairs(patterns) do
    local output, message = world:mapreduce(FAILURES[pattern])
    assert.is_nil(output)
    assert.matches(pattern, message)
  end
end)

return checks
