-- A table with a task in each row: its name, its cost, and the tasks that it comes after.
local amounts = require "parlab.dag.formats.amounts"
local cells = require "parlab.base.table.cells"
local quantity = require "parlab.base.quantity"

---The cells of each task, kept until every name is known.
---@class parlab.TaskCells
---@field lines integer[]
---@field costs string[] those of several columns follow each other
---@field parents any[] in threes: a task, a line, and the cell that lists its parents
---@field children any[] the same

---@param rows parlab.GraphRows
---@param cost_columns integer[]
---@return parlab.TaskCells
local function read_rows(rows, cost_columns)
  local draft, at = rows.draft, rows.columns
  local found = { lines = {}, costs = {}, parents = {}, children = {} }
  local lists = { [at.after or "none"] = found.parents, [at.before or "none"] = found.children }
  rows:each(function(row, line)
    -- A list in the last column needs no quotes.
    if lists[#rows.names] and #row > #rows.names then
      row[#rows.names] = table.concat(row, ",", #rows.names)
    else
      rows:check_width(row, line)
    end
    -- Without costs, a task may take a row for each of its parents.
    local name, may_repeat = row[at.task] or "", not cost_columns[1] and row[at.after]
    local task = may_repeat and draft:task(name, line) or draft:add_task(name, line)
    found.lines[task], draft.labels[task] = line, row[at.label] ~= "" and row[at.label] or nil
    for _, column in ipairs(cost_columns) do
      found.costs[#found.costs + 1] = row[column] or ""
    end
    for column, list in pairs(lists) do
      if row[column] then
        local last = #list
        list[last + 1], list[last + 2], list[last + 3] = task, line, row[column]
      end
    end
  end)
  return found
end

---@param rows parlab.GraphRows
---@param columns integer[]
---@param found parlab.TaskCells
local function read_costs(rows, columns, found)
  local draft, count = rows.draft, #columns
  local notation = rows:notation("cost", columns[1], found.costs)
  for task, line in ipairs(found.lines) do
    if count > 1 then
      local words = table.move(found.costs, (task - 1) * count + 1, task * count, 1, {})
      draft.costs[task] = table.concat(words) ~= ""
        and amounts.per_processor(draft, words, line, notation)
    elseif not cells.is_missing(found.costs[task]) then
      draft.costs[task] = amounts.cost(draft, found.costs[task], line, notation)
    end
  end
end

---The task that a list means: by its name, its label, or a number with or without ".0".
---@param draft parlab.GraphDraft
---@return fun(name: string): integer?
local function finder(draft)
  local by_label = {}
  for task, label in pairs(draft.labels) do
    by_label[label] = by_label[label] == nil and task
  end
  return function(name)
    return draft.numbers[name]
      or by_label[name]
      or draft.numbers[name:match("^(%d+)%.0$") or name .. ".0"]
  end
end

-- A name may hold any of these, so a list is cut only until its pieces are names.
local PIECES = { "[^,;\n]+", "[^|&+]+", "[^][(){}'\"]+", "%S+" }

---@param draft parlab.GraphDraft
---@param lists any[]
---@param relative "parent"|"child"
---@param add_edge fun(task: integer, other: integer, line: integer)
local function read_lists(draft, lists, relative, add_edge)
  local find, task, line = finder(draft), 0, 0
  ---@param list string
  ---@param level integer
  ---@return boolean whether the list is all names
  local function read(list, level)
    local other = find(list) or find(quantity.tidy(list))
    if other then
      add_edge(task, other, line)
      return true
    elseif not list:find("%S") or cells.is_missing(list) or list == "and" then
      return true
    end
    for piece in list:gmatch(PIECES[level] or "^$") do
      -- It is the piece between commas that the writer took for a name.
      if not read(piece, level + 1) then
        return level == 1 and draft:refuse_unknown(line, task, relative, quantity.tidy(piece))
      end
    end
    return PIECES[level] ~= nil
  end
  for i = 1, #lists, 3 do
    task, line = lists[i], lists[i + 1]
    read(lists[i + 2], 1)
  end
end

---A spreadsheet's last row may sum the others, and a real task may be called "total" too.
---@param draft parlab.GraphDraft
local function drop_total(draft)
  local last, sum = #draft.names, 0.0
  local name, total = draft.names[last] or "", draft.costs[last]
  if type(total) ~= "number" or not (name:lower():find("^totals?:?$") or name:lower() == "sum") then
    return
  end
  for task = 1, last - 1 do
    sum = sum + (tonumber(draft.costs[task]) or 0)
  end
  for edge, from in ipairs(draft.from) do
    sum = (from == last or draft.to[edge] == last) and -1 or sum
  end
  if math.abs(sum - total) < 1e-3 * total then
    draft.names[last], draft.costs[last], draft.labels[last], draft.numbers[name] =
      nil, nil, nil, nil
    draft:note_some("Left out, because it is the sum of the other rows", { name })
  end
end

---@param rows parlab.GraphRows
return function(rows)
  local draft, cost_columns = rows.draft, rows.columns.processors or { rows.columns.cost }
  local found = read_rows(rows, cost_columns)
  if cost_columns[1] then
    read_costs(rows, cost_columns, found)
  end
  -- A table with both lists states each edge twice.
  local add_edge = found.children[1] and draft:distinct_edges()
    or function(from, to, line)
      draft:add_edge(from, to, line)
    end
  read_lists(draft, found.parents, "parent", function(task, parent, line)
    add_edge(parent, task, line)
  end)
  read_lists(draft, found.children, "child", add_edge)
  drop_total(draft)
end
