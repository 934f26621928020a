-- A build's runs as one graph, whose tasks are its steps. A run stands in for the target that calls
-- it, and a target without a command passes its prerequisites on.
local Draft = require "parlab.dag.formats.draft"
local tables = require "parlab.base.tables"
local targets = require "parlab.dag.builds.targets"
local text = require "parlab.base.text"

-- With more parents than this, a target without a command stays as a task. Joining each of them to
-- each of its children would take quadratic room.
local MOST_PASSED_ON = { ninja = 1, make = 32, script = 32 }

---@class parlab.Flattening
---@field draft parlab.GraphDraft
---@field build parlab.Build
---@field copies table<string, integer> how often each name has been used
---@field gatherers string[] the tasks that have no command

---@class parlab.RunContext
---@field parents integer[] the tasks that must end before the run starts
---@field is_awaited boolean some task follows it
---@field limit? string the pool that stands for the -j of a run above it
---@field pool? string in which its caller has one place
---@field depth integer

---@param self parlab.Flattening
---@param name string
---@param parents integer[]
---@return integer task
local function add_task(self, name, parents)
  local draft, unique = self.draft, name
  while draft.numbers[unique] do
    self.copies[name] = (self.copies[name] or 1) + 1
    unique = ("%s (%d)"):format(name, self.copies[name])
  end
  local task = draft:add_task(unique, 1)
  draft.costs[task] = 0
  for _, parent in ipairs(parents) do
    draft:add_edge(parent, task, 1)
  end
  return task
end

---Pools of different runs are different pools, whatever their names.
---@param self parlab.Flattening
---@param name string
---@param depth integer
---@return string
local function add_pool(self, name, depth)
  while self.draft.depths[name] do
    name = name .. "'"
  end
  self.draft.depths[name] = depth
  return name
end

---@param self parlab.Flattening
---@param step parlab.BuildTarget
---@param parents integer[]
---@param pool? string
---@return integer task
local function add_step(self, step, parents, pool)
  local draft, task = self.draft, add_task(self, step.name, parents)
  step.task, self.build.steps[task] = task, step
  draft.costs[task], draft.labels[task] = step.cost, step.label
  draft.cores[task], draft.memory[task], draft.pool[task] = step.cores, step.memory, pool
  return task
end

---@param run parlab.BuildRun
---@param is_awaited boolean
---@return table<integer, boolean> awaited the targets that some task follows
local function find_awaited(run, is_awaited)
  local awaited = { [#run.targets] = is_awaited }
  for number = #run.targets, 1, -1 do
    local target = run.targets[number]
    if awaited[number] or target.cost ~= nil or target.calls then
      for _, before in ipairs(target.after) do
        awaited[before] = true
      end
    end
  end
  return awaited
end

---@param target parlab.BuildTarget
---@param ends integer[][] for each earlier target, the tasks that it ends with
---@return integer[]?
local function parents_of(target, ends)
  if not target.after[2] then
    return ends[target.after[1] or 0]
  end
  local parents = {}
  for _, before in ipairs(target.after) do
    tables.append(parents, ends[before] or {})
  end
  return tables.distinct(parents)
end

---@param self parlab.Flattening
---@param run parlab.BuildRun
---@param context parlab.RunContext
---@return integer[]? ends the tasks that it ends with, if it is awaited
local function add_run(self, run, context)
  targets.check_depth(context.depth)
  local ends, awaited, limit = {}, find_awaited(run, context.is_awaited), context.limit
  if run.jobs and not run.serial then
    limit = add_pool(self, ("%s -j%d"):format(run.tool, run.jobs), run.jobs)
    run.limit = limit
  end
  local inherited = (run.tool == "script" or run.serial) and context.pool or nil
  local pools = {}
  for number, target in ipairs(run.targets) do
    local parents = parents_of(target, ends) or context.parents
    local is_needed = target.calls or awaited[number]
    if target.cost == nil and is_needed and #parents > MOST_PASSED_ON[run.tool] then
      parents = { add_task(self, target.name, parents) }
      self.draft.labels[parents[1]] = target.label
      table.insert(self.gatherers, self.draft.names[parents[1]])
    end
    if target.pool and not pools[target.pool] then
      pools[target.pool] = add_pool(self, target.pool, run.pools[target.pool])
    end
    local pool = target.pool and pools[target.pool] or inherited
    if target.cost ~= nil then
      ends[number] = { add_step(self, target, parents, pool or limit) }
    elseif target.calls then
      ends[number] = add_run(self, self.build.runs[target.calls], {
        parents = parents,
        is_awaited = awaited[number] or false,
        limit = limit,
        pool = pool,
        depth = context.depth + 1,
      })
    elseif is_needed then
      ends[number] = parents
    end
  end
  return ends[#run.targets]
end

---@param build parlab.Build
---@return parlab.BuildRun?
local function first_tool(build)
  local run = build.runs[#build.runs] ---@type parlab.BuildRun?
  while run and run.tool == "script" do
    local caller = tables.find(run.targets, function(target)
      return target.calls ~= nil
    end)
    run = caller and build.runs[caller.calls]
  end
  return run
end

---@param format string
---@param build parlab.Build which gets its `steps`, and they their task numbers
---@return parlab.GraphDraft
return function(format, build)
  local draft, tool = Draft.new(format), first_tool(build) or {}
  local self = { draft = draft, build = build, copies = {}, gatherers = {} }
  build.steps, build.tool, build.version = {}, tool.tool, tool.version
  if build.runs[1] then
    add_run(self, build.runs[#build.runs], { parents = {}, is_awaited = false, depth = 1 })
  end
  build.size = { tasks = #draft.names, edges = #draft.from }
  draft.name, draft.build = build.name, build
  draft.doubt = build.doubt and text.printable(build.doubt)
  for _, note in ipairs(build.notes or {}) do
    draft:note("%s", note)
  end
  draft:note_some(
    "A phony target that gathers several commands is a task of cost 0",
    self.gatherers
  )
  return draft
end
