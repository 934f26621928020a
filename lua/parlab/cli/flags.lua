-- The options of a schema as the flags of an argparse command, and back.
local axis = require "parlab.view.axis"
local options = require "parlab.base.options"
local quantity = require "parlab.base.quantity"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local flags = {}

---Each turns a word into a value, or gives nil and why.
---@type table<string, fun(word: string): any, string?>
local CONVERTERS = { words = text.words }

flags.CONVERTERS = CONVERTERS

function CONVERTERS.number(word)
  return tonumber(word), ("'%s' is not a number"):format(word)
end

function CONVERTERS.numbers(word)
  local list = {}
  for item in (word .. ","):gmatch("([^,]*),") do
    if not tonumber(item) then
      return nil, ("'%s' is not a list of numbers, such as 1,1,2.5"):format(word)
    end
    table.insert(list, tonumber(item))
  end
  return list
end

function CONVERTERS.fraction(word)
  local percent = tonumber(word:match("^(.*)%%$") or "")
  local value = percent and percent / 100 or tonumber(word)
  if value and value >= 0 and value <= 1 then
    return value
  end
  return nil, ("'%s' is not a fraction from 0 to 1, such as 0.7 or 70%%"):format(word)
end

function CONVERTERS.seconds(word)
  local seconds = quantity.split_time(word) and quantity.leading_time(word)
  if seconds and seconds > 0 and seconds < math.huge then
    return seconds
  end
  return nil, ("'%s' is not a time above 0, such as 90, 1.5h or 01:30:00"):format(word)
end

function CONVERTERS.bytes(word)
  return quantity.bytes(word), ("'%s' is not a size, such as 16G or 500MB"):format(word)
end

function CONVERTERS.number_or_name(word)
  return CONVERTERS.fraction(word) or tonumber(word) or word
end

function CONVERTERS.index_or_name(word)
  return word:find("^%d%d?$") and math.tointeger(word) or word
end

function CONVERTERS.shell(word)
  return { "/bin/sh", "-c", word }
end

---@param name string of an option
---@return string
function flags.name(name)
  return "--" .. name:gsub("_", "-")
end

---@param option parlab.Option
---@return string
local function help_of(option)
  local help, type_given = option[3]:gsub("@([%l_]+)", flags.name), option[2]
  if type(type_given) == "table" and type_given[1] then
    local choices = {}
    for i, choice in ipairs(type_given) do
      choices[i] = choice:gsub("^%p$", '"%0"')
    end
    help = ("%s: %s"):format(help, text.list(choices, "or"))
  end
  if option.default ~= nil then
    local show = options.type_of(option).syntax == "seconds" and axis.seconds or text.scalar
    help = ("%s (default: %s)"):format(help, show(option.default))
  end
  help = help:sub(1, 1):upper() .. help:sub(2) .. "."
  return option.repeats and help .. " It may be repeated." or help
end

---@param option parlab.Option
---@return boolean
local function has_flag(option)
  local of_type = options.type_of(option)
  local takes_word = option.argument or of_type.argument
  return option.argument ~= false and (takes_word ~= nil or of_type == options.TYPES.flag)
end

---@param command table
---@param option parlab.Option
---@return table element
local function declare_flag(command, option)
  local name, of_type = option[1], options.type_of(option)
  local names = #name == 1 and ("-%s --%s"):format(name, name) or flags.name(name)
  if of_type == options.TYPES.flag then
    return command:flag(names, help_of(option))
  end
  local element = command:option(names, help_of(option))
  element:argname(option.argument or of_type.argument):count(option.repeats and "*" or "0-1")
  element.values = option.values or of_type.values -- for the shells; the schema does the checking
  return of_type.syntax and element:convert(CONVERTERS[of_type.syntax]) or element
end

---Declares a flag for each option that has one.
---@param command table
---@param list parlab.Option[]
---@return table ... the argparse elements
function flags.declare(command, list)
  local elements = tables.map(tables.filter(list, has_flag), function(option)
    return declare_flag(command, option)
  end)
  return table.unpack(elements)
end

---Declares them as a group of the help.
---@param command table
---@param title string
---@param list parlab.Option[]
function flags.group(command, title, list)
  command:group(title, flags.declare(command, list))
end

---The options among the parsed arguments.
---@param arguments table
---@param list parlab.Option[]
---@return table
function flags.pick(arguments, list)
  local picked = {}
  for _, option in ipairs(tables.filter(list, has_flag)) do
    picked[option[1]] = arguments[option[1]]
  end
  return picked
end

return flags
