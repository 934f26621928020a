-- Outside programs: their words and variables, and how a run of one has ended.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local process = {}

local KEPT_ERROR_BYTES = 2000

---@type parlab.Checker
local function check_word(fn, name, word)
  return type(word) == "number" and text.count(word) or check.string(fn, name, word)
end

---@param fn string
---@param name string
---@param given any
---@param shell boolean whether a string may go to the shell
---@return string[]
function process.check_words(fn, name, given, shell)
  if type(given) == "string" and shell then
    return { "/bin/sh", "-c", check.string(fn, name, given) }
  elseif type(given) ~= "table" or #given == 0 then
    local expected = 'a list of words such as {"xz", "-T{p}"}, or one string with shell = true'
    check.expected(fn, name, given, expected)
  end
  return check_list(fn, name, given, check_word)
end

---The type of an option that is a program with its first arguments.
---@type parlab.OptionType
process.WORDS = {
  annotation = "string[]",
  check = function(fn, name, words)
    return process.check_words(fn, name, words, false)
  end,
}

---@param word string
---@return string
function process.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---Words as a line in which the shell changes none of them.
---@param words string[]
---@return string
function process.shell_line(words)
  return table.concat(tables.map(words, process.quote), " ")
end

---@param fn string
---@param given any
---@param variables table<string, string> to add them to
---@return table<string, string> variables
function process.check_variables(fn, given, variables)
  if given ~= nil and type(given) ~= "table" then
    check.expected(fn, "env", given, "a table of names and values")
  end
  for name, value in pairs(given or {}) do
    if type(name) ~= "string" or not name:find("^[^=\0]+$") then
      check.expected(fn, "each key of env", name, "the name of a variable")
    end
    variables[name] = value and check_word(fn, "env." .. name, value) or nil
  end
  return variables
end

---@param outcome parlab.ProcessOutcome
---@param timeout? number
---@return string?
local function describe_failure(outcome, timeout)
  if outcome.timed_out then
    return "timed out after " .. text.seconds(timeout or 0)
  elseif outcome.signal then
    return "killed by a signal: " .. outcome.signal
  elseif outcome.exit_code ~= 0 then
    return "exit status " .. outcome.exit_code
  elseif outcome.abandoned then
    local template = "it left %s asleep in the background. If that is part of the work, `wait` for "
      .. "it; if it is a server, `kill` it, or start it with setsid"
    return template:format(text.printable(outcome.abandoned))
  elseif outcome.unobserved then
    return "parlab was suspended, and could not time it"
  end
end

---The reason for a failure, and below it the end of what the program wrote.
---@param reason string
---@param output string
---@return string
function process.with_last_words(reason, output)
  local ending = text.valid_utf8(output:sub(-KEPT_ERROR_BYTES)):match("^(.*%S)")
  return ending and reason .. "\n" .. ending or reason
end

---@param outcome parlab.ProcessOutcome
---@param timeout? number
---@return string?
function process.failure_of(outcome, timeout)
  local how = describe_failure(outcome, timeout)
  return how and process.with_last_words(how, outcome.errors)
end

return process
