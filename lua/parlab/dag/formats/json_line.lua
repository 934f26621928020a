-- The line of a value in JSON text. The decoder keeps no positions, so a refusal scans for it.
local source = require "parlab.dag.formats.source"

---A value's key or index, and the place of what holds it; nil is the whole document.
---@alias parlab.JsonPlace { [1]: string|integer, [2]: parlab.JsonPlace? }

---@param content string
---@param opening integer
---@return integer closing
local function closing_quote(content, opening)
  local at = content:find('["\\]', opening + 1)
  while at and content:byte(at) == 92 do
    at = content:find('["\\]', at + 2)
  end
  return at or #content
end

---@param content string
---@param place parlab.JsonPlace?
---@return integer line of the value, or if it is absent of the nearest that would hold it
return function(content, place)
  local path = {}
  while place do
    table.insert(path, 1, place[1])
    place = place[2]
  end
  -- For each open list its index, and for each open object its key, or false before the key.
  local trail, matched, found, at = {}, 0, content:find("%S"), content:find('[][{}",]')
  while at and matched < #path do
    local mark, depth = content:sub(at, at), #trail
    if mark == '"' then
      local closing = closing_quote(content, at)
      trail[depth], at = trail[depth] or content:sub(at + 1, closing - 1), closing
    elseif mark == "," then
      trail[depth] = math.type(trail[depth]) and trail[depth] + 1 or false
    elseif mark == "[" or mark == "{" then
      trail[depth + 1] = mark == "[" and 1
    elseif depth <= matched + 1 then
      break
    else
      trail[depth] = nil
    end
    if #trail == matched + 1 and trail[#trail] == path[#trail] then
      matched, found = #trail, content:find("[^%s:]", at + 1)
    end
    at = content:find('[][{}",]', at + 1)
  end
  return source.line_at(content, found or #content)
end
