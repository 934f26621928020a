-- A group of ranks: its messages, collectives, distributed arrays and measurements.
local check = require("parlab.core").check
local collectives = require "parlab.mpi.collectives"
local distributed = require "parlab.mpi.array"
local native = require "parlab.mpi_core"
local object = require "parlab.base.object"
local timing = require "parlab.mpi.timing"

require "parlab.mpi.request"

---@alias parlab.Operation "sum"|"product"|"min"|"max"|"and"|"or"|fun(a: any, b: any): any

---Some ranks of an MPI job. All of them must call each collective, in the same order.
---@class parlab.Communicator
---@field rank integer this process's, from 0
---@field size integer
---@field handle userdata
local Communicator = {}

local kind = object.kind("world", {
  methods = Communicator,
  noun = "a communicator",
  facts = true,
  only_made = true,
  show = function(self)
    return ("rank %d of %d"):format(self.rank, self.size)
  end,
})

---@param handle userdata?
---@param rank integer
---@param size integer
---@return parlab.Communicator?
local function new(handle, rank, size)
  return handle and kind.new { handle = handle, rank = rank, size = size }
end

---@param fn string
---@param self any
---@return parlab.ArrayModel
local function array_model(fn, self)
  return { world = self, rank = kind.self(fn, self).rank, first_rank = 0 }
end

---Sends a value, and returns when it may be changed again. A large one waits for its receiver.
---```lua
---local world = require("parlab.mpi").world()
---local request = world:irecv()
---world:send({ greeting = "hello" }, (world.rank + 1) % world.size)
---print(request:wait().greeting)
---```
---@param value any an array travels without a copy
---@param to integer
---@param tag? integer default: 0
function Communicator:send(value, to, tag)
  native.send("world:send", self, value, to, tag)
end

---Waits for a message. Those from one rank with one tag arrive in order.
---```lua
---local world = require("parlab.mpi").world()
---world:isend(42, (world.rank + 1) % world.size, 7)
---local value, from, tag = world:recv(nil, 7)
---```
---@param from? integer default: any rank
---@param tag? integer default: any tag
---@param into? parlab.Array to receive an array of the same type and shape
---@return any value
---@return integer from
---@return integer tag
function Communicator:recv(from, tag, into)
  return native.recv("world:recv", self, into, from, tag)
end

---Starts sending. An array must not change until the request has finished.
---```lua
---local world = require("parlab.mpi").world()
---local request = world:isend(pl.random(1000), (world.rank + 1) % world.size)
---print(#world:recv())
---request:wait()
---```
---@param value any
---@param to integer
---@param tag? integer default: 0
---@return parlab.Request
function Communicator:isend(value, to, tag)
  return native.isend("world:isend", self, value, to, tag)
end

---Starts receiving. `into` must not be used until the request has finished.
---```lua
---local world = require("parlab.mpi").world()
---local request = world:irecv(nil, nil, pl.zeros(3))
---world:send(pl.array { 1, 2, 3 }, (world.rank + 1) % world.size)
---print(request:wait())
---```
---@param from? integer default: any rank
---@param tag? integer default: any tag
---@param into? parlab.Array
---@return parlab.Request
function Communicator:irecv(from, tag, into)
  return native.irecv("world:irecv", self, into, from, tag)
end

---Sends and receives at once, so that a ring of ranks cannot block itself.
---```lua
---local world = require("parlab.mpi").world()
---print(world:sendrecv(world.rank, (world.rank + 1) % world.size, (world.rank - 1) % world.size))
---```
---@param value any
---@param to integer
---@param from? integer default: any rank
---@param tag? integer of both messages; default: 0
---@param into? parlab.Array another array than `value`
---@return any value
---@return integer from
---@return integer tag
function Communicator:sendrecv(value, to, from, tag, into)
  local fn = "world:sendrecv"
  if into ~= nil and rawequal(into, value) then
    check.fail(fn, "into must be another array than the value")
  end
  local receiving = native.irecv(fn, self, into, from, tag or 0)
  local succeeded, problem = pcall(native.send, fn, self, value, to, tag)
  if succeeded then
    succeeded, problem = pcall(native.wait, fn, receiving)
  end
  if not succeeded then
    native.cancel(fn, receiving)
    error(problem, 0)
  end
  return native.wait(fn, receiving)
