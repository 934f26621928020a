-- The Standard Task Graph Set: a count n, then the rows "task time count parents…" of the tasks 0
-- to n + 1. With communication costs, each parent is on a line of its own, before its cost.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local reader = require "parlab.base.table.reader"
local text = require "parlab.base.text"

local stg = { options = {} }

local COST, COMMUNICATION = { what = "time" }, { what = "communication cost" }

---Gives the words of each line that is not blank or a comment, and its number; then no words.
---@param content string
---@return fun(): string[], integer
local function row_reader(content)
  local lines, last = text.lines(content), 1
  return function()
    for number, line in lines do
      last = number
      if line:find("^%s*[^#%s]") then
        return reader.words(line:match("^[^#]*")) or { line }, number
      end
    end
    return {}, last
  end
end

---@param word? string
---@return integer?
local function whole(word)
  return word and word:find("^%d+$") and math.tointeger(tonumber(word)) or nil
end

---@type parlab.Recogniser
function stg.recognises(input)
  local next_row = row_reader(input:head())
  local count, entry = next_row(), next_row()
  return #count == 1 and whole(count[1]) ~= nil and entry[1] == "0" and entry[3] == "0"
end

---@param draft parlab.GraphDraft
---@param line integer
---@param expected string
---@param row string[]
local function refuse_row(draft, line, expected, row)
  local got = row[1] and text.quote(table.concat(row, " ")) or "the end of the file"
  draft:refuse(line, "expected %s, got %s", expected, got)
end

---Some files count the two dummies too. They end two rows early, on a task that takes no time.
---@param content string
---@param stated integer
---@return integer
local function count_real_tasks(content, stated)
  local last, time
  for task, cost in content:gmatch("\n[ \t]*(%d+)[ \t]+([^%s#]+)[ \t]+%d") do
    last, time = task, cost
  end
  local counts_dummies = stated > 2 and whole(last) == stated - 1 and tonumber(time) == 0
  return counts_dummies and stated - 2 or stated
end

---@type parlab.GraphReader
function stg.read(input)
  local draft, next_row = Draft.new("STG"), row_reader(input:text())
  local n = count_real_tasks(input:text(), whole(next_row()[1]) --[[@as integer]])
  for task = 0, n + 1 do
    local row, line = next_row()
    local count = whole(row[3])
    if whole(row[1]) ~= task or not count or #row > 3 and #row - 3 ~= count then
      refuse_row(
        draft,
        line,
        ("task %d, its time, a count and that many parents"):format(task),
        row
      )
    end
    local cost, is_real = amounts.single(draft, row[2], line, COST), task >= 1 and task <= n
    if is_real then
      draft.costs[draft:add_task(tostring(task), line)] = cost
    elseif cost ~= 0 then
      draft:refuse(line, "task %d must be a dummy, with the time 0", task)
    end
    for i = 1, count do
      local name, communication = row[3 + i], nil
      if not name then
        local pair
        pair, line = next_row()
        name, communication = table.unpack(pair)
        if #pair ~= 2 then
          refuse_row(draft, line, ("a parent of task %d and its cost"):format(task), pair)
        end
      end
      local parent = whole(name) or math.maxinteger
      if parent > n then
        draft:refuse(line, 'the parent %s of "%d" is not a task', text.quote(name), task)
      elseif is_real and parent > 0 then
        draft.communication[draft:add_edge(parent, task, line)] = communication
          and amounts.single(draft, communication, line, COMMUNICATION)
      end
    end
  end
  local row, line = next_row()
  if row[1] then
    refuse_row(draft, line, ("nothing after task %d"):format(n + 1), row)
  end
  draft:note("Left out the dummy tasks 0 and %d.", n + 1)
  return draft
end

return stg
