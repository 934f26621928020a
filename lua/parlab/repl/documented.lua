-- What the doc comments say of the place where typed code ends: which fields and words fit there.
local find = require "parlab.help.find"
local index = require "parlab.help.index"
local names = require "parlab.repl.names"
local options = require "parlab.base.options"
local pl = require "parlab"
local tables = require "parlab.base.tables"

local documented = {}

---@param type? string
---@return parlab.Page[] the classes and aliases that it names, and those behind the aliases
local function pages_in(type)
  local pages = {}
  for class in index.classes_in((type or ""):gsub("fun%b()", "")) do
    local page = index.get().by_class[class]
    tables.append(pages, page and tables.join({ page }, pages_in(page.type)) or {})
  end
  return pages
end

---Some options are annotated as any string, and only their schema has the words.
---@param class string
---@param types table<string, string> of its fields; they get the words
local function add_values(class, types)
  require "parlab.measure" -- these declare such schemas
  require "parlab.study.formats.load"
  for _, option in ipairs((options.SCHEMAS[class] or {}).list or {}) do
    local values = option.values or options.type_of(option).values
    if values and types[option[1]] then
      types[option[1]] = ('%s|"%s"'):format(types[option[1]], table.concat(values, '"|"'))
    end
  end
end

---@param type? string
---@return table<string, string> types of its fields, by name
function documented.fields(type)
  local types = {}
  for _, page in ipairs(pages_in(type)) do
    for _, field in ipairs(page.fields) do
      types[field.name:match("^[%a_][%w_]*") or ""] = field.type
    end
    add_values(page.class, types)
  end
  types[""] = nil
  return types
end

---@param type? string
---@return table<string, parlab.Page> its methods, by name
function documented.methods(type)
  local methods = {}
  for _, page in ipairs(pages_in(type)) do
    for _, member in ipairs(page.members) do
      methods[member.doc.key] = member
    end
  end
  return methods
end

---@param type? string
---@return string[] the strings that it allows
function documented.choices(type)
  local types, choices = tables.pluck(pages_in(type), "type"), {}
  for _, each in pairs { type, table.unpack(types) } do
    for choice in each:gmatch('"(.-)"') do
      table.insert(choices, choice)
    end
  end
  if (type or ""):find("CompiledKernel") then
    tables.append(choices, tables.keys(names.members(pl.kernels)))
  end
  return choices
end

---@param variables table<string, any>
---@param call parlab.Bracket
---@return parlab.Doc? of the function that it calls
local function doc_of(variables, call)
  local page
  if call.receiver then
    local result = documented.result(variables, call.receiver)
    page = documented.methods(result)[(call.callee or ""):match("^:(.*)")]
  elseif call.callee and call.mark ~= "[" then
    local callee = names.value(variables, call.callee)
    page = type(callee) == "function" and find.value(callee) or nil
  end
  return page and page.doc
end

---@param variables table<string, any>
---@param call parlab.Bracket
---@return string? type of its first result, unless that is a list
function documented.result(variables, call)
  local doc = doc_of(variables, call)
  local result = doc and doc.returns[1]
  return result and not result.type:find("%[%]%??$") and result.type or nil
end

---@param variables table<string, any>
---@param bracket parlab.Bracket
---@return string? type of the table that it opens
function documented.table(variables, bracket)
  if bracket.mark ~= "{" then
    return nil
  elseif bracket.callee then
    local doc = doc_of(variables, bracket)
    return doc and doc.params[1] and doc.params[1].type
  end
  return bracket.outer and documented.value(variables, bracket.outer)
end

---@param variables table<string, any>
---@param bracket parlab.Bracket
---@return string? type of the argument, the field or the item that is being typed in it
function documented.value(variables, bracket)
  if bracket.mark == "{" then
    local type = documented.table(variables, bracket)
    if bracket.field then
      return documented.fields(type)[bracket.field]
    end
    return type and type:find("%[%]") and type or nil
  end
  local doc = doc_of(variables, bracket)
  local param = doc and doc.params[bracket.position]
  return param and param.type
end

return documented
