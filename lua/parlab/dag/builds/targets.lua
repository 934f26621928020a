-- A build as its tools see it: runs of make or ninja, each with the targets that lead to a command.

---What make or ninja brings up to date. With a cost it is a step, and so a task of the graph.
---@class parlab.BuildTarget
---@field name string
---@field after integer[] earlier targets of its run, in the order in which the tool looks at them
---@field cost? number|false seconds on a free machine, or false if they are not known
---@field tool_time? number the part of its cost in which its tool could start nothing else
---@field calls? integer the earlier run that is its recipe, or a part of it
---@field label? string ninja's rule
---@field rank? integer its place in ninja's manifest
---@field pool? string
---@field time? number wall seconds, as recorded
---@field cpu? number seconds
---@field cores? integer
---@field memory? number the peak bytes of its largest process
---@field task? integer its number in the graph

---@class parlab.BuildRun
---@field tool "make"|"ninja"|"script" a script is a recipe or a command that starts other runs
---@field version? string
---@field jobs? integer a limit of its own. Without it, a make shares that of the make above it
---@field limit? string the graph's pool that stands for `jobs`
---@field serial? boolean each of its steps follows the one before
---@field pools? table<string, integer> their depths
---@field targets parlab.BuildTarget[] the last is its goal

---How the tasks of a graph were built.
---@class parlab.Build
---@field name? string
---@field tool? string "make" or "ninja": that of the first of its outermost runs
---@field version? string
---@field time? number the wall seconds of a recorded build
---@field up_to_date? integer steps that did not need to run, and so are not in the graph
---@field notes? string[] about the recording
---@field doubt? string why its verdict is only an estimate
---@field steps? parlab.BuildTarget[] by task number
---@field runs parlab.BuildRun[] the last is the outermost. There is none if nothing was built
---@field size? { tasks: integer, edges: integer } of the graph that it describes

local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"

local targets = {}

---How to read one tool's rules. An item is whatever stands for a target in them.
---@class parlab.BuildRules
---@field prerequisites fun(item: any, parent: any, position: integer?): any[] asked once for each
---item. The list may grow while it is walked
---@field target fun(item: any): table a parlab.BuildTarget without `after`
---@field is_step fun(item: any): any whether it has a command
---@field on_cycle? fun(items: any[]) without it, the edge that closes a cycle is dropped

---@param stack { item: any }[]
---@param first any
---@return any[] items each of which waits for the one before
local function cycle_from(stack, first)
  local items = {}
  for depth = #stack, 1, -1 do
    table.insert(items, stack[depth].item)
    if stack[depth].item == first then
      break
    end
  end
  return items
end

local OPEN = true

---The targets beneath a goal that lead to a step, each after its prerequisites. It has a stack of
---its own, since chains can be long.
---@param goal any
---@param rules parlab.BuildRules
---@return parlab.BuildTarget[]
function targets.collect(goal, rules)
  local list, numbers = {}, { [goal] = OPEN } ---@type table[], table<any, integer|boolean>
  local stack = { { item = goal, items = rules.prerequisites(goal), position = 1, after = {} } }
  while stack[1] do
    local top = stack[#stack]
    local item = top.items[top.position]
    if item == nil then
      stack[#stack], numbers[top.item] = nil, false
      if top.after[1] or rules.is_step(top.item) then
        table.insert(list, rules.target(top.item))
        list[#list].after, numbers[top.item] = tables.distinct(top.after), #list
      end
    elseif numbers[item] == nil then
      numbers[item] = OPEN
      local items = rules.prerequisites(item, top.item, top.position)
      table.insert(stack, { item = item, items = items, position = 1, after = {} })
    else
      if math.type(numbers[item]) then
        table.insert(top.after, numbers[item])
      elseif numbers[item] == OPEN and rules.on_cycle then
        rules.on_cycle(cycle_from(stack, item))
      end
      top.position = top.position + 1
    end
  end
  return list
end

---Whether a tool's version, such as "4.4.1", is at least this one.
---@param run parlab.BuildRun|parlab.Build
---@param major integer
---@param minor integer
---@return boolean
function targets.is_from(run, major, minor)
  local first, second = (run.version or ""):match("^(%d+)%.(%d+)")
  first, second = tonumber(first) or math.huge, tonumber(second) or 0
  return first > major or first == major and second >= minor
end

targets.MOST_NESTED = 200

---@param depth integer of a run within runs
function targets.check_depth(depth)
  if depth > targets.MOST_NESTED then
    errors.fail("its runs nest more than %d deep, which is the limit", targets.MOST_NESTED)
  end
end

return targets
