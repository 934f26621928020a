-- What the headings of a table say about its columns.
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local columns = {}

-- The headings of each role, best first, in lower case and without blanks.
local HEADINGS = {
  from = "from source src parent predecessor pred prerequisite upstream producer tail before u",
  to = "to target dst dest destination child successor succ downstream consumer head after v",
  communication = "communication communicationcost comm commcost cost weight latency delay time",
  bytes = "bytes size",
  id = "id taskid jobid nodeid activityid",
  outline = "wbs wbscode wbsnumber wbsno outline outlinenumber",
  level = "outlinelevel",
  number = "no nr num number code",
  task = "task job activity act step node",
  name = "name taskname jobname activityname label",
  -- Beside a duration, a cost is money.
  cost = [[duration dur time runtime executiontime elapsed mostlikely mostlikelytime cost weight
    work size effort len length]],
  after = [[after depends dependson dependencies dependency deps predecessors predecessor preds pred
    parents parent prerequisites prerequisite requires needs blockedby dep pre prec prereq
    prereqs prev preceding precededby precedence follows waitsfor startafter startsafter
    dependenton]],
  before = "successors successor succs succ children child before blocks",
  target = "target", -- as in a makefile
}

-- What a task needs. Alone, these make no row a heading.
local NEEDS = {
  cores = "cores ncores numcores corecount cpus ncpus numcpus threads nthreads processors procs",
  memory = "memory mem ram peakmemory maxmemory memorybytes maxrss",
  pool = "pool",
  pool_depth = "pooldepth poolsize",
}

-- Words that a heading may add to one of those.
local FILLER = text.set [[task tasks activity activities node job id ids name in estimated expected
  normal immediate]]
local PROCESSOR = text.set "p proc processor cpu cost"

---The column of each role that the table has.
---@class parlab.GraphColumns
---@field from? integer with the next three, of an edge list
---@field to? integer
---@field communication? integer
---@field bytes? integer
---@field task? integer with the rest, of a task table
---@field label? integer
---@field outline? integer numbers such as 2.1
---@field level? integer the depth in the outline
---@field cost? integer
---@field after? integer
---@field before? integer
---@field cores? integer
---@field memory? integer
---@field pool? integer
---@field pool_depth? integer
---@field processors? integer[] columns such as P1 and P2, in place of `cost`

---@param heading string
---@return string whole its words without a unit or what is in brackets
---@return string core the same without filler
local function keys_of(heading)
  local whole, core = {}, {}
  local spaced = heading:sub(1, 200):gsub("[(%[].*", ""):gsub("(%l)(%u)", "%1 %2"):lower()
  for word in spaced:gmatch("[%w\x80-\xFF]+") do
    if not quantity.UNITS[word] then
      table.insert(whole, word)
      table.insert(core, FILLER[word] and "" or word)
    end
  end
  -- A unit alone, such as "seconds", is a time. A single letter is more likely a task's name.
  local unit = not whole[1] and #heading > 1 and headings.read(heading).unit
  return unit and "time" or table.concat(whole), table.concat(core)
end

---@param heading string
---@return string unit such as "gb" in "Memory (GB)" or "mem_gb"; empty without one
---@return string rest
function columns.unit_of_size(heading)
  local rest, unit = heading:sub(1, 200):lower():match("^(.*)%f[%a]([kmgtp]i?b?)%A*$")
  return unit or "", rest or heading
end

---@param names string[]
---@param roles table<string, string> the headings of each
---@return table<string, integer> found the best column for each role
---@return integer[] processors
local function match(names, roles)
  local by_key, processors, found = {}, {}, {}
  for column, name in ipairs(names) do
    local whole, core = keys_of(name)
    by_key[whole] = by_key[whole] or column
    by_key[core] = by_key[core] or column
    if PROCESSOR[whole:match("^(%a+)%d+$")] then
      table.insert(processors, column)
    end
  end
  for role, keys in pairs(roles) do
    for key in keys:gmatch("%S+") do
      found[role] = found[role] or by_key[key]
    end
  end
  return found, processors
end

---@param roles parlab.GraphColumns
---@param names string[]
local function add_needs(roles, names)
  local without_units = {}
  for column, name in ipairs(names) do
    without_units[column] = column == roles.cost and "" or select(2, columns.unit_of_size(name))
  end
  tables.update(roles, (match(without_units, NEEDS)))
end

---@param names string[]
---@param cost? integer the column that the option cost names
---@return parlab.GraphColumns? columns nil if these head no edge list and no task table
---@return boolean is_familiar whether any of them is a known heading
function columns.read(names, cost)
  local found, processors = match(names, HEADINGS)
  -- Beside names and lists, a column of numbers holds the ids.
  local number = (found.task or found.name) and found.after and found.number
  found.id = found.id or found.outline or number
  local task = found.id or found.task or found.name or found.after and found.target
  -- A task table may list predecessors and successors, and an edge list may number its rows.
  local lists_both = found.task or (found.id or found.name) and found.after and found.cost
  if found.from and found.to and not lists_both then
    local communication = cost or found.communication
    local bytes = not communication and found.bytes or nil
    return { from = found.from, to = found.to, communication = communication, bytes = bytes }, true
  end
  local label = task == found.id and found.task or found.name
  local roles = {
    task = task,
    label = label ~= task and label or nil,
    cost = cost or found.cost,
    outline = found.outline,
    level = found.level,
    after = found.after,
    before = found.before,
  }
  if not roles.cost and #processors > 1 then
    roles.processors = processors
  end
  if task and (roles.cost or roles.after or roles.before or roles.processors) then
    add_needs(roles, names)
    return roles, true
  end
  return nil, next(found) ~= nil
end

return columns
