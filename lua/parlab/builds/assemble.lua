-- From the tree of recorded commands to a build: its runs, and what each of their steps costs.
--
-- The tools' own time counts too. That between two commands goes to the later one. What a recipe
-- takes before, between and after the runs that it starts is a step if it is long, and is otherwise
-- added to the nearest step.
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"
local targets = require "parlab.dag.builds.targets"
local text = require "parlab.base.text"
local usage = require "parlab.builds.usage"

---@class parlab.ReadRun
---@field run parlab.BuildRun whose steps have their `commands`, and no costs yet
---@field folder string
---@field jobs? string what follows its -j
---@field up_to_date string[]

---It gives each command that is part of a step its `target`.
---@alias parlab.RunReader fun(recorded: parlab.RecordedRun): parlab.ReadRun?

---@type table<string, parlab.RunReader>
local READERS = { make = require "parlab.builds.make", ninja = require "parlab.builds.ninja" }

local SHORTEST_OWN_STEP = 0.02

-- The name of the time that the user's command spends before, between and after the steps.
local OUTSIDE_STEPS = "(outside the recipes)"

---@class parlab.Assembly
---@field build parlab.Build
---@field contention number
---@field home? string the folder of the first run, from which steps are named
---@field is_up_to_date table<string, boolean> by name; false if any run has made it
---@field serial_goals string[] of the runs in which several steps had to take turns

---Who starts a run.
---@class parlab.RunCaller
---@field depth integer 0 for the user's command, whose own -j does not count
---@field is_serial? boolean a make has no job slots but its own

---A run within its caller's recipe.
---@class parlab.Call
---@field run integer
---@field start number that of its first step
---@field finish number
---@field used parlab.Usage between those

