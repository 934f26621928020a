-- The man page, in the macros of man(7).
local core = require "parlab.core"
local tables = require "parlab.base.tables"

local ENVIRONMENT = {
  { "PARLAB_HISTORY", "The history of `parlab repl`. If it is empty, none is kept." },
  { "PARLAB_ISA", "The instruction set of the kernels: portable, avx2 or avx512." },
  { "PARLAB_LAUNCHER", "What starts {p} MPI ranks, unless --launcher is given." },
  { "PARLAB_P, PARLAB_N", "Set to p and n for a command that is measured." },
  { "CC", "The compiler of your own kernels." },
}

local FILES = {
  { "~/.parlab_history", "The history of `parlab repl`, unless PARLAB_HISTORY is set." },
  { "~/.cache/parlab", "Compiled kernels, or under XDG_CACHE_HOME. It may be deleted." },
}

local SEE_ALSO =
  "In `parlab repl`, `help` explains the library, and `help WORDS` searches the manual."

-- Left alone, these would become typographic characters, which a shell does not take.
local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["~"] = "\\(ti", ["^"] = "\\(ha" }

---@param words string in which `code` is to be bold
---@return string
local function escape(words)
  local escaped = words:gsub("[\\'~^-]", ESCAPES):gsub("`(.-)`", "\\fB%1\\fR")
  return (escaped:gsub("^%.", "\\&."))
end

---@param words string
---@return string
local function bold(words)
  return "\\fB" .. escape(words) .. "\\fR"
end

---@param entry parlab.OutlineEntry
---@return string
local function label_of(entry)
  local names = table.concat(tables.map(entry.names, bold), ", ")
  if not entry.argument then
    return names
  end
  local template = entry.is_optional and "%s [\\fI%s\\fR]" or "%s \\fI%s\\fR"
  return template:format(names, escape(entry.argument))
end

---@param lines string[]
---@param label string
---@param meaning string
local function add_item(lines, label, meaning)
  tables.append(lines, { ".TP", label, escape(meaning) })
end

---@param lines string[]
---@param usage string[]
local function add_usage(lines, usage)
  for _, way in ipairs(usage) do
    local name, rest = way:match("^(parlab %l+)(.*)")
    tables.append(lines, { bold(name) .. escape(rest), ".br" })
  end
  table.remove(lines)
end

---@param lines string[]
---@param command parlab.Outline
local function add_options(lines, command)
  for _, group in ipairs(command.groups) do
    if group.title then
      table.insert(lines, ".SS " .. escape(group.title))
    end
    for _, option in ipairs(group.options) do
      add_item(lines, label_of(option), option.help)
    end
  end
end

---@param lines string[]
---@param command parlab.Outline
local function add_command(lines, command)
  table.insert(lines, ".SH PARLAB " .. command.name:upper())
  add_usage(lines, command.usage)
  tables.append(lines, { ".PP", escape(command.description) })
  local example = (command.epilog or ""):match("^Example: (.*)")
  if example then
    tables.append(lines, { "For example:", ".IP", ".EX", escape(example), ".EE" })
  elseif command.epilog then
    table.insert(lines, escape(command.epilog))
  end
  local operand = command.operand
  if operand then
    add_item(lines, ("\\fI%s\\fR"):format(operand.argument), operand.help)
  end
  add_options(lines, command)
end

---@param lines string[]
---@param heading string
---@param items string[][]
local function add_list(lines, heading, items)
  table.insert(lines, ".SH " .. heading)
  for _, item in ipairs(items) do
    add_item(lines, bold(item[1]), item[2])
  end
end

---@param parlab parlab.Outline
---@return string
return function(parlab)
  local date = os.date("!%Y-%m-%d", math.tointeger(os.getenv("SOURCE_DATE_EPOCH") or ""))
  local lines = {
    ('.TH PARLAB 1 %s "parlab %s" "User Commands"'):format(date, core.version),
    ".nr HY 0", -- an option's name must not be hyphenated
    ".nh",
    ".ad l",
    ".SH NAME",
    "parlab \\- " .. escape(parlab.description:lower():gsub("^finds", "find"):sub(1, -2)),
    ".SH SYNOPSIS",
  }
  local usage, summaries = {}, {}
  for i, command in ipairs(parlab.commands) do
    tables.append(usage, command.usage)
    summaries[i] = { command.name, command.summary }
  end
  add_usage(lines, usage)
  tables.append(lines, { ".SH DESCRIPTION", escape(parlab.description) })
  table.insert(lines, "Results go to standard output, and progress to standard error.")
  for _, summary in ipairs(summaries) do
    add_item(lines, bold(summary[1]), summary[2])
  end
  table.insert(lines, ".SH OPTIONS")
  add_options(lines, parlab)
  for _, command in ipairs(parlab.commands) do
    add_command(lines, command)
  end
  add_list(lines, "EXIT STATUS", {
    { "0", "Success." },
    { "1", "A failure." },
    { "2", "Wrong usage." },
  })
  tables.append(lines, { ".PP", escape("`trace` and `build` pass on their command's own status.") })
  add_list(lines, "ENVIRONMENT", ENVIRONMENT)
  add_list(lines, "FILES", FILES)
  tables.append(lines, { ".SH SEE ALSO", escape(SEE_ALSO) })
  return table.concat(lines, "\n")
end
