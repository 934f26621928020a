-- Finds the pages for a value or a name.
local core = require "parlab.core"
local index = require "parlab.help.index"
local live = require "parlab.help.live"
local tables = require "parlab.base.tables"

local find = {}

---A method in Lua is known by where it is written. One in C is in its class's metatable, or in the
---part of parlab.core that the class inherits from.
---@param value function
---@param class parlab.Page
---@param method parlab.Page
---@return boolean
local function is_method(value, class, method)
  local key, written = method.doc.key, debug.getinfo(value, "S")
  if written.what ~= "C" then
    return written.linedefined == method.doc.line and written.source == "@" .. method.path
  end
  for _, ancestor in ipairs(class.lineage) do
    if (core[ancestor:match("^parlab%.core%.(.*)")] or {})[key] == value then
      return true
    end
  end
  return live.methods(debug.getregistry()["parlab." .. class.name])[key] == value
end

---@param name string
---@param type string
---@param about? string
---@return parlab.DocValue
local function value_of(name, type, about)
  return { name = name, type = type, about = about or "" }
end

---A kernel that the host added has no doc comment, so they all share these words.
---@param kernel parlab.KernelDescription
---@return parlab.Page
local function workload_page(kernel)
  local prose, params = "It runs n iterations on p workers.", { value_of("n", "integer") }
  local result = value_of("sum", "number?", "of what the iterations give")
  if kernel.parameters then
    prose = ("It takes %s. The options margin, range and partition are as for pl.kernel."):format(
      kernel.args
    )
    params = tables.map(kernel.parameters, function(parameter)
      return value_of(parameter.name, parameter.rank > 0 and "parlab.Array" or "number")
    end)
    result = value_of("result", "any", "its reduction, or else the first array that it writes")
  end
  table.insert(params, value_of("options?", "parlab.LoopKernelOptions"))
  return {
    name = "pl.kernels." .. kernel.name,
    prose = "A workload of the host program. " .. prose,
    doc = {
      key = kernel.name,
      params = params,
      returns = { result, value_of("message", "string?", "why it failed") },
    },
  }
end

---All pages, with those of the host's kernels.
---@return parlab.Page[]
function find.all()
  local pages = tables.join(index.get().all)
  local is_documented = tables.set(tables.pluck(pages, "name"))
  for _, kernel in ipairs(require("parlab.kernel").list()) do
    local page = workload_page(kernel)
    if not is_documented[page.name] then
      table.insert(pages, page)
    end
  end
  return pages
end

---The page of a module, a function, a method or an object.
---@param value any
---@return parlab.Page?
function find.value(value)
  local kind, may_be_method = live.kind(value), type(value) == "function" and debug
  for _, page in ipairs(index.get().topics) do
    local module = not page.class and live.module(page.name)
    if page.class and page.name == kind or module and rawequal(module, value) then
      return page
    end
    for _, member in ipairs(page.members) do
      if
        module and rawequal(module[member.doc.key], value)
        or page.class and may_be_method and is_method(value, page, member)
      then
        return member
      end
    end
  end
  for _, kernel in ipairs(require("parlab.kernel").list()) do
    if rawequal(core.kernels[kernel.name], value) then
      return workload_page(kernel)
    end
  end
end

---@param name string
---@return string
local function plain(name)
  return (name:lower():gsub(":", "."))
end

---The pages whose name is this one or ends in it, as "pl.laws.amdahl" ends in "amdahl".
---@param name string
---@return parlab.Page[]
function find.name(name)
  local ending = "." .. plain(name)
  return tables.filter(find.all(), function(page)
    return ("." .. plain(page.name)):sub(-#ending) == ending
      or page.class and plain(page.class) == plain(name)
  end)
end

---The pages whose name this one most likely misspells.
---@param name string
---@return parlab.Page[]
function find.nearest(name)
  local endings = {}
  for _, page in ipairs(index.get().all) do
    local ending = page.name
    while ending do
      table.insert(endings, ending)
      ending = ending:match("[.:](.+)")
    end
  end
  local nearest = core.check.nearest(name, endings)
  return nearest and find.name(nearest) or {}
end

return find
