-- Mermaid's flowcharts, alone or inside Markdown or an HTML page, as Nextflow, Snakemake and DVC
-- write them. Each node is a task, and each arrow an edge.
local Draft = require "parlab.dag.formats.draft"
local nextflow = require "parlab.dag.formats.nextflow"
local text = require "parlab.base.text"

local mermaid = { options = {} }

local DIRECTIONS = text.set "TB TD BT LR RL"
local LOOKS = text.set "style classDef class linkStyle click direction accTitle accDescr"
local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', nbsp = " " }

-- A shape's opening and closing brackets, the longer ones first.
local SHAPES = "((( ))) (( )) ([ ]) [[ ]] [( )] {{ }} [ ] ( ) { } > ]"

-- Arrows, first those with their text inside.
local ARROWS = { "^%-%-%s.-%-%-+>", "^==%s.-==+>", "^%-%.%s.-%.+%->", "^[-=.][-=.]+>" }

---@class parlab.Flowchart
---@field draft parlab.GraphDraft
---@field nodes table<integer, parlab.DrawnNode> by task
---@field titles string[] of the subgraphs that are open
---@field subgraphs table<string, integer> the line of each, by its id
---@field line string
---@field number integer of the line
---@field at integer in the line
local Chart = {}
Chart.__index = Chart

---@param head string
---@return integer? position after the keyword and the direction
local function find_start(head)
  for _, keyword in ipairs { "flowchart", "graph" } do
    for direction, after in ("\n" .. head):gmatch("[\n>][ \t]*" .. keyword .. "[ \t]*(%u?%u?)()") do
      local is_named = DIRECTIONS[direction] or direction == "" and keyword == "flowchart"
      local at = after - 1
      if is_named and head:find("^[ \t]*[\n;]", at) and not head:find("^%s*{", at) then
        return at
      end
    end
  end
end

---@type parlab.Recogniser
function mermaid.recognises(input)
  return find_start(input:head()) ~= nil
end

---Passes blanks and then the pattern, if it is next.
---@param pattern string that starts with "^"
---@return string?
function Chart:take(pattern)
  local first, last = self.line:find(pattern, self.line:match("^%s*()", self.at))
  if not first then
    return nil
  end
  self.at = last + 1
  return self.line:sub(first, last)
end

---@param expected string
---@return any never
function Chart:refuse(expected)
  local rest = self.line:match("^%s*(.*)", self.at)
  local got = rest == "" and "the end of the line" or text.quote(rest)
  return self.draft:refuse(self.number, "expected %s, got %s", expected, got)
end

---@param label string
---@return string
local function plain(label)
  return table.concat(text.words((label:gsub("<[^<>]*>", " "):gsub('["`]', ""))), " ")
end

---@return string? open the shape's bracket
---@return string? label
function Chart:shape()
  local details = self:take("^@%b{}")
  if details then
    return "@", details:match('label:%s*"([^"]*)"')
  end
  for open, close in SHAPES:gmatch("(%S+) (%S+)") do
    if self:take("^" .. open:gsub("%p", "%%%0")) then
      local first = self.at
      self:take('^"[^"]*"')
      local stop = self.line:find(close, self.at, true) or self:refuse(close)
      self.at = stop + #close
      return open, plain(self.line:sub(first, stop - 1))
    end
  end
end

---@return integer task
function Chart:node()
  local id = self:take("^[%w_\x80-\xFF][%w_./\x80-\xFF]*") or self:refuse("a node")
  -- A hyphen is part of a name unless it starts an arrow.
  while self.line:find("^%-[%w_]", self.at) do
    id = id .. self:take("^%-[%w_./\x80-\xFF]+")
  end
  local task = self.draft:task(id, self.number)
  local shape, label = self:shape()
  if shape then
    self.nodes[task] = { shape = shape, label = label or id, path = table.concat(self.titles, ":") }
    self.draft.labels[task] = label ~= id and label ~= "" and label or nil
  end
  self:take("^:::[%w_]+")
  return task
end

---@return integer[] tasks that "&" joins
function Chart:group()
  local tasks = {}
  repeat
    table.insert(tasks, self:node())
  until not self:take("^&")
  return tasks
end

---@return boolean
function Chart:arrow()
  for _, pattern in ipairs(ARROWS) do
    if self:take(pattern) then
      self:take("^%b||")
      return true
    end
  end
  return false
end

function Chart:chain()
  local tails = self:group()
  while not (self:take("^;") or self:take("^$") or self:take("^%%%%.*")) do
    local is_invisible = self:take("^~~~+")
    if not (is_invisible or self:arrow()) then
      self:refuse('an arrow with one direction, such as "-->"')
    end
    local heads = self:group()
    if not is_invisible then
      self.draft:connect(tails, heads, self.number)
    end
    tails = heads
  end
end

function Chart:statement()
  local word = self.line:match("^%s*(%a+)%f[%s;:\0]", self.at)
  if word == "subgraph" then
    local heading = plain(self:take("^[^;]*"):sub(#word + 1))
    self.subgraphs[heading:match("^[^%s[]*")] = self.number
    table.insert(self.titles, heading:match("%[(.*)%]$") or heading:find("%S") and heading or " ")
  elseif word == "end" then
    self:take("^end")
    table.remove(self.titles)
  elseif LOOKS[word] then
    self:take("^.*")
  elseif not (self:take("^;") or self:take("^%%%%.*")) then
    self:chain()
  end
end

---@type parlab.GraphReader
function mermaid.read(input)
  local content, start = input:text(), find_start(input:head()) --[[@as integer]]
  local body = content:sub(start)
  for _, ending in ipairs { "\n[ \t]*```", "</pre", "</div" } do
    body = body:sub(1, (body:find(ending) or 0) - 1)
  end
  local lines_above = text.line_at(content, start - 1) - 1
  local draft = Draft.new("Mermaid")
  draft:merge_repeated_edges()
  local chart = setmetatable({ draft = draft, nodes = {}, titles = {}, subgraphs = {} }, Chart)
  for number, line in text.lines((body:gsub("&(%a+);", ENTITIES))) do
    chart.line, chart.number, chart.at = line, lines_above + number, 1
    while chart.line:find("%S", chart.at) do
      chart:statement()
    end
  end
  for _, name in ipairs(draft.names) do
    if chart.subgraphs[name] and not chart.nodes[draft.numbers[name]] then
      local template = "an arrow touches the subgraph %s: draw it to the nodes inside"
      draft:refuse(chart.subgraphs[name], template, text.quote(name))
    end
  end
  if find_start(content:sub(start + #body)) then
    draft:note("Read only the first flowchart.")
  end
  nextflow.from_flowchart(draft, chart.nodes)
  return draft
end

return mermaid
