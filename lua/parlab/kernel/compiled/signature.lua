-- The option `args` of pl.kernel: a list of C parameters, whose brackets name the arrays' sizes.
local core = require "parlab.core"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

---The length of a side is the size with this number, if any, plus the offset.
---@class parlab.Side
---@field size? integer
---@field offset integer

---@class parlab.Parameter
---@field name string
---@field dtype parlab.Dtype
---@field rank integer 0 for a scalar, 1 for a vector and 2 for a matrix
---@field written boolean it is an array without `const`
---@field type string as it was typed
---@field sides parlab.Side[] for a scalar that is a size, that one

---@class parlab.Signature
---@field parameters parlab.Parameter[]
---@field by_name table<string, parlab.Parameter>
---@field sizes string[]

local signature = {}

signature.C_TYPES =
  { f64 = "double", f32 = "float", i64 = "int64_t", i32 = "int32_t", u8 = "uint8_t" }

local DTYPES = {
  long = "i64",
  ["long long"] = "i64",
  ["long int"] = "i64",
  int = "i32",
  char = "u8",
  ["unsigned char"] = "u8",
}
for dtype, name in pairs(signature.C_TYPES) do
  DTYPES[dtype], DTYPES[name] = dtype, dtype
end

local TYPES_IN_WORDS = "double, float, long (int64_t), int (int32_t) or uint8_t"
local KEYWORDS = text.set [[auto bool break case char const continue default do double else enum
  extern false float for goto if inline int long register restrict return short signed sizeof static
  struct switch true typedef union unsigned void volatile while]]
local NAME = "[A-Za-z_][A-Za-z0-9_]*"

---@param fn string
---@param name string
---@param what string
local function check_name(fn, name, what)
  if not name:find("^" .. NAME .. "$") or KEYWORDS[name] then
    check.expected(fn, what, name, "a name in C")
  elseif name == "i" or name:find("^pl_") or name:find("^PL_") then
    check.fail(fn, ("%s cannot be %s, which the kernel itself uses"):format(what, name))
  end
end

---@param fn string
---@param sizes string[] gets a new name
---@param name string
---@return integer
local function number_of_size(fn, sizes, name)
  for number, known in ipairs(sizes) do
    if known == name then
      return number
    end
  end
  check_name(fn, name, "a size")
  table.insert(sizes, name)
  return #sizes
end

---@param fn string
---@param typed string what stands between two brackets
---@param sizes string[]
---@param constants table
---@return parlab.Side
local function read_side(fn, typed, sizes, constants)
  local side = { offset = 0 }
  if not typed:find("%S") then
    table.insert(sizes, "pl_unnamed_" .. #sizes)
    return { size = #sizes, offset = 0 }
  end
  for sign, term in ("+" .. typed):gmatch("([-+])%s*([^-+]*)") do
    term = term:match("^(.-)%s*$")
    local value = math.tointeger(tonumber(constants[term] or term:match("^%d+$") or ""))
    if value and math.abs(value) < 1 << 53 then
      side.offset = side.offset + (sign == "-" and -value or value)
    elseif term:find("^" .. NAME .. "$") and sign == "+" and not (side.size or constants[term]) then
      side.size = number_of_size(fn, sizes, term)
    else
      check.expected(fn, "a size in args", typed, "a name, a whole number, or such as n + 1")
    end
  end
  return side
end

---@param fn string
---@param typed string
---@param sizes string[]
---@param constants table
---@return parlab.Parameter
local function read_parameter(fn, typed, sizes, constants)
  local head, brackets = typed:match("^([^[]*)(.*)$")
  local words, is_const = {}, false
  for word in head:gsub("%*", " * "):gmatch("%S+") do
    if word == "*" then
      brackets = "[]" .. brackets
    elseif word == "const" then
      is_const = true
    elseif word ~= "restrict" then
      table.insert(words, word)
    end
  end
  if #words < 2 or brackets:gsub("%b[]", ""):find("%S") then
    check.expected(fn, "each of args", typed, 'such as "const double x[n]" or "int k"')
  end
  local name, sides = table.remove(words), {}
  check_name(fn, name, "an argument")
  local kind = table.concat(words, " ")
  local dtype = DTYPES[constants[kind] or kind]
  if not dtype then
    check.expected(fn, "the type of " .. name, kind, TYPES_IN_WORDS)
  end
  for side in brackets:gmatch("%[(.-)%]") do
    table.insert(sides, read_side(fn, side, sizes, constants))
  end
  if #sides > 2 then
    check.fail(fn, ("%s has %d dimensions, and an array has one or two"):format(name, #sides))
  end
  local rank = #sides
  local written = rank > 0 and not is_const
  return { name = name, type = kind, dtype = dtype, rank = rank, written = written, sides = sides }
end

---@param parameter parlab.Parameter
---@return boolean
function signature.is_whole_scalar(parameter)
  return parameter.rank == 0 and not parameter.dtype:find("^f")
end

---@param fn string
---@param args string
---@param constants table
---@return parlab.Signature
function signature.read(fn, args, constants)
  local parameters, by_name, sizes = {}, {}, {}
  for name in pairs(constants) do
    check_name(fn, name, "the name of a constant")
  end
  args = args:gsub("/%*.-%*/", " "):gsub("//[^\n]*", " ")
  for _, typed in ipairs(text.words(args, "[^,%s][^,]*")) do
    if #parameters == core.compiled.most_parameters then
      check.fail(fn, ("a kernel takes at most %d arguments"):format(#parameters))
    end
    local parameter = read_parameter(fn, typed, sizes, constants)
    if by_name[parameter.name] or constants[parameter.name] ~= nil then
      check.fail(fn, ("the name %s is given twice"):format(parameter.name))
    end
    by_name[parameter.name] = parameter
    table.insert(parameters, parameter)
  end
  for number, name in ipairs(sizes) do
    if by_name[name] and not signature.is_whole_scalar(by_name[name]) then
      check.fail(fn, ("%s is a size, so as an argument it must be a whole number"):format(name))
    elseif by_name[name] then
      by_name[name].sides = { { size = number, offset = 0 } }
    end
  end
  return { parameters = parameters, by_name = by_name, sizes = sizes }
end

---Adds to a kernel's description what its parameters tell.
---@param read parlab.Signature
---@param description parlab.KernelDescription
function signature.describe(read, description)
  description.parameters, description.sizes = read.parameters, read.sizes
  description.inputs = tables.pluck(read.parameters, "name")
  local dtypes = {}
  for _, parameter in ipairs(read.parameters) do
    dtypes[parameter.dtype] = dtypes[parameter.dtype] or parameter.rank > 0 or nil
  end
  description.has_arrays = next(dtypes) ~= nil
  description.dtype = dtypes.f32 and not dtypes.f64 and "f32" or "f64"
end

return signature