---@param self parlab.Assembly
---@param folder string
---@param name string
---@return string path from the build's folder
local function qualify(self, folder, name)
  local path, home = name:find("^/") and name or folder .. "/" .. name, self.home .. "/"
  return path:sub(1, #home) == home and #path > #home and path:sub(#home + 1) or path
end

---Sets each command's `lead`: what its tool used since the step before, with any $(shell).
---@param recorded parlab.RecordedRun
---@return parlab.Call call without its run
local function share_out_tool(recorded)
  local call, lead, previous = { used = usage.none() }, usage.none(), nil
  for _, command in ipairs(recorded.commands) do
    if previous then
      local cpu = command.tool_ran - previous.tool_ran
      local waited = command.tool_waited - previous.tool_waited
      usage.add(lead, { time = cpu + waited, cpu = cpu, ran = cpu, waited = waited })
    end
    if command.target then
      usage.add(usage.add(call.used, lead), usage.of(command))
      command.lead, lead = lead, usage.none()
      call.start = call.start or command.start
      call.finish = math.max(call.finish or 0, command.finish or command.start)
    elseif previous then
      usage.add(lead, usage.of(command))
    end
    previous = call.start and command
  end
  local printing = recorded.printing or usage.none()
  call.finish, call.used = call.finish + printing.time, usage.add(call.used, printing)
  return call
end

---@param self parlab.Assembly
---@param run integer
---@param is_first boolean
---@return parlab.BuildTarget step its first or its last
local function outermost_step(self, run, is_first)
  local list = self.build.runs[run].targets
  for i = is_first and 1 or #list, is_first and #list or 1, is_first and 1 or -1 do
    if list[i].calls then
      return outermost_step(self, list[i].calls, is_first)
    elseif list[i].cost then
      return list[i]
    end
  end
  error "a run has a step"
end

---A part of a recipe: time of its own, or some runs that overlap.
---@alias parlab.Stage { used: parlab.Usage?, cost: number?, [integer]: integer }

---@param stages parlab.Stage[]
---@param used parlab.Usage
---@param cost number
local function add_own_time(stages, used, cost)
  if not (stages[1] and stages[#stages].used) then
    table.insert(stages, { used = usage.none(), cost = 0 })
  end
  local stage = stages[#stages]
  stage.used, stage.cost = usage.add(stage.used, used), stage.cost + cost
end

---@param self parlab.Assembly
---@param stages parlab.Stage[]
---@param command parlab.RecordedCommand
---@param calls parlab.Call[] in the order of their starts
local function add_stages(self, stages, command, calls)
  local own, gaps, time = usage.of(command), {}, command.start
  for i, call in ipairs(calls) do
    usage.add(own, call.used, -1)
    gaps[i], time = math.max(call.start - time, 0), math.max(time, call.finish)
  end
  table.insert(gaps, math.max((command.finish or time) - time, 0))
  own.time = 0
  for _, gap in ipairs(gaps) do
    own.time = own.time + gap
  end
  local cost = usage.free_time(own, self.contention)
  for i, gap in ipairs(gaps) do
    if gap > 0 or i == 1 then
      local share = own.time > 0 and gap / own.time or 1
      add_own_time(stages, usage.add(usage.none(), own, share), share * cost)
    end
    if calls[i] and stages[#stages].used then
      table.insert(stages, { calls[i].run })
    elseif calls[i] then
      table.insert(stages[#stages], calls[i].run)
    end
  end
end

---@param stage parlab.Stage
---@return table fields of its step
local function measurements(stage)
  local used = stage.used --[[@as parlab.Usage]]
  local cores = usage.cores(used.cpu, stage.cost)
  return { cost = stage.cost, time = used.time, cpu = used.cpu, cores = cores }
end

---@param self parlab.Assembly
---@param name string
---@param stages parlab.Stage[]
---@return integer run
local function add_script(self, name, stages)
  local list, after = {}, {}
  for i, stage in ipairs(stages) do
    local first = #list + 1
    if stage.used and stage.cost < SHORTEST_OWN_STEP then
      local step = outermost_step(self, (stages[i + 1] or stages[i - 1])[1], i < #stages)
      step.cost = step.cost + stage.cost
    elseif stage.used then
      table.insert(list, tables.update(measurements(stage), { name = name, after = after }))
    end
    for _, run in ipairs(stage) do
      table.insert(list, { name = name, after = after, calls = run })
    end
    after = list[first] and {} or after
    for number = first, #list do
      table.insert(after, number)
    end
  end
  list[#list + 1] = after[2] and { name = name, after = after }
  table.insert(self.build.runs, { tool = "script", targets = list })
  return #self.build.runs
end

local add_run

---@param command parlab.RecordedCommand
---@return number bytes
local function peak_memory(command)
  local peak = command.memory
  for _, run in ipairs(command.runs) do
    for _, inner in ipairs(run.commands) do
      peak = math.max(peak, peak_memory(inner))
    end
  end
  return peak
end

---Gives a target its measurements, or else the run that its commands amount to.
---@param self parlab.Assembly
---@param target parlab.BuildTarget
---@param commands parlab.RecordedCommand[]
---@param caller parlab.RunCaller
local function measure_target(self, target, commands, caller)
  local stages, memory, tool_time = {}, 0, 0
  for _, command in ipairs(commands) do
    local calls = {}
    for _, recorded in ipairs(command.runs) do
      calls[#calls + 1] = add_run(self, recorded, caller)
    end
    table.sort(calls, function(a, b)
      return a.start < b.start
    end)
    local lead = usage.free_time(command.lead, self.contention)
    tool_time = tool_time + lead
    add_own_time(stages, usage.none(), lead)
    add_stages(self, stages, command, calls)
    memory = math.max(memory, peak_memory(command))
  end
  if stages[2] then
    target.calls = add_script(self, target.name, stages)
  else
    tables.update(target, measurements(stages[1]))
    target.memory, target.tool_time = memory > 0 and memory or nil, tool_time
  end
end

---@param run parlab.BuildRun
---@return integer steps
local function chain_steps(run)
  local previous, count = nil, 0
  for number, target in ipairs(run.targets) do
    if target.cost or target.calls then
      target.after = tables.distinct(tables.append(target.after, { previous }))
      previous, count = number, count + 1
    end
  end
  return count
end

---@param run parlab.BuildRun
---@param given? string what follows its -j
---@param caller parlab.RunCaller
local function set_jobs(run, given, caller)
  local jobs = caller.depth > 0 and math.tointeger(tonumber(given))
  if jobs and jobs >= 1 then
    run.jobs = math.min(jobs, 1 << 30)
  elseif run.tool == "make" and caller.is_serial and not given then
    run.jobs = 1
  end
  run.serial = run.serial or run.jobs == 1 or nil
end

---@param command parlab.RecordedCommand
---@return boolean
local function is_recipe(command)
  return command.subject ~= ""
end

---@param self parlab.Assembly
---@param recorded parlab.RecordedRun
---@param caller parlab.RunCaller
---@return parlab.Call? call nil if it counts as part of its caller
function add_run(self, recorded, caller)
  targets.check_depth(2 * caller.depth + 2)
  local read, problem = errors.attempt(nil, READERS[recorded.tool], recorded)
  -- Make tells its rules only if it succeeds, and a recipe may ignore that it did not.
  if not read and recorded.status ~= 0 and tables.find(recorded.commands, is_recipe) then
    problem = "it failed"
  end
  if problem then
    local template = "A run of %s counts as one step: %s."
    table.insert(self.build.notes, template:format(recorded.tool, problem))
    self.build.doubt = ("a whole run of %s counts as one step"):format(recorded.tool)
  end
  if not read then
    return nil
  end
  self.home = self.home or read.folder
  for _, name in ipairs(read.up_to_date) do
    name = qualify(self, read.folder, name)
    self.is_up_to_date[name] = self.is_up_to_date[name] ~= false
  end
  local run = read.run
  if not run.targets[1] then
    return nil
  end
  set_jobs(run, read.jobs, caller)
  local call = share_out_tool(recorded)
  for _, target in ipairs(run.targets --[[@as table[] ]]) do
    target.name = qualify(self, read.folder, target.name)
    if target.commands then
      local shares = run.tool == "make" and (target.is_recursive or targets.is_from(run, 4, 4))
      local inner = { depth = caller.depth + 1, is_serial = not shares or run.jobs == 1 }
      measure_target(self, target, target.commands, inner)
      self.is_up_to_date[target.name], target.commands, target.is_recursive = false, nil, nil
    end
  end
  if run.serial and chain_steps(run) > 2 then
    table.insert(self.serial_goals, run.targets[#run.targets].name)
  end
  table.insert(self.build.runs, run)
  call.run = #self.build.runs
  return call
end

---@param name string
---@param root parlab.RecordedCommand
---@return parlab.Build
return function(name, root)
  local used = usage.of(root)
  local build = { name = name, time = used.time, runs = {}, notes = {}, up_to_date = 0 }
  local contention = used.ran > 0 and used.waited / used.ran or 0
  local self = { build = build, contention = contention, is_up_to_date = {}, serial_goals = {} }
  root.lead = usage.none()
  measure_target(self, { name = OUTSIDE_STEPS, after = {} }, { root }, { depth = 0 })
  for _, is_up_to_date in pairs(self.is_up_to_date) do
    build.up_to_date = build.up_to_date + (is_up_to_date and 1 or 0)
  end
  build.notes = tables.distinct(build.notes)
  if self.serial_goals[1] then
    local template = "Whatever -j says, the steps for %s take turns. The cause is .NOTPARALLEL, "
      .. "-j1, or a make that was not started as $(MAKE)."
    table.insert(build.notes, template:format(text.list_some(self.serial_goals, 3, text.quote)))
  end
  return build
end
