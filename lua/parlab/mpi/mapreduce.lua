-- world:mapreduce: the engine that runs a job on MPI ranks. Each rank maps a block of the splits
-- and reduces every p-th partition. One all-to-all shuffles the pieces in between.
local calls = require "parlab.parallel.calls"
local collectives = require "parlab.mpi.collectives"
local jobs = require "parlab.mapreduce.job"
local loops = require "parlab.partition.loop"
local native = require "parlab.mpi_core"
local options = require "parlab.base.options"
local phases = require "parlab.mapreduce.phases"
local splits = require "parlab.mapreduce.splits"
local tables = require "parlab.base.tables"

local OPTIONS = options.schema("parlab.RankMapReduceOptions", jobs.OPTIONS, {
  { "p", "count", "threads in each rank", default = 1 },
  { "gather", "flag", "false leaves each rank only the keys that it reduced", default = true },
}, calls.WORKER_OPTIONS)

---The first failure of any rank, on all of them.
---@param fn string
---@param world parlab.Communicator
---@param message? string
---@return string?
local function first_failure(fn, world, message)
  return collectives.combine(fn, world, message, function(earlier, later)
    return earlier or later
  end, "all", 0)
end

---@param world parlab.Communicator
---@return table[]
local function table_for_each(world)
  local each = {}
  for i = 1, world.size do
    each[i] = {}
  end
  return each
end

---@param fn string
---@param world parlab.Communicator
---@param all parlab.Split[]
---@return parlab.Split[][]
local function deal(fn, world, all)
  local shares, blocks = table_for_each(world), loops.new(fn, { last = #all, p = world.size })
  for i, split in ipairs(all) do
    table.insert(shares[blocks:owner(i)], split)
  end
  return shares
end

---@param fn string
---@param world parlab.Communicator
---@param job parlab.Job
---@param mapped parlab.TaskOutput[] this rank's
---@return parlab.Pieces[] partitions this rank's
local function shuffle(fn, world, job, mapped)
  local outgoing, partitions = table_for_each(world), {}
  for number = 1, job.partitions do
    outgoing[(number - 1) % world.size + 1][number] = phases.pieces_for(number, mapped)
  end
  local incoming = collectives.alltoall(fn, world, outgoing)
  for number = world.rank + 1, job.partitions, world.size do
    local partition = { number = number }
    for _, sent in ipairs(incoming) do
      tables.append(partition, sent[number])
    end
    table.insert(partitions, partition)
  end
  return partitions
end

---@param fn string
---@param world parlab.Communicator
---@param job parlab.Job
---@param own { mapped: parlab.TaskOutput[], reduced: parlab.TaskOutput[] }
---@param gathers boolean
---@return table<parlab.Key, any> output
---@return parlab.JobDetails
local function collect(fn, world, job, own, gathers)
  local shown = { mapped = {}, reduced = {} }
  for i, task in ipairs(own.mapped) do
    shown.mapped[i] = { retries = task.retries, splits = task.splits, stray = task.stray }
  end
  for i, task in ipairs(own.reduced) do
    shown.reduced[i] = gathers and task or { retries = task.retries, keys = {}, values = {} }
  end
  local all, mapped, reduced = collectives.allgather(fn, world, shown), {}, {}
  all[world.rank + 1] = own
  for _, rank in ipairs(all) do
    tables.append(mapped, rank.mapped)
  end
  for number = 1, job.partitions do
    reduced[number] = all[(number - 1) % world.size + 1].reduced[(number - 1) // world.size + 1]
  end
  return phases.gather(fn, mapped, reduced)
end

---@param fn string
---@param world parlab.Communicator
---@param given any
---@return table<parlab.Key, any>? output
---@return parlab.JobDetails|string details or the message
return function(fn, world, given)
  given = OPTIONS:check(fn, given)
  local job, gathers = jobs.new(fn, given), given.gather
  native.meet(fn, world, (" with %d partitions, gather = %s"):format(job.partitions, gathers))

  local all, mapped, reduced, message
  if world.rank == 0 then
    all, message = splits.new(job, given, false)
  end
  message = native.broadcast(fn, world, message, 0)
  if not message then
    local own = collectives.scatter(fn, world, all and deal(fn, world, all.splits), 0)
    mapped, message = jobs.map(job, own, given)
    message = first_failure(fn, world, message)
  end
  if mapped and not message then
    reduced, message = jobs.reduce(job, shuffle(fn, world, job, mapped), given)
    message = first_failure(fn, world, message)
  end
  if message or not (mapped and reduced) then
    return nil, message --[[@as string]]
  end
  return collect(fn, world, job, { mapped = mapped, reduced = reduced }, gathers)
end
