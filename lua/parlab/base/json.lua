-- JSON. dkjson reads it, behind a guard; writing is our own, since dkjson keeps only 14 digits.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local json = {}

local DEEPEST = 64

---Refuses deep nesting, and turns the bare NaN and Infinity that some tools write into null.
---@param content string
---@return string
---@return string? non_finite a complaint about the first such word
local function guard(content)
  local pieces, copied, depth, at = {}, 1, 0, content:find('[][{}"NIi]')
  local non_finite
  while at do
    local byte = content:sub(at, at)
    if byte == '"' then
      repeat
        at = content:find('["\\]', at + (content:byte(at) == 92 and 2 or 1)) or #content + 1
      until content:byte(at) ~= 92
    elseif byte == "[" or byte == "{" then
      depth = depth + 1
      if depth > DEEPEST then
        errors.fail("it is nested more than %d deep, which is the limit", DEEPEST)
      end
    elseif byte == "]" or byte == "}" then
      depth = depth - 1
    else
      local word = content:match("^NaN", at)
        or content:match("^Infinity", at)
        or content:match("^inf", at)
      if word then
        non_finite = non_finite
          or ("line %d: a number must be finite, got %s"):format(
            1 + select(2, content:sub(1, at):gsub("\n", "")),
            word
          )
        pieces[#pieces + 1] = content:sub(copied, at - (content:byte(at - 1) == 45 and 2 or 1))
          .. "null"
        copied, at = at + #word, at + #word - 1
      end
    end
    at = content:find('[][{}"NIi]', at + 1)
  end
  return table.concat(pieces) .. content:sub(copied), non_finite
end

---The text as JSON, if it is that once a code fence and comment lines above it are blanked out.
---@param content string
---@return string?
function json.find(content)
  local at = content:find("%S")
  while at and (content:find("^```", at) or content:find("^//", at) or content:find("^#", at)) do
    at = content:find("%S", content:find("\n", at, true) or #content + 1)
  end
  if not at or not (content:find("^{", at) or content:find("^%[%s*[][{]", at)) then
    return nil
  end
  local fence = content:find("\n```", at, true)
  return content:sub(1, at - 1):gsub("[^\n]+", "") .. content:sub(at, fence)
end

---Every value in the text, which may hold several, as JSON Lines does. null is nil.
---@param content string
---@return any[] values
---@return integer[] lines where each starts
---@return string? non_finite a complaint, if NaN or Infinity was read as null
function json.decode(content)
  local found, dkjson = pcall(require, "dkjson")
  if not found then
    errors.fail("reading JSON needs the Lua library dkjson")
  end
  local non_finite
  content, non_finite = guard(content)
  local values, lines, line, counted, at = {}, {}, 1, 1, content:find("%S")
  while at do
    line, counted = line + select(2, content:sub(counted, at):gsub("\n", "")), at
    local parsed, value, after, problem = pcall(dkjson.decode, content, at, nil, nil, nil)
    if not parsed or problem or type(value) ~= "table" then
      errors.fail(
        "it is not valid JSON: %s",
        parsed and problem and text.printable(problem)
          or ("the value at line %d is no object or list"):format(line)
      )
    end
    values[#values + 1], lines[#lines + 1], at = value, line, content:find("%S", after)
  end
  return values, lines, non_finite
end

---@param value any
---@param what string
---@return table
function json.table(value, what)
  if type(value) ~= "table" then
    errors.fail(
      "%s must be a list or an object, got %s",
      what,
      value == nil and "nothing" or text.quote(value)
    )
  end
  return value
end

---@param value any
---@param what string
---@return any[] list which has no null in it
function json.list(value, what)
  local count = 0
  for _ in pairs(json.table(value, what)) do
    count = count + 1
  end
  for i = 1, count do
    if value[i] == nil then
      errors.fail("%s must be a list without null", what)
    end
  end
  return value
end

---@param object table
---@return string[]
function json.keys(object)
  local keys = {}
  for key in pairs(object) do
    keys[#keys + 1] = type(key) == "string" and key or nil
  end
  table.sort(keys)
  return keys
end

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }

---@param value any
---@return string
local function scalar(value)
  if type(value) == "string" then
    return '"'
      .. text.valid_utf8(value):gsub('[\0-\31\127"\\]', function(byte)
        return ESCAPES[byte] or ("\\u%04x"):format(byte:byte())
      end)
      .. '"'
  elseif type(value) == "number" then
    return math.abs(value) < math.huge and core.text.exact(value) or "null"
  end
  return tostring(value)
end

---@param value any
---@param rank table<string, integer>
---@param indent string
---@return string
local function encode(value, rank, indent)
  if type(value) ~= "table" then
    return scalar(value)
  end
  local items, inner, keys = {}, indent .. "  ", json.keys(value)
  table.sort(keys, function(a, b)
    local first, second = rank[a] or math.huge, rank[b] or math.huge
    return first < second or first == second and a < b
  end)
  for _, key in ipairs(keys) do
    items[#items + 1] = type(value[key]) ~= "function"
        and scalar(key) .. ": " .. encode(value[key], rank, inner)
      or nil
  end
  for i = 1, #keys == 0 and #value or 0 do
    items[i] = encode(value[i], rank, inner)
  end
  if #keys == 0 and type(value[1]) ~= "table" then
    return "[" .. table.concat(items, ", ") .. "]"
  end
  local open, close = table.unpack(#keys > 0 and { "{", "}" } or { "[", "]" })
  return open .. "\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent .. close
end

---Numbers read back exactly. An empty table is a list, and functions are left out.
---@param value any
---@param order? string[] keys that go first; the others follow by name
---@return string
function json.encode(value, order)
  local rank = {}
  for i, key in ipairs(order or {}) do
    rank[key] = rank[key] or i
  end
  return encode(value, rank, "") .. "\n"
end

return json
