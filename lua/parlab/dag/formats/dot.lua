-- Graphviz DOT: what the attributes of nodes and edges mean for tasks.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local errors = require "parlab.base.errors"
local quantity = require "parlab.base.quantity"
local text = require "parlab.base.text"

local dot = { name = "dot", extensions = { ".dot", ".gv" }, options = { cost = true } }

---The first that a node has is its cost.
local COST_ATTRIBUTES = { "cost", "size", "Weight", "weight", "time", "duration" }
local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', apos = "'", nbsp = " " }

---The text of the value at a position; nil for an empty one, which undoes a default.
---@alias parlab.DotValue fun(position: integer?): string?

---A line starts with the keyword, and a brace follows. LPeg is not loaded to find that out.
---@param input parlab.Input
---@return boolean
function dot.recognises(input)
  local head = "\n" .. input:head():lower():gsub("strict%s", "")
  local _, last = head:find('[\n/][ \t]*d?i?graph[%s{"</]')
  return last ~= nil and head:find("{", last, true) ~= nil
end

---A label as Graphviz shows it, on one line.
---@param label string
---@param is_html boolean
---@param name string
---@return string
local function plain_label(label, is_html, name)
  if is_html then
    label = label:gsub("%b<>", " "):gsub("&(%a+);", ENTITIES):gsub("%s+", " ")
  else
    label = label:gsub("\\(.)", { n = " ", l = " ", r = " ", N = name, ["\\"] = "\\" })
  end
  return label:match("^.*%S", (label:find("%S"))) or name
end

---@param draft parlab.GraphDraft
---@param content string
---@param positions table<integer, integer>
---@param value parlab.DotValue
local function read_labels(draft, content, positions, value)
  for task, position in pairs(positions) do
    local name = draft.names[task]
    local label = plain_label(value(position) or name, content:byte(position) == 60, name)
    draft.labels[task] = label ~= name and label or nil
  end
end

---@param draft parlab.GraphDraft
---@param keys string[]
---@param node parlab.DotColumns
---@param value parlab.DotValue
---@param unit? parlab.Unit
---@return string[] used the attributes that gave a cost
local function read_costs(draft, keys, node, value, unit)
  local used, costs = {}, draft.costs
  for _, key in ipairs(keys) do
    local notation, positions = { what = key, unit = unit }, node[key]
    local last, cost -- Nodes that share a default share its reading.
    for task = 1, next(positions) and #costs or 0 do
      local position = not costs[task] and positions[task]
      if position and position ~= last then
        local written = value(position)
        last, cost = position, written and amounts.cost(draft, written, position, notation)
      end
      if position and cost then
        costs[task] = cost
        if used[#used] ~= key then
          table.insert(used, key)
        end
      end
    end
  end
  return used
end

---@param draft parlab.GraphDraft
---@param edge parlab.DotColumns
---@param value parlab.DotValue
---@param unit? parlab.Unit
---@param with_sizes boolean
local function read_communication(draft, edge, value, unit, with_sizes)
  local notation = { what = "communication cost", unit = unit }
  draft.has_sizes = next(edge.size) ~= nil
  -- Each position gives way to its number, which saves a list of millions.
  draft.communication = edge.cost
  for i = 1, #draft.from do
    local position = value(edge.cost[i]) and edge.cost[i] or edge.Weight[i]
    local written = value(position)
    local size = not written and with_sizes and value(edge.size[i])
    edge.cost[i] = written and amounts.single(draft, written, position, notation)
    if size then
      -- SimGrid writes a size below 0 for an edge that carries nothing.
      local bytes = tonumber(size) and math.max(tonumber(size) --[[@as number]], 0)
      draft.bytes[i] = amounts.check(draft, bytes, size, edge.size[i], "size")
    end
  end
end

---@param input parlab.Input
---@param options parlab.GraphOptions
---@return parlab.GraphDraft
function dot.read(input, options)
  local content = input:text()
  local parse = require "parlab.dag.formats.dot_parser"
  local tokens = require "parlab.dag.formats.dot_tokens"
  local draft = Draft.new("DOT", function(position)
    return text.line_at(content, position)
  end)
  local last, written
  ---@type parlab.DotValue
  local function value(position)
    if position and position ~= last then
      last, written = position, tokens.value:match(content, position)
    end
    return position and written ~= "" and written or nil
  end

  local keys = options.cost and { options.cost } or COST_ATTRIBUTES
  local node, edge = { label = {} }, { cost = {}, Weight = {}, size = {} }
  for _, key in ipairs(keys) do
    node[key] = {}
  end
  local unit_name = value(parse(content, draft, node, edge).unit)
  local unit = unit_name and quantity.UNITS[unit_name:lower()]
  draft.in_seconds = unit ~= nil

  local used = read_costs(draft, keys, node, value, unit)
  if options.cost and not used[1] then
    errors.fail("no task has the attribute %s of @cost", text.quote(options.cost))
  elseif used[2] then
    draft:note_some("The costs come from several attributes", used)
  end
  read_labels(draft, content, node.label, value)
  read_communication(draft, edge, value, unit, options.bandwidth ~= nil)
  return draft
end

---@param graph parlab.Graph
---@param fn string
---@return string
function dot.write(graph, fn)
  return require "parlab.dag.formats.dot_writer"(fn, graph)
end

return dot
