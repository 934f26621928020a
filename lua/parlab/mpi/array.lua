-- Arrays that are spread over the ranks of a communicator, one rectangle for each.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local fields = require "parlab.base.fields"
local native = require "parlab.mpi_core"

---@class parlab.DistributedOptions
---@field dtype? parlab.Dtype default: f64
---@field partition? "tiles"|"rows"|"columns" of a matrix; default: tiles
---@field seed? integer default: 1
---@field root? integer default: 0

---A vector or a matrix of which each rank holds one rectangle.
---@class parlab.DistributedArray
---@field world parlab.Communicator
---@field shape integer|integer[] of the whole: n or {rows, cols}
---@field dtype parlab.Dtype
---@field part parlab.Array this rank's elements, which may be none
---@field first_row integer where the part starts in the whole, from 1
---@field first_col integer likewise; for a vector, the index of its first element
---@field down integer the ranks form a grid of this height, row by row
---@field across integer and of this width
---@field first_rank integer the grid's first
local DistributedArray = {}

local metatable = { __name = "parlab.distributed", __index = DistributedArray }

local distributed = {}

---@param fn string
---@param name string
---@param value any
---@return parlab.DistributedArray
function distributed.check(fn, name, value)
  return getmetatable(value) == metatable and fields.sealed(fn, name, value)
    or check.expected(fn, name, value, "a distributed array (see world:distribute)")
end

---An array on the same grid of ranks as `model`.
---@param fn string
---@param model table
---@param shape integer|integer[]
---@param fill? "zeros"|integer a seed; without a fill the elements are not set
---@return parlab.DistributedArray
function distributed.like(fn, model, shape, fill)
  local array = { shape = shape }
  for _, field in ipairs { "world", "dtype", "down", "across", "first_rank" } do
    array[field] = model[field]
  end
  local part
  part, array.first_row, array.first_col = native.new_part(fn, model.world, array, fill)
  fields.seal(array).part = part -- which may be replaced, and is checked where it is used
  return setmetatable(array, metatable)
end

---@param fn string
---@param name string
---@param value any
---@return integer
local function check_extent(fn, name, value)
  return check.number(fn, name, value, "count_from_0")
end

---@param fn string
---@param shape any
---@return integer|integer[]
local function check_shape(fn, shape)
  if type(shape) == "number" then
    return check_extent(fn, "shape", shape)
  elseif type(shape) ~= "table" or #shape < 1 or #shape > 2 then
    check.expected(fn, "shape", shape, "n or {rows, cols}")
  end
  local extents = check_list(fn, "shape", shape, check_extent)
  return #extents == 1 and extents[1] or extents
end

---@param fn string
---@param world parlab.Communicator
---@param shape any
---@param options parlab.DistributedOptions
---@param fill? "zeros"|integer
---@return parlab.DistributedArray
local function new(fn, world, shape, options, fill)
  local model = {
    world = world,
    shape = check_shape(fn, shape),
    dtype = options.dtype or "f64",
    first_rank = 0,
  }
  model.down, model.across = native.split_ranks(fn, world, model, options.partition or "tiles")
  return distributed.like(fn, model, model.shape, fill)
end

---@param fn string
---@param world parlab.Communicator
---@param shape any
---@param options any
---@return parlab.DistributedArray
function distributed.zeros(fn, world, shape, options)
  return new(fn, world, shape, check.options(fn, options, { "dtype", "partition" }), "zeros")
end

---@param fn string
---@param world parlab.Communicator
---@param shape any
---@param options any
---@return parlab.DistributedArray
function distributed.random(fn, world, shape, options)
  options = check.options(fn, options, { "dtype", "partition", "seed" })
  if options.seed ~= nil and type(options.seed) ~= "number" then
    check.expected(fn, "seed", options.seed, "a whole number")
  end
  return new(fn, world, shape, options, options.seed or 1)
end

---The same on every rank.
---@param array parlab.DistributedArray
---@return string
function distributed.describe(array)
  local shape = array.shape
  if type(shape) == "number" then
    return ("%s vector of %d"):format(array.dtype, shape)
  end
  local template = "%s %dx%d matrix on %dx%d ranks"
  return template:format(array.dtype, shape[1], shape[2], array.down, array.across)
end

---@param fn string
---@param from parlab.DistributedArray
---@param to parlab.DistributedArray
---@return parlab.DistributedArray to
function distributed.copy(fn, from, to)
  local details = (" from an %s to an %s"):format(
    distributed.describe(from),
    distributed.describe(to)
  )
  native.meet(fn, from.world, details, from.first_rank + to.first_rank)
  native.redistribute(fn, from.world, from, to)
  return to
end

---@param fn string
---@param world parlab.Communicator
---@param dtype parlab.Dtype
---@param root any
---@return table model of an array that the root holds whole
local function on_root(fn, world, dtype, root)
  root = check_extent(fn, "root", root or 0)
  if root >= world.size then
    check.expected(fn, "root", root, "a whole number from 0 to " .. world.size - 1)
  end
  return { world = world, dtype = dtype, down = 1, across = 1, first_rank = root }
end

---@param fn string
---@param world parlab.Communicator
---@param array any
---@param options any
---@return parlab.DistributedArray
function distributed.distribute(fn, world, array, options)
  options = check.options(fn, options, { "partition", "root" })
  local root, layout = options.root or 0, nil
  if world.rank == root then
    layout = native.is_array(array) and { shape = array.shape, dtype = array.dtype }
      or check.expected(fn, "the root's array", array, "an array (see pl.array)")
  end
  layout = native.broadcast(fn, world, layout, root)
  local whole = on_root(fn, world, layout.dtype, root)
  whole.shape, whole.part = layout.shape, array
  local to = new(fn, world, layout.shape, { dtype = layout.dtype, partition = options.partition })
  return distributed.copy(
    fn,
    world.rank == root and whole or distributed.like(fn, whole, layout.shape),
    to
  )
end

---The whole array, on the root alone. Every rank must call it.
---```lua
---print(require("parlab.mpi").world():random({ 2, 3 }):collect())
---```
---@param root? integer default: 0
---@return parlab.Array? array nil on the other ranks
function DistributedArray:collect(root)
  local fn = "distributed:collect"
  local world = distributed.check(fn, "self", self).world
  local whole = distributed.like(fn, on_root(fn, world, self.dtype, root), self.shape)
  distributed.copy(fn, self, whole)
  return world.rank == whole.first_rank and whole.part or nil
end

---A copy under another partition. Each element goes straight to its new owner.
---```lua
---print(require("parlab.mpi").world():random({ 4, 4 }):repartition("columns"))
---```
---@param partition "tiles"|"rows"|"columns"
---@return parlab.DistributedArray
function DistributedArray:repartition(partition)
  local fn = "distributed:repartition"
  local world = distributed.check(fn, "self", self).world
  local options = { dtype = self.dtype, partition = check.string(fn, "partition", partition) }
  return distributed.copy(fn, self, new(fn, world, self.shape, options))
end

---@param self parlab.DistributedArray
---@return string
function metatable.__tostring(self)
  local start = type(self.shape) == "number" and "element " .. self.first_col
    or ("row %d, column %d"):format(self.first_row, self.first_col)
  return ("distributed %s; rank %d has, from %s:\n%s"):format(
    distributed.describe(self),
    self.world.rank,
    start,
    self.part
  )
end

return distributed
