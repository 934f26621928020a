-- The output of `ninja -t graph`. It is read by lines and not as DOT, because ninja does not escape
-- the quotes in a path.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local drawing = {}

drawing.PREAMBLE = 'digraph ninja {%s+rankdir="LR"%s+'
  .. "node %[fontsize=10, shape=box, height=0.25%]%s+edge %[fontsize=10%]()"

---An output that nothing needs has no path.
---@param edges parlab.NinjaEdge[] whose files are still ids
---@param paths table<string, string> by id
---@return parlab.NinjaManifest
local function name_files(edges, paths)
  local makers = {}
  local function to_paths(ids)
    local list = {}
    for _, id in ipairs(ids) do
      list[#list + 1] = paths[id]
    end
    return list
  end
  for _, edge in ipairs(edges) do
    edge.inputs, edge.outputs = to_paths(edge.inputs), to_paths(edge.outputs)
    if (edge.outputs[1] or "") == "" then
      errors.fail("line %d: a task has no name", edge.rank)
    end
    for _, output in ipairs(edge.outputs) do
      if (makers[output] or edge) ~= edge then
        errors.fail("line %d: there is already a task called %s", edge.rank, text.quote(output))
      end
      makers[output] = edge
    end
  end
  return { folder = "", edges = edges, makers = makers, pools = {}, defaults = {} }
end

---A command with one input and one output is drawn as an edge, and any other as an ellipse.
---@param content string
---@return parlab.NinjaManifest manifest as far as the drawing shows it; a rank is a line
function drawing.read(content)
  local edges, paths, ellipses = {}, {}, {}
  local first = text.line_at(content, content:match(drawing.PREAMBLE)) + 1
  for number, line in text.lines(content) do
    local id, label, shape = line:match('^"(%w+)" %[label="(.*)"([^"]*)%]%s*$')
    local from, to, rest = line:match('^"(%w+)" %-> "(%w+)"(.*)')
    local rule = shape == ", shape=ellipse" and label or rest and rest:match('^ %[label=" (.*)"%]')
    if rule then
      local edge = { rule = rule, rank = number, inputs = { from }, outputs = { to } }
      edge.validations, ellipses[id or edge] = {}, edge
      table.insert(edges, edge)
    elseif id then
      paths[id] = label
    elseif ellipses[from] then
      table.insert(ellipses[from].outputs, to)
    elseif ellipses[to] then
      table.insert(ellipses[to].inputs, from)
    elseif number >= first and line:find("^}") then
      return name_files(edges, paths)
    elseif number >= first and line:find("%S") then
      errors.fail("line %d: ninja does not write %s", number, text.quote(line))
    end
  end
  return errors.fail('line %d: the graph ends without its "}"', text.line_at(content, #content))
end

return drawing
