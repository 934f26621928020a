-- NumPy's .npy files: a magic string, a version, a Python dictionary, and the elements.
local arrays = require("parlab.core").arrays
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local npy = { name = "npy", extensions = { ".npy" } }

local MAGIC = "\x93NUMPY"
local NATIVE_ORDER = ("=I2"):pack(1) == "\1\0" and "<" or ">"
local CODES = { f64 = "f8", f32 = "f4", i64 = "i8", i32 = "i4", u8 = "u1" }

---For each of NumPy's types, the format of `string.unpack` and the narrowest dtype that holds it.
---@type table<string, any[]>
local TYPES = {
  f8 = { "d", "f64" },
  f4 = { "f", "f32" },
  i8 = { "i8", "i64" },
  i4 = { "i4", "i32" },
  i2 = { "i2", "i32" },
  i1 = { "i1", "i32" },
  u4 = { "I4", "i64" },
  u2 = { "I2", "i32" },
  u1 = { "I1", "u8" },
  b1 = { "I1", "u8" },
}

---@param bytes string
---@return string header
---@return integer start of the elements
local function split(bytes)
  local version = bytes:byte(#MAGIC + 1) or 1
  if version < 1 or version > 3 then
    errors.fail("it has .npy version %d, and parlab reads 1 to 3", version)
  end
  local whole, header, start =
    pcall(string.unpack, version == 1 and "<s2" or "<s4", bytes, #MAGIC + 3)
  if not whole then
    errors.fail("it ends within its header")
  end
  return header:sub(1, 1000), start
end

---@param header string
---@param key string
---@param pattern string
---@return string
local function field(header, key, pattern)
  return header:match("['\"]" .. key .. "['\"]%s*:%s*" .. pattern)
    or errors.fail("its header has no %s that parlab understands", key)
end

---@param header string
---@return number[] shape
---@return number count
local function read_shape(header)
  local shape, count = {}, 1.0
  for side in field(header, "shape", "%(([%dL, ]*)%)"):gmatch("%d+") do
    table.insert(shape, tonumber(side))
    count = count * tonumber(side)
  end
  if #shape > 2 then
    errors.fail("it has %d dimensions, and an array has at most 2", #shape)
  elseif math.max(0, table.unpack(shape)) > 2 ^ 53 then
    errors.fail("its shape is too large")
  end
  return shape[1] and shape or { 1 }, count
end

---@type parlab.Recogniser
function npy.recognises(input)
  return input.bytes:sub(1, #MAGIC) == MAGIC
end

---@param input parlab.Input
---@return parlab.Array
function npy.read(input)
  local bytes = input.bytes
  local header, start = split(bytes)
  local descr = field(header, "descr", "['\"](.-)['\"]")
  local order, code = descr:match("^([<>|=]?)(.*)$")
  local format, dtype = table.unpack(
    TYPES[code]
      or errors.fail(
        "its elements are of type %s: convert them to float64, float32, int64, int32 or uint8",
        text.quote(descr)
      )
  )
  local shape, count = read_shape(header)
  local size, swapped = format:packsize(), (order == "<" or order == ">") and order ~= NATIVE_ORDER
  if count * size ~= #bytes + 1 - start then
    errors.fail(
      "its shape needs %.0f bytes of elements, but it has %d",
      count * size,
      #bytes + 1 - start
    )
  end
  local by_columns = field(header, "fortran_order", "(%a+)") == "True" and #shape == 2
  local array = arrays.zeros(shape, dtype)
  if CODES[dtype] == code and not swapped and not by_columns then
    arrays.set_bytes(array, bytes, start)
    return array
  end
  format = (swapped and order or "=") .. format
  for i = 0, #array - 1 do
    local at = by_columns and i % shape[1] * shape[2] + i // shape[1] or i
    array[at + 1] = format:unpack(bytes, start + i * size)
  end
  return array
end

---@param array parlab.Array
---@return string
function npy.write(array)
  local shape = array.shape
  local header = ("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }"):format(
    array.dtype == "u8" and "|" or NATIVE_ORDER,
    CODES[array.dtype],
    type(shape) == "table" and table.concat(shape, ", ") or shape .. ","
  )
  -- The elements start at a multiple of 64 bytes.
  local padding = -(#MAGIC + 4 + #header + 1) % 64
  return MAGIC
    .. ("<BBs2"):pack(1, 0, header .. (" "):rep(padding) .. "\n")
    .. array:tostring()
end

return npy
