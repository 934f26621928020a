-- Lua functions for another process, with all that a worker would see of this one: what they
-- capture, the present state of their modules, and the globals and library fields that they read.
-- A worker fetches the last two when it needs them. Another process cannot, so it gets those whose
-- names occur in the functions, and reading any other global that exists here is an error there.
local core = require "parlab.core"
local tables = require "parlab.base.tables"

local packing = core.packing

---Where the receiver finds its own for something that a module holds and that cannot be copied.
---@alias parlab.ExportPlace { module: string, key: string? }

---An export as plain data.
---@class parlab.Export
---@field bytes string of the value, and of the fields that go with it
---@field numbers integer[] of the objects that keep their identity
---@field places table<integer, parlab.ExportPlace> by the object's number
---@field refusals table<integer, string> likewise, for those that have no place
---@field environments table<integer, integer> likewise, each `_ENV` by its owner of fields
---@field withheld table<string, string> globals, each with the reason

local export = {}

local MODULES, STRINGS, PATTERNS = "the modules", "the strings' metatable", "LPeg's metatable"
local LIBRARIES = { "_G", "coroutine", "io", "math", "os", "string", "table", "utf8", "parlab" }

---Each process has its own of these.
---@param name string one of those above, or a module's
---@return table
local function own_table(name)
  if name == MODULES then
    return package.loaded
  elseif name == STRINGS then
    return getmetatable("")
  elseif name == PATTERNS then
    return getmetatable(require("lpeg").P(0))
  end
  return (require(name))
end

---In bytecode a string constant has the tag 4 or 20, and then its length.
---@param f function
---@return fun(): string?
local function names_in(f)
  return string.dump(f, true):gmatch("[\4\20].([A-Za-z_][A-Za-z0-9_./-]*)")
end

---@param owner table
---@param name string
---@return any
local function field_of(owner, name)
  return owner[name]
end

---What has been found so far.
---@class parlab.ExportSearch
---@field fn string
---@field seen table<any, integer>
---@field names string[] in the functions
---@field is_named table<string, true> the same
---@field owners table<string|integer, table> an `_ENV` has a number
---@field fields table<string|integer, table> that go along, by owner
---@field withheld table<string, string>

---Looks through what a value leads to, and raises if it cannot be copied.
---@param search parlab.ExportSearch
---@param value any
---@param what string
---@return any[] objects that were not seen before
local function visit(search, value, what)
  local _, objects, lacking = packing.export(search.fn, value, what, search.seen)
  local found = {}
  for number, object in pairs(objects) do
    if lacking[number] == true and not search.seen[object] then
      table.insert(search.owners, object)
    elseif not lacking[number] then
      table.insert(found, object)
    end
    search.seen[object] = number
  end
  for _, object in ipairs(found) do
    for name in type(object) == "function" and names_in(object) or function() end do
      if not search.is_named[name] then
        search.is_named[name] = true
        table.insert(search.names, name)
      end
    end
  end
  return found
end

---A name may occur for another reason, so what cannot be copied is refused only if it is read.
---@param search parlab.ExportSearch
---@param owner string|integer
---@param name string
local function add_field(search, owner, name)
  local exists, value = pcall(field_of, search.owners[owner], name)
  local is_environment = type(owner) == "number"
  if not exists and owner == "_G" then -- it is strict
    search.withheld[name] = ("the global '%s' is not declared"):format(name)
  end
  if not exists or value == nil or is_environment and rawequal(value, rawget(_G, name)) then
    return
  end
  local copied, problem = pcall(visit, search, value, ("the global '%s'"):format(name))
  if copied then
    search.fields[owner] = search.fields[owner] or {}
    search.fields[owner][name] = value
  elseif not tostring(problem):find("cannot copy", 1, true) then
    error(problem, 0)
  elseif owner == "_G" or is_environment then
    search.withheld[name] = tostring(problem):match("cannot copy.*")
  end
end

---Each field may bring more names, and more environments.
---@param search parlab.ExportSearch
local function add_fields(search)
  for name in pairs(search.owners[STRINGS]) do
    add_field(search, STRINGS, name)
  end
  local done = { [STRINGS] = math.huge }
  repeat
    local pending
    for owner in pairs(search.owners) do
      pending = (done[owner] or 0) < #search.names and owner or pending
    end
    while pending and (done[pending] or 0) < #search.names do
      done[pending] = (done[pending] or 0) + 1
      add_field(search, pending, search.names[done[pending]])
    end
  until not pending
  search.fields[MODULES] = search.fields[MODULES] or {}
  for name, module in pairs(package.loaded) do
    if search.seen[module] then
      search.fields[MODULES][name] = module
    end
  end
  for name in pairs(_G) do
    if not (search.is_named[name] or search.withheld[name]) then
      local reason = "the global '%s' did not go with the job, since no function names it"
      search.withheld[name] = reason:format(name)
    end
  end
