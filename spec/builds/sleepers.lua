-- Random builds whose steps sleep, for make and for ninja. They take as long on any machine.
local sleepers = {}

--- Libraries of a few objects and a link, some of which need others. A few steps are long.
function sleepers.project(seed, libraries, unit)
  math.randomseed(seed)
  local function seconds()
    local units = math.random() < 0.08 and 4 + 6 * math.random() or 0.5 + math.random()
    return ("%.3f"):format(unit * units)
  end
  local project = {}
  for number = 1, libraries do
    local library = { name = "lib" .. number, link = seconds(), objects = {}, needs = {} }
    for i = 1, math.random(2, 9) do
      library.objects[i] = { name = ("o%d_%d"):format(number, i), seconds = seconds() }
    end
    for other = 1, number - 1 do
      library.needs[#library.needs + 1] = math.random() < 0.2 and "lib" .. other or nil
    end
    table.insert(project, math.random(number), library)
  end
  return project
end

local function names(list)
  local words = {}
  for i, item in ipairs(list) do
    words[i] = item.name
  end
  return table.concat(words, " ")
end

local function rules_of(library, needs)
  local lines = {
    ("%s: %s %s ; @sleep %s"):format(library.name, names(library.objects), needs, library.link),
  }
  for _, object in ipairs(library.objects) do
    table.insert(lines, ("%s: ; @sleep %s"):format(object.name, object.seconds))
  end
  return table.concat(lines, "\n") .. "\n"
end

--- Each writer takes a project and a folder of spec.support.
function sleepers.make(project, dir)
  local parts = { "all: " .. names(project) .. "\n" }
  for _, library in ipairs(project) do
    table.insert(parts, rules_of(library, table.concat(library.needs, " ")))
  end
  dir("Makefile", table.concat(parts))
end

function sleepers.recursive_make(project, dir)
  local parts = { "all: " .. names(project) .. "\n" }
  for _, library in ipairs(project) do
    local needs = table.concat(library.needs, " ")
    table.insert(parts, ("%s: %s ; @$(MAKE) -f $@.mk\n"):format(library.name, needs))
    dir(library.name .. ".mk", rules_of(library, ""))
  end
  dir("Makefile", table.concat(parts))
end

local function write_ninja(project, dir, link_pool, heavy_pool)
  local lines = { "pool link\n depth = 1\npool heavy\n depth = 3" }
  lines[2] = "rule step\n command = sleep $seconds # $out"
  local function add(name, inputs, seconds, pool)
    local template = "build %s: step %s\n seconds = %s\n pool = %s"
    table.insert(lines, template:format(name, inputs, seconds, pool))
  end
  for _, library in ipairs(project) do
    for i, object in ipairs(library.objects) do
      add(object.name, "", object.seconds, i % 3 == 0 and heavy_pool or "")
    end
    local inputs = names(library.objects) .. " " .. table.concat(library.needs, " ")
    add(library.name, inputs, library.link, link_pool)
  end
  dir("build.ninja", table.concat(lines, "\n") .. "\n")
end

function sleepers.ninja(project, dir)
  write_ninja(project, dir, "", "")
end

function sleepers.ninja_with_pools(project, dir)
  write_ninja(project, dir, "link", "heavy")
end

return sleepers
