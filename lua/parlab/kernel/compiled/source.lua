-- The pieces of C that a kernel has on the host and on a device alike.
local core = require "parlab.core"
local signature = require "parlab.kernel.compiled.signature"
local tables = require "parlab.base.tables"

local source = {}

---Replaces each $name.
---@param template string
---@param values table
---@return string
function source.fill(template, values)
  return (template:gsub("%$([%l_]+)", values))
end

---@param content string
---@return string literal
function source.quote(content)
  local escaped = content:gsub("[^ !#-%[%]-~]", function(character)
    return ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param value number|string|boolean a string is C
---@return string
function source.value(value)
  if math.type(value) == "float" then
    local digits = core.text.exact(value --[[@as number]])
    return (digits:find("[.e]") and "(%s)" or "(%s.0)"):format(digits)
  elseif type(value) == "number" then
    return (value < 0 and "(%d)" or "%d"):format(value)
  elseif type(value) == "boolean" then
    return value and "1" or "0"
  end
  return (value:gsub("[\r\n]", " "))
end

---A value that an iteration gets.
---@class parlab.Operand
---@field declaration string
---@field name string
---@field value string from `pl_arguments` and `pl_sizes`
---@field array? parlab.Parameter if it points to one

---@param program parlab.Program
---@param space string of the arrays, before their type
---@return parlab.Operand[]
function source.operands(program, space)
  local list = {}
  local function add(kind, name, value, array)
    local declaration = kind .. " " .. name
    table.insert(list, { declaration = declaration, name = name, value = value, array = array })
  end
  for number, parameter in ipairs(program.parameters) do
    local name, kind = parameter.name, signature.C_TYPES[parameter.dtype]
    local argument = ("pl_arguments[%d]."):format(number - 1)
    if parameter.rank == 0 then
      add("const " .. kind, name, argument .. parameter.dtype)
    else
      local element = space .. (parameter.written and "" or "const ") .. kind
      add(element .. " *const restrict", name, argument .. "array.data", parameter)
      add("const int64_t", ("pl_%s_row"):format(name), argument .. "array.steps[0]")
      add("const int64_t", ("pl_%s_step"):format(name), argument .. "array.steps[1]")
    end
  end
  for number, name in ipairs(program.sizes) do
    local value = ("pl_sizes[%d]"):format(number - 1)
    add("const int64_t", "pl_size_" .. number, value)
    if not program.by_name[name] then
      add("const int64_t", name, value)
    end
  end
  return list
end

---@param operands parlab.Operand[]
---@param field string
---@return string list with a comma after each
function source.list(operands, field)
  return table.concat(tables.map(operands, function(operand)
    return operand[field] .. ", "
  end))
end

-- The result of no iterations for each type, and that of two parts, in which a NaN prevails.
local REDUCTIONS = {
  sum = { f64 = "0", i64 = "0", join = "a + b" },
  min = { f64 = "INFINITY", i64 = "INT64_MAX", join = "b < a || b != b ? b : a" },
  max = { f64 = "-INFINITY", i64 = "INT64_MIN", join = "b > a || b != b ? b : a" },
}

local EXTREME = [[
#define $name(a, b) \
    ({ __typeof__((a) + (b)) pl_a = (a), pl_b = (b); pl_b $sign pl_a ? pl_b : pl_a; })
]]

---The reduction, the constants, `min` and `max`, and the helpers.
---@param program parlab.Program
---@param helpers string
---@return string
function source.definitions(program, helpers)
  local definition = program.definition
  local reduction, constants = REDUCTIONS[definition.reduce or "sum"], definition.constants
  local lines = {
    "#define PL_EMPTY " .. reduction[definition.dtype],
    "#define PL_SWAPPED(f, a, b) f(b, a)",
    ("#define PL_JOIN(a, b) (%s)"):format(reduction.join),
  }
  for _, extreme in ipairs { { name = "min", sign = "<" }, { name = "max", sign = ">" } } do
    if not program.defined[extreme.name] and constants[extreme.name] == nil then
      table.insert(lines, ("#undef %s\n"):format(extreme.name) .. source.fill(EXTREME, extreme))
    end
  end
  for _, name in ipairs(tables.keys(constants)) do
    if type(constants[name]) ~= "string" then -- those are among the helpers
      table.insert(lines, ("#define %s %s"):format(name, source.value(constants[name])))
    end
  end
  table.insert(lines, helpers .. '\n\n#line 1 "parlab"\n')
  return table.concat(lines, "\n")
end

-- `return` and `continue` both end the iteration.
local ITERATION = [[
#line 1 "args"
$name($parameters const int64_t i, const int64_t $j, pl_total *pl_result) {
$result
    do {
#line 1 "body"
$body
    ;} while (0);
#undef result
#line 1 "parlab"
}
]]

---The function that does one iteration, after its type.
---@param program parlab.Program
---@param name string
---@param parameters string
---@param body string
---@return string
function source.iteration(program, name, parameters, body)
  return source.fill(ITERATION, {
    name = name,
    parameters = parameters,
    j = program.index_count == 2 and "j" or "pl_j",
    result = program.definition.reduce and "#define result (*pl_result)" or "",
    body = body,
  })
end

return source
