-- The tasks of a MapReduce job, whichever engine runs them. An engine has each worker `map` some
-- splits, takes piece k of every worker to the `reduce` of partition k, and gives all those to
-- `gather`. A task's output is kept only from the attempt that succeeded, so nothing counts twice.
local core = require "parlab.core"
local splits = require "parlab.mapreduce.splits"

local check, packing, shuffle = core.check, core.packing, core.shuffle

---Emitted tables, long strings and the like, as bytes. The captured objects that they refer to,
---such as a class, travel beside the bytes, and so keep their identity.
---@alias parlab.EmittedObjects { bytes: string, captured: any[] }

---What one worker's map tasks emitted for one partition.
---@class parlab.Piece
---@field tokens parlab.Array the keys and their values
---@field objects? table<integer, parlab.EmittedObjects> that those refer to, by split

---A partition's, in any order.
---@alias parlab.Pieces { number: integer, [integer]: parlab.Piece }

---@alias parlab.KeyGroups fun(): parlab.Key?, any[]?

---Of a reduce task, or of all the map tasks of one worker.
---@class parlab.TaskOutput
---@field failure? string if every attempt failed
---@field failed? integer the number of that task
---@field retries integer
---@field splits? integer how many were mapped
---@field stray? parlab.Key one for which the user's `partition` gave two answers
---@field pieces? table<integer, parlab.Piece> by partition, where it has keys
---@field objects? table<integer, parlab.EmittedObjects> of one map task, by partition
---@field keys? parlab.Key[] of a reduce task, sorted
---@field values? any[]

---@class parlab.JobDetails
---@field keys parlab.Key[] sorted: numbers first, then strings by their bytes
---@field partitions parlab.Key[][] the sorted keys of each
---@field splits integer
---@field retries integer attempts that failed

local phases = {}

---@param problem any
---@return string
local function with_traceback(problem)
  if not (debug and debug.traceback) then
    return tostring(problem)
  end
  local frames = debug.traceback("", 2)
  return tostring(problem) .. (frames:match("^(.*)\n[^\n]*'xpcall'") or frames)
end

---@param job parlab.Job
---@param name string
---@param task fun(job: parlab.Job, input: any): table
---@param input { number: integer }
---@return parlab.TaskOutput
local function attempt(job, name, task, input)
  local succeeded, output
  for retries = 0, job.attempts - 1 do
    succeeded, output = xpcall(task, with_traceback, job, input)
    if succeeded then
      output.retries = retries
      return output
    end
  end
  local times = job.attempts == 1 and "" or (" %d times"):format(job.attempts)
  local failure = ("%s failed%s: %s"):format(name, times, output)
  return { retries = job.attempts, failure = failure, failed = input.number }
end

---The user's `partition`, checked.
---@param job parlab.Job
---@param output parlab.TaskOutput gets its `stray`
---@return fun(key: parlab.Key): integer
local function checked_partition(job, output)
  local before = {}
  return function(key)
    local number = job.partition(key, job.partitions)
    local whole = math.type(number) and math.tointeger(number)
    if not whole or whole < 1 or whole > job.partitions then
      check.expected(job.fn, "what partition returns", number, "from 1 to " .. job.partitions)
    end
    before[key] = before[key] or whole
    if before[key] ~= whole then
      output.stray = key
    end
    return before[key]
  end
end

---Maps all the splits that this worker gets, up to the first that fails.
---@param job parlab.Job
---@param next_split fun(): parlab.Split? in rising order
---@return parlab.TaskOutput
function phases.map(job, next_split)
  local groups <close>, emit = shuffle.groups(job.partitions)
  local output, objects = { retries = 0, splits = 0, pieces = {} }, {}
  local partition = job.partition and checked_partition(job, output)

  local function map_split(_, split)
    core.parallel.seed_task(job.stream, split.number)
    groups:begin()
    splits.each(split, job.map, emit)
    local encoded = {}
    for number, list in pairs(groups:finish(split.number, job.combine, partition)) do
      local captured = {}
      local bytes = core.parallel.encode(job.fn, list, "what was emitted", captured)
      encoded[number] = { bytes = bytes, captured = captured }
    end
    return { objects = encoded }
  end

  for split in next_split do
    local task = attempt(job, "the map of " .. splits.describe(split), map_split, split)
    if task.failure then
      return task
    end
    groups:commit(split.number)
    output.splits = output.splits + 1
    output.retries = output.retries + task.retries
    for number, encoded in pairs(task.objects) do
      objects[number] = objects[number] or {}
      objects[number][split.number] = encoded
    end
  end
  for number, tokens in pairs(groups:pieces(job.fn)) do
    output.pieces[number] = { tokens = tokens, objects = objects[number] }
  end
  return output
