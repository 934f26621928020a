-- The figures in a line of text or in a name, each with what the words around it call it.
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local text = require "parlab.base.text"

local figures = {}

---@class parlab.Figure
---@field name string as a column's heading
---@field value string with its unit
---@field kind "count"|"result"|"other"

local LONGEST_LINE = 1000
local NUMBERS = {
  "^%d+h ?%d+m ?[%d.,]*%ds",
  "^%d+mi?n? ?[%d.,]*%d ?s%f[%A]",
  "^[%d.]*%d[eE][+-]?%d+",
  "^%d+x[%dx]*%d",
  "^[%d.,:]*%d",
}
local FLAGS = { j = "jobs", t = "threads", T = "threads", np = "ranks" }
local COUNTING = text.set "mpi omp openmp cpu worker parallel physical"
local LIMITING = text.set "max maximum available hardware logical online"

---@param line string
---@param at integer
---@return string number
---@return string unit of time, or ""
---@return string? rate such as "MB/s"
local function number_at(line, at)
  local number
  for _, pattern in ipairs(NUMBERS) do
    number = number or line:match(pattern, at)
  end
  local blank, word, after = line:match("^( *)([%a\x80-\xFF/]*)(.?)", at + #number)
  if after == "=" or after == "_" or after == ":" and #word < 4 then
    return number, ""
  elseif headings.read(word).role == "throughput" then
    return number, "", blank .. word
  end
  word = word:match("^[^/]*")
  local is_unit = quantity.UNITS[#word > 1 and word:lower() or word] and not word:find("^[dm]$")
  return number, is_unit and blank .. word or ""
end

---The name of a count that the words after it give, as in "4 MPI ranks".
---@param after string
---@return string? name
---@return integer length of those words
local function count_before(after)
  local phrase, word = after:match("^([ _-]?(%a+))")
  if word and COUNTING[word:lower()] and after:find("^[ _]%a", #phrase + 1) then
    phrase, word = after:match("^([ _-]?%a+[ _](%a+))")
  end
  local name = word and #word > 2 and headings.processors(word)
  return name, name and #(after:match("^%(e?s%)", #phrase + 1) or "") + #phrase or 0
end

---The name of a count that its label gives. "Thread 3" is one thread, and "p99" a percentile.
---@param label string
---@param is_stated boolean it ends in "=" or ":", or is part of a name
---@param line string
---@return string?
local function count_after(label, is_stated, line)
  local flag = label:match("%f[%S]%-(%a+)$")
  if FLAGS[flag] or flag == "n" and (line:find("mpi") or line:find("srun")) then
    return FLAGS[flag] or "ranks"
  end
  local words = text.words(label:gsub("(%l)(%u)", "%1 %2"):gsub("%(e?s%)", "s"):lower(), "%a+")
  if words[#words] == "to" or words[#words] == "is" then
    table.remove(words)
  end
  for first = math.max(1, #words - 3), #words do
    local phrase, before = table.concat(words, " ", first), words[first - 1] or ""
    local heading = headings.read(phrase)
    local is_plural = #words > first or phrase:find("s$") or phrase:find("^n[^o]")
    if heading.role == "p" and (is_stated or is_plural) and before ~= "per" then
      local name = heading.per and phrase or heading.counts
      return LIMITING[before] and before .. " " .. name or name
    end
  end
end

---@param label string
---@param value string
---@param has_unit boolean
---@param is_stated boolean
---@return "result"|"other"|nil kind nil for a number that is no figure
local function kind_of(label, value, has_unit, is_stated)
  local role = headings.read(label).role
  local is_clock = value:find("^%d%d:%d%d:%d%d$") and not label:find("[Ee]lapsed")
  if headings.RESULTS[role] and (is_stated or has_unit or value:find("[.:,]")) then
    return not (is_clock and not is_stated) and "result" or nil
  elseif has_unit then
    return "result"
  elseif role == "p" then
    return nil -- the number of one thread
  end
  return label ~= "" and (is_stated or role and not headings.RESULTS[role]) and "other" or nil
end

---`time` puts its labels after the figures, except in bash.
---@param line string
---@return string
local function labels_first(line)
  if not line:find("%d ?s? ?user +[%d.,]+ ?s? ?sys") or line:find("real +[%d.]+ +user.*%d$") then
    return line
  end
  return (line:gsub("%f[%S]([%d.,:]+s?) ?([uster][a-z][a-z]+)", ", %2=%1,"))
end

---@param line string
---@param is_name? boolean such as a file's, in which a count follows its word directly
---@return parlab.Figure[]
---@return string rest the text without the figures' values, and without the counts' words
function figures.read(line, is_name)
  line = labels_first(quantity.tidy(line:sub(1, LONGEST_LINE))):gsub("%(h:mm:ss or m:ss%)", "")
  local found, rest, clause, at = {}, "", "", 1
  for start in line:gmatch("()%.?%d") do
    if start >= at then
      local number, unit, rate = number_at(line, start)
      local gap, stop = line:sub(at, start - 1), start + #number + #(rate or unit)
      clause = (clause .. gap):match("^.*[,;|](.*)") or clause .. gap
      local label = clause:gsub("^%s*%b[]", ""):match("[%a#-].*[%w)%]]") or clause:match("%a") or ""
      local is_stated, after = gap:find("[=:]%s*$") ~= nil, line:sub(stop)
      local is_whole = unit == "" and not rate and number:find("^%d+$")
      local name, length = count_before(after)
      -- In "n=100 threads=4", the word belongs to the number after it.
      local is_taken = (after .. " "):find("^[ _-]?%a*[ _]*[=:]? *%d+[ ,;_)]", length + 1)
        and not after:find("^%W*%d+ *[mun]?s", length + 1)
        and (
          is_stated
          or headings.read(gap:match("(%a+)%W*$") or "").role
          or is_name and gap:find("%a$")
        )
      local kind
      if is_whole and name and not is_taken then
        kind, stop = "count", stop + length
      elseif is_whole and gap:find("%a") then
        name = count_after(label, is_stated or is_name == true and not gap:find(" $"), line)
        kind = name and "count"
        clause = kind and "" or clause
      end
      local is_attached = gap:find("[%a(]$") and unit == ""
        or gap:find("±%s*$")
        or gap:find("%+/?%- *$")
      local is_range = gap == "-" and at > 1 or after:find("^%-%d")
      local noun = not is_stated and unit == "" and after:match("^ (%a+)%f[%A]")
      local role = noun and not is_taken and headings.read(noun).role
      if not kind and (role == "n" or role == "work") then
        name, kind, stop, clause = noun, "other", stop + #noun + 1, ""
      elseif not kind and not is_range and (not is_attached or is_name) then
        -- As in "3.2 seconds elapsed", a figure that starts the line has its label behind it.
        local behind = start == 1 and unit ~= "" and after:match("^[%a -]*")
        name = (behind or label):gsub("%d+", "") .. (rate or "")
        kind = kind_of(name, number, unit ~= "" or rate ~= nil, is_stated)
        kind = not (kind == "result" and is_whole and after:find("^:")) and kind or nil
        clause = kind and "" or clause
      end
      if kind then
        table.insert(found, { name = name, value = number .. unit, kind = kind })
      end
      rest, at = rest .. gap .. (kind and "" or line:sub(start, stop - 1)), stop
    end
  end
  return found, rest .. line:sub(at)
end

return figures
