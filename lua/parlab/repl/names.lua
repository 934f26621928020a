-- What the names in typed code stand for. It calls nothing that the code names.
local core = require "parlab.core"
local find = require "parlab.help.find"
local live = require "parlab.help.live"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local names = {}

---@param value any
---@return table<string, any> its methods and fields
function names.members(value)
  local found = live.methods(live.metatable(value))
  for key, field in next, type(value) == "table" and value or {} do
    if type(key) == "string" and key:find("^[%a_][%w_]*$") then
      found[key] = field
    end
  end
  return found
end

---@param variables table<string, any>
---@param path string such as "pl.laws" or "study:rows"
---@return any
function names.value(variables, path)
  local value = variables
  for name in path:gmatch("[^.:]+") do
    value = names.members(value)[name]
  end
  return value
end

---@param variables table<string, any>
---@param path string
---@return string? missing the first name in it that stands for nothing
---@return string[]? paths that may have been meant
local function corrections(variables, path)
  local scope = variables
  for start, name in path:gmatch("()([^.:]+)") do
    local members = names.members(scope)
    if members[name] == nil then
      local nearest = core.check.nearest(name, tables.keys(members))
      -- The name may be right, and in another module.
      local elsewhere = path:find("^pl%.") and tables.pluck(find.name(name), "name") or {}
      elsewhere = tables.filter(elsewhere, function(other)
        return other:find("^pl%.")
      end)
      return name, elsewhere[1] and elsewhere or { nearest and path:sub(1, start - 1) .. nearest }
    end
    scope = members[name]
  end
end

---A hint for code that gave nil or failed. A missing name is only suspected if it is all the code,
---if Lua's message blames it, or if it is looked for in parlab.
---@param variables table<string, any>
---@param code string
---@param message string
---@return string?
function names.hint(variables, code, message)
  local unquoted = code:gsub('%b""', '""'):gsub("%b''", '""'):gsub("%.%.", " ")
  for path in unquoted:gmatch("%f[%w_.:][%a_][%w_.:]*") do
    local missing, meant = corrections(variables, path)
    if missing and meant and meant[1] then
      local is_blamed = message:find(("'%s')"):format(missing), 1, true)
      if is_blamed or path == code:match("^%s*(.-)%s*$") or path:find("^pl%.") then
        return ("there is no %s (did you mean %s?)"):format(missing, text.list(meant, "or"))
      end
    end
  end
end

return names
