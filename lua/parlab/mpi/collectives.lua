-- The collectives on Lua values of any kind and size, built from messages.
local check = require("parlab.core").check
local native = require "parlab.mpi_core"

---Who gets which result: the root or all that of everyone, or each that of the ranks up to itself.
---@alias parlab.Reach "root"|"all"|"prefix"

local collectives = {}

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param to integer
---@return parlab.Request
local function start_sending(fn, world, value, to)
  return native.isend(fn, world, value, to, nil, true)
end

---@param fn string
---@param world parlab.Communicator
---@param from integer
---@return any
local function receive(fn, world, from)
  return (native.recv(fn, world, nil, from, nil, true))
end

---Each rank starts with the next one, so that they do not all turn to the same.
---@param fn string
---@param world parlab.Communicator
---@param values any[]
---@return parlab.Request[]
local function send_to_others(fn, world, values)
  local requests = {}
  for distance = 1, world.size - 1 do
    local to = (world.rank + distance) % world.size
    requests[distance] = start_sending(fn, world, values[to + 1], to)
  end
  return requests
end

---@param fn string
---@param world parlab.Communicator
---@param own any
---@return any[]
local function receive_from_others(fn, world, own)
  local values = { [world.rank + 1] = own }
  for distance = 1, world.size - 1 do
    local from = (world.rank - distance) % world.size
    values[from + 1] = receive(fn, world, from)
  end
  return values
end

---@param fn string
---@param requests parlab.Request[]
local function wait_for(fn, requests)
  for _, request in ipairs(requests) do
    native.wait(fn, request)
  end
end

---Holes are allowed, and arrive as nil.
---@param fn string
---@param world parlab.Communicator
---@param values any
local function check_one_for_each(fn, world, values)
  if type(values) ~= "table" then
    check.expected(fn, "values", values, "a list with a value for each rank")
  end
  for key in pairs(values) do
    if math.type(key) ~= "integer" or key < 1 or key > world.size then
      local expected = ("from 1 to %d, since rank r has values[r + 1]"):format(world.size)
      check.expected(fn, "each key of values", key, expected)
    end
  end
end

---@param fn string
---@param world parlab.Communicator
---@param values any
---@param root integer
---@return any
function collectives.scatter(fn, world, values, root)
  if world.rank == root then
    check_one_for_each(fn, world, values)
  end
  native.meet(fn, world, nil, root)
  if world.rank ~= root then
    return receive(fn, world, root)
  end
  wait_for(fn, send_to_others(fn, world, values))
  return values[root + 1]
end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param root integer
---@return any[]?
function collectives.gather(fn, world, value, root)
  native.meet(fn, world, nil, root)
  if world.rank == root then
    return receive_from_others(fn, world, value)
  end
  native.send(fn, world, value, root, nil, true)
  return nil
end

---@param fn string
---@param world parlab.Communicator
---@param values any
---@return any[]
function collectives.alltoall(fn, world, values)
  check_one_for_each(fn, world, values)
  native.meet(fn, world)
  local requests = send_to_others(fn, world, values)
  local received = receive_from_others(fn, world, values[world.rank + 1])
  wait_for(fn, requests)
  return received
end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@return any[]
function collectives.allgather(fn, world, value)
  local copies = {}
  for i = 1, world.size do
    copies[i] = value
  end
  return collectives.alltoall(fn, world, copies)
end

---Up a binomial tree to rank 0. Each step joins two neighbouring runs of ranks, in their order.
---@param fn string
---@param world parlab.Communicator
---@param value any
---@param operation function
---@return any total on rank 0
local function fold(fn, world, value, operation)
  local distance = 1
  while distance < world.size do
    if world.rank & distance ~= 0 then
      native.send(fn, world, value, world.rank - distance, nil, true)
      return nil
    elseif world.rank + distance < world.size then
      value = operation(value, receive(fn, world, world.rank + distance))
    end
    distance = 2 * distance
  end
  return value
end

---Hillis and Steele's scan, with ranks for elements.
---@param fn string
---@param world parlab.Communicator
---@param value any
---@param operation function
---@return any
local function fold_prefix(fn, world, value, operation)
  local distance = 1
  while distance < world.size do
    local to, from = world.rank + distance, world.rank - distance
    local requests = {}
    if to < world.size then
      requests[1] = start_sending(fn, world, value, to)
    end
    local before = from >= 0 and receive(fn, world, from)
    wait_for(fn, requests) -- first, since the operation may change the value
    if from >= 0 then
      value = operation(before, value)
    end
    distance = 2 * distance
  end
  return value
end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param operation any
---@param reach parlab.Reach
---@param root integer
---@param out? parlab.Array
---@return any
function collectives.combine(fn, world, value, operation, reach, root, out)
  if type(operation) ~= "function" then
    return native.combine(fn, world, value, operation, reach, root, out)
  elseif out ~= nil then
    check.fail(fn, "out does not go with a function")
  end
  native.meet(fn, world, " with a function", reach == "root" and root or nil)
  if reach == "prefix" then
    return fold_prefix(fn, world, value, operation)
  end
  local total = fold(fn, world, value, operation)
  if reach == "all" then
    return native.broadcast(fn, world, total, 0)
  elseif root == 0 then
    return total
  elseif world.rank == root then
    return receive(fn, world, 0)
  elseif world.rank == 0 then
    native.send(fn, world, total, root, nil, true)
  end
  return nil
end

return collectives