end

---Those of C libraries, such as a JSON reader's null. A Lua module's might differ if it were
---loaded again.
---@return table<any, parlab.ExportPlace>
local function find_places()
  local places, libraries = {}, {}
  for name, module in pairs(package.loaded) do
    if type(name) == "string" and package.searchpath(name, package.cpath) then
      libraries[name] = type(module) == "table" and module or nil
    end
  end
  if package.loaded.lpeg then
    libraries[PATTERNS] = own_table(PATTERNS)
    places[libraries[PATTERNS]] = { module = PATTERNS }
  end
  for name, library in pairs(libraries) do
    for key, value in pairs(library) do
      if type(key) == "string" and (type(value) == "userdata" or type(value) == "function") then
        places[value] = { module = name, key = key }
      end
    end
  end
  return places
end

---The code and the modules in some data, which only an export can bring along.
---@param search parlab.ExportSearch
---@param data any
---@return any[]
local function code_in(search, data)
  local modules, code = {}, {}
  for _, module in pairs(package.loaded) do
    modules[module] = true
  end
  for _, object in ipairs(visit(search, data, "the input")) do
    if type(object) == "function" or modules[object] then
      table.insert(code, object)
    end
  end
  return code
end

---It raises if the value captures what cannot be copied.
---@param fn string
---@param value any
---@param data? any what will follow by `packing.export`, with this one's objects known
---@return parlab.Export
---@return table<integer, any> objects by their numbers
function export.new(fn, value, data)
  local search = { fn = fn, seen = {}, names = {}, is_named = {}, fields = {}, withheld = {} }
  search.owners = { [MODULES] = own_table(MODULES), [STRINGS] = own_table(STRINGS) }
  for _, name in ipairs(LIBRARIES) do
    search.owners[name] = package.loaded[name]
  end
  visit(search, value, "the job")
  local whole = { value = value, code = code_in(search, data), fields = search.fields }
  add_fields(search)

  local bytes, objects, lacking = packing.export(fn, whole, "the job")
  local self = { bytes = bytes, numbers = {}, places = {}, refusals = {}, environments = {} }
  local places = next(lacking) and find_places() or {}
  for number, object in pairs(objects) do
    if lacking[number] == true then
      for owner, environment in ipairs(search.owners) do
        self.environments[number] = rawequal(environment, object) and owner
          or self.environments[number]
      end
    elseif places[object] and lacking[number] then
      self.places[number] = places[object]
    elseif lacking[number] then
      self.refusals[number] = lacking[number]
    end
    if lacking[number] ~= true then
      table.insert(self.numbers, number)
    end
  end
  self.withheld = search.withheld
  return self, objects
end

local EVENTS = { "index", "newindex", "call", "len", "pairs", "tostring", "concat", "eq" }

---@param message string
---@return table
local function stand_in(message)
  local metatable = {}
  for _, event in ipairs(EVENTS) do
    metatable["__" .. event] = function()
      error(message, 2)
    end
  end
  return setmetatable({}, metatable)
end

---Makes this process like the one that exported, so it must have no other work.
---@param fn string
---@param self parlab.Export
---@return any value
---@return table<integer, any> objects by their numbers
function export.open(fn, self)
  local made, owners = {}, {}
  for number, place in pairs(self.places) do
    local module = own_table(place.module)
    made[number] = place.key == nil and module or module[place.key]
  end
  for number, message in pairs(self.refusals) do
    made[number] = stand_in(message)
  end
  for number, owner in pairs(self.environments) do
    owners[owner] = setmetatable({}, { __index = _G })
    made[number] = owners[owner]
  end
  local whole = packing.decode(fn, self.bytes, nil, made)
  for owner, fields in pairs(whole.fields) do
    tables.update(owners[owner] or own_table(owner), fields)
  end
  setmetatable(_G, {
    __index = function(_, name)
      return self.withheld[name] and error(self.withheld[name], 2)
    end,
  })
  return whole.value, tables.pick(made, self.numbers)
end

---The `known` of `packing.encode`.
---@param objects table<integer, any>
---@return table<any, integer>
function export.numbers_of(objects)
  local numbers = {}
  for number, object in pairs(objects) do
    numbers[object] = number
  end
  return numbers
end

return export
