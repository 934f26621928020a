-- A recorded run of GNU Make: which target each command was for, and what each waited for.
local make_rules = require "parlab.builds.make_rules"
local read_arguments = require "parlab.builds.arguments"
local tables = require "parlab.base.tables"
local targets = require "parlab.dag.builds.targets"

local WAIT = make_rules.WAIT

---@class parlab.MakeItem: parlab.MakeRule
---@field step? table its target, if its recipe ran
---@field made_with? parlab.MakeItem the target whose recipe made it too
---@field gates? table<integer, table> by position, what must be done before a prerequisite starts

---@param rules table<string, parlab.MakeItem>
---@param name string
---@return parlab.MakeItem
local function item_named(rules, name)
  rules[name] = rules[name] or { name = name, prerequisites = {}, siblings = {}, recipe = "" }
  return rules[name]
end

---The rules of a target with double colons are told apart by their first prerequisites.
---@param command parlab.RecordedCommand
---@param rules table<string, parlab.MakeItem>
---@return parlab.MakeItem
local function item_of(command, rules)
  local last = item_named(rules, command.subject)
  local item = last ---@type parlab.MakeRule?
  while item and item.source ~= command.source do
    item = item.earlier
  end
  return item --[[@as parlab.MakeItem?]] or last
end

---@param recorded parlab.RecordedRun
---@param rules table<string, parlab.MakeItem>
---@return parlab.MakeItem[] ran in the order of their starts
local function assign_commands(recorded, rules)
  local ran = {}
  for _, command in ipairs(recorded.commands) do
    local item = command.subject ~= "" and item_of(command, rules)
    if item and not item.step then
      item.step = { commands = {}, is_recursive = make_rules.is_recursive(item.recipe) }
      table.insert(ran, item)
    end
    if item then
      command.target = item.step
      table.insert(item.step.commands, command)
    end
  end
  return ran
end

---One recipe makes all the targets of a group, and waits for the prerequisites of all.
---@param item parlab.MakeItem
---@param rules table<string, parlab.MakeItem>
local function merge_group(item, rules)
  for _, name in ipairs(item.siblings) do
    local sibling = item_named(rules, name)
    if not sibling.step then
      tables.append(item.prerequisites, sibling.prerequisites)
      sibling.prerequisites, sibling.made_with = { item.name }, item
    end
  end
end

---Whatever make first comes to after a .WAIT waits for the prerequisites before it.
---@param item parlab.MakeItem
---@param gate? table that of the item itself
---@param rules table<string, parlab.MakeItem>
---@return table[]
local function list_prerequisites(item, gate, rules)
  local items, first = { gate }, 1
  item.gates = {}
  for _, name in ipairs(item.prerequisites) do
    if name == WAIT then
      gate = { name = ".WAIT", items = table.move(items, first, #items, 1, {}) }
      table.insert(items, gate)
      first = #items
    else
      table.insert(items, item_named(rules, name))
      item.gates[#items] = gate
    end
  end
  return items
end

---@param goals string[]
---@param rules table<string, parlab.MakeItem>
---@return table<string, boolean>
local function reachable_from(goals, rules)
  local reached, names = tables.set(goals), tables.join(goals)
  for _, name in ipairs(names) do
    for _, prerequisite in ipairs(item_named(rules, name).prerequisites) do
      if not reached[prerequisite] then
        reached[prerequisite] = true
        table.insert(names, prerequisite)
      end
    end
  end
  return reached
end

---Before its goals, make brings its makefiles up to date: the first steps, if no goal needs them.
---@param goals string[]
---@param ran parlab.MakeItem[]
---@param reached table<string, boolean>
---@return parlab.MakeItem
local function outermost_goal(goals, ran, reached)
  local names, first = {}, 1
  while ran[first] and not reached[ran[first].name] do
    names[first], first = ran[first].name, first + 1
  end
  names[first] = names[1] and WAIT
  tables.append(names, goals)
  for _, item in ipairs(ran) do -- so that no step is lost
    names[#names + 1] = not reached[item.name] and item.name or nil
  end
  return { name = goals[1] or "all", prerequisites = names, siblings = {}, recipe = "" }
end

---@param run parlab.BuildRun
---@param rules table<string, parlab.MakeItem>
---@return boolean
local function is_not_parallel(run, rules)
  local rule = rules[".NOTPARALLEL"]
  -- From 4.4 its prerequisites limit it, and make then shows them with .WAIT.
  return rule ~= nil and not (rule.prerequisites[1] and targets.is_from(run, 4, 4))
end

---@param rules table<string, parlab.MakeItem>
local function mark_waits(rules)
  for _, rule in pairs(rules) do
    for i, name in ipairs(rule.prerequisites) do
      rule.prerequisites[i] = name == ".WAIT" and WAIT or name
    end
  end
end

---@type parlab.RunReader
return function(recorded)
  if not recorded.rules then -- it only showed its version, or it failed
    return nil
  end
  local version, folder, goal_list, database = table.unpack(recorded.rules)
  local subjects = tables.set(tables.pluck(recorded.commands, "subject"))
  local rules, spaced = make_rules.read(database, subjects) --[[@as table]]
  local run = { tool = "make", version = version }
  if targets.is_from(run, 4, 4) then
    mark_waits(rules)
  end
  local goals, ran = make_rules.split(goal_list, spaced), assign_commands(recorded, rules)
  for _, item in ipairs(ran) do
    merge_group(item, rules)
  end
  run.serial = is_not_parallel(run, rules) or nil
  local reached, up_to_date = reachable_from(goals, rules), {}
  run.targets = targets.collect(outermost_goal(goals, ran, reached), {
    prerequisites = function(item, parent, position)
      return item.items or list_prerequisites(item, parent and parent.gates[position], rules)
    end,
    is_step = function(item)
      return item.step
    end,
    target = function(item)
      return tables.update(item.step or {}, { name = item.name })
    end,
  })
  for name in pairs(reached) do
    local item = rules[name]
    if item.recipe:find("%S") and not (item.step or item.is_phony or item.made_with) then
      table.insert(up_to_date, item.name)
    end
  end
  local jobs = read_arguments(recorded.arguments, "CEIOWfjlo").j
  return { run = run, folder = folder, jobs = jobs, up_to_date = up_to_date }
end
