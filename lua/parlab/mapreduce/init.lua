-- pl.mapreduce: the engine that runs a job on threads.
local calls = require "parlab.parallel.calls"
local jobs = require "parlab.mapreduce.job"
local options = require "parlab.base.options"
local phases = require "parlab.mapreduce.phases"
local splits = require "parlab.mapreduce.splits"

local FN = "pl.mapreduce"
local OPTIONS = options.schema("parlab.MapReduceOptions", jobs.OPTIONS, calls.WORKER_OPTIONS)

---@param given parlab.MapReduceOptions
---@return table<parlab.Key, any>? output
---@return parlab.JobDetails|string details or the message
return function(given)
  given = OPTIONS:check(FN, given)
  local job = jobs.new(FN, given)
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
