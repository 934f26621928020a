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
    stream = core.parallel.stream((given --[[@as table]]).seed),
  }
end

---After a failure, the tasks that have not begun are left out.
---@param self parlab.Job
---@param phase "map"|"reduce"
---@param inputs any[] splits, or partitions
---@param team parlab.TeamOptions
---@return parlab.TaskOutput[]?
---@return string? message
function job.run(self, phase, inputs, team)
  local failed, atomic = core.arrays.zeros(1, "u8"), core.atomic
  local outputs, message = calls.map(self.fn, inputs, function(input)
    if atomic.get(failed, 1) == 1 then
      return {}
    end
    local output = phases[phase](self, input)
    if output.failure then
      atomic.set(failed, 1, 1)
    end
    return output
  end, { p = team.p, scratch = team.scratch, chunk = 1 })
  for _, output in ipairs(outputs or {}) do
    if output.failure then
      return nil, output.failure
    end
  end
  return outputs, message
end

return job
