-- Any value as text for the prompt. Tables read as Lua, and are abridged where big or deep.
local text = require "parlab.base.text"

local inspect = {}

local COLUMNS, DEEPEST, LONGEST_STRING = 80, 3, 200
-- Of a longer list, half as many items as this are shown from each end.
local MOST_ITEMS, MOST_NESTED_ITEMS, MOST_KEYS = 20, 8, 30

---@param value any
---@return boolean
local function prints_itself(value)
  local metatable = getmetatable(value)
  return type(value) == "userdata"
    or type(metatable) == "table"
      and metatable.__tostring ~= nil
      and metatable.__tostring ~= inspect.value
end

---@param value any
---@return string
local function scalar(value)
  if type(value) == "string" then
    local shown = text.printable((value:sub(1, LONGEST_STRING):gsub('["\\]', "\\%0")))
    return '"' .. shown .. (#value > LONGEST_STRING and '"...' or '"')
  elseif math.type(value) == "float" then
    return text.format("%.6g", value)
  end
  return tostring(value)
end

---Numbers first, then strings, then the rest.
---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  elseif type(a) == "number" or type(a) == "string" then
    return a < b
  end
  return tostring(a) < tostring(b)
end

---@param value table
---@param length integer
---@return any[] keys that are not positions in the list
local function other_keys(value, length)
  local keys = {}
  for key in next, value do
    if not (math.type(key) == "integer" and key >= 1 and key <= length) then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, precedes)
  return keys
end

---Items of one line share lines where `fills`; else each has its own, unless all fit on one.
---@param items string[]
---@param room integer
---@param fills boolean
---@return string
local function enclose(items, room, fills)
  local line = "{ " .. table.concat(items, ", ") .. " }"
  if not items[1] or text.width(line) <= room and not line:find("\n") then
    return items[1] and line or "{}"
  end
  local lines = {}
  for _, item in ipairs(items) do
    local longer = fills and lines[1] and lines[#lines] .. " " .. item .. ","
    if longer and text.width(longer) <= room - 2 and not longer:find("\n") then
      lines[#lines] = longer
    else
      lines[#lines + 1] = item .. ","
    end
  end
  return "{\n  " .. table.concat(lines, "\n"):gsub("\n", "\n  ") .. "\n}"
end

---@param value any
---@param depth integer
---@param room integer columns
---@param open table<table, boolean> the tables that it is inside
---@return string
local function describe(value, depth, room, open)
  if prints_itself(value) then
    return (tostring(value):gsub("\n.*", " ..."))
  elseif type(value) ~= "table" then
    return scalar(value)
  elseif open[value] or depth > DEEPEST then
    return next(value) == nil and "{}" or "{...}"
  end
  open[value] = true
  local items, length, fills = {}, rawlen(value), true
  local function add(label, item)
    items[#items + 1] = label .. describe(item, depth + 1, room - 3 - text.width(label), open)
    fills = fills and (type(item) ~= "table" or label ~= "")
  end
  local most = depth == 1 and MOST_ITEMS or MOST_NESTED_ITEMS
  local function add_rest(count)
    if count > 0 then
      table.insert(items, ("... %d more"):format(count))
    end
  end
  local left_out = math.max(0, length - most)
  for i = 1, length - left_out do
    add("", rawget(value, i > most // 2 and i + left_out or i))
    if i == most // 2 then
      add_rest(left_out)
    end
  end
  local keys = other_keys(value, length)
  for i = 1, math.min(#keys, MOST_KEYS) do
    local key = keys[i]
    local is_name = type(key) == "string" and #key <= LONGEST_STRING and key:find("^[%a_][%w_]*$")
    add((is_name and key or "[" .. scalar(key) .. "]") .. " = ", rawget(value, key))
  end
  add_rest(#keys - MOST_KEYS)
  open[value] = nil
  return enclose(items, room, fills)
end

---Only a table is changed from what `print` would show. Its floats have six digits, as in an array.
---@param value any
---@return string
function inspect.value(value)
  return type(value) == "table" and not prints_itself(value) and describe(value, 1, COLUMNS, {})
    or tostring(value)
end

---A list of tables as columns, of those fields that any of them has.
---@param records table[]
---@param fields string[]
---@return string
function inspect.records(records, fields)
  local left_out = math.max(0, #records - MOST_ITEMS)
  local cells = { {} }
  for _, field in ipairs(fields) do
    local column, is_used = { field }, false
    for i = 1, #records - left_out do
      local value = records[i > MOST_ITEMS // 2 and i + left_out or i][field]
      is_used = is_used or value ~= nil
      table.insert(column, value ~= nil and scalar(value) or "")
      if i == MOST_ITEMS // 2 and left_out > 0 then
        table.insert(column, "...")
      end
    end
    for i, cell in ipairs(is_used and column or {}) do
      cells[i] = cells[i] or {}
      table.insert(cells[i], cell)
    end
  end
  return text.columns(cells)
end

return inspect
