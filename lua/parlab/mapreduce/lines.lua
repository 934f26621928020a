-- What a mapper writes and a reducer reads, in Hadoop Streaming's protocol: a line for each key of
-- each map task, whose first tab ends what the shuffle groups by.
--
--     PARTITION KEY <tab> TASK <tab> VALUES
--
-- Sorting by bytes puts the partitions in order, their keys in the order of `details.keys`, and the
-- tasks in the order of the input. The values are integers with spaces between them, or else "="
-- and a packed list, so the lines are for one build of parlab and are never stored.
local core = require "parlab.core"
local tables = require "parlab.base.tables"

local packing = core.packing

local lines = {}

-- "!" is less than each byte that stands for itself, and "~" is greater.
local ESCAPED, UNESCAPED = {}, {}
for byte = 0, 255 do
  local escape = ("%s%02X"):format(byte < 0x40 and "!" or "~", byte)
  ESCAPED[string.char(byte)], UNESCAPED[escape] = escape, string.char(byte)
end

---Printable ASCII that sorts as the bytes do, even if a tab or a space follows.
---@param bytes string
---@return string
function lines.sortable(bytes)
  return (bytes:gsub('[^"-}]', ESCAPED))
end

---@param escaped string
---@return string
local function unescape(escaped)
  return (escaped:gsub("[!~]..", UNESCAPED))
end

local SIGN, MIDDLE = math.mininteger, 0x8000

---The integer that a whole float stands for. The largest integers round up to 2^63, which wraps.
---@param float number
---@return integer
local function whole_part(float)
  return math.tointeger(float) or math.mininteger
end

---A number is the nearest float's bits, flipped to sort, and how far an integer lies from that.
---@param key parlab.Key
---@return string
local function write_key(key)
  if type(key) == "string" then
    return "$" .. lines.sortable(key)
  end
  local float = key + 0.0
  local bits = string.unpack("i8", string.pack("d", float))
  local rest = math.type(key) == "integer" and key - whole_part(float) or 0
  local kind = math.type(key) == "integer" and "i" or "n"
  return ("#%016X%04X%s"):format(bits < 0 and ~bits or bits ~ SIGN, MIDDLE + rest, kind)
end

---@param field string
---@return parlab.Key
local function read_key(field)
  if field:byte() == ("$"):byte() then
    return unescape(field:sub(2))
  end
  local bits = tonumber(field:sub(2, 17), 16)
  local float = string.unpack("d", string.pack("i8", bits < 0 and bits ~ SIGN or ~bits))
  if field:sub(-1) == "n" then
    return float
  end
  return whole_part(float) + tonumber(field:sub(18, 21), 16) - MIDDLE
end

---Packed bytes with nothing that ends a line.
---@param bytes string
---@return string
function lines.escape(bytes)
  return (bytes:gsub("[\n\r!~]", ESCAPED))
end
lines.unescape = unescape

---@param fn string
---@param values any[]
---@param known table<any, integer>
---@return string
local function write_values(fn, values, known)
  for i = 1, #values do
    if math.type(values[i]) ~= "integer" then
      return "=" .. lines.escape(packing.encode(fn, values, "the result", known))
    end
  end
  return table.concat(values, " ")
end

---@param fn string
---@param group { partition: integer, task: string, known: table<any, integer> }
---@param key parlab.Key
---@param values any[]
---@return string line with its end
function lines.write(fn, group, key, values)
  local start = ("%04d %s\t"):format(group.partition, write_key(key))
  return start .. group.task .. "\t" .. write_values(fn, values, group.known) .. "\n"
end

---Adds one line's values to a list.
---@param fn string
---@param field string
---@param objects table<integer, any>
---@param values any[]
local function read_values(fn, field, objects, values)
  if field:byte() == ("="):byte() then
    tables.append(values, packing.decode(fn, unescape(field:sub(2)), objects))
    return
  end
  local count = #values
  for digits in field:gmatch("[^ ]+") do
    count = count + 1
    values[count] = math.tointeger(tonumber(digits)) or error("a mapper's line is damaged", 0)
  end
end

---Reads sorted lines. Hadoop sorts only by the first field, so a key's tasks may be in any order.
---@class parlab.LineReader
---@field partition? integer that of the next key; nil at the end
---@field package fn string
---@field package file file*
---@field package objects table<integer, any>
---@field package group? string the first field of the next line
---@field package rest string its other two
local Reader = {}
Reader.__index = Reader

---@package
function Reader:advance()
  local line, problem = self.file:read("l")
  if not line then
    self.group, self.partition = nil, nil
    return problem and error(problem, 0)
  end
  local group, start = line:match("^([0-9][0-9][0-9][0-9] [#$][^\t]*)\t()[^\t]*\t")
  if not group then
    error(("this line is not from a mapper: %q"):format(line:sub(1, 60)), 0)
  end
  if group ~= self.group then
    self.partition = tonumber(group:sub(1, 4))
  end
  self.group, self.rest = group, line:sub(start)
end

---The next key, with its values in the order of the input.
---@return parlab.Key
---@return any[]
function Reader:next()
  local group, tasks, values = self.group --[[@as string]], {}, {}
  repeat
    table.insert(tasks, self.rest)
    self:advance()
  until self.group ~= group
  table.sort(tasks)
  for _, task in ipairs(tasks) do
    read_values(self.fn, task:sub(task:find("\t", 1, true) + 1), self.objects, values)
  end
  return read_key(group:sub(6)), values
end

---As `next`, where `<` compares bytes. It refuses lines that are not sorted.
---@return parlab.Key
---@return any[]
function Reader:next_in_order()
  local group = self.group
  local key, values = self:next()
  if self.group and self.group < group then
    error("the reducer's lines are not sorted by their bytes, as LC_ALL=C sort does it", 0)
  end
  return key, values
end

---@param fn string
---@param file file*
---@param objects table<integer, any> that the values refer to
---@return parlab.LineReader
function lines.reader(fn, file, objects)
  local self = setmetatable({ fn = fn, file = file, objects = objects }, Reader)
  self:advance()
  return self
end

return lines
