-- world:mapreduce: the engine that runs a job on MPI ranks. Each rank maps a block of the splits
-- and reduces every p-th partition. One all-to-all shuffles the pieces in between.
local collectives = require "parlab.mpi.collectives"
local core = require "parlab.core"
local jobs = require "parlab.mapreduce.job"
local loops = require "parlab.partition.loop"
local native = require "parlab.mpi_core"
local phases = require "parlab.mapreduce.phases"
local run_tasks = require "parlab.mapreduce.threads"
local splits = require "parlab.mapreduce.splits"

local check = core.check
local OPTIONS = { "p", "scratch", "gather", table.unpack(jobs.OPTIONS) }

---@class parlab.RankMapReduceOptions: parlab.JobOptions
---@field p? integer threads in each rank; default: 1
---@field scratch? boolean
---@field gather? boolean false leaves each rank only the keys that it reduced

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
  local tables = {}
  for i = 1, world.size do
    tables[i] = {}
  end
  return tables
end

---Blocks keep the splits in order, and with them each key's values.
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
---@return { number: integer, [integer]: parlab.Piece }[] partitions this rank's
local function shuffle(fn, world, job, mapped)
  local outgoing, partitions = table_for_each(world), {}
  for number = 1, job.partitions do
    local pieces = {}
    for _, task in ipairs(mapped) do
      if task.pieces[number] then
        table.insert(pieces, task.pieces[number])
      end
    end
    outgoing[(number - 1) % world.size + 1][number] = pieces
  end
  local incoming = collectives.alltoall(fn, world, outgoing)
  for number = world.rank + 1, job.partitions, world.size do
    local partition = { number = number }
    for _, sent in ipairs(incoming) do
      table.move(sent[number], 1, #sent[number], #partition + 1, partition)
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
    shown.mapped[i] = { retries = task.retries }
  end
  for i, task in ipairs(own.reduced) do
    shown.reduced[i] = gathers and task or { retries = task.retries, keys = {}, values = {} }
  end
  local all, mapped, reduced = collectives.allgather(fn, world, shown), {}, {}
  all[world.rank + 1] = own
  for _, rank in ipairs(all) do
    table.move(rank.mapped, 1, #rank.mapped, #mapped + 1, mapped)
  end
  for number = 1, job.partitions do
    reduced[number] = all[(number - 1) % world.size + 1].reduced[(number - 1) // world.size + 1]
  end
  return phases.gather(fn, mapped, reduced)
end

---@param fn string
---@param world parlab.Communicator
---@param options any
---@return table<parlab.Key, any>? output
---@return parlab.JobDetails|string details or the message
return function(fn, world, options)
  options = check.options(fn, options, OPTIONS)
  local job = jobs.new(fn, options)
  local team = { p = check.number(fn, "p", options.p or 1, "count"), chunk = 1 }
  team.scratch = options.scratch
  local gathers = options.gather == nil or check.flag(fn, "gather", options.gather)
  native.meet(fn, world, (" with %d partitions, gather = %s"):format(job.partitions, gathers))

  local all, mapped, reduced, message
  if world.rank == 0 then
    all, message = splits.new(job, options)
  end
  message = native.broadcast(fn, world, message, 0)
  if not message then
    local own = collectives.scatter(fn, world, all and deal(fn, world, all), 0)
    mapped, message = run_tasks(fn, own, team, function(split)
      return phases.map(job, split)
    end)
    message = first_failure(fn, world, message)
  end
  if mapped and not message then
    reduced, message = run_tasks(fn, shuffle(fn, world, job, mapped), team, function(pieces)
      return phases.reduce(job, pieces.number, pieces)
    end)
    message = first_failure(fn, world, message)
  end
  if message or not (mapped and reduced) then
    return nil, message --[[@as string]]
  end
  return collect(fn, world, job, { mapped = mapped, reduced = reduced }, gathers)
end
