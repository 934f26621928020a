-- Recording small builds in a scratch folder.
local pl = require "parlab"
local support = require "spec.support"

local builds = {}

--- The make that runs the specs must not pass its options on.
builds.RESET = "unset MAKEFLAGS MAKELEVEL MAKEOVERRIDES MFLAGS"

function builds.write(dir, files)
  for name, contents in pairs(files) do
    os.execute("mkdir -p " .. support.quote(dir(name):match("^.*/")))
    dir(name, contents)
  end
end

function builds.run(dir, line)
  local command = ("%s; cd %s && %s"):format(builds.RESET, dir.path, line)
  return pl.build { command = command, shell = true, name = "build" }
end

function builds.record(files, line)
  local dir <close> = support.folder()
  builds.write(dir, type(files) == "string" and { Makefile = files } or files)
  return assert(builds.run(dir, line or "make"))
end

--- "a>b" for each pair of these tasks with a path between them. Other tasks may lie on it, since
--- the tools' own time is a step whenever it is long.
function builds.order(graph, names)
  local children, numbers, pairs_found = {}, {}, {}
  for task, name in ipairs(graph.names) do
    children[task], numbers[name] = {}, task
  end
  for edge, from in ipairs(graph.from) do
    table.insert(children[from], graph.to[edge])
  end
  local function reach(task, reached)
    for _, child in ipairs(children[task]) do
      reached[child] = reached[child] or reach(child, reached)
    end
    return reached
  end
  for _, name in ipairs(names) do
    local reached = reach(assert(numbers[name], name), {})
    for _, other in ipairs(names) do
      pairs_found[#pairs_found + 1] = reached[numbers[other]] and name .. ">" .. other
    end
  end
  return table.concat(pairs_found, " ")
end

function builds.step(graph, name)
  for _, step in pairs(graph.build.steps) do
    if graph.names[step.task] == name then
      return step
    end
  end
  error("there is no step " .. name)
end

--- The same build, in which these steps cost so much and all the others nothing.
function builds.costing(graph, costs)
  local all = {}
  for _, name in ipairs(graph.names) do
    all[name] = 0
  end
  for name, cost in pairs(costs) do
    all[name] = cost
  end
  return graph:with_costs(all)
end

return builds
