-- What Tab does: completes a variable, a field, a method, an option, a choice or a path.
local context_of = require "parlab.repl.context"
local core = require "parlab.core"
local documented = require "parlab.repl.documented"
local index = require "parlab.help.index"
local manual = require "parlab.help.manual"
local names = require "parlab.repl.names"
local pl = require "parlab"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local MOST_SHOWN = 100

---What may be typed, each with what follows it once it is the only one.
---@alias parlab.Candidates table<string, string>

---@param list string[]
---@param ending string
---@return parlab.Candidates
local function ended_by(list, ending)
  local candidates = {}
  for _, word in ipairs(list) do
    candidates[word] = ending
  end
  return candidates
end

---@param start string
---@return string[] the names of pages, whole and by their ends, and the manual's sections
local function help_subjects(start)
  local subjects = {}
  for _, page in ipairs(index.get().all) do
    tables.append(subjects, { page.name, page.name:match("[%w_]*$") })
  end
  for _, section in ipairs(manual.sections()) do
    table.insert(subjects, start:find(section.file, 1, true) and section.name or section.file)
  end
  return subjects
end

---@param typed string a path so far, as Lua's source has it
---@param quote string
---@return string start of its last name
---@return parlab.Candidates
local function paths(typed, quote)
  local folder, start = typed:match("^(.-)([^/]*)$")
  local files, folders = core.text.list_folder(folder == "" and "." or folder:gsub("\\(.)", "%1"))
  local candidates = {}
  for ending, list in pairs { [quote] = files, [""] = files and folders } do
    for _, name in ipairs(list) do
      if name == text.printable(name) then
        local escaped = name:gsub("[\\" .. quote .. "]", "\\%0")
        candidates[list == folders and escaped .. "/" or escaped] = ending
      end
    end
  end
  return start, candidates
end

---@param variables table<string, any>
---@param context parlab.Context
---@param quote string
---@return string start
---@return parlab.Candidates
local function in_string(variables, context, quote)
  local bracket, typed = context.bracket, context.quoted --[[@as string]]
  if context.before:find("^[%a_:][%w_.:]*$") then -- a call without brackets
    local callee, receiver = context.before, context.receiver
    bracket = { mark = "(", callee = callee, receiver = receiver, position = 1, given = {} }
  end
  if bracket and bracket.callee and names.value(variables, bracket.callee) == pl.help then
    return typed, ended_by(help_subjects(typed), quote)
  end
  local choices = bracket and documented.choices(documented.value(variables, bracket)) or {}
  if choices[1] then
    return typed, ended_by(choices, quote)
  end
  return paths(typed, quote)
end

---@param variables table<string, any>
---@param context parlab.Context
---@return parlab.Candidates options that are not given yet, if a field may start here
local function options(variables, context)
  local bracket = context.bracket
  if not bracket or not context.before:find("^[{,;]$") then
    return {}
  end
  local fields = tables.keys(documented.fields(documented.table(variables, bracket)))
  local missing = tables.filter(fields, function(name)
    return not bracket.given[name]
  end)
  return ended_by(missing, " = ")
end

---@param candidates parlab.Candidates
---@param start string
---@return string[]
local function starting(candidates, start)
  return tables.filter(tables.keys(candidates), function(word)
    return word:sub(1, #start) == start
  end)
end

---@param variables table<string, any>
---@param context parlab.Context
---@return string start
---@return parlab.Candidates
local function in_code(variables, context)
  local path, start = context.word:match("^(.-)([%w_]*)$")
  if path:find("^[.:]") then
    local type = context.receiver and #path == 1 and documented.result(variables, context.receiver)
    local members = path == ":" and documented.methods or documented.fields
    return start, ended_by(tables.keys(members(type or nil)), "")
  end
  local fields = path == "" and options(variables, context) or {}
  if starting(fields, start)[1] then
    return start, fields
  end
  local candidates = {}
  for name, value in pairs(names.members(names.value(variables, path))) do
    candidates[name] = (type(value) == "function" or not path:find(":$")) and "" or nil
  end
  return start, candidates
end

---@param variables table<string, any>
---@param code string up to the cursor, with the earlier lines of its statement
---@return string start
---@return parlab.Candidates
local function candidates_for(variables, code)
  local subject = code:match("^%s*help +([%w_.:#-]*)$")
  if subject then
    return subject, ended_by(help_subjects(subject), "")
  end
  local context = context_of(code)
  if context.is_comment then
    return "", {}
  elseif context.quoted then
    local at = #code - #context.quoted
    return in_string(variables, context, code:sub(at, at))
  end
  return in_code(variables, context)
end

---@param words string[] in order
---@return string their common start, in whole characters
local function common_start(words)
  local common = words[1]
  while words[#words]:sub(1, #common) ~= common or not utf8.len(common) do
    common = common:sub(1, -2)
  end
  return common
end

---@param variables table<string, any>
---@param code string up to the cursor, with the earlier lines of its statement
---@return string insertion
---@return string? choices to show, if there is nothing to insert
return function(variables, code)
  if ("\n" .. code):find("\n[ \t]*$") then
    return "  "
  end
  local start, candidates = candidates_for(variables, code)
  local words = starting(candidates, start)
  if #words < 2 then
    return words[1] and words[1]:sub(#start + 1) .. candidates[words[1]] or ""
  end
  local insertion = common_start(words):sub(#start + 1)
  if insertion ~= "" then
    return insertion
  end
  local shown = table.concat(words, " ", 1, math.min(#words, MOST_SHOWN))
  return "", text.wrap(shown .. (#words > MOST_SHOWN and " ..." or ""))
end
