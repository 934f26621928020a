-- A MapReduce job as plain data that can be copied to any worker or rank, and its two phases on
-- this process's threads. Nothing in it depends on p, which is why the output does not.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local options = require "parlab.base.options"
local phases = require "parlab.mapreduce.phases"

---@alias parlab.Key string|number
---@alias parlab.Emit fun(key: parlab.Key, value: any)

---@class parlab.Job: parlab.JobOptions
---@field fn string the user's name for the function, for messages
---@field stream? integer of its random numbers
---@field scratch? boolean

local job = {}

local MOST_TASKS = 4096 -- of each kind: the shuffle has a piece for each pair

local COUNT = { annotation = "integer", check = fields.count_up_to(MOST_TASKS) }
local REDUCER = options.callback "fun(key: parlab.Key, values: any[]): any"

job.OPTIONS = options.schema("parlab.JobOptions", {
  { "input", { annotation = "table" }, "a list, or a table whose keys are strings or numbers" },
  { "files", { annotation = "string|string[]" }, "in place of @input: each line is an item" },
  {
    "map",
    { annotation = "fun(item: any, emit: parlab.Emit, source: parlab.Key)" },
    "`source`: its key, or the path",
  },
  { "combine", REDUCER, "shrinks what one map task emitted" },
  { "reduce", REDUCER, "default: @combine, or else the list" },
  {
    "partition",
    options.callback "fun(key: parlab.Key, partitions: integer): integer",
    "default: a hash",
  },
  { "partitions", COUNT, "reduce tasks", default = 32 },
  { "splits", COUNT, "about so many map tasks; default: up to 64" },
  { "attempts", COUNT, "for each task", default = 3 },
}).list

---@param fn string
---@param given parlab.JobOptions checked already
---@return parlab.Job
function job.new(fn, given)
  return {
    fn = fn,
    map = fields.callback(fn, "map", given.map),
    combine = given.combine,
    reduce = given.reduce or given.combine,
    partition = given.partition,
    partitions = given.partitions,
    splits = given.splits,
    attempts = given.attempts,
    scratch = (given --[[@as table]]).scratch,
    stream = core.parallel.stream((given --[[@as table]]).seed),
  }
end

---@param outputs? parlab.TaskOutput[]
---@param message? string
---@return parlab.TaskOutput[]?
---@return string? message of the first task that failed
local function unless_failed(outputs, message)
  local first = math.huge
  for _, output in ipairs(outputs or {}) do
    if output.failure and output.failed < first then
      first, message = output.failed, output.failure
    end
  end
  if message then
    return nil, message
  end
  return outputs
end

---Free workers take the next split. After a failure, those that have not begun are left out.
---@param self parlab.Job
---@param splits parlab.Split[]
---@param team parlab.TeamOptions
---@param lent? any[] the items of splits that do not have them
---@return parlab.TaskOutput[]? by worker
---@return string? message
function job.map(self, splits, team, lent)
  local taken, count, atomic = core.arrays.zeros(1, "i64"), #splits, core.atomic
  local p = math.min(team.p or core.parallel.default_p(), math.max(1, count))
  local function next_split()
    local index = atomic.add(taken, 1, 1) + 1
    if index > count then
      return nil
    end
    core.parallel.check_between_tasks(self.fn)
    return core.parallel.item(self.fn, index)
  end
  return unless_failed(calls.spmd(self.fn, function()
    local output = phases.map(self, next_split)
    atomic.set(taken, 1, count)
    return output
  end, { p = p, scratch = team.scratch }, splits, { lent = lent }))
end

---After a failure, the partitions that have not begun are left out.
---@param self parlab.Job
---@param partitions parlab.Pieces[]
---@param team parlab.TeamOptions
---@return parlab.TaskOutput[]?
---@return string? message
function job.reduce(self, partitions, team)
  local failed, atomic = core.arrays.zeros(1, "u8"), core.atomic
  return unless_failed(calls.map(self.fn, partitions, function(pieces)
    if atomic.get(failed, 1) == 1 then
      return {}
    end
    local output = phases.reduce(self, pieces)
    if output.failure then
      atomic.set(failed, 1, 1)
    end
    return output
  end, { p = team.p, scratch = team.scratch, chunk = 1 }))
end

return job
