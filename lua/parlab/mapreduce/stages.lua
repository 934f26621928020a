-- The process that a job's script starts for one task. It runs the task on one worker, so the
-- user's functions are held to the same rules as on threads. Spark or Hadoop tries it again.
--
--     stage          reads                               writes
--     map            the lines of one split              lines.lua's lines
--     map-split      one split of splits.lua, packed     the same
--     reduce         those lines, sorted                 records.lua's lines
--     reduce-packed  the same                            lines.lua's, with one value each
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local export = require "parlab.parallel.export"
local jobs = require "parlab.mapreduce.job"
local lines = require "parlab.mapreduce.lines"
local phases = require "parlab.mapreduce.phases"
local records = require "parlab.mapreduce.records"

local packing = core.packing

local stages = {}

local FN = "pl.mapreduce"
local OUTPUT = "/dev/fd/3"

---What follows this line on the standard error is why the task failed.
stages.FAILURE_MARK = "parlab: the task failed"

---Neither bytecode nor packed values pass between versions.
stages.BUILD = ("parlab %s on %s"):format(core.version, _VERSION)

-- A worker fetches a global when it reads it. So the reducer has the job's objects as globals with
-- these names, and copies only those that its values refer to.
local OBJECT = "captured %d"

---On threads the caller would see a change to an array. Here it would be lost.
---@param job parlab.Job
---@param objects table<integer, any>
---@return fun(): string? failure
local function watch_arrays(job, objects)
  local before = {}
  for _, object in pairs(job.scratch and {} or objects) do
    if getmetatable(object) == "parlab.array" then
      before[object] = packing.encode(FN, object)
    end
  end
  return function()
    for array, bytes in pairs(before) do
      if packing.encode(FN, array) ~= bytes then
        return "a task changed an array, of which each has its own copy: emit the value, or give "
          .. "scratch = true"
      end
    end
  end
end

---@param job parlab.Job
---@param objects table<integer, any>
---@param split parlab.Split
---@param task string sorts as the input does
---@return string? failure
local function map(job, objects, split, task)
  local mapped, failure = jobs.map(job, { split }, { p = 1, scratch = job.scratch })
  if not mapped then
    return failure
  end
  local output <close> = assert(io.open(OUTPUT, "ab"))
  local group = { task = task, known = export.numbers_of(objects) }
  for number = 1, job.partitions do
    group.partition = number
    for key, values in phases.groups(FN, phases.pieces_for(number, mapped)) do
      assert(output:write(lines.write(FN, group, key, values)))
    end
  end
  assert(output:flush())
end

---@param job parlab.Job
---@param objects table<integer, any>
---@return string? failure
local function map_split(job, objects)
  local made = {}
  local split = packing.decode(FN, lines.unescape(io.read("l")), objects, made)
  local check_items = watch_arrays(job, made)
  return map(job, objects, split, ("%08d"):format(split.number)) or check_items()
end

---Hadoop says which split this is, in variables. Spark's driver adds which of the URLs gave it.
---@param job parlab.Job
---@param objects table<integer, any>
---@return string? failure
local function map_lines(job, objects)
  local path = os.getenv("mapreduce_map_input_file") or "-"
  local first = math.tointeger(tonumber(os.getenv("mapreduce_map_input_start") or 0)) or 0
  local position = tonumber(os.getenv("PARLAB_INPUT") or 0)
  local task = ("%08d%s %016d"):format(position, lines.sortable(path), first)
  for i = 1, #task do
    job.stream = core.parallel.branch(job.stream, task:byte(i))
  end
  local split = { number = 1, is_piped = true, path = path, first = first, last = first }
  return map(job, objects, split, task)
end

---In the worker. Hadoop may give a reducer several partitions.
---@param job parlab.Job
---@param keep fun(partition: integer, key: parlab.Key, result: any)
---@return string? failure
local function reduce_all(job, keep)
  local objects = setmetatable({}, {
    __index = function(_, number)
      return _G[OBJECT:format(number)]
    end,
  })
  local reader = lines.reader(FN, io.stdin, objects)
  while reader.partition do
    local number = reader.partition --[[@as integer]]
    local function groups()
      if reader.partition == number then
        return reader:next_in_order()
      end
    end
    local failure = phases.reduce_stream(job, number, groups, function(key, result)
      keep(number, key, result)
    end)
    if failure then
      return failure
    end
  end
end

---@param job parlab.Job
---@param objects table<integer, any>
---@param body fun(): { failure: string? }
---@return table
local function in_worker(job, objects, body)
  for number, object in pairs(objects) do
    rawset(_G, OBJECT:format(number), object)
  end
  local outputs, message = calls.spmd(FN, body, { p = 1, scratch = job.scratch })
  return outputs and outputs[1] or { failure = message }
end

---@param job parlab.Job
---@param objects table<integer, any>
---@return string? failure
local function reduce(job, objects)
  return in_worker(job, objects, function()
    local output <close> = assert(io.open(OUTPUT, "ab"))
    local failure = reduce_all(job, function(_, key, result)
      assert(output:write(records.write(key, result)))
    end)
    assert(output:flush())
    return { failure = failure }
  end).failure
end

---These results must fit in memory anyway. They leave the worker as they do on threads.
---@param job parlab.Job
---@param objects table<integer, any>
---@return string? failure
local function reduce_packed(job, objects)
  local done = in_worker(job, objects, function()
    local results = {}
    results.failure = reduce_all(job, function(partition, key, result)
      table.insert(results, { partition, key, result })
    end)
    return results
  end)
  local output <close> = assert(io.open(OUTPUT, "ab"))
  local group = { task = "", known = export.numbers_of(objects) }
  for _, result in ipairs(done) do
    group.partition = result[1]
    assert(output:write(lines.write(FN, group, result[2], { result[3] })))
  end
  assert(output:flush())
  return done.failure
end

local STAGES = {
  map = map_lines,
  ["map-split"] = map_split,
  reduce = reduce,
  ["reduce-packed"] = reduce_packed,
}

---@param path string of what script.lua wrote
---@return parlab.Job
---@return table<integer, any> objects that it captures, by their numbers
local function open_job(path)
  local file <close> = assert(io.open(path, "rb"))
  local contents = file:read("a")
  return export.open(FN, packing.decode(FN, contents:sub(contents:find("\0", 1, true) + 1)))
end

---@param build string that wrote the job
---@return string? failure
local function run(build)
  local stage = STAGES[os.getenv("PARLAB_STAGE")]
  if not stage then
    return "name the stage: map or reduce"
  elseif build ~= stages.BUILD then
    return ("the job is for %s, but this machine has %s"):format(build, stages.BUILD)
  end
  local job, objects = open_job(os.getenv("PARLAB_JOB") --[[@as string]])
  job.attempts = 1
  local check_arrays = watch_arrays(job, objects)
  return stage(job, objects) or check_arrays()
end

---@param build string that wrote the job
---@return integer status
function stages.main(build)
  local _, failure = pcall(run, build)
  if failure == nil then
    return 0
  end
  io.stdout:flush()
  io.stderr:write("\n", stages.FAILURE_MARK, "\n", tostring(failure), "\n")
  return 1
end

return stages