end

---Waits until every rank has called it.
---```lua
---require("parlab.mpi").world():barrier()
---```
function Communicator:barrier()
  native.meet("world:barrier", self)
end

---The root's value, on every rank.
---```lua
---local world = require("parlab.mpi").world()
---print(world:broadcast(world.rank == 0 and { steps = 10 } or nil).steps)
---```
---@param value any only the root's counts
---@param root? integer default: 0
---@param into? parlab.Array to receive an array on the other ranks
---@return any
function Communicator:broadcast(value, root, into)
  return native.broadcast("world:broadcast", self, value, root or 0, into)
end

---Combines the ranks' values, and gives the result to the root alone.
---```lua
---local world = require("parlab.mpi").world()
---print(world:reduce(world.rank, "max"))
---```
---@param value any a number, a boolean or an array, element by element; anything for a function
---@param operation parlab.Operation a function must be associative, and need not commute
---@param root? integer default: 0
---@param out? parlab.Array to hold the result; it may be `value`
---@return any result nil on the other ranks
function Communicator:reduce(value, operation, root, out)
  local fn = "world:reduce"
  return collectives.combine(fn, kind.self(fn, self), value, operation, "root", root or 0, out)
end

---Combines the ranks' values as `reduce` does, and gives the result to all.
---```lua
---local world = require("parlab.mpi").world()
---print(world:allreduce(pl.array { 1, world.rank }, "sum"))
---```
---@param value any
---@param operation parlab.Operation
---@param out? parlab.Array
---@return any
function Communicator:allreduce(value, operation, out)
  local fn = "world:allreduce"
  return collectives.combine(fn, kind.self(fn, self), value, operation, "all", 0, out)
end

---Combines the values of the ranks from 0 up to this one, as `reduce` does.
---```lua
---local world = require("parlab.mpi").world()
---assert(world:scan(1, "sum") == world.rank + 1)
---```
---@param value any
---@param operation parlab.Operation
---@param out? parlab.Array
---@return any
function Communicator:scan(value, operation, out)
  local fn = "world:scan"
  return collectives.combine(fn, kind.self(fn, self), value, operation, "prefix", 0, out)
end

---Gives rank r the root's `values[r + 1]`.
---```lua
---local world = require("parlab.mpi").world()
---print(world:scatter(world:gather(world.rank)))
---```
---@param values? any[] only the root's count
---@param root? integer default: 0
---@return any
function Communicator:scatter(values, root)
  local fn = "world:scatter"
  return collectives.scatter(fn, kind.self(fn, self), values, root or 0)
end

---Gives the root a list with rank r's value at r + 1.
---```lua
---local world = require("parlab.mpi").world()
---local ranks = world:gather(world.rank)
---print(ranks and table.concat(ranks, " "))
---```
---@param value any
---@param root? integer default: 0
---@return any[]? values nil on the other ranks
function Communicator:gather(value, root)
  local fn = "world:gather"
  return collectives.gather(fn, kind.self(fn, self), value, root or 0)
end

---Gives every rank a list with rank r's value at r + 1.
---```lua
---local world = require("parlab.mpi").world()
---assert(#world:allgather(world.rank) == world.size)
---```
---@param value any
---@return any[]
function Communicator:allgather(value)
  local fn = "world:allgather"
  return collectives.allgather(fn, kind.self(fn, self), value)
end

---Sends `values[r + 1]` to each rank r, and gives a list with what rank r sent at r + 1.
---```lua
---local world = require("parlab.mpi").world()
---print(world:alltoall(world:allgather(world.rank))[1])
---```
---@param values any[]
---@return any[]
function Communicator:alltoall(values)
  local fn = "world:alltoall"
  return collectives.alltoall(fn, kind.self(fn, self), values)
end

---A new communicator of the ranks that give the same color, in the order of their keys.
---```lua
---local world = require("parlab.mpi").world()
---local half <close> = world:split(world.rank % 2)
---print(half.rank, half.size)
---```
---@param color? integer nil to join none
---@param key? integer equal keys keep the order of the ranks; default: 0
---@return parlab.Communicator?
function Communicator:split(color, key)
  return new(native.split("world:split", self, color, key))
