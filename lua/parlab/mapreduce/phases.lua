-- The tasks of a MapReduce job, whichever engine runs them. An engine runs `map` on each split,
-- takes piece k of every one to the `reduce` of partition k, and gives all those to `gather`.
-- A task's output is kept only from the attempt that succeeded, so nothing counts twice.
local core = require "parlab.core"
local splits = require "parlab.mapreduce.splits"

local check, packing, shuffle = core.check, core.packing, core.shuffle

---What a map task emitted for one partition, as bytes. If that refers to captured objects, such as
---a class, they travel beside the bytes, and so keep their identity.
---@alias parlab.Piece string|{ bytes: string, captured: any[] }

---A partition's, in the order of their splits.
---@alias parlab.Pieces { number: integer, [integer]: parlab.Piece }

---@class parlab.TaskOutput
---@field failure? string if every attempt failed
---@field retries integer
---@field pieces? table<integer, parlab.Piece> of a map task, by partition, where it has keys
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
---@param input any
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
  return { retries = job.attempts, failure = ("%s failed%s: %s"):format(name, times, output) }
end

---@param job parlab.Job
---@param key parlab.Key
---@return integer
local function partition_of(job, key)
  local number = (job.partition or shuffle.hash)(key, job.partitions)
  local whole = math.type(number) and math.tointeger(number)
  if not whole or whole < 1 or whole > job.partitions then
    check.expected(job.fn, "what partition returns", number, "from 1 to " .. job.partitions)
  end
  return whole --[[@as integer]]
end

---A function fails by an error, or by returning nil and a message.
---@param result any
---@param problem any
---@return any result
local function unless_failed(result, problem)
  if result == nil and problem ~= nil then
    error(problem, 0)
  end
  return result
end

---@param job parlab.Job
---@param groups table
---@return parlab.Piece
local function encode(job, groups)
  local captured = {}
  local bytes = core.parallel.encode(job.fn, groups, "what was emitted", captured)
  if #captured == 0 then
    return bytes
  end
  return { bytes = bytes, captured = captured }
end

---@param job parlab.Job
---@param piece parlab.Piece
---@return table
local function decode(job, piece)
  if type(piece) == "string" then
    return packing.decode(job.fn, piece)
  end
  return packing.decode(job.fn, piece.bytes, piece.captured)
end

---@param groups table
---@return parlab.Key[] keys in any order
local function keys_of(groups)
  local keys = {}
  for key in pairs(groups) do
    keys[#keys + 1] = key
  end
  return keys
end

---@param job parlab.Job
---@param split parlab.Split
---@return table
local function map_split(job, split)
  local groups, pieces = {}, {}
  core.parallel.seed_task(job.stream, split.number)
  splits.each(split, job.map, function(key, value)
    local values = groups[key]
    if value == nil then
      error("emit: the value is nil", 2)
    elseif values then
      values[#values + 1] = value
    elseif type(key) == "string" or type(key) == "number" and key == key then
      groups[key] = { value }
    else
      error("emit: the key must be a string or a number, got " .. tostring(key), 2)
    end
  end)
  -- The order of `pairs` differs between workers, and would decide who gets which random number.
  local keys = job.stream and shuffle.sorted_keys(job.fn, groups) or keys_of(groups)
  -- With a combiner a piece has a value for each key, and else a list of them.
  for _, key in ipairs(keys) do
    local number, values = partition_of(job, key), groups[key]
    pieces[number] = pieces[number] or {}
    if job.combine then
      values = unless_failed(job.combine(key, values))
    end
    pieces[number][key] = values
  end
  for number, piece in pairs(pieces) do
    pieces[number] = encode(job, piece)
  end
  return { pieces = pieces }
end

---@param job parlab.Job
---@param pieces parlab.Pieces
---@return table
local function reduce_pieces(job, pieces)
  local groups, keys, results = {}, {}, {}
  core.parallel.seed_task(job.stream, -pieces.number)
  for _, piece in ipairs(pieces) do
    for key, more in pairs(decode(job, piece)) do
      local values = groups[key] or {}
      groups[key] = values
      if job.combine then
        values[#values + 1] = more
      else
        table.move(more, 1, #more, #values + 1, values)
      end
    end
  end
  for _, key in ipairs(shuffle.sorted_keys(job.fn, groups)) do
    local result = groups[key]
    if job.reduce then
      result = unless_failed(job.reduce(key, result))
    end
    if result ~= nil then
      table.insert(keys, key)
      table.insert(results, result)
    end
  end
  return { keys = keys, values = results }
end

---@param job parlab.Job
---@param split parlab.Split
---@return parlab.TaskOutput
function phases.map(job, split)
  return attempt(job, "the map of " .. splits.describe(split), map_split, split)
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

---@param mapped { retries: integer }[] by split
---@param reduced parlab.TaskOutput[] by partition
---@param fn string
---@return table<parlab.Key, any> output
---@return parlab.JobDetails
function phases.gather(fn, mapped, reduced)
  local output, details = {}, { partitions = {}, splits = #mapped, retries = 0 }
  for _, task in ipairs(mapped) do
    details.retries = details.retries + task.retries
  end
  for number, task in ipairs(reduced) do
    details.partitions[number] = task.keys
    details.retries = details.retries + task.retries
    for i, key in ipairs(task.keys) do
      if output[key] ~= nil then
        check.fail(fn, ("partition put the key %s in two partitions"):format(key))
      end
      output[key] = task.values[i]
    end
  end
  details.keys = shuffle.sorted_keys(fn, output)
  return output, details
end

return phases
