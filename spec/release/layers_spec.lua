-- The order of docs/architecture.md: a folder uses only those in the rows before its own.
local support = require "spec.support"

local C_ROWS = {
  "include trace recorder",
  "base",
  "partition laws",
  "team",
  "dag kernels measure stats",
  "mpi opencl profile",
  "lua",
  "workers",
  "bind",
}

local LUA_ROWS = {
  "core editor mpi_core opencl_core openmp", -- these are C
  "base",
  "view",
  "machine partition network",
  "parallel kernel",
  "study mapreduce",
  "dag opencl mpi",
  "trace builds",
  "measure",
  "help",
  "init",
  "repl",
  "cli",
}

local function levels_of(rows)
  local levels = {}
  for level, row in ipairs(rows) do
    for folder in row:gmatch("%S+") do
      levels[folder] = level
    end
  end
  return levels
end

local function files_in(folder, pattern)
  local files = {}
  for path in support.shell(("cd %s && find . -name '%s'"):format(folder, pattern)).out:gmatch("%./([^\n]+)") do
    files[path] = support.read(folder .. "/" .. path)
  end
  return files
end

--- A header and its source are one unit, so that neither can hide a circle.
local function c_imports()
  local imports = {}
  for path, source in pairs(files_in("csrc", "*.[ch]")) do
    local unit = path:match("^[^.]*")
    imports[unit] = imports[unit] or {}
    for used in source:gmatch('#include "([%w_/]+)%.h"') do
      imports[unit][used == "parlab" and "include/parlab" or used] = true
    end
  end
  return imports
end

--- Every string that names a module counts, so lazy imports and those through pcall do too.
local function lua_imports()
  local files, imports = files_in("lua/parlab", "*.lua"), {}
  local in_c = levels_of { LUA_ROWS[1] }
  for path, source in pairs(files) do
    local unit = path:match("^[^.]*")
    imports[unit] = {}
    local code = ("\n" .. source):gsub("\n%s*%-%-[^\n]*", "")
    for name, rest in code:gmatch('require[ ,(]+"parlab([%w_.]*)"( ?%.?%.?)') do
      local used = name:sub(2):gsub("%.", "/")
      if rest == " .." then -- a computed name may be any file in that folder
        for other in pairs(files) do
          if other:sub(1, #used) == used and other ~= path and other ~= used .. "init.lua" then
            imports[unit][other:match("^[^.]*")] = true
          end
        end
      else
        local is_file = files[used .. ".lua"] or in_c[used]
        imports[unit][is_file and used or (used .. "/init"):gsub("^/", "")] = true
      end
    end
  end
  for unit in pairs(imports) do
    imports[unit] = not unit:find("^meta/") and imports[unit] or nil
  end
  return imports
end

local function upward(imports, rows)
  local levels, found = levels_of(rows), {}
  for unit, uses in pairs(imports) do
    for used in pairs(uses) do
      local from, to = unit:match("^[^/]*"), used:match("^[^/]*")
      if not (levels[from] and levels[to]) or from ~= to and levels[from] <= levels[to] then
        table.insert(found, unit .. " -> " .. used)
      end
    end
  end
  table.sort(found)
  return found
end

--- One circle for each edge that a depth-first search finds to lead back.
local function circles(imports)
  local found, path, place, is_done = {}, {}, {}, {}
  local function visit(unit)
    table.insert(path, unit)
    place[unit] = #path
    for used in pairs(imports[unit] or {}) do
      if place[used] and used ~= unit then
        table.insert(found, table.concat(path, " -> ", place[used]) .. " -> " .. used)
      elseif not (place[used] or is_done[used]) then
        visit(used)
      end
    end
    place[table.remove(path)], is_done[unit] = nil, true
  end
  for unit in pairs(imports) do
    if not is_done[unit] then
      visit(unit)
    end
  end
  return found
end

describe("the check of the layers", function()
  it("finds an import that points up or sideways, and a circle", function()
    local imports = { ["a/x"] = { ["b/y"] = true }, ["b/y"] = { ["a/x"] = true, ["c/z"] = true } }
    assert.same({ "a/x -> b/y", "b/y -> c/z" }, upward(imports, { "a", "b c" }))
    assert.equal(1, #circles(imports))
  end)
end)

for _, language in ipairs {
  { name = "C", read = c_imports, rows = C_ROWS, from = "bind/core", to = "include/parlab" },
  { name = "Lua", read = lua_imports, rows = LUA_ROWS, from = "init", to = "measure/init" },
} do
  describe("the " .. language.name .. " #unsanitized", function()
    local imports = language.read()

    it("imports only from its own folder and from lower ones", function()
      assert.is_true(imports[language.from][language.to])
      assert.equal("", table.concat(upward(imports, language.rows), "\n"))
    end)

    it("has no files that import each other in a circle", function()
      assert.equal("", table.concat(circles(imports), "\n"))
    end)
  end)
end

describe("the C below the bindings #unsanitized", function()
  it("knows nothing of Lua, and no C calls up into parlab's Lua", function()
    local levels, in_c = levels_of(C_ROWS), levels_of { LUA_ROWS[1] }
    for path, source in pairs(files_in("csrc", "*.[ch]")) do
      local may_know = levels[path:match("^[^/]*")] >= levels.lua
      assert.is_true(may_know or not source:find("#include <l[au][au]%l*%.h>"), path)
      for name in source:gmatch('"require"%);%s*lua_push%l+%(%a+, "parlab%.([%w_.]+)"') do
        assert.is_truthy(in_c[name] or path == "include/parlab.h", path) -- which is the host's code
      end
    end
  end)
end)
