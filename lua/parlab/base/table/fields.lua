-- Splitting one line of a text table into its cells.
local quantity = require "parlab.base.quantity"

local fields = {}

local tidy = quantity.tidy

---In the order in which a tie is settled. "  " is two blanks or more, and " " any blanks.
fields.SEPARATORS = { "\t", ";", "|", ",", "  ", " " }

---The cell that starts with the quote at `at`, in which a doubled quote stands for one.
---@param line string
---@param at integer
---@return string? cell nil if the quote is not closed
---@return integer after
local function quoted(line, at)
  local close = at
  repeat
    close = line:find('"', close + 1, true) --[[@as integer]]
    if not close then
      return nil, at
    end
    close = close + 1
  until line:byte(close) ~= 34
  return line:sub(at + 1, close - 2):gsub('""', '"'), close
end

---@param line string
---@param separator string a pattern
---@return string[]? cells nil if a quote is still open at the end
local function split_quoted(line, separator)
  local cells, at = {}, 1
  repeat
    local _, opening = line:find('^ *=?"', at)
    local cell = ""
    if opening then
      local inside, after = quoted(line, opening)
      if not inside then
        return nil
      end
      cell, at = inside, after
    end
    local stop, last = line:find(separator, at)
    cells[#cells + 1] = tidy(cell .. line:sub(at, (stop or 0) - 1))
    at = (last or 0) + 1
  until not stop
  return cells
end

---Puts "Time (s)", "1.5 ms", "1m 3s" and "2.0 ± 0.1" together again.
---@param words string[]
---@return string[]
local function rejoin(words)
  local cells = {}
  for _, word in ipairs(words) do
    local last = cells[#cells]
    local joins = last
      and #last < 100
      and (
        word:find("^[(%[]") and not word:find("^[(%[]%d")
        or word == "±"
        or last:find("±$")
        or last:find("%d$") and quantity.UNITS[word]
        or last:find("%dh$") and word:find("^%d+m")
        or last:find("%dm$") and word:find("^[%d.,]+s$")
      )
    cells[#cells + (joins and 0 or 1)] = joins and last .. " " .. word or word
  end
  return cells
end

---@param line string
---@return string[]?
local function split_bars(line)
  line = tidy(line)
  local framed = line:byte() == 124
  local cells = split_quoted(framed and line:sub(2):gsub("\\|", "¦"):gsub("|$", "") or line, "|")
  for i, cell in ipairs(framed and cells or {}) do
    cells[i] = cell:match("^%*%*(.*)%*%*$") or cell:match("^`(.*)`$") or cell
  end
  return cells
end

---The cells between blanks, where no unit joins the number before it.
---@param line string
---@return string[]? cells nil if a quote is still open at the end
function fields.words(line)
  if line:find('["\x80-\xFF]') then
    return split_quoted(tidy(line), "[ \t]+")
  end
  local words = {}
  for word in line:gmatch("%S+") do
    words[#words + 1] = word
  end
  return words[1] and words or { "" }
end

---@param line string
---@param separator string one of SEPARATORS
---@return string[]? cells nil if a quote is still open at the end
function fields.split(line, separator)
  if separator == "|" then
    return split_bars(line)
  elseif separator == "  " then
    return split_quoted(tidy(line):gsub("\t", "  "), "  +")
  elseif separator == " " then
    local words = fields.words(line)
    return words and rejoin(words)
  elseif line:find('["%s\x80-\xFF]') then
    return split_quoted(line, separator)
  end
  local cells, count = {}, 0
  for cell in (line .. separator):gmatch("([^" .. separator .. "]*)" .. separator) do
    count = count + 1
    cells[count] = cell
  end
  return cells
end

---Whether a line holds nothing: it is blank, a row of empty cells, a rule or a code fence.
---@param line string
---@return boolean
function fields.is_empty(line)
  return not line:find("^%d")
    and (
      line:find("^%s*```") ~= nil
      or not line:gsub("\xE2[\x94\x95][\x80-\xBF]", ""):find('[^%s,;|:+=_~*"-]')
    )
end

---@param line string
---@return boolean
function fields.is_comment(line)
  return not line:find("^%d")
    and (line:find('^%s*"?[#%%]') or line:find("^%s*//")) ~= nil
    and not line:find("^#N/A")
end

return fields
