-- Completion for fish.
local tables = require "parlab.base.tables"

local OPENING = [[
# Written by `parlab --completion fish`.
function __parlab_in --argument-names name
    set -l words (commandline -opc)
    test "$words[2]" = "$name"
end

function __parlab_has_dashes
    contains -- -- (commandline -opc)
end

function __parlab_measured_command
    set -l words (commandline -opc)
    set -e words[1..(contains --index -- -- $words)]
    complete -C (string join ' ' -- (string escape -- $words) (commandline -ct | string collect -a))
end

complete -c parlab -f]]

---@param word string
---@return string
local function quote(word)
  return "'" .. word:gsub("[\\']", "\\%0") .. "'"
end

---@param condition string
---@param words string
---@param help? string
---@return string
local function rule(condition, words, help)
  local description = help and " -d " .. quote((help:gsub("%.$", ""))) or ""
  return ("complete -c parlab -n %s %s%s"):format(quote(condition), words, description)
end

---@param condition string
---@param option parlab.OutlineEntry
---@return string
local function option_rule(condition, option)
  local words = tables.map(option.names, function(name)
    return (name:gsub("^%-%-?", { ["-"] = "-s ", ["--"] = "-l " }))
  end)
  if option.argument == "FILE" then
    table.insert(words, "-rF")
  elseif option.values then
    -- Without a description of its own, each would repeat the option's.
    table.insert(words, "-xa " .. quote(table.concat(option.values, "\\t ") .. "\\t"))
  elseif option.argument then
    table.insert(words, "-x")
  end
  return rule(condition, table.concat(words, " "), option.help)
end

---@param parlab parlab.Outline
---@return string
return function(parlab)
  local lines = { OPENING }
  for _, option in ipairs(parlab.options) do
    table.insert(lines, option_rule("__fish_use_subcommand", option))
  end
  for _, command in ipairs(parlab.commands) do
    local is_in = "__parlab_in " .. command.name
    tables.append(lines, { "", rule("__parlab_in", "-a " .. command.name, command.summary) })
    local operand = command.operand and command.operand.argument
    if operand == "COMMAND" then
      local words = "-a '(__parlab_measured_command)'"
      table.insert(lines, rule(is_in .. "; and __parlab_has_dashes", words))
    elseif operand then
      table.insert(lines, rule(is_in, "-F"))
    end
    for _, option in ipairs(command.options) do
      table.insert(lines, option_rule(is_in, option))
    end
  end
  return table.concat(lines, "\n")
end
