-- The text of a graph file: reading it, walking its lines, and naming it in a refusal.
local decode = require "parlab.base.encoding"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"

local source = {}

---@param path string
---@return string bytes
function source.read(path)
  return errors.must(files.read(path))
end

---Gives the bytes to `parse` as text, and puts `label` before what it refuses.
---@generic T
---@param bytes string
---@param label string
---@param parse fun(content: string): T
---@return T
function source.parse(bytes, label, parse)
  return errors.must(errors.attempt(label, function()
    return parse(decode(bytes))
  end))
end

---The start of the text, in which a format must show itself.
---@param content string
---@return string
function source.head(content)
  return content:sub(1, 1 << 20)
end

---Each line after its number. No list is made, since there may be millions.
---@param content string
---@return fun(): integer?, string
function source.lines(content)
  local number, at = 0, 1
  return function()
    local first, stop = at, content:find("\n", at, true) or #content + 1
    number, at = number + 1, stop + 1
    return first <= #content and number or nil, content:sub(first, stop - 1)
  end
end

---@param content string
---@param position integer
---@return integer
function source.line_at(content, position)
  local line, stop = 1, content:find("\n", 1, true)
  while stop and stop < math.min(position, #content) do
    line, stop = line + 1, content:find("\n", stop + 1, true)
  end
  return line
end

return source
