-- The parts of a file in a reader's messages, and finding the one that an option names.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local refusal = {}

---A piece of the file, safe and short enough for a message.
---@param value any
---@return string
function refusal.quote(value)
  local shown = text.scalar(value)
  local cut = #shown > 80 and shown:find("[^\x80-\xBF]", 78)
  return '"' .. text.printable(cut and shown:sub(1, cut - 1) .. "…" or shown) .. '"'
end

---@param names any[]
---@return string
function refusal.choices(names)
  local most, quoted = 30, {}
  for i = 1, math.min(#names, most) do
    quoted[i] = refusal.quote(names[i])
  end
  quoted[#quoted + 1] = #names > most and (#names - most) .. " more" or nil
  return text.list(quoted)
end

---The positions of the names that `wanted` means: exactly, else in any letter case, else in part.
---@param names string[]
---@param wanted string
---@return integer[]
function refusal.matches(names, wanted)
  local exact, folded, partial, lower = {}, {}, {}, wanted:lower()
  for i, name in ipairs(names) do
    local list = name == wanted and exact
      or name:lower() == lower and folded
      or not tonumber(wanted) and wanted ~= "" and name:lower():find(lower, 1, true) and partial
    if list then
      list[#list + 1] = i
    end
  end
  return exact[1] and exact or folded[1] and folded or partial
end

---The position of the series that the option names, or of the only one.
---@param names string[]
---@param wanted? string
---@return integer
function refusal.pick_series(names, wanted)
  local found = wanted and refusal.matches(names, wanted) or { #names == 1 and 1 or nil }
  if not wanted and #found ~= 1 then
    errors.fail(
      "it holds %d series: %s. Pick one with @series",
      #names,
      refusal.choices(names)
    )
  elseif #found ~= 1 then
    errors.fail(
      "%s series is called %s. @series can be %s",
      #found == 0 and "no" or "more than one",
      refusal.quote(wanted),
      refusal.choices(names)
    )
  end
  return found[1]
end

return refusal
