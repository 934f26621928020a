-- A graph as DOT, which both Graphviz and pl.dag.load read, with the critical path marked.
local core = require "parlab.core"
local palette = require "parlab.view.palette"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local CRITICAL = ('color="%s" penwidth=2.5'):format(palette.LIGHT[2])

-- Graphviz refuses a quoted string of 16 KiB, but joins shorter ones.
local LONGEST_PIECE = 2000

---What no reader of text would give back as it is becomes \xNN.
---@param raw string
---@return string
local function storable(raw)
  if not raw:find("[^ -~]") then
    return raw
  end
  return (
    text.valid_utf8(raw):gsub("[\0\r\26\27]", text.printable):gsub("\u{FEFF}", [[\xEF\xBB\xBF]])
  )
end

---@param plain string valid UTF-8
---@return string
local function quote(plain)
  local pieces, from = {}, 1
  repeat
    local after = utf8.offset(plain, LONGEST_PIECE + 1, from) or #plain + 1
    pieces[#pieces + 1] = plain:sub(from, after - 1):gsub('["\\]', "\\%0")
    from = after
  until from > #plain
  return '"' .. table.concat(pieces, '" + "') .. '"'
end

---DOT's names are strings that are not empty. A name that had to change yields to any that did not.
---@param graph parlab.Graph
---@return string[] quoted
local function identifiers(graph)
  local quoted, changed = {}, {}
  for task, name in ipairs(graph.names) do
    local plain = storable(tostring(name))
    if plain ~= name or plain == "" then
      while plain == "" or changed[plain] or tasks.numbers(graph)[plain] do
        plain = plain .. "'"
      end
      changed[plain] = true
    end
    quoted[task] = quote(plain)
  end
  return quoted
end

---@param cost number|number[]
---@return string
local function digits(cost)
  if type(cost) == "number" then
    return text.count(cost)
  end
  local list = {}
  for i, each in ipairs(cost) do
    list[i] = text.count(each)
  end
  return table.concat(list, ",")
end

---@param subject string
---@param cost? number|number[]|false
---@param label? string
---@param is_critical? boolean
---@return string
local function statement(subject, cost, label, is_critical)
  local attributes = (cost and ' cost="' .. digits(cost) .. '"' or "")
    .. (label and " label=" .. quote(storable(label)) or "")
    .. (is_critical and " " .. CRITICAL or "")
  return "  " .. subject .. (attributes == "" and "" or " [" .. attributes:sub(2) .. "]")
end

---@param fn string
---@param graph parlab.Graph
---@return string
return function(fn, graph)
  local path, successor = core.graph.analyze(fn, tasks.compile(fn, graph)).critical_path, {}
  for i, task in ipairs(path) do
    successor[task] = path[i + 1] or 0
  end
  local names, communication = identifiers(graph), graph.communication or {}
  local lines = {
    "digraph " .. (graph.name and quote(storable(graph.name)) .. " " or "") .. "{",
    ("  graph [rankdir=LR%s]"):format(graph.unit and ' unit="seconds"' or ""),
    "  node [shape=box style=rounded]",
  }
  for task, name in ipairs(names) do
    lines[#lines + 1] =
      statement(name, graph.costs[task], graph.labels[task], successor[task] ~= nil)
  end
  for edge, from in ipairs(graph.from) do
    local to, cost = graph.to[edge], communication[edge]
    lines[#lines + 1] =
      statement(names[from] .. " -> " .. names[to], cost ~= 0 and cost, nil, successor[from] == to)
  end
  lines[#lines + 1] = "}\n"
  return table.concat(lines, "\n")
end
