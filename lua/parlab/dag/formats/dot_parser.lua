-- The statements of DOT, by recursive descent. It adds the nodes and edges to a draft, and records
-- where the values of their attributes are, with defaults scoped as Graphviz does.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.dag.formats.dot_tokens"

local DEEPEST = 64
local NO_ATTRIBUTES = {}

---For each attribute that is wanted, the position of its value by the number of the node or edge.
---@alias parlab.DotColumns table<string, table<integer, integer>>

---The graph or a subgraph.
---@class parlab.DotScope
---@field depth integer
---@field graph parlab.DotAttributes
---@field node parlab.DotAttributes defaults
---@field edge parlab.DotAttributes defaults
---@field subgraphs table<string, parlab.DotScope> a name opens the same one again
---@field spans integer[] first and last of each run of mentions that is not yet in `members`
---@field members integer[]
---@field has table<integer, boolean>

---@class parlab.DotParser
---@field content string
---@field draft parlab.GraphDraft
---@field node parlab.DotColumns
---@field edge parlab.DotColumns
---@field mentions integer[] the nodes named in subgraphs, in order
---@field at integer with the next three, the current token
---@field kind string
---@field value any
---@field after integer
local Parser = {}
Parser.__index = Parser

---@param outer? parlab.DotScope
---@return parlab.DotScope
local function new_scope(outer)
  return {
    depth = outer and outer.depth + 1 or 0,
    graph = {},
    node = setmetatable({}, outer and { __index = outer.node }),
    edge = setmetatable({}, outer and { __index = outer.edge }),
    subgraphs = {},
    spans = {},
    members = {},
    has = {},
  }
end

---@param columns parlab.DotColumns
---@param item integer
---@param attributes parlab.DotAttributes
---@param defaults parlab.DotAttributes
local function record(columns, item, attributes, defaults)
  for key, column in pairs(columns) do
    local position = attributes[key] or defaults[key]
    if position then
      column[item] = position
    end
  end
end

---Moves on to the next token.
---@return any value of the one that was passed
function Parser:advance()
  local value = self.value
  self.at, self.kind, self.value, self.after = tokens.next:match(self.content, self.after)
  return value
end

---@param kind string
---@param expected string
---@return any value
function Parser:take(kind, expected)
  if self.kind ~= kind then
    tokens.refuse(self.content, self.at, expected)
  end
  return self:advance()
end

