-- The file of a recorded build: its runs and their targets, as JSON.
local as_built = require "parlab.dag.builds.as_built"
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local estimates = require "parlab.dag.estimates"
local fields = require "parlab.base.fields"
local flatten = require "parlab.dag.builds.flatten"
local json = require "parlab.base.json"
local saved = require "parlab.base.saved"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local recording = { name = "build", extensions = { ".json" }, options = {} }

local FN = "pl.dag.load"
local ORDER = text.words "format version name tool time cpu cost tool_time cores memory after calls"

local TEXT, AMOUNT = fields.optional(fields.text), fields.optional(tasks.check_amount)
local COUNT = fields.optional(fields.count_up_to(1 << 30))

---@type parlab.Checker
local function check_name(fn, what, name)
  return fields.text(fn, what, name) ~= "" and name or check.expected(fn, what, name, "a name")
end

---@type parlab.Checker
local function check_cost(fn, what, cost)
  return cost and tasks.check_amount(fn, what, cost)
end

---@type parlab.Checker
local function check_pools(fn, what, pools)
  for name, depth in pairs(fields.table(fn, what, pools)) do
    pools[name] = COUNT(fn, what .. "." .. fields.text(fn, "each key of " .. what, name), depth)
  end
  return pools
end

-- This gives a copy without other fields, so it serves for writing too.
local check_build = fields.only {
  name = TEXT,
  doubt = TEXT,
  time = AMOUNT,
  up_to_date = fields.optional(fields.number "count_from_0"),
  notes = fields.optional(fields.list(fields.text)),
  runs = fields.list(fields.only {
    tool = fields.one_of { "make", "ninja", "script" },
    version = TEXT,
    jobs = COUNT,
    serial = fields.optional(check.flag),
    pools = fields.optional(check_pools),
    targets = fields.list(fields.only {
      name = check_name,
      after = fields.list(fields.number "count"),
      cost = check_cost,
      tool_time = AMOUNT,
      calls = COUNT,
      label = TEXT,
      rank = COUNT,
      pool = TEXT,
      time = AMOUNT,
      cpu = AMOUNT,
      cores = COUNT,
      memory = AMOUNT,
    }),
  }),
}

---@param run parlab.BuildRun
---@param number integer of the run
---@param called table<integer, boolean>
local function check_references(run, number, called)
  local followed = { [#run.targets] = true }
  for position = #run.targets, 1, -1 do
    local target = run.targets[position]
    local where = ("runs[%d].targets[%d]"):format(number, position)
    if target.after[1] and tables.largest(target.after) >= position then
      errors.fail("%s.after must name earlier targets", where)
    elseif not followed[position] then
      errors.fail("%s does not lead to the last target of its run", where)
    elseif target.pool and not (run.pools and run.pools[target.pool]) then
      errors.fail("%s is in the unknown pool %s", where, text.quote(target.pool))
    elseif target.calls and (target.calls >= number or called[target.calls]) then
      errors.fail("%s.calls must name an earlier run that nothing else calls", where)
    elseif target.calls and target.cost ~= nil then
      errors.fail("%s has a cost, and calls a run too", where)
    end
    called[target.calls or 0] = true
    tables.update(followed, tables.set(target.after))
  end
end

---@type parlab.Recogniser
function recording.recognises(input)
  return input:text():find('"' .. saved.format "build" .. '"', 1, true) ~= nil
    and input:field "format" == saved.format "build"
end

---@type parlab.GraphReader
function recording.read(input)
  local document = saved.check("build", saved.only_value(input))
  local build, called = errors.check_data(check_build, FN, "", document), {}
  for number, run in ipairs(build.runs) do
    check_references(run, number, called)
  end
  for number, run in ipairs(build.runs) do
    if not run.targets[1] or not (called[number] or number == #build.runs) then
      errors.fail("runs[%d] has no targets, or nothing calls it", number)
    end
  end
  local draft = flatten("a recorded build", build)
  draft.in_seconds = true
  return draft
end

---The steps get the graph's costs, which may have been changed since.
---@param graph parlab.Graph
---@param fn string
---@return string? bytes
---@return string? problem
function recording.write(graph, fn)
  local build = as_built.build_of(graph)
  if not build or graph.processors or not graph.unit then
    return nil, "only a build with its times is saved as .json; any graph can be saved as .dot"
  end
  local copy = check_build(fn, "graph.build", build)
  for number, run in ipairs(build.runs) do
    for position, target in ipairs(run.targets) do
      if target.task then
        local is_known = not estimates.has(graph, target.task)
        local step = copy.runs[number].targets[position]
        step.cost = is_known and graph.costs[target.task]
        step.tool_time = as_built.tool_time(graph, target)
      end
    end
  end
  return json.encode(saved.document("build", copy), ORDER)
end

return recording
