-- pl.help.
local check = require("parlab.core").check
local find = require "parlab.help.find"
local manual = require "parlab.help.manual"
local search = require "parlab.help.search"
local terminal = require "parlab.help.terminal"
local text = require "parlab.base.text"

local help = {}

local FN, LONGEST_NAME = "pl.help", 60

---@param name string
---@return any never
local function refuse(name)
  local names = {}
  for i, page in ipairs(find.nearest(name)) do
    names[i] = ('"%s"'):format(page.name)
  end
  local hint = names[1] and ("did you mean %s?"):format(text.list(names, "or"))
  local shown = text.printable(name:sub(1, LONGEST_NAME))
  check.fail(FN, ('nothing is called "%s" (%s)'):format(shown, hint or "pl.help() has a list"))
end

---@param name string
---@return string
local function by_name(name)
  local pages = find.name(name)
  for i, page in ipairs(pages) do
    if page.name == name or #pages == 1 then
      table.remove(pages, i)
      return terminal.page(page) .. (pages[1] and "\n\n" .. terminal.list("See also", pages) or "")
    end
  end
  if pages[1] then
    return terminal.list("Several things have that name:", pages)
  end
  local section = manual.find(name)
  if section or name == "manual" then
    return section and terminal.manual_section(section) or terminal.manual_contents()
  end
  local in_api, in_manual = search.pages(name, find.all()), search.manual(name)
  if #in_manual == 1 and #in_api == 0 then
    return terminal.manual_section(assert(manual.find(in_manual[1].name)))
  end
  return (in_api[1] or in_manual[1]) and terminal.hits(in_api, in_manual) or refuse(name)
end

---What pl.help prints.
---@param ... any nothing, or the subject
---@return string
function help.text(...)
  local subject = ...
  if select("#", ...) == 0 or subject == "" then
    return by_name("pl")
  elseif subject == nil then
    check.fail(FN, "got nil; to get suggestions for a misspelt name, put it in quotes")
  elseif type(subject) == "string" then
    return by_name(subject)
  end
  local page = find.value(subject) or type(subject) == "table" and find.value(rawget(subject, 1))
  return page and terminal.page(page)
    or check.expected(FN, "the subject", subject, "a name, or a part or a result of parlab")
end

return help
