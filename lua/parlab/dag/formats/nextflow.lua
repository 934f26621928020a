-- Nextflow draws channels and operators as nodes beside its processes, in DOT, in Mermaid and in
-- the HTML page of its older versions. Only the processes are tasks.
local Draft = require "parlab.dag.formats.draft"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local nextflow = { options = {} }

-- With dag.verbose, Mermaid's operators differ from processes only in their names. Those that are
-- likelier names for a process, such as count and merge, are not listed.
local OPERATORS = text.set [[branch buffer collate collect collectFile combine concat countFasta
  countFastq countLines cross distinct dump filter first flatMap flatten groupTuple ifEmpty join
  last map mix multiMap randomSample reduce splitCsv splitFasta splitFastq splitJson splitText
  subscribe take tap toInteger toList toSortedList transpose unique until view]]

---@class parlab.DrawnNode
---@field shape string its opening bracket in Mermaid
---@field label string
---@field path string the titles of its subgraphs, between colons

---Nextflow numbers its nodes v0, v1 and so on, or p0 and p1 in older versions.
---@param name string
---@return integer?
local function number_of(name)
  return math.tointeger(tonumber(name:match("^[pv](%d+)$")))
end

---@param draft parlab.GraphDraft
---@return boolean
function nextflow.has_its_names(draft)
  return not tables.find(draft.names, function(name)
    return not number_of(name)
  end)
end

---The tasks that paths lead to from `task`, passing only through those that `passes` accepts.
---@param neighbours integer[][]
---@param task integer
---@param passes? fun(task: integer): any default: all
---@return integer[]
function nextflow.reach(neighbours, task, passes)
  local found, seen, stack = {}, {}, { task }
  while stack[1] do
    for _, other in ipairs(neighbours[table.remove(stack)]) do
      if not seen[other] then
        seen[other] = true
        table.insert(found, other)
        if not passes or passes(other) then
          table.insert(stack, other)
        end
      end
    end
  end
  return found
end

---Joins the tasks on either side of those that are `dropped`, and removes these.
---@param draft parlab.GraphDraft
---@param dropped table<integer, boolean>
---@param is_real? fun(from: integer, to: integer): boolean default: every such edge is
function nextflow.bridge(draft, dropped, is_real)
  local children = draft:neighbours()
  local function is_dropped(task)
    return dropped[task]
  end
  draft:merge_repeated_edges()
  for from = 1, #draft.names do
    for _, to in ipairs(dropped[from] and {} or nextflow.reach(children, from, is_dropped)) do
      if not dropped[to] and (not is_real or is_real(from, to)) then
        draft:add_edge(from, to, 1)
      end
    end
  end
  draft:remove_tasks(dropped)
end

---Leaves the processes, each named in full and labelled by the last part of that name.
---@param draft parlab.GraphDraft
---@param processes table<integer, string> their names, by task
function nextflow.keep_processes(draft, processes)
  local channels, children, order = {}, draft:neighbours(), tables.map(draft.names, number_of)
  for task = 1, #draft.names do
    local name = processes[task]
    channels[task] = not name or nil
    draft.labels[task] = name and name:match(":([^:]+)$")
    if name and draft.numbers[name] then
      draft.labels[task] = name
    elseif name then
      draft:rename(task, name)
    end
  end
  if next(channels) then
    draft:note("Left out Nextflow's channels and operators, which are no tasks.")
  end
  -- Mermaid merges adjacent operators, which can seem to lead back to an earlier process.
  nextflow.bridge(draft, channels, function(from, to)
    if order[from] < order[to] or not tables.set(nextflow.reach(children, to))[from] then
      return true
    end
    draft.doubt = "the drawing merges operators, which may add dependencies that DOT would not"
    return false
  end)
end

---@param node parlab.DrawnNode
---@return boolean
local function is_channel(node)
  return node.label == "" or node.path == " " or node.label:find("^[Cc]hannel%.") ~= nil
end

---Does nothing to a flowchart that is not Nextflow's.
---@param draft parlab.GraphDraft
---@param nodes table<integer, parlab.DrawnNode>
function nextflow.from_flowchart(draft, nodes)
  if #tables.keys(nodes) < #draft.names or not nextflow.has_its_names(draft) then
    return
  end
  local has_channel, has_box, has_circle = false, false, false
  for _, node in ipairs(nodes) do
    has_channel = has_channel or is_channel(node)
    has_box = has_box or node.shape == "[" and not is_channel(node)
    has_circle = has_circle or node.shape == "(("
  end
  if not has_channel then
    return
  end
  -- Up to 23.04 a process is a box and an operator a stadium. Later a process is a stadium.
  local is_old = has_box and draft.names[1]:find("^p") ~= nil
  local processes = {}
  for task, node in ipairs(nodes) do
    local is_operator = not is_old and not has_circle and OPERATORS[node.label]
    local is_shaped = node.shape == (is_old and "[" or "([") or node.shape == "[" and not is_old
    if is_shaped and not (is_operator or is_channel(node)) then
      processes[task] = node.path == "" and node.label or node.path .. ":" .. node.label
    end
  end
  nextflow.keep_processes(draft, processes)
end

local PAGE_NODE = "{ data: { id: '(%w+)'([^\n]-)}, classes: '(%u+)'"

---@type parlab.Recogniser
function nextflow.recognises(input)
  return input:head():find("elements: {%s*nodes: %[%s*" .. PAGE_NODE) ~= nil
end

---The page of the older versions, which holds the graph for Cytoscape.js.
---@type parlab.GraphReader
function nextflow.read(input)
  local content, processes = input:text(), {}
  local draft = Draft.new("Nextflow's HTML", function(position)
    return text.line_at(content, position)
  end)
  for at, id, rest, class in content:gmatch("()" .. PAGE_NODE) do
    local task = draft:add_task(id, at)
    processes[task] = class == "PROCESS" and (rest:match("label: '(.+)'") or id) or nil
  end
  for at, from, to in content:gmatch("(){ data: { source: '(%w+)', target: '(%w+)'") do
    draft:add_edge(draft:task(from, at), draft:task(to, at), at)
  end
  if not content:find("edges: %[.*\n%s*%]") or not nextflow.has_its_names(draft) then
    draft:refuse(#content, "the page's graph is not as Nextflow writes it")
  end
  nextflow.keep_processes(draft, processes)
  return draft
end

return nextflow
