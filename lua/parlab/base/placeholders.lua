-- Placeholders such as {p} and {chunk} in the words of a command. Shells and many programs have
-- braces of their own, and those are left alone.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local placeholders = {}

placeholders.NAME = "[%a_][%w_-]*"

-- The shell's ${name} matches too, so that it can be passed over as a whole.
local PATTERN = "(%$?){(" .. placeholders.NAME .. ")}"

-- Their programs and patterns may be a mere word in braces, as in awk '{print}' and xargs -I{file}.
local HAVE_BRACES = text.set [[
  awk gawk mawk nawk jq yq gojq sed perl ruby xargs parallel grep egrep rg mlr snakemake]]

---@param point { p: integer?, n: number?, params: table? }
---@return table<string, any> values by the names of their placeholders
function placeholders.values(point)
  return tables.update({ p = point.p, n = point.n }, point.params)
end

---@param word string
---@param values table<string, any>
---@return string
function placeholders.fill(word, values)
  local filled = word:gsub(PATTERN, function(dollar, name)
    return dollar == "" and values[name] ~= nil and text.scalar(values[name])
  end)
  return filled
end

---A word that an empty value leaves empty is dropped, so that a flag can be swept against none.
---@param words string[]
---@param values table<string, any>
---@return string[]
function placeholders.fill_words(words, values)
  return tables.map(words, function(word, i)
    local filled = placeholders.fill(word, values)
    return (filled ~= "" or word == "" or i == 1) and filled or nil
  end)
end

---@param ... table<any, string|false> lists of words, or variables
---@return table<string, true> names of all that may be placeholders in them
function placeholders.names(...)
  local names = {}
  for _, words in ipairs { ... } do
    for _, word in pairs(words) do
      for dollar, name in (word or ""):gmatch(PATTERN) do
        names[name] = names[name] or dollar == "" or nil
      end
    end
  end
  return names
end

---The words of each simple command in a line for a shell, without their quotes.
---@param line string
---@return string[][]
local function split_line(line)
  local commands, word, quote = { {} }, {}, nil
  for character in (line .. "\n"):gmatch(".") do
    if character == quote or not quote and character:find("['\"]") then
      quote = not quote and character or nil
    elseif quote or not character:find("[%s;|&<>`]") then
      table.insert(word, character)
    else
      table.insert(commands[#commands], table.concat(word))
      word = {}
      if character:find("[\n;|&`]") then
        table.insert(commands, {})
      end
    end
  end
  return commands
end

---Whether a word is an option, a path or a few plain words, and so no program's text.
---@param word string
---@return boolean
local function is_plain(word)
  local rest = word:gsub("%${?[%w_]+}?/", "/"):gsub("{" .. placeholders.NAME .. "}", "")
  return not rest:find("[^%w_./=:,+~ \x80-\xFF-]")
end

---A flag such as --parallel is no such program, and nor is the user's own ./parallel.
---@param word string
---@return boolean
local function runs_program_with_braces(word)
  return HAVE_BRACES[word:match("[^/(]*$")] ~= nil and not word:find("^%./")
end

---@param words string[] of one simple command
---@param found string[] gets the names in braces that can only be meant as placeholders
local function add_evident_names(words, found)
  local has_own_braces = false
  for i, word in ipairs(words) do
    if i > 2 and words[i - 1]:find("^%-%l*c$") and words[i - 2]:find("sh$") then
      for _, simple in ipairs(split_line(word)) do
        add_evident_names(simple, found)
      end
    elseif is_plain(word) and (not has_own_braces or word:find("^[%w_-]+={")) then
      tables.append(found, tables.keys(placeholders.names { word }))
    end
    has_own_braces = has_own_braces or runs_program_with_braces(word)
  end
end

---Refuses a placeholder that nothing fills.
---@param fn string
---@param label string what the message calls the words
---@param words string[]
---@param known string[] the names that are filled
---@param keep_braces? boolean any others are text
function placeholders.check(fn, label, words, known, keep_braces)
  local is_known, evident = tables.set(known), {}
  if placeholders.names(words).n and not is_known.n then
    check.fail(fn, label .. " has {n}, but no n was given")
  end
  add_evident_names(keep_braces and {} or words, evident)
  for _, name in ipairs(evident) do
    if not is_known[name] then
      local nearest = is_known[name:lower()] and name:lower() or check.nearest(name, known)
      local hint = nearest and (" (did you mean {%s}?)"):format(nearest) or ""
      local template = "%s has {%s}, which nothing fills%s. If the braces are meant as text, give "
      errors.misuse(fn, template .. "@keep_braces", label, text.excerpt(name), hint)
    end
  end
end

---Likewise in the values of variables.
---@param fn string
---@param variables table<string, string|false>
---@param known string[]
---@param keep_braces? boolean
function placeholders.check_variables(fn, variables, known, keep_braces)
  for _, name in ipairs(tables.keys(variables)) do
    local label = "the variable " .. text.excerpt(name)
    placeholders.check(fn, label, { variables[name] or nil }, known, keep_braces)
  end
end

---The names that the options of a sweep fill.
---@param options { n: any, params: table? }
---@return string[]
function placeholders.known(options)
  return tables.join({ "p", options.n ~= nil and "n" or nil }, tables.keys(options.params or {}))
end

return placeholders