---@param scope parlab.DotScope
---@param name string
---@param at integer
---@return integer task
function Parser:mention(scope, name, at)
  local task = self.draft.numbers[name]
  if not task then
    task = self.draft:add_task(name, at)
    record(self.node, task, NO_ATTRIBUTES, scope.node)
  end
  if scope.depth > 0 then
    self.mentions[#self.mentions + 1] = task
  end
  return task
end

---The nodes of an edge's end. A subgraph's are gathered only now, since most are never an end.
---@param operand integer[]|parlab.DotScope
---@return integer[]
function Parser:nodes(operand)
  local spans, members, has = operand.spans, operand.members, operand.has
  if not spans then
    return operand
  end
  for i = 1, #spans, 2 do
    for mention = spans[i], spans[i + 1] do
      local task = self.mentions[mention]
      if not has[task] then
        has[task] = true
        members[#members + 1] = task
      end
    end
  end
  operand.spans = {}
  return members
end

---@param outer parlab.DotScope
---@return parlab.DotScope
function Parser:subgraph(outer)
  if outer.depth == DEEPEST then
    self.draft:refuse(self.at, "subgraphs nest more than %d deep, which is the limit", DEEPEST)
  end
  local name, first = self:advance(), #self.mentions + 1
  local scope = outer.subgraphs[name] or new_scope(outer)
  if name then
    outer.subgraphs[name] = scope
  end
  self:statements(scope)
  tables.append(scope.spans, { first, #self.mentions })
  return scope
end

---The node whose name was just passed, and those that follow it after commas.
---@param scope parlab.DotScope
---@param at integer
---@param name string
---@return integer[]
function Parser:node_list(scope, at, name)
  local nodes = { self:mention(scope, name, at) }
  while self.kind == "," do
    self:advance()
    nodes[#nodes + 1] = self:mention(scope, self:take("id", "a node"), at)
  end
  return nodes
end

---@param scope parlab.DotScope
---@param tails integer[]
---@param heads integer[]
---@param attributes parlab.DotAttributes
---@param at integer
function Parser:connect(scope, tails, heads, attributes, at)
  self.draft:check_room(#tails * #heads, at)
  for t = 1, #heads > 0 and #tails or 0 do
    for h = 1, #heads do
      local edge, is_new = self.draft:add_edge(tails[t], heads[h], at)
      record(self.edge, edge, attributes, is_new and scope.edge or NO_ATTRIBUTES)
    end
  end
end

---The rest of a statement that starts with nodes or a subgraph.
---@param scope parlab.DotScope
---@param at integer
---@param first integer[]|parlab.DotScope
function Parser:chain(scope, at, first)
  local operands = { first }
  while self.kind == "->" do
    self:advance()
    operands[#operands + 1] = self.kind == "{" and self:subgraph(scope)
      or self:node_list(scope, self.at, self:take("id", 'a node or a subgraph after "->"'))
  end
  local attributes = self.kind == "attributes" and self:advance() or NO_ATTRIBUTES
  for i = 1, #operands == 1 and #first or 0 do
    record(self.node, first[i], attributes, NO_ATTRIBUTES)
  end
  for i = 2, #operands do
    self:connect(scope, self:nodes(operands[i - 1]), self:nodes(operands[i]), attributes, at)
  end
end

---Reads up to and past the "}" of a scope.
---@param scope parlab.DotScope
function Parser:statements(scope)
  while self.kind ~= "}" do
    local kind, at = self.kind, self.at
    if kind == ";" then
      self:advance()
    elseif kind == "{" then
      self:chain(scope, at, self:subgraph(scope))
    elseif kind == "defaults" then
      local defaults = scope[self:advance()]
      for key, position in pairs(self:take("attributes", '"["')) do
        defaults[key] = position
      end
    elseif kind == "--" then
      self.draft:refuse(at, 'an edge needs a direction: write "->" for "--"')
    else
      local name = self:take("id", 'a statement or "}"')
      if self.kind == "=" then
        scope.graph[name] = self:advance()
      else
        self:chain(scope, at, self:node_list(scope, at, name))
      end
    end
  end
  if scope.depth > 0 then
    self:advance()
  end
end

---Finds the graph below whatever a tool printed before it.
---@return boolean is_strict
function Parser:header()
  local content = self.content
  local first = tokens.gap:match(content)
  local at = first
  while tokens.header:match(content, at) == nil do
    local stop = content:find("\n", at, true) or tokens.refuse(content, first, '"digraph {"')
    at = tokens.gap:match(content, stop)
  end
  local is_strict, is_directed, name, after = tokens.header:match(content, at)
  if not is_directed then
    self.draft:refuse(at, 'the graph is undirected: tasks need "digraph" and "->"')
  elseif at > first then
    self.draft:note("Ignored the text above line %d.", text.line_at(content, at))
  end
  -- G is what a graph is called when nobody named it.
  self.draft.name, self.after = name ~= "G" and name ~= "" and name or nil, after
  return is_strict
end

---@param content string
---@param draft parlab.GraphDraft
---@param node parlab.DotColumns
---@param edge parlab.DotColumns
---@return parlab.DotAttributes attributes of the graph
return function(content, draft, node, edge)
  local self = setmetatable(
    { content = content, draft = draft, node = node, edge = edge, mentions = {} },
    Parser
  )
  if self:header() then
    draft:merge_repeated_edges()
  end
  local graph = new_scope()
  self:advance()
  self:statements(graph)
  -- A code fence may follow.
  local rest = tokens.gap:match(content, content:match("^[%s;`]*()", self.after))
  if rest <= #content then
    tokens.refuse(content, rest, "nothing after the end of the graph")
  end
  return graph.graph
end
