-- The API reference as Markdown. `make reference` writes it to docs/reference.md.
local anchor = require("parlab.help.manual").anchor
local index = require "parlab.help.index"

local OPENING = [[
# Reference

`make reference` writes this page from the doc comments in `lua/parlab`, which are also what
[`pl.help`](prompt.md#help) and editors show. A `?` marks what may be absent or `nil`. The examples
have the module `parlab` as `pl`.]]

---@param page parlab.Page
---@return string
local function title(page)
  return page.doc and index.signature(page) or page.class or page.name
end

---Prose may have `code`; outside that, nothing in it is markup.
---@param prose string
---@return string
local function escape(prose)
  return (
    (prose .. "``"):gsub("(.-)(%b``)", function(words, code)
      return words:gsub("[*<]", "\\%0") .. (code == "``" and "" or code)
    end)
  )
end

---@param type string
---@return string
local function linked(type)
  return (
    type:gsub("[*<[]", "\\%0"):gsub("parlab%.([%w_.]+)", function(name)
      return ("[%s](%s)"):format(name, anchor("parlab." .. name))
    end)
  )
end

---A table, or a single line if no value has a remark.
---@param heading string
---@param values parlab.DocValue[]
---@return string?
local function tabulate(heading, values)
  local lines, brief = { ("| %s | Type | Meaning |"):format(heading), "|---|---|---|" }, {}
  for _, value in ipairs(values) do
    local name = value.name ~= "" and "`" .. value.name .. "` " or ""
    local type, about = linked(value.type):gsub("|", " \\| "), escape(value.about):gsub("|", "\\|")
    lines[#lines + 1] = ("| %s| %s | %s |"):format(name, type, about)
    if about == "" then
      table.insert(brief, name .. type)
    end
  end
  if #brief < #values then
    return table.concat(lines, "\n")
  end
  return brief[1]
    and ("%s%s: %s"):format(heading, brief[2] and "s" or "", table.concat(brief, "; "))
end

---@param blocks string[]
---@param level string
---@param page parlab.Page
local function add_page(blocks, level, page)
  local function add(block)
    if block ~= "" then
      table.insert(blocks, block)
    end
  end
  add(("%s `%s`"):format(level, title(page)))
  add((escape(page.prose):gsub("\n", "\n\n")))
  add(page.type and linked(page.type):gsub("|", " | "))
  add(tabulate("Field", page.fields or {}))
  if page.doc then
    add(tabulate("Parameter", page.doc.params))
    add(tabulate("Result", page.doc.returns))
    add(page.doc.example and "```lua\n" .. page.doc.example .. "\n```")
  end
  for _, member in ipairs(page.members or {}) do
    add_page(blocks, level .. "#", member)
  end
end

---@param topics parlab.Page[]
---@return string
local function contents(topics)
  local lines = { "| Module or object | Functions |", "|---|---|" }
  for _, page in ipairs(topics) do
    local links = {}
    for i, member in ipairs(page.members) do
      links[i] = ("[%s](%s)"):format(member.doc.key, anchor(title(member)))
    end
    lines[#lines + 1] = links[1]
      and ("| [%s](%s) | %s |"):format(page.name, anchor(title(page)), table.concat(links, ", "))
  end
  return table.concat(lines, "\n")
end

---@return string
return function()
  local api = index.get()
  local blocks = { OPENING, contents(api.topics) }
  for _, page in ipairs(api.topics) do
    add_page(blocks, "##", page)
  end
  blocks[#blocks + 1] = "## Options and other types"
  for _, page in ipairs(api.types) do
    add_page(blocks, "###", page)
  end
  return table.concat(blocks, "\n\n") .. "\n"
end
