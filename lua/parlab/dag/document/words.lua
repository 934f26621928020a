-- A graph's names and times as short text that is safe to show.
local axis = require "parlab.view.axis"
local text = require "parlab.base.text"

local words = {}

---Someone else's text in at most `most` columns. The cut is nearer its start, since names
---mostly differ at their ends.
---@param raw string|integer
---@param most integer at least 2
---@return string
function words.shorten(raw, most)
  local whole, head = text.printable(tostring(raw)), most // 3
  if text.width(whole) <= most then
    return whole
  end
  return text.cut(whole, head) .. "…" .. text.tail(whole, most - head - 1)
end

---A path loses its folders first, from the outermost on, and then its extensions.
---@param name string
---@param most integer characters
---@return string
local function shorten_path(name, most)
  local path = text.printable(name)
  local folders, file = path:match("^(%S*/)([^/%s]+)$")
  if not folders or text.width(path) <= most then
    return words.shorten(name, most)
  end
  local room = most - text.width(file) - 1
  local kept = room > 0 and text.tail(folders, room):match("/.*")
  if kept then
    return "…" .. kept .. file
  end
  return words.shorten(text.width(file) <= most and file or file:match("^.[^.]*"), most)
end

---A task's name, after its label if the name is only an id such as 12, n3 or ID0007.
---@param name parlab.TaskName
---@param label? string
---@param most integer characters
---@return string
function words.task(name, label, most)
  local id = tostring(name)
  local is_id = #id <= 36 and (id:find("^%a*[ _-]?%d+$") or id:find("^%d[%xx-]+$"))
  if not (label and is_id) or id:find(label, 1, true) then
    return shorten_path(id == "" and '""' or id, most)
  end
  return words.shorten(("%s (%s)"):format(label, id), most)
end

---@param graph parlab.Graph
---@return string
function words.title(graph)
  return words.shorten(graph.name or "Task graph", 40)
end

---@param value number
---@param unit? "seconds"
---@return string
function words.time(value, unit)
  return unit and text.seconds(value)
    or (text.number(value, 4):gsub("(%.%d-)0*$", "%1"):gsub("%.$", ""))
end

---@param unit? "seconds"
---@return parlab.AxisStyle
function words.time_axis(unit)
  return { title = "time", label = unit and axis.seconds or nil }
end

---The first items of a list, as `describe` shows them, and how many more there are.
---@generic T
---@param items T[]
---@param most integer
---@param describe fun(item: T): string
---@return string
function words.some(items, most, describe)
  local shown = {}
  for i = 1, math.min(#items, most) do
    shown[i] = describe(items[i])
  end
  shown[#shown + 1] = #items > most and #items - most .. " more" or nil
  return text.list(shown)
end

return words
