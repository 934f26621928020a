-- What the program's source files add to the places of a trace's losses.
local core = require "parlab.core"
local files = require "parlab.base.files"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local sources = {}

local MOST_SOURCE_BYTES = 200

---@param place parlab.TracePlace
---@param known table<string, string[]> the files that were read so far
---@return string[] lines none if the place has no line, or its file is gone
local function lines_of(place, known)
  local file = place.file
  if not (file and place.line and core.text.file_identity(file)) then
    return {}
  end
  known[file] = known[file] or text.words(files.read(file) or "", "([^\n]*)\n?")
  return known[file]
end

---gcc gives the barrier of an `omp for` the line of any statement in the loop. The statements
---that enclose it are known by their indentation.
---@param lines string[]
---@param number integer
---@return integer? number of the pragma whose loop holds that line
local function enclosing_pragma(lines, number)
  local least, encloses = math.huge, false
  for above = math.min(number, #lines), 1, -1 do
    local indent, code = lines[above]:match("^(%s*)(.*)")
    if encloses and code:find("^#%s*pragma%s+omp%s+for%f[%W]") then
      return above
    end
    local is_continuation = (lines[above - 1] or ""):find("\\%s*$")
    if code:find("^[^#/{]") and not is_continuation then
      encloses = #indent < least
      least = math.min(least, #indent)
    elseif above == number then
      return nil
    end
  end
end

---@param places parlab.TracePlace[]
---@param near parlab.TracePlace
---@param line integer of the same file and function
---@return integer index
local function place_at(places, near, line)
  local name = near.place:gsub("%d+$", line)
  for index, place in ipairs(places) do
    if place.place == name then
      return index
    end
  end
  local added = tables.update({}, near)
  added.place, added.line, added.source = name, line, nil
  table.insert(places, added)
  return #places
end

---Moves each imbalance of an OpenMP loop to its pragma, and gives the losses' places their text.
---@param raw parlab.RawTrace
function sources.add(raw)
  local places, known = raw.places --[[@as parlab.TracePlace[] ]], {}
  for _, list in ipairs { raw.losses, raw.phases } do
    for _, entry in ipairs(list) do
      local place = entry.cause == "imbalance" and places[entry.place]
      local line = place and place.line and enclosing_pragma(lines_of(place, known), place.line)
      if place and line then
        entry.place = place_at(places, place, line)
      end
    end
  end
  for _, loss in ipairs(raw.losses) do
    local place = places[loss.place]
    local line = lines_of(place, known)[place.line] or ""
    local words = table.concat(text.words(line:sub(1, MOST_SOURCE_BYTES)), " ")
    place.source = words ~= "" and text.valid_utf8(words) or nil
  end
end

return sources
