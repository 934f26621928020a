-- An option is stated once, in a schema. The schema checks it, gives its default, and yields its
-- flag (cli/flags.lua) and its type and help (help/option_types.lua).
local check = require("parlab.core").check
local counts = require "parlab.base.counts"
local fields = require "parlab.base.fields"

local options = {}

---@class parlab.OptionType
---@field annotation string as LuaLS writes it
---@field check? parlab.Checker without one, the option's user checks it
---@field argument? string what a flag's help calls the value; without one, the flag takes none
---@field syntax? string how a flag's word is read: a key of the converters in cli/flags.lua
---@field values? string[] that completion offers

---@class parlab.Option
---@field [1] string its name
---@field [2] string|string[]|parlab.OptionType the name of a type, a list of choices, or a type
---@field [3] string its help, as a phrase in which @name stands for another option
---@field default? any
---@field argument? string|false in place of its type's; false if the option has no flag
---@field values? string[] in place of its type's
---@field repeats? boolean its flag may be given several times, and gives a list

---@param domain string
---@param annotation string
---@param argument string
---@param syntax? string
---@return parlab.OptionType
local function number(domain, annotation, argument, syntax)
  local check_number = fields.number(domain)
  syntax = syntax or "number"
  return { annotation = annotation, check = check_number, argument = argument, syntax = syntax }
end

---@type table<string, parlab.OptionType>
options.TYPES = {
  flag = { annotation = "boolean", check = check.flag },
  string = { annotation = "string", check = check.string, argument = "NAME" },
  path = { annotation = "string", check = check.string, argument = "FILE" },
  integer = { annotation = "integer", check = fields.integer, argument = "N", syntax = "number" },
  count = number("count", "integer", "N"),
  count_from_0 = number("count_from_0", "integer", "N"),
  positive = number("positive", "number", "N"),
  non_negative = number("non_negative", "number", "N"),
  fraction = number("fraction", "number", "F", "fraction"),
  efficiency = number("efficiency", "number", "F", "fraction"),
  seconds = number("positive", "number", "TIME", "seconds"),
  time_limit = number("positive_or_huge", "number", "TIME", "seconds"),
  bytes = number("positive_or_huge", "number", "SIZE", "bytes"),
  counts = {
    annotation = "integer|integer[]|string",
    argument = "LIST",
    check = function(fn, name, value)
      return counts.list(fn, name, value, fields.number "count")
    end,
  },
}

---The type of an option that is a function.
---@param annotation string
---@return parlab.OptionType
function options.callback(annotation)
  return { annotation = annotation, check = fields.callback }
end

---@param choices string[]
---@return parlab.OptionType
local function one_of(choices)
  return {
    annotation = '"' .. table.concat(choices, '"|"') .. '"',
    argument = "NAME",
    values = choices,
    check = function(fn, name, value)
      return check.choice(fn, name, value, choices)
    end,
  }
end

---@param option parlab.Option
---@return parlab.OptionType
function options.type_of(option)
  local given = option[2]
  if type(given) == "string" then
    return options.TYPES[given]
  end
  return given[1] and one_of(given) or given --[[@as parlab.OptionType]]
end

---@class parlab.Schema
---@field class? string the LuaLS class of its options
---@field list parlab.Option[]
---@field names string[]
---@field types table<string, parlab.OptionType>
local Schema = {}
Schema.__index = Schema

---A checked copy of the options, with the defaults. An unknown key is refused.
---@param fn string
---@param given any
---@return table
function Schema:check(fn, given)
  given = check.options(fn, given, self.names)
  local checked = {}
  for _, option in ipairs(self.list) do
    local name = option[1]
    local value, check_value = given[name], self.types[name].check
    if value == nil then
      value = option.default
    elseif check_value then
      value = check_value(fn, name, value)
    end
    checked[name] = value
  end
  return checked
end

---The schemas that have a class, by its name.
---@type table<string, parlab.Schema>
options.SCHEMAS = {}

---@param class? string `make reference` declares a class of this name in meta/options.lua
---@param ... parlab.Option[] lists of options; of two with one name, the first counts
---@return parlab.Schema
function options.schema(class, ...)
  local schema = setmetatable({ class = class, list = {}, names = {}, types = {} }, Schema)
  for _, list in ipairs { ... } do
    for _, option in ipairs(list) do
      if not schema.types[option[1]] then
        schema.types[option[1]] = options.type_of(option)
        table.insert(schema.list, option)
        table.insert(schema.names, option[1])
      end
    end
  end
  if class then
    options.SCHEMAS[class] = schema
  end
  return schema
end

return options
