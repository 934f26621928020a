-- Result objects: plain tables that have a name and methods, and print well.
--
-- Users can change any field, so one rule holds for all of them. Methods and printing see an object
-- only through its kind's `check`: the fields that it covers are checked again, and an invalid one
-- raises an error that names it. Fields that state facts, such as a device's, are seen as they were
-- made, so changing them changes nothing.
local check = require("parlab.core").check

local object = {}

---@class parlab.KindOptions
---@field methods? table
---@field show fun(self: any): string gets the checked object
---@field check? fun(fn: string, name: string, value: any): any returns what the methods work on
---@field facts? boolean the fields state facts

---@class parlab.Kind
---@field metatable table
---@field new fun(fields: table): any
---@field is fun(value: any): boolean
---@field check fun(fn: string, name: string, value: any): any for an argument
---@field self fun(fn: string, value: any): any for the object that a method was called on

---Other objects that it refers to are shared, and not copied.
---@param fields table
---@return table
local function copy_plain(fields)
  local copy = {}
  for key, value in pairs(fields) do
    local is_plain = type(value) == "table" and not getmetatable(value)
    copy[key] = is_plain and copy_plain(value) or value
  end
  return copy
end

---@param name string as in lua/parlab/help/topics.lua
---@param options parlab.KindOptions
---@return parlab.Kind
function object.kind(name, options)
  local metatable = { __name = "parlab." .. name, __index = options.methods }
  local kind, as_made = { metatable = metatable }, setmetatable({}, { __mode = "k" })
  local noun = (name:find("^[aeiou]") and "an " or "a ") .. name:gsub("_", " ")

  function kind.new(fields)
    if options.facts then
      as_made[fields] = setmetatable(copy_plain(fields), metatable)
    end
    return setmetatable(fields, metatable)
  end

  function kind.is(value)
    return getmetatable(value) == metatable
  end

  function kind.check(fn, argument, value)
    if not kind.is(value) then
      check.expected(fn, argument, value, noun)
    end
    value = as_made[value] or value
    return options.check and options.check(fn, argument, value) or value
  end

  function kind.self(fn, value)
    if not kind.is(value) then
      check.fail(fn, ("call it on %s, with a colon"):format(noun))
    end
    return kind.check(fn, name, value)
  end

  function metatable.__tostring(self)
    return options.show(kind.self("tostring", self))
  end

  return kind
end

return object
