-- JSON. dkjson reads it; writing is our own, since dkjson keeps only 14 digits.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local json = {}

local DEEPEST = 64

---@class parlab.Json
---@field values table[] several, as in JSON Lines; null is nil
---@field lines integer[] where each starts
---@field content string as it was decoded
---@field non_finite? string a complaint, if NaN or Infinity was read as null

local NON_FINITE = { NaN = true, Infinity = true, inf = true }

---Turns the bare NaN and Infinity that some tools write into null, and leaves strings alone.
---@param content string
---@return string
---@return string? complaint about the first such word
local function without_non_finite(content)
  local has_any = false
  for word in pairs(NON_FINITE) do
    local at = content:find(word, 1, true)
    has_any = has_any or at ~= nil and content:find(word .. "%f[%W]", at) ~= nil
  end
  if not has_any then
    return content
  end
  local complaint
  -- Once no quote is escaped, the text is strings and what lies between them.
  content = content:gsub("\\.", { ['\\"'] = "\\u0022" })
  local cleaned = content:gsub('()([^"]*)("?[^"]*"?)', function(start, between, quoted)
    if not between:find("[NIi]") then
      return nil
    end
    return between:gsub("()%-?(%a+)", function(offset, word)
      if NON_FINITE[word] and not complaint then
        local line = text.line_at(content, start + offset - 1)
        complaint = ("line %d: a number must be finite, got %s"):format(line, word)
      end
      return NON_FINITE[word] and "null"
    end) .. quoted
  end)
  return cleaned, complaint
end

---@param value table
---@param levels integer
---@return boolean
local function nests_within(value, levels)
  for _, item in next, value do
    if type(item) == "table" and (levels == 1 or not nests_within(item, levels - 1)) then
      return false
    end
  end
  return true
end

---@param content string
---@param at integer
---@return any value
---@return integer after
---@return string? problem
local function decode_at(content, at)
  local found, dkjson = pcall(require, "dkjson")
  if not found then
    errors.fail("reading JSON needs the Lua library dkjson")
  end
  local ended, value, after, problem = errors.catch(dkjson.decode, content, at, nil, nil, nil)
  if not ended and value.kind ~= "foreign" then
    errors.raise(value)
  end
  -- dkjson itself raises only when it runs out of stack.
  if not ended or type(value) == "table" and not nests_within(value, DEEPEST) then
    errors.fail("it is nested more than %d deep, which is the limit", DEEPEST)
  end
  return value, after, problem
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

---@param content string
---@return parlab.Json
function json.decode(content)
  local non_finite
  content, non_finite = without_non_finite(content)
  local values, lines = {}, {}
  local line, counted, at = 1, 1, content:find("%S")
  while at do
    line = line + select(2, content:sub(counted, at):gsub("\n", ""))
    local value, after, problem = decode_at(content, at)
    if problem then
      errors.fail("it is not valid JSON: %s", text.printable(problem))
    elseif type(value) ~= "table" then
      errors.fail("it is not valid JSON: the value at line %d is no object or list", line)
    end
    table.insert(values, value)
    table.insert(lines, line)
    counted, at = at, content:find("%S", after)
  end
  return { values = values, lines = lines, content = content, non_finite = non_finite }
end

---A value's key or index, and the place of what holds it; nil is the whole document.
---@alias parlab.JsonPlace { [1]: string|integer, [2]: parlab.JsonPlace? }

---Where a value starts, which dkjson tells by decoding those before it.
---@param content string
---@param place? parlab.JsonPlace
---@return integer position if the value is absent, of the nearest that would hold it
---@return boolean is_present
local function position_of(content, place)
  if not place then
    return assert(content:find("%S")), true
  end
  local holder, is_present = position_of(content, place[2])
  local after, index = is_present and content:match("^[[{]()", holder), 1
  while after do
    local at = content:match("^[%s,]*()", after)
    local key, key_end, problem = decode_at(content, at)
    local value_at = content:match("^%s*:%s*()", key_end)
    if problem then -- the closing bracket
      break
    elseif place[1] == (value_at and key or index) then
      return value_at or at, true
    end
    after = value_at and select(2, decode_at(content, value_at)) or key_end
    index = index + 1
  end
  return holder, false
end

---The line of a place in the first value, for a refusal.
---@param decoded parlab.Json
---@param place? parlab.JsonPlace
---@return integer
function json.line_of(decoded, place)
  return text.line_at(decoded.content, (position_of(decoded.content, place)))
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
    if type(key) == "string" then
      table.insert(keys, key)
    end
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
    if type(value[key]) ~= "function" then
      items[#items + 1] = scalar(key) .. ": " .. encode(value[key], rank, inner)
    end
  end
  if keys[1] then
    return "{\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent .. "}"
  end
  for i = 1, #value do
    items[i] = encode(value[i], rank, inner)
  end
  if type(value[1]) ~= "table" then
    return "[" .. table.concat(items, ", ") .. "]"
  end
  return "[\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent .. "]"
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