end

---The keys of a partition in order. Only one at a time has its values in a list.
---@param fn string
---@param pieces parlab.Pieces
---@return parlab.KeyGroups
function phases.groups(fn, pieces)
  local tokens, objects = {}, {}
  for i, piece in ipairs(pieces) do
    tokens[i] = piece.tokens
    for split, encoded in pairs(piece.objects or {}) do
      objects[split] = packing.decode(fn, encoded.bytes, encoded.captured)
    end
  end
  local places, values_at = shuffle.merge(fn, tokens, next(objects) and objects)
  local keys, done = shuffle.sorted_keys(fn, places), 0
  return function()
    done = done + 1
    local key = keys[done]
    return key, key and values_at(places[key])
  end
end

---@param job parlab.Job
---@param number integer of the partition
---@param groups parlab.KeyGroups
---@param keep parlab.Emit gets each result
local function reduce_groups(job, number, groups, keep)
  core.parallel.seed_task(job.stream, -number)
  for key, values in groups do
    local result, problem = values, nil
    if job.reduce then
      result, problem = job.reduce(key, values)
    end
    if result ~= nil then
      keep(key, result)
    elseif problem ~= nil then
      error(problem, 0)
    end
  end
end

---@param job parlab.Job
---@param pieces parlab.Pieces
---@return table
local function reduce_pieces(job, pieces)
  local keys, results = {}, {}
  reduce_groups(job, pieces.number, phases.groups(job.fn, pieces), function(key, result)
    keys[#keys + 1] = key
    results[#keys] = result
  end)
  return { keys = keys, values = results }
end

---@param number integer of a partition
---@param mapped parlab.TaskOutput[]
---@return parlab.Pieces
function phases.pieces_for(number, mapped)
  local pieces = { number = number }
  for _, task in ipairs(mapped) do
    if task.pieces[number] then
      table.insert(pieces, task.pieces[number])
    end
  end
  return pieces
end

---@param job parlab.Job
---@param pieces parlab.Pieces
---@return parlab.TaskOutput
function phases.reduce(job, pieces)
  return attempt(job, "the reduce of partition " .. pieces.number, reduce_pieces, pieces)
end

---@param fn string
---@param key? parlab.Key
local function refuse_stray(fn, key)
  if key ~= nil then
    check.fail(fn, ("partition put the key %s in two partitions"):format(key))
  end
end

---As `reduce`, for keys that pass by once, so the job must have one attempt. No task sees all the
---keys then, and so each is asked for its partition again.
---@param job parlab.Job
---@param number integer of the partition
---@param groups parlab.KeyGroups
---@param keep parlab.Emit gets each result
---@return string? failure
function phases.reduce_stream(job, number, groups, keep)
  local function checked_groups()
    local key, values = groups()
    if key and job.partition and job.partition(key, job.partitions) ~= number then
      refuse_stray(job.fn, key)
    end
    return key, values
  end
  return attempt(job, "the reduce of partition " .. number, function()
    reduce_groups(job, number, checked_groups, keep)
    return {}
  end, { number = number }).failure
end

---@param mapped parlab.TaskOutput[] by worker; their pieces are not needed
---@param reduced parlab.TaskOutput[] by partition
---@param fn string
---@return table<parlab.Key, any> output
---@return parlab.JobDetails
function phases.gather(fn, mapped, reduced)
  local output, details = {}, { partitions = {}, splits = 0, retries = 0 }
  for _, task in ipairs(mapped) do
    refuse_stray(fn, task.stray)
    details.splits = details.splits + task.splits
    details.retries = details.retries + task.retries
  end
  for number, task in ipairs(reduced) do
    details.partitions[number] = task.keys
    details.retries = details.retries + task.retries
    for i, key in ipairs(task.keys) do
      if output[key] ~= nil then
        refuse_stray(fn, key)
      end
      output[key] = task.values[i]
    end
  end
  details.keys = shuffle.sorted_keys(fn, output)
  return output, details
end

return phases
