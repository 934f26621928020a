-- The arguments of a compiled kernel in a study: those that the option `args` gives, and random
-- arrays for the rest, in which every size that is not given is n.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local signature = require "parlab.kernel.compiled.signature"
local tables = require "parlab.base.tables"

local check = core.check

local inputs = {}

---@param fn string
---@param description parlab.KernelDescription
---@param given any a table with arguments by position or by name, and sizes by name
---@return table<string, any> by_name
function inputs.by_name(fn, description, given)
  local named = {}
  for key, value in pairs(fields.table(fn, "args", given)) do
    if math.type(key) and not description.inputs[key] then
      local template = "args has a value number %s, but the kernel takes %d"
      check.fail(fn, template:format(key, #description.inputs))
    elseif getmetatable(value) == "parlab.device_array" then
      check.fail(fn, "a study takes arrays on the host, and brings them to the device itself")
    end
    named[description.inputs[key] or key] = value
  end
  return check.options(fn, named, tables.join(description.inputs, description.sizes))
end

---@param value any
---@return integer[] sides none if it is no array
local function sides_of(value)
  local shape = getmetatable(value) == "parlab.array" and value.shape or {}
  return type(shape) == "table" and shape or { shape }
end

---The first side of the first array, if `given` has all the arrays.
---@param description parlab.KernelDescription
---@param given table<string, any>
---@return integer?
function inputs.fixed_size(description, given)
  local size
  for _, parameter in ipairs(description.parameters) do
    if parameter.rank > 0 and given[parameter.name] == nil then
      return nil
    end
    size = size or sides_of(given[parameter.name])[1]
  end
  return size
end

---@param fn string
---@param description parlab.KernelDescription
---@param given table<string, any>
---@param n number
---@return number[] sizes
local function choose_sizes(fn, description, given, n)
  local sizes = {}
  for number, name in ipairs(description.sizes) do
    sizes[number] = given[name] and check.number(fn, "the size " .. name, given[name], "count") or n
  end
  for _, parameter in ipairs(description.parameters) do
    local lengths = sides_of(given[parameter.name])
    for i, side in ipairs(parameter.sides) do
      if side.size and lengths[i] then
        sizes[side.size] = lengths[i] - side.offset
      end
    end
  end
  return sizes
end

---@param fn string
---@param description parlab.KernelDescription
---@param given table<string, any>
---@param n number
---@param made table<string, parlab.Array> random arrays that may be used again; it gets new ones
---@return any[]
function inputs.complete(fn, description, given, n, made)
  local sizes, list = choose_sizes(fn, description, given, n), {}
  for i, parameter in ipairs(description.parameters) do
    local shape = tables.map(parameter.sides, function(side)
      return (sizes[side.size] or 0) + side.offset
    end)
    local key = ("%d %s %s"):format(i, parameter.dtype, table.concat(shape, " "))
    if given[parameter.name] ~= nil then
      list[i] = given[parameter.name]
    elseif parameter.rank > 0 then
      shape = shape[2] and shape or shape[1]
      made[key] = made[key] or core.trials.input(shape, parameter.dtype, i, fn, description.number)
      list[i] = made[key]
    elseif shape[1] or parameter.name == "n" and signature.is_whole_scalar(parameter) then
      list[i] = shape[1] or n
    else
      local template = "give the kernel's scalar %s, as in args = { %s = 1 }"
      check.fail(fn, template:format(parameter.name, parameter.name))
    end
  end
  return list
end

return inputs
