-- HTML and SVG built from tables. Every string is escaped, so text can never become markup.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local markup = {}

---Finished markup.
---@class parlab.Node
---@field source string

local node_metatable = { __name = "parlab.markup" }

local ENTITIES = {
  ["&"] = "&amp;",
  ["<"] = "&lt;",
  [">"] = "&gt;",
  ['"'] = "&quot;",
  ["'"] = "&#39;",
}

-- XML has no way to write these two.
local NONCHARACTERS = { ["\u{FFFE}"] = "\u{FFFD}", ["\u{FFFF}"] = "\u{FFFD}" }

---@param raw string
---@return string
function markup.escape(raw)
  return (text.printable(raw):gsub("[&<>\"']", ENTITIES):gsub("\xEF\xBF[\xBE\xBF]", NONCHARACTERS))
end

---A coordinate, to a tenth of a pixel.
---@param value number
---@return string
function markup.number(value)
  return (text.format("%.1f", value):gsub("%.0$", ""))
end

---Source that is not escaped: only for the project's own constants, such as a style sheet.
---@param source string
---@return parlab.Node
function markup.trusted(source)
  return setmetatable({ source = source }, node_metatable)
end

---@param pieces string[]
---@param content any
local function append(pieces, content)
  if type(content) == "string" then
    table.insert(pieces, markup.escape(content))
  elseif getmetatable(content) == node_metatable then
    table.insert(pieces, content.source)
  elseif content then
    for i = 1, tables.last_position(content) do
      append(pieces, content[i])
    end
  end
end

-- A line break after these would show as a space.
local INLINE = text.set "a b code span td th tspan"
local VOID = { meta = true }

---An element. The string keys of `body` are its attributes, and the list part is its content:
---text, nodes and lists of them. Nil and false are skipped in both.
---@param name string
---@param body table
---@return parlab.Node
function markup.tag(name, body)
  local attributes = {}
  for key, value in pairs(body) do
    if type(key) == "string" and value then
      local written = type(value) == "number" and markup.number(value) or markup.escape(value)
      table.insert(attributes, (' %s="%s"'):format(key, written))
    end
  end
  table.sort(attributes)
  local pieces = { "<", name, table.concat(attributes), ">" }
  append(pieces, body)
  if not VOID[name] then
    table.insert(pieces, "</" .. name .. ">")
  end
  if not INLINE[name] then
    table.insert(pieces, "\n")
  end
  return markup.trusted(table.concat(pieces))
end

return markup
