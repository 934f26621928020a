-- A build's time in the order of its own tools. The simulation is in csrc/dag/as_built.c.
local core = require "parlab.core"
local tables = require "parlab.base.tables"
local targets = require "parlab.dag.builds.targets"
local tasks = require "parlab.dag.tasks"

local as_built = {}

local BY_RANK, BY_DEPTH, BY_WALK, BY_EAGER_WALK = 0, 1, 2, 3
local UNLIMITED, NO_COMMAND = (1 << 31) - 1, -1

---A graph that has grown since it was read is no longer that build.
---@param graph parlab.Tasks
---@return parlab.Build?
function as_built.build_of(graph)
  local build = graph.build
  local size = build and build.size
  return size and size.tasks == #graph.names and size.edges == #graph.from and build or nil
end

---@param graph parlab.Tasks
---@param step parlab.BuildTarget
---@return number? seconds unless the step has been given another cost
function as_built.tool_time(graph, step)
  local is_recorded = step.tool_time and graph.costs[step.task] == step.cost
  return is_recorded and math.min(step.tool_time, step.cost) or nil
end

---@param run parlab.BuildRun
---@return integer
local function order_of(run)
  if run.tool == "script" or run.serial then
    return BY_RANK
  elseif run.tool == "ninja" then
    return targets.is_from(run, 1, 12) and BY_DEPTH or BY_RANK
  end
  return targets.is_from(run, 4, 4) and BY_EAGER_WALK or BY_WALK
end

---@param runs parlab.BuildRun[]
---@return integer[] jobservers for each run, the one whose job slots it uses
local function find_jobservers(runs)
  local servers, inherited = {}, {}
  for number = #runs, 1, -1 do
    local run = runs[number]
    servers[number] = run.tool == "make" and not run.jobs and inherited[number] or number
    for _, target in ipairs(run.targets) do
      if target.calls then
        inherited[target.calls] = run.tool == "make" and servers[number] or inherited[number]
      end
    end
  end
  return servers
end

---A build that is ready to be simulated.
---@class parlab.BuildModel
---@field lists parlab.BuildLists
---@field target_of table<integer, integer> by task number
---@field pool_of table<string, integer> by the graph's name for it
---@field jobs_of table<string, integer> likewise, where a run's own -j is in `lists.runs`
local Model = {}
Model.__index = Model

---@param graph parlab.Tasks
---@param run parlab.BuildRun
function Model:add_targets(graph, run)
  local lists, offset, pools = self.lists, #self.lists.costs, {}
  for _, target in ipairs(run.targets) do
    local number, task, pool = #lists.costs + 1, target.task, target.pool
    for _, before in ipairs(target.after) do
      table.insert(lists.after, offset + before)
    end
    if pool and not pools[pool] then
      table.insert(lists.depths, graph.depths[graph.pool[task]] or run.pools[pool])
      pools[pool] = #lists.depths
    end
    if pool and graph.pool[task] then
      self.pool_of[graph.pool[task]] = pools[pool]
    end
    local row = { #lists.after, target.rank or number, pools[pool] or 0, target.calls or 0 }
    tables.append(lists.targets, row)
    lists.costs[number], lists.loads[number] = target.calls and 0 or NO_COMMAND, 0
    lists.leads[number] = task and as_built.tool_time(graph, target) or 0
    if task then
      self.target_of[task], lists.costs[number] = number, tasks.least_cost(graph.costs[task])
      lists.loads[number] = target.cpu and target.cost > 0 and target.cpu / target.cost or 1
    end
  end
end

---@param graph parlab.Tasks
---@return parlab.BuildModel? model if the graph is a build that has steps
function as_built.model(graph)
  local build = as_built.build_of(graph)
  if not (build and build.runs[1]) or graph.processors then
    return nil
  end
  local lists = { runs = {}, targets = {}, after = {}, depths = {} }
  lists.costs, lists.leads, lists.loads = {}, {}, {}
  local self = setmetatable({ lists = lists, target_of = {}, pool_of = {}, jobs_of = {} }, Model)
  local servers = find_jobservers(build.runs)
  for number, run in ipairs(build.runs) do
    self:add_targets(graph, run)
    local jobs = run.tool == "script" and UNLIMITED or graph.depths[run.limit] or run.jobs or 0
    tables.append(lists.runs, { order_of(run), #lists.costs, servers[number], jobs })
    if run.limit then
      self.jobs_of[run.limit] = #lists.runs
    end
  end
  return self
end

---@param fn string
---@param p integer
---@param change? parlab.GraphChange
---@return number seconds with -j p on p processors
function Model:time(fn, p, change)
  local lists = tables.update({}, self.lists)
  if change and self.target_of[change.task] then
    local target = self.target_of[change.task]
    lists.costs, lists.leads = tables.join(lists.costs), tables.join(lists.leads)
    lists.costs[target], lists.leads[target] = 0, 0
  elseif change and change.tool then
    lists.costs, lists.leads = {}, {}
    for target, lead in ipairs(self.lists.leads) do
      lists.costs[target], lists.leads[target] = self.lists.costs[target] - lead, 0
    end
  elseif change and self.pool_of[change.pool] then
    lists.depths = tables.join(lists.depths)
    lists.depths[self.pool_of[change.pool]] = UNLIMITED
  elseif change and self.jobs_of[change.pool] then
    lists.runs = tables.join(lists.runs)
    lists.runs[self.jobs_of[change.pool]] = p
  end
  return core.builds.as_built(fn, lists, p)
end

return as_built
