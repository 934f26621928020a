-- Arrays that are distributed over the ranks of a communicator, one rectangle for each.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local fields = require "parlab.base.fields"
local native = require "parlab.mpi_core"
local object = require "parlab.base.object"
local schemas = require "parlab.base.options"

local DTYPE = { "dtype", { annotation = "parlab.Dtype" }, "of the elements", default = "f64" }
local PARTITION = { "partition", { "tiles", "rows", "columns" }, "of a matrix", default = "tiles" }
local SEED = { "seed", "integer", "as for pl.random", default = 1 }
local ROOT = { "root", "count_from_0", "the rank that has the array", default = 0 }

local OPTIONS_OF = {
  zeros = schemas.schema(nil, { DTYPE, PARTITION }),
  random = schemas.schema(nil, { DTYPE, PARTITION, SEED }),
}
local DISTRIBUTE = schemas.schema(nil, { PARTITION, ROOT })
schemas.schema("parlab.DistributedOptions", OPTIONS_OF.random.list, DISTRIBUTE.list)

---A vector or a matrix of which each rank holds one rectangle.
---@class parlab.DistributedArray
---@field world parlab.Communicator
---@field rank integer this process's in it
---@field shape integer|integer[] of the whole: n or {rows, cols}
---@field dtype parlab.Dtype
---@field part parlab.Array this rank's elements, which may be none
---@field first_row integer where the part starts in the whole, from 1
---@field first_col integer likewise; for a vector, the index of its first element
---@field down integer the ranks form a grid of this height, row by row
---@field across integer and of this width
---@field first_rank integer the grid's first
local DistributedArray = {}

---Some of an array's fields, from which another is made.
---@alias parlab.ArrayModel table

local distributed = {}

---The same on every rank.
---@param array parlab.ArrayModel
---@param shape? integer|integer[] in place of its own
---@param dtype? parlab.Dtype likewise
---@return string
function distributed.describe(array, shape, dtype)
  shape, dtype = shape or array.shape, dtype or array.dtype
  if type(shape) == "number" then
    return ("%s vector of %d"):format(dtype, shape)
  end
  local template = "%s %dx%d matrix on %dx%d ranks"
  return template:format(dtype, shape[1], shape[2], array.down, array.across)
end

---@param self parlab.DistributedArray
---@return string
local function show(self)
  local start = ("row %d, column %d"):format(self.first_row, self.first_col)
  if type(self.shape) == "number" then
    start = "element " .. self.first_col
  end
  local template = "distributed %s; rank %d has, from %s:\n%s"
  return template:format(distributed.describe(self), self.rank, start, self.part)
end

local kind = object.kind("distributed", {
  methods = DistributedArray,
  noun = "a distributed array (see world:distribute)",
  show = show,
  facts = true,
  only_made = true,
  check = function(_, _, array, given)
    array.part = given.part -- it may be replaced, and the C functions check it
    return array
  end,
})

distributed.check = kind.check

---An array like `model`, but for the changes.
---@param fn string
---@param model parlab.ArrayModel
---@param changes parlab.ArrayModel
---@param fill? "zeros"|integer a seed; without a fill the elements are not set
---@return parlab.DistributedArray
function distributed.like(fn, model, changes, fill)
  local array = {}
  for _, field in ipairs { "world", "rank", "shape", "dtype", "down", "across", "first_rank" } do
    array[field] = changes[field] or model[field]
  end
  if type(array.shape) == "table" then
    array.shape = { array.shape[1], array.shape[2] }
  end
  if changes.partition then
    array.down, array.across = native.split_ranks(fn, array.world, array, changes.partition)
  end
  array.part, array.first_row, array.first_col = native.new_part(fn, array.world, array, fill)
  return kind.new(array)
end

---@param fn string
---@param shape any
---@return integer|integer[]
local function check_shape(fn, shape)
  if type(shape) == "number" then
    return check.number(fn, "shape", shape, "count_from_0")
  elseif type(shape) ~= "table" or #shape < 1 or #shape > 2 then
    check.expected(fn, "shape", shape, "n or {rows, cols}")
  end
  local extents = check_list(fn, "shape", shape, fields.number "count_from_0")
  return #extents == 1 and extents[1] or extents
end

---@param fn string
---@param model parlab.ArrayModel
---@param contents "zeros"|"random"
---@param shape any
---@param options any
---@return parlab.DistributedArray
function distributed.new(fn, model, contents, shape, options)
  options = OPTIONS_OF[contents]:check(fn, options)
  options.shape = check_shape(fn, shape)
  return distributed.like(fn, model, options, options.seed or "zeros")
end

---A copy with other fields for its partition.
---@param fn string
---@param from parlab.ArrayModel
---@param changes parlab.ArrayModel
---@return parlab.DistributedArray
function distributed.copy(fn, from, changes)
  local to = distributed.like(fn, from, changes)
  local details = " from an " .. distributed.describe(from) .. " to an " .. distributed.describe(to)
  native.meet(fn, from.world, details, from.first_rank + to.first_rank)
  native.redistribute(fn, from.world, from, to)
  return to
end

---@param fn string
---@param model parlab.ArrayModel
---@param array any
---@param options any
---@return parlab.DistributedArray
function distributed.distribute(fn, model, array, options)
  options = DISTRIBUTE:check(fn, options)
  local whole
  if model.rank == options.root then
    if getmetatable(array) ~= "parlab.array" then
      check.expected(fn, "the root's array", array, "an array (see pl.array)")
    end
    array = array.contiguous and array or array:copy()
    whole = { shape = array.shape, dtype = array.dtype }
  end
  whole = native.broadcast(fn, model.world, whole, options.root)
  whole.world, whole.rank = model.world, model.rank
  whole.down, whole.across, whole.first_rank = 1, 1, options.root
  whole.part = model.rank == options.root and array or native.new_part(fn, model.world, whole)
  return distributed.copy(fn, whole, { partition = options.partition, first_rank = 0 })
end

---The whole array, on the root alone. Every rank must call it.
---```lua
---print(require("parlab.mpi").world():random({ 2, 3 }):collect())
---```
---@param root? integer default: 0
---@return parlab.Array? array nil on the other ranks
function DistributedArray:collect(root)
  local fn = "distributed:collect"
  local array = kind.self(fn, self)
  root = check.number(fn, "root", root or 0, "count_from_0")
  local last_rank = array.down * array.across - 1
  if root > last_rank then
    check.expected(fn, "root", root, "a whole number from 0 to " .. last_rank)
  end
  local whole = distributed.copy(fn, array, { down = 1, across = 1, first_rank = root })
  return array.rank == root and whole.part or nil
end

---A copy under another partition. Each element goes straight to its new owner.
---```lua
---print(require("parlab.mpi").world():random({ 4, 4 }):repartition("columns"))
---```
---@param partition "tiles"|"rows"|"columns"
---@return parlab.DistributedArray
function DistributedArray:repartition(partition)
  local fn = "distributed:repartition"
  local array = kind.self(fn, self)
  return distributed.copy(fn, array, { partition = check.string(fn, "partition", partition) })
end

return distributed
