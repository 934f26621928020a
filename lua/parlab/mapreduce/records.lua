-- The output of a job that stays in files: a line of UTF-8 with a key, a tab and a value. A string
-- stands as it is, unless it could be taken for something else. All else is written as in Lua.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"

local records = {}

local MOST_DEPTH = 100
local WORDS = { ["true"] = true, ["false"] = false, inf = 1 / 0, ["-inf"] = -1 / 0, nan = 0 / 0 }
local ESCAPES = { ["\t"] = "\\t", ["\n"] = "\\n", ["\r"] = "\\r", ['"'] = '\\"', ["\\"] = "\\\\" }
local UNESCAPED = { t = "\t", n = "\n", r = "\r", ['"'] = '"', ["\\"] = "\\" }

---@param word string
---@return number|boolean|nil
local function read_word(word)
  if word:find("^%-?[0-9][0-9.e+-]*$") then
    return core.text.in_c_locale(tonumber, word)
  end
  return WORDS[word]
end

---@param value number
---@return string
local function write_number(value)
  if math.type(value) == "integer" then
    return ("%d"):format(value)
  elseif value ~= value then
    return "nan"
  elseif math.abs(value) == math.huge then
    return value > 0 and "inf" or "-inf"
  end
  local digits = core.text.exact(value)
  return digits:find("[.e]") and digits or digits .. ".0"
end

---@param value string
---@return string
local function quote(value)
  local special = utf8.len(value) and '[\0-\31\127"\\]' or '[\0-\31\127-\255"\\]'
  local escaped = value:gsub(special, function(byte)
    return ESCAPES[byte] or ("\\x%02X"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param value any
---@param depth integer
---@return string
local function write_literal(value, depth)
  if type(value) == "string" then
    return quote(value)
  elseif type(value) == "number" then
    return write_number(value)
  elseif type(value) == "boolean" then
    return tostring(value)
  elseif type(value) ~= "table" or getmetatable(value) ~= nil then
    local what = type(value) == "table" and "table with a metatable" or type(value)
    error(("a file takes only strings, numbers, booleans and tables, not a %s"):format(what), 0)
  elseif depth == MOST_DEPTH then
    error(("a file takes no table that holds itself, or that is over %d deep"):format(depth), 0)
  end
  local items, named = {}, {}
  for i, item in ipairs(value) do
    items[i] = write_literal(item, depth + 1)
  end
  for key, item in pairs(value) do
    if math.type(key) ~= "integer" or key < 1 or key > #items then
      local name = "[" .. write_literal(key, depth + 1) .. "]="
      table.insert(named, name .. write_literal(item, depth + 1))
    end
  end
  table.sort(named)
  return "{" .. table.concat(tables.append(items, named), ",") .. "}"
end

---A line that began with a byte-order mark would lose it when it is read as input.
---@param value any
---@return string
local function write_field(value)
  local is_plain = type(value) == "string"
    and value:find('^[^"{]')
    and not value:find("[\0-\31\127]")
    and not value:find("^\xEF\xBB\xBF")
    and utf8.len(value)
    and read_word(value) == nil
  return is_plain and value or write_literal(value, 0)
end

---It raises if the value is no plain data.
---@param key parlab.Key
---@param value any
---@return string line with its end
function records.write(key, value)
  return write_field(key) .. "\t" .. write_field(value) .. "\n"
end

---@param field string
---@param at integer
---@param pattern string that ends in a position
---@return integer
local function skip(field, at, pattern)
  return field:match(pattern, at) or errors.fail("it is damaged")
end

---@param field string
---@param at integer after the opening quote
---@return string
---@return integer next
local function read_string(field, at)
  local parts = {}
  while true do
    local stop = skip(field, at, '()["\\]')
    table.insert(parts, field:sub(at, stop - 1))
    if field:sub(stop, stop) == '"' then
      return table.concat(parts), stop + 1
    end
    local byte = UNESCAPED[field:sub(stop + 1, stop + 1)]
    at = byte and stop + 2 or skip(field, stop, "^\\x%x%x()")
    table.insert(parts, byte or string.char(tonumber(field:sub(at - 2, at - 1), 16)))
  end
end

---@param field string
---@param at integer
---@param depth integer
---@return any value
---@return integer next
local function read_literal(field, at, depth)
  local first = field:sub(at, at)
  if first == '"' then
    return read_string(field, at + 1)
  elseif first ~= "{" or depth == MOST_DEPTH then
    local stop = skip(field, at, "^[^],}]*()")
    local value = read_word(field:sub(at, stop - 1))
    return value == nil and errors.fail("it is damaged") or value, stop
  end
  local value, count = {}, 0
  at = at + 1
  while field:sub(at, at) ~= "}" do
    local key
    if field:sub(at, at) == "[" then
      key, at = read_literal(field, at + 1, depth + 1)
      at = key == key and skip(field, at, "^]=()") or errors.fail("it is damaged")
    else
      count = count + 1
      key = count
    end
    value[key], at = read_literal(field, at, depth + 1)
    at = field:match("^()}", at) or skip(field, at, "^,()")
  end
  return value, at + 1
end

---@param field string
---@return any
local function read_field(field)
  if not field:find('^["{]') then
    local value = read_word(field)
    return value == nil and field or value
  end
  local value, at = read_literal(field, 1, 0)
  skip(field, at, "^()$")
  return value
end

---It fails as `errors.fail` does if the line is damaged.
---@param line string without its end
---@return parlab.Key
---@return any
function records.read(line)
  local key, value = line:match("^([^\t]+)\t([^\t\r]+)\r?$")
  if not key then
    errors.fail("it is not a key, a tab and a value")
  end
  return read_field(key), read_field(value)
end

return records
