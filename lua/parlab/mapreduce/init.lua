-- pl.mapreduce: its options, and the engine that runs a job on threads.
local calls = require "parlab.parallel.calls"
local check = require("parlab.core").check
local jobs = require "parlab.mapreduce.job"
local options = require "parlab.base.options"
local phases = require "parlab.mapreduce.phases"
local spark = require "parlab.mapreduce.spark"
local splits = require "parlab.mapreduce.splits"

local FN = "pl.mapreduce"
local OPTIONS = options.schema("parlab.MapReduceOptions", jobs.OPTIONS, calls.WORKER_OPTIONS, {
  { "engine", { "threads", "spark" }, "what runs the tasks", default = "threads" },
}, spark.OPTIONS)

---@param given parlab.MapReduceOptions
---@return table<parlab.Key, any>|string? output
---@return parlab.JobDetails|string details or the message
return function(given)
  given = OPTIONS:check(FN, given)
  local job = jobs.new(FN, given)
  if given.engine == "spark" then
    return spark.run(job, given)
  end
  for _, option in ipairs(spark.OPTIONS) do
    if given[option[1]] ~= nil then
      check.fail(FN, ('the option %s goes with engine = "spark"'):format(option[1]))
    end
  end
  local inputs, mapped, reduced, message
  inputs, message = splits.new(job, given, true)
  if not inputs then
    return nil, message --[[@as string]]
  end
  mapped, message = jobs.map(job, inputs.splits, given, inputs.lent)
  if not mapped then
    return nil, message --[[@as string]]
  end
  local partitions = {}
  for number = 1, job.partitions do
    partitions[number] = phases.pieces_for(number, mapped)
  end
  reduced, message = jobs.reduce(job, partitions, given)
  if not reduced then
    return nil, message --[[@as string]]
  end
  return phases.gather(FN, mapped, reduced)
end
