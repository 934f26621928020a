-- pl.partition.bernstein: two pieces of code are independent if neither writes what the other uses.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check
local FN, MOST_NAMES = "pl.partition.bernstein", 5000

---@class parlab.Footprint
---@field reads? string[]
---@field writes? string[]

---Whether two pieces of code may run at once.
---Each list holds the variables that cause that kind of dependence.
---@class parlab.Independence
---@field independent boolean
---@field flow string[] the first writes them, and the second reads them
---@field anti string[] the first reads them, and the second writes them
---@field output string[] both write them

local KINDS = { "flow", "anti", "output" }

local independence = object.kind("independence", {
  show = function(self)
    if self.independent then
      return "independent"
    end
    local parts = {}
    for _, kind in ipairs(KINDS) do
      if self[kind][1] then
        table.insert(parts, ("%s on %s"):format(kind, text.list(self[kind])))
      end
    end
    return text.printable("dependent: " .. table.concat(parts, "; "))
  end,
})

---@param accesses parlab.Access[]
---@param ids table<string, integer>
---@param label string
---@param footprint parlab.Footprint
local function add_accesses(accesses, ids, label, footprint)
  check.options(FN, fields.table(FN, label, footprint), { "reads", "writes" })
  for _, use in ipairs { "reads", "writes" } do
    local names = check_list(FN, label .. "." .. use, footprint[use] or {}, check.string)
    if #names > MOST_NAMES then
      check.fail(FN, ("%s.%s may have at most %d names"):format(label, use, MOST_NAMES))
    end
    local writes = use == "writes"
    for _, name in ipairs(tables.distinct(names)) do
      ids[name] = ids[name] or #accesses + 1
      table.insert(accesses, { variable = ids[name], writes = writes, name = name, text = name })
    end
  end
end

---@param first parlab.Footprint
---@param second parlab.Footprint
---@return parlab.Independence
return function(first, second)
  local accesses, ids = {}, {}
  add_accesses(accesses, ids, "first", first)
  local boundary = #accesses
  add_accesses(accesses, ids, "second", second)
  local result = { flow = {}, anti = {}, output = {} }
  for _, found in ipairs(core.dependence.find(accesses, 0)) do
    if found.source <= boundary and found.sink > boundary then
      table.insert(result[found.kind], accesses[found.source].name)
    end
  end
  result.independent = #result.flow + #result.anti + #result.output == 0
  return independence.new(result)
end
