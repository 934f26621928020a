-- Result objects: plain tables that have a name and methods, and print well.
--
-- Users can change any field, so one rule holds for all of them. Methods and printing see an object
-- only through its kind's `check`: the fields that it covers are checked again, and an invalid one
-- raises an error that names it. Fields that state facts, such as a device's, are seen as they were
-- made, so changing them changes nothing.
local core = require "parlab.core"

local check = core.check

local object = {}

---@class parlab.KindOptions
---@field methods? any a table, or else a function for `__index`
---@field show fun(self: any): string gets the checked object
---@field check? fun(fn: string, name: string, value: any, given: any): any returns what the methods
---work on. With facts, `value` is the object as it was made, and `given` as it is now
---@field noun? string what errors call such an object, with its article
---@field facts? boolean the fields state facts
---@field only_made? boolean with facts: a copy of such an object is refused
---@field defer? fun(fields: table): boolean with it, `new` also takes functions that make fields;
---if it says so, each of those runs when its field is first read

---@class parlab.Kind
---@field metatable table
---@field new fun(fields: table, makers?: table<string, fun(self: any): any>): any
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

---@param metatable table
---@param methods table
---@return table<table, table<string, function>> makers_of the fields that each object still lacks
local function allow_makers(metatable, methods)
  local makers_of = setmetatable({}, { __mode = "k" })

  function metatable.__index(self, key)
    local makers = makers_of[self]
    if not (makers and makers[key]) then
      return methods[key]
    end
    self[key] = makers[key](self)
    makers[key] = nil
    return rawget(self, key)
  end

  -- It is also called before a worker gets a copy.
  function metatable.__parlab_complete(self)
    for key in pairs(makers_of[self] or {}) do
      self[key] = self[key]
    end
    makers_of[self] = nil
  end

  return makers_of
end

---@param name string as in lua/parlab/help/topics.lua
---@param options parlab.KindOptions
---@return parlab.Kind
function object.kind(name, options)
  local metatable = { __name = "parlab." .. name, __index = options.methods }
  local kind, as_made = { metatable = metatable }, setmetatable({}, { __mode = "k" })
  local makers_of = options.defer and allow_makers(metatable, options.methods --[[@as table]] or {})
  local noun = options.noun or (name:find("^[aeiou]") and "an " or "a ") .. name:gsub("_", " ")
  core.packing.name_class(metatable, name) -- so a copy in a worker is of the worker's own kind

  function kind.new(fields, makers)
    if options.facts then
      as_made[fields] = setmetatable(copy_plain(fields), metatable)
    end
    setmetatable(fields, metatable)
    if makers then
      makers_of[fields] = makers
      if not options.defer(fields) then
        metatable.__parlab_complete(fields)
      end
    end
    return fields
  end

  function kind.is(value)
    return getmetatable(value) == metatable
  end

  function kind.check(fn, argument, value)
    if not kind.is(value) then
      check.expected(fn, argument, value, noun)
    elseif options.only_made and not as_made[value] then
      check.fail(fn, argument .. " was not made by parlab")
    end
    local seen = as_made[value] or value
    return options.check and options.check(fn, argument, seen, value) or seen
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
