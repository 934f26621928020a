-- What ninja sets out to do for some goals, as the targets of a run.
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"
local targets = require "parlab.dag.builds.targets"
local text = require "parlab.base.text"

local plan = {}

---@param manifest parlab.NinjaManifest
---@return string[] outputs that nothing uses
function plan.roots(manifest)
  local used, roots = {}, {}
  for _, edge in ipairs(manifest.edges) do
    for _, input in ipairs(edge.inputs) do
      used[input] = true
    end
  end
  for _, edge in ipairs(manifest.edges) do
    for _, output in ipairs(edge.outputs) do
      roots[#roots + 1] = not used[output] and output or nil
    end
  end
  return roots
end

---@param edges parlab.NinjaEdge[]
local function refuse_cycle(edges)
  -- Old versions of CMake wrote phony targets that name themselves, which ninja lets pass.
  if #edges == 1 and edges[1].rule == "phony" then
    return
  end
  local names = tables.map(table.move(edges, 1, math.min(#edges, 100), 1, {}), function(edge)
    return text.printable(edge.outputs[1])
  end)
  names[#names + 1] = edges[#names + 1] and ("(%d more)"):format(#edges - #names)
  errors.fail("there is a cycle: %s -> %s", table.concat(names, " -> "), names[1])
end

---A validation is built along with its edge, but nothing waits for it except the goal.
---@param manifest parlab.NinjaManifest
---@param goals string[] if there are none, the manifest's own
---@param step_of fun(edge: parlab.NinjaEdge): table? the fields of an edge that has a command and
---counts as a step. It is asked once for each, in the order in which ninja finds them
---@return parlab.BuildRun run without a version
function plan.run(manifest, goals, step_of)
  local function add_makers(edges, paths)
    for _, path in ipairs(paths) do
      edges[#edges + 1] = manifest.makers[path]
    end
    return edges
  end
  goals = goals[1] and goals or manifest.defaults[1] and manifest.defaults or plan.roots(manifest)
  local goal, wanted, steps = { rule = "phony", outputs = { "all" } }, add_makers({}, goals), {}
  if not goals[1] then -- every output is on a cycle
    wanted = tables.join(manifest.edges)
  end
  local pools = {}
  local list = targets.collect(goal, {
    prerequisites = function(edge)
      if edge == goal then
        return wanted
      end
      steps[edge] = edge.rule ~= "phony" and step_of(edge)
      add_makers(wanted, edge.validations)
      return add_makers({}, edge.inputs)
    end,
    is_step = function(edge)
      return steps[edge]
    end,
    target = function(edge)
      local target = steps[edge] or {}
      target.name, target.label, target.rank = edge.outputs[1], edge.rule, edge.rank
      if steps[edge] and edge.pool then
        target.pool, pools[edge.pool] = edge.pool, manifest.pools[edge.pool]
      end
      return target
    end,
    on_cycle = refuse_cycle,
  })
  return { tool = "ninja", targets = list, pools = next(pools) and pools }
end

return plan
