-- Graphviz DOT: what the attributes of nodes and edges mean for tasks. It is written so that both
-- Graphviz and pl.dag.load read it, with the critical path marked.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local estimates = require "parlab.dag.estimates"
local nextflow = require "parlab.dag.formats.nextflow"
local palette = require "parlab.view.palette"
local quantity = require "parlab.base.quantity"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local dot = { name = "dot", extensions = { ".dot", ".gv" }, options = { cost = true } }

---The first that a node has is its cost.
local COST_ATTRIBUTES = { "cost", "size", "Weight", "weight", "time", "duration" }
local NEEDS = { "cores", "memory", "pool", "pool_depth" }
local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', apos = "'", nbsp = " " }

---The text of the value at a position; nil for an empty one, which undoes a default.
---@alias parlab.DotValue fun(position: integer?): string?

---A line starts with the keyword, and a brace follows. LPeg is not loaded to find that out.
---@type parlab.Recogniser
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
---@param node parlab.DotColumns
---@param value parlab.DotValue
local function read_needs(draft, node, value)
  for task = 1, #draft.names do
    local cores, memory, pool = node.cores[task], node.memory[task], value(node.pool[task])
    if value(cores) then
      draft.cores[task] = amounts.count(draft, value(cores) or "", cores, "number of cores")
    end
    if value(memory) then
      local bytes = quantity.bytes(value(memory) or "")
      draft.memory[task] = amounts.check(draft, bytes, value(memory), memory, "memory")
    end
    local position = pool and node.pool_depth[task]
    if pool and value(position) then
      amounts.set_depth(draft, pool, value(position) or "", position)
    end
    draft.pool[task] = pool
  end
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

---To Graphviz an edge's `weight` is a hint for the layout. Where the nodes' weights are their
---costs, as NetworkX writes them, it is a cost too.
---@param draft parlab.GraphDraft
---@param edge parlab.DotColumns
---@param nodes_have_weights? boolean
local function settle_weights(draft, edge, nodes_have_weights)
  if next(edge.weight) and nodes_have_weights then
    edge.Weight = tables.update(edge.weight, edge.Weight)
    draft:note("The weight of an edge is its communication cost, as that of a node is its cost.")
  elseif next(edge.weight) then
    draft:note("Ignored the weight of edges, which is for the layout. Communication is their cost.")
  end
end

---Nextflow draws a channel as a point, and an operator as a circle without a label.
---@param draft parlab.GraphDraft
---@param node parlab.DotColumns
---@param value parlab.DotValue
local function remove_channels(draft, node, value)
  local processes, has_channel = {}, false
  for task, name in ipairs(draft.names) do
    local shape = value(node.shape[task])
    local is_blank = node.label[task] and not value(node.label[task])
    if shape == "point" or shape == "circle" and is_blank then
      has_channel = true
    else
      processes[task] = draft.labels[task] or name
    end
  end
  if has_channel and next(processes) then
    nextflow.keep_processes(draft, processes)
  end
end

---@type parlab.GraphReader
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
  local node, edge = { label = {}, shape = {} }, { cost = {}, Weight = {}, weight = {}, size = {} }
  for _, key in ipairs(tables.join(keys, NEEDS)) do
    node[key] = {}
  end
  local attributes = parse(content, draft, node, edge)
  local unit_name = value(attributes.unit)
  local unit = unit_name and quantity.UNITS[unit_name:lower()]
  local doubt = value(attributes.estimate_since)
  draft.in_seconds, draft.doubt = unit ~= nil, doubt and text.printable(doubt)

  local used = read_costs(draft, keys, node, value, unit)
  if options.cost and not used[1] then
    errors.fail("no task has the attribute %s of @cost", text.quote(options.cost))
  elseif used[2] then
    draft:note_some("The costs come from several attributes", used)
  end
  read_labels(draft, content, node.label, value)
  read_needs(draft, node, value)
  settle_weights(draft, edge, tables.set(used).weight)
  read_communication(draft, edge, value, unit, options.bandwidth ~= nil)
  if not used[1] and next(node.shape) and nextflow.has_its_names(draft) then
    remove_channels(draft, node, value)
  end
  return draft
end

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
  return table.concat(tables.map(cost, text.count), ",")
end

---@param graph parlab.Graph
---@param task integer
---@return string attributes each after a blank
local function details(graph, task)
  local label, cores, memory = graph.labels[task], graph.cores[task], graph.memory[task]
  local pool = graph.pool[task]
  return (label and " label=" .. quote(storable(label)) or "")
    .. (cores and " cores=" .. cores or "")
    .. (memory and ' memory="' .. digits(memory) .. '"' or "")
    .. (pool and (" pool=%s pool_depth=%d"):format(quote(storable(pool)), graph.depths[pool]) or "")
end

---@param subject string
---@param cost? number|number[]|false
---@param more string attributes
---@param is_critical? boolean
---@return string
local function statement(subject, cost, more, is_critical)
  local attributes = (cost and ' cost="' .. digits(cost) .. '"' or "")
    .. more
    .. (is_critical and " " .. CRITICAL or "")
  return "  " .. subject .. (attributes == "" and "" or " [" .. attributes:sub(2) .. "]")
end

---@param graph parlab.Graph
---@param fn string
---@return string
function dot.write(graph, fn)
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
  if graph.doubt then
    table.insert(lines, ("  graph [estimate_since=%s]"):format(quote(storable(graph.doubt))))
  end
  for task, name in ipairs(names) do
    -- Written down, an estimate would pass for a measurement.
    local cost = not estimates.has(graph, task) and graph.costs[task]
    lines[#lines + 1] = statement(name, cost, details(graph, task), successor[task] ~= nil)
  end
  for edge, from in ipairs(graph.from) do
    local to, cost = graph.to[edge], communication[edge]
    lines[#lines + 1] =
      statement(names[from] .. " -> " .. names[to], cost ~= 0 and cost, "", successor[from] == to)
  end
  lines[#lines + 1] = "}\n"
  return table.concat(lines, "\n")
end

return dot