end

---Releases a communicator from `split`, as the end of a `<close>` variable does. All its ranks must
---call it.
---```lua
---require("parlab.mpi").world():split(0):free()
---```
function Communicator:free()
  native.free("world:free", self)
end

---Writes the reason and this rank to standard error, and ends every rank of the job.
---```lua
---local world = require("parlab.mpi").world()
---if world.size > 1e6 then world:abort("too many ranks") end
---```
---@param reason any
function Communicator:abort(reason)
  native.abort("world:abort", self, tostring(reason))
end

---A distributed array of zeros.
---```lua
---print(require("parlab.mpi").world():zeros({ 6, 8 }, { partition = "rows" }))
---```
---@param shape integer|integer[] n or {rows, cols}
---@param options? parlab.DistributedOptions dtype and partition
---@return parlab.DistributedArray
function Communicator:zeros(shape, options)
  local fn = "world:zeros"
  return distributed.new(fn, array_model(fn, self), "zeros", shape, options)
end

---A distributed array with the elements that `pl.random` gives for this seed, on any number of
---ranks. Each rank makes only its own.
---```lua
---print(require("parlab.mpi").world():random(1000, { dtype = "f32", seed = 7 }).part)
---```
---@param shape integer|integer[] n or {rows, cols}
---@param options? parlab.DistributedOptions dtype, partition and seed
---@return parlab.DistributedArray
function Communicator:random(shape, options)
  local fn = "world:random"
  return distributed.new(fn, array_model(fn, self), "random", shape, options)
end

---A distributed copy of the root's array.
---```lua
---local world = require("parlab.mpi").world()
---print(world:distribute(world.rank == 0 and pl.array { 1, 2, 3, 4 } or nil).part)
---```
---@param array? parlab.Array only the root's counts
---@param options? parlab.DistributedOptions partition and root
---@return parlab.DistributedArray
function Communicator:distribute(array, options)
  local fn = "world:distribute"
  return distributed.distribute(fn, array_model(fn, self), array, options)
end

---Runs a job of `pl.mapreduce` across the ranks, and gives each the same results. Only rank 0's
---`input` or `files` count, and every rank must be able to read those files.
---```lua
---local counts = require("parlab.mpi").world():mapreduce {
---  input = { "to be or", "not to be" },
---  map = function(line, emit)
---    for word in line:gmatch("%a+") do emit(word, 1) end
---  end,
---  reduce = function(_, ones) return #ones end,
---}
---print(counts.be) --> 2
---```
---@param options parlab.RankMapReduceOptions
---@return table<parlab.Key, any>? output nil if a file cannot be read, or a task keeps failing
---@return parlab.JobDetails|string details or the message
function Communicator:mapreduce(options)
  local fn = "world:mapreduce"
  return require("parlab.mpi.mapreduce")(fn, kind.self(fn, self), options)
end

---Runs `work` on all ranks from a common start, and tells each where their time went. In a script
---that `pl.measure` runs, only these calls are timed, if there are any.
---```lua
---local world = require("parlab.mpi").world()
---local work = 1000 * world.rank
---print(world:profile(function() pl.kernels.synthetic(work) end))
---```
---@param work fun()
---@return parlab.RankProfile
function Communicator:profile(work)
  local fn = "world:profile"
  return timing.profile(fn, kind.self(fn, self), work)
end

---Times messages of many sizes between two ranks, and gives all ranks the fitted link.
---```lua
---local world = require("parlab.mpi").world()
---print(world.size > 1 and world:pingpong { bytes = { 8, 65536 } })
---```
---@param options? parlab.PingPongOptions
---@return parlab.Link
function Communicator:pingpong(options)
  local fn = "world:pingpong"
  return timing.pingpong(fn, kind.self(fn, self), options)
end

-- After an error the other ranks may never come, and the error must not be hidden.
---@param self parlab.Communicator
---@param problem any
function kind.metatable.__close(self, problem)
  if problem == nil and not native.is_freed(kind.self("world:free", self).handle) then
    self:free()
  end
end

---@param fn string
---@return parlab.Communicator world
return function(fn)
  return new(native.start(fn)) --[[@as parlab.Communicator]]
end
