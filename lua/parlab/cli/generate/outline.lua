-- The command's parser as plain tables, for the man page and the completions. No other file reads
-- argparse's own fields.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---An option, or the arguments that follow the options.
---@class parlab.OutlineEntry
---@field names string[] such as "-p" and "--p"
---@field help string
---@field argument? string what the help calls its value
---@field is_optional boolean the value may be left out
---@field repeats boolean
---@field values? string[] to offer for it

---@class parlab.Outline
---@field name string
---@field summary? string
---@field description string
---@field epilog? string
---@field usage string[] each way to call it
---@field operand? parlab.OutlineEntry
---@field options parlab.OutlineEntry[]
---@field groups { title?: string, options: parlab.OutlineEntry[] }[] the same, as --help has them
---@field commands parlab.Outline[]

---@param element table
---@return parlab.OutlineEntry
local function entry_of(element)
  return {
    names = element._aliases or {},
    help = element._description,
    argument = element._maxargs > 0 and element._argname or nil,
    is_optional = element._minargs == 0,
    repeats = element._maxcount > 1 and element._maxargs > 0,
    values = element.values or element._choices,
  }
end

---@param parser table
---@return string[]
local function usage_of(parser)
  local usage = parser:get_usage():gsub("^Usage:", ""):gsub("%s+", " "):gsub(" (parlab )", "\n%1")
  return text.words(usage, "[^\n]+")
end

---@param parser table
---@return parlab.Outline
local function outline(parser)
  local groups, is_grouped = {}, {}
  for i, group in ipairs(parser._groups) do
    groups[i] = { title = group.name, options = tables.map({ table.unpack(group) }, entry_of) }
    tables.update(is_grouped, tables.set(group))
  end
  local others = tables.filter(parser._options, function(element)
    return not is_grouped[element]
  end)
  table.insert(groups, 1, { options = tables.map(others, entry_of) })
  return {
    name = parser._name,
    summary = parser._summary,
    description = parser._description,
    epilog = parser._epilog,
    usage = usage_of(parser),
    operand = parser._arguments[1] and entry_of(parser._arguments[1]),
    options = tables.map(parser._options, entry_of),
    groups = groups,
    commands = tables.map(parser._commands, outline),
  }
end

return outline
