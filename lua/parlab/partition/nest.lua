-- pl.partition.nest: the dependences of a loop nest. The tests are in csrc/partition/dependence.c.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local object = require "parlab.base.object"
local read_body = require "parlab.partition.statements"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check
local FN, MOST_LOOPS = "pl.partition.nest", 6

---@class parlab.NestOptions
---@field loops string[] their variables, the outermost first; each counts upwards
---@field body string assignments such as "a[i][j] = a[i - 1][j] + b[j]"

---@class parlab.Dependence
---@field kind "flow"|"anti"|"output"
---@field source string the earlier access
---@field sink string the later one
---@field distance (integer|"*")[] for each loop; "*" is any
---@field loops string[] those that it keeps from running in parallel

---The dependences of a loop nest, and what they allow.
---@class parlab.Nest
---@field loops string[]
---@field parallel table<string, boolean> for each loop, with those around it running in order
---@field dependences parlab.Dependence[] those between iterations
---@field row_major string[] the best order of the loops for that storage, among those allowed
---@field column_major string[]

---@param self parlab.Nest
---@param loop string
---@return string[] cells
local function describe_loop(self, loop)
  for _, found in ipairs(self.dependences) do
    if tables.set(found.loops)[loop] then
      local reason = "%s dependence from %s to %s, at distance (%s)"
      local distance = table.concat(found.distance, ", ")
      return { loop, "serial", reason:format(found.kind, found.source, found.sink, distance) }
    end
  end
  return { loop, "parallel" }
end

local kind = object.kind("nest", {
  show = function(self)
    local cells = {}
    for i, loop in ipairs(self.loops) do
      cells[i] = describe_loop(self, loop)
    end
    return ("%s\nBest order: %s for row-major storage; %s for column-major."):format(
      text.columns(cells, { true, true, true }),
      table.concat(self.row_major, ", "),
      table.concat(self.column_major, ", ")
    )
  end,
})

---@param given any
---@return string[] loops
---@return table<string, integer> loop_of
local function check_loops(given)
  local loops, loop_of = check_list(FN, "loops", given, check.string), {}
  if #loops == 0 or #loops > MOST_LOOPS then
    check.fail(FN, ("there must be from 1 to %d loops"):format(MOST_LOOPS))
  end
  for i, name in ipairs(loops) do
    if loop_of[name] or not name:find("^[%a_][%w_]*$") then
      local expected = "the name of a variable that no other loop has"
      check.expected(FN, ("loops[%d]"):format(i), name, expected)
    end
    loop_of[name] = i
  end
  return loops, loop_of
end

---@param options parlab.NestOptions
---@return parlab.Nest
return function(options)
  options = check.options(FN, options, { "loops", "body" })
  local loops, loop_of = check_loops(options.loops)
  local accesses = read_body(FN, check.string(FN, "body", options.body), loop_of)
  local nest = { loops = loops, parallel = {}, dependences = {}, row_major = {}, column_major = {} }
  local by_rows = core.dependence.best_order(accesses, #loops, true)
  local by_columns = core.dependence.best_order(accesses, #loops, false)
  for i, loop in ipairs(loops) do
    nest.parallel[loop] = true
    nest.row_major[i] = loops[by_rows[i]]
    nest.column_major[i] = loops[by_columns[i]]
  end
  for _, found in ipairs(core.dependence.find(accesses, #loops)) do
    local carriers = {}
    for i, loop in ipairs(loops) do
      if found.carried[i] then
        table.insert(carriers, loop)
        nest.parallel[loop] = false
      end
    end
    if carriers[1] then
      table.insert(nest.dependences, {
        kind = found.kind,
        source = accesses[found.source].text,
        sink = accesses[found.sink].text,
        distance = found.distance,
        loops = carriers,
      })
    end
  end
  return kind.new(nest)
end
