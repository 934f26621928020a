-- The prompt's own words: `help` and `exit`. They are plain functions, so a variable of the user's
-- hides them, and they also work without brackets.
local names = require "parlab.repl.names"
local pl = require "parlab"

local words = {}

---Ends the process, and closes the editor on the way.
---@param status? integer|boolean
local function exit(status)
  os.exit(status == nil or status, true)
end

words.GLOBALS = { help = pl.help, exit = exit, quit = exit }

---What a line means that starts with such a word and is no call in Lua.
---@param variables table<string, any>
---@param line string
---@return string? code that does it; nil if the line is for Lua
---@return boolean? leaves
function words.translate(variables, line)
  local word, rest = line:match("^%s*([%a_][%w_]*)%s*(.-)[%s;]*$")
  if not words.GLOBALS[word] or variables[word] ~= words.GLOBALS[word] then
    return nil
  elseif rest == "" then
    return word .. "()", word ~= "help"
  elseif word ~= "help" or not rest:find("^[%w_]") and not rest:find("^%-%-%a") then
    return nil
  end
  local value = rest:find("^[%a_][%w_.]*$") and names.value(variables, rest)
  local is_known = value and require("parlab.help.find").value(value)
  return (is_known and "help(%s)" or "help(%q)"):format(rest)
end

return words
