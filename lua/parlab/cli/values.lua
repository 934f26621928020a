-- Converters from the words of a command line, for argparse: each returns a value, or nil and why.
local quantity = require "parlab.base.quantity"

local values = {}

---@param word string
---@return number?
---@return string? problem
function values.number(word)
  return tonumber(word), ("'%s' is not a number"):format(word)
end

---"0.7" or "70%".
---@param word string
---@return number?
---@return string? problem
function values.fraction(word)
  local percent = tonumber(word:match("^(.*)%%$") or "")
  local value = percent and percent / 100 or tonumber(word)
  return value and value >= 0 and value <= 1 and value or nil,
    ("'%s' is not a fraction from 0 to 1, such as 0.7 or 70%%"):format(word)
end

---"90", "1.5h" or "01:30:00".
---@param word string
---@return number?
---@return string? problem
function values.seconds(word)
  local seconds = quantity.split_time(word) and quantity.leading_time(word)
  return seconds and seconds > 0 and seconds < math.huge and seconds or nil,
    ("'%s' is not a time above 0, such as 90, 1.5h or 01:30:00"):format(word)
end

---An OpenCL device's index, or else its type or a part of its name.
---@param word string
---@return integer|string
function values.device(word)
  return word:find("^%d%d?$") and math.tointeger(word) or word
end

return values
