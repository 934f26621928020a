-- Ninja's manifest, with the files that it includes and those of its dynamic dependencies. Only the
-- manifest has the pools, the validations and the order that decides what ninja starts first.
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local process = require "parlab.base.process"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local MOST_NESTED, LONGEST_VALUE = 64, 64 << 20

---@alias parlab.NinjaScope { variables: table<string, string>, rules: table<string, table> }

---A `build` statement.
---@class parlab.NinjaEdge
---@field rank integer
---@field rule string
---@field outputs string[] the explicit ones come first
---@field inputs string[] the same
---@field validations string[]
---@field pool? string
---@field explicit? { outputs: integer, inputs: integer }
---@field variables? table<string, string> its own, or without any those of its file
---@field templates? table<string, string> the variables of its rule
---@field dyndep? string

---@class parlab.NinjaManifest
---@field folder string in which ninja runs; empty, or with a slash at its end
---@field edges parlab.NinjaEdge[]
---@field makers table<string, parlab.NinjaEdge> by output
---@field pools table<string, integer> 0 is unlimited
---@field defaults string[]
---@field log? string the path of its .ninja_log

local manifest = {}

-- Escapes become control characters until a line has been split and its variables are filled in.
local HIDDEN = { ["$$"] = "\1", ["$ "] = "\2", ["$:"] = "\3", ["$^"] = "\4" }
local SHOWN = { ["\1"] = "$", ["\2"] = " ", ["\3"] = ":", ["\4"] = "\n" }

---@param parent table|function
---@return table
local function inheriting(parent)
  return setmetatable({}, { __index = parent }) --[[@as table]]
end

---@param template string
---@param lookup table<string, string>
---@return string
local function evaluate(template, lookup)
  if not template:find("[$\1-\4]") then
    return template
  end
  local length = 0
  local value = template:gsub("[\1-\4]", "${%0}"):gsub("%${([^}]*)}", function(name)
    local piece = SHOWN[name] or lookup[name] or ""
    length = length + #piece
    return length <= LONGEST_VALUE and piece
      or errors.fail("a variable is longer than %d MiB, which is the limit", LONGEST_VALUE >> 20)
  end)
  return value
end

---As ninja names a path: without "." and "x/..", and without doubled slashes.
---@param path string
---@return string
function manifest.canonical(path)
  if not (path:find("./", 1, true) or path:find("//", 1, true) or path:find("[./]$")) then
    return path
  end
  local parts = {}
  for part in path:gmatch("[^/]+") do
    if part == ".." and parts[1] and parts[#parts] ~= ".." then
      table.remove(parts)
    elseif part ~= "." then
      table.insert(parts, part)
    end
  end
  path = (path:match("^/") or "") .. table.concat(parts, "/")
  return path ~= "" and path or "."
end

---@param folder string
---@param path string
---@return string
local function within(folder, path)
  return path:find("^/") and path or folder .. path
end

---@param paths string[]
---@param count integer
---@param separator string
---@return string
local function for_shell(paths, count, separator)
  local words = {}
  for i = 1, count do
    local is_plain = not paths[i]:find("[^%w_+./-]")
    words[i] = is_plain and paths[i] or process.quote(paths[i])
  end
  return table.concat(words, separator)
end

---An edge's own variable, or else its rule's, or else its file's.
---@param edge parlab.NinjaEdge
---@param name string such as "command"
---@param depth? integer
---@return string
function manifest.variable(edge, name, depth)
  if name == "in" or name == "in_newline" then
    return for_shell(edge.inputs, edge.explicit.inputs, name == "in" and " " or "\n")
  elseif name == "out" then
    return for_shell(edge.outputs, edge.explicit.outputs, " ")
  elseif rawget(edge.variables, name) or not edge.templates[name] then
    return edge.variables[name] or ""
  elseif depth == MOST_NESTED then
    errors.fail("the variable %s of the rule %s refers to itself", name, edge.rule)
  end
  local function look_up(_, inner)
    return manifest.variable(edge, inner, (depth or 0) + 1)
  end
  return evaluate(edge.templates[name], inheriting(look_up))
end

---@class parlab.NinjaStatement
---@field line integer
---@field text string in which each variable is ${name}
---@field bindings { [1]: string, [2]: string }[] the indented names and values below it

---@param line string
---@return string
local function hide_escapes(line)
  if not line:find("$", 1, true) then
    return line
  end
  return (line:gsub("%$[$ :^]", HIDDEN):gsub("%$([%w_-]+)", "${%1}"))
end

---@param next_line fun(): integer?, string
---@param line string
---@return string line with those that continue it
local function join_lines(next_line, line)
  local pieces = { hide_escapes(line) }
  while pieces[#pieces]:byte(-1) == ("$"):byte() do
    pieces[#pieces] = pieces[#pieces]:sub(1, -2)
    table.insert(pieces, hide_escapes((select(2, next_line()) or ""):match("^ *(.*)")))
  end
  return table.concat(pieces)
end

local BINDING = "^ *([%w_.-]+) *= *(.*)"

---@param bytes string
---@return parlab.NinjaStatement[]
local function split_statements(bytes)
  local statements, next_line = {}, text.lines((bytes:gsub("\r\n", "\n")))
  for number, line in next_line do
    if line:find("^ *[^# ]") then
      line = join_lines(next_line, line)
      local name, value = line:match(BINDING)
      if line:find("$", 1, true) and line:gsub("%${[%w_.-]+}", ""):find("$", 1, true) then
        errors.fail("line %d: a $ must be written as $$", number)
      elseif not line:find("^ ") then
        table.insert(statements, { line = number, text = line, bindings = {} })
      elseif name and statements[1] then
        table.insert(statements[#statements].bindings, { name, value })
      else
        errors.fail("line %d: expected NAME = VALUE, got %s", number, text.quote(line))
      end
    end
  end
  return statements
end

---@param statement parlab.NinjaStatement
---@param scope parlab.NinjaScope
---@return table<string, string>
local function variables_of(statement, scope)
  local variables = statement.bindings[1] and inheriting(scope.variables) or scope.variables
  for _, binding in ipairs(statement.bindings) do
    variables[binding[1]] = evaluate(binding[2], scope.variables)
  end
  return variables
end

---@param paths string[] to add to
---@param words string
---@param variables table<string, string>
---@return integer explicit how many there are before any bar
local function add_paths(paths, words, variables)
  local explicit
  for bars, word in words:gmatch("(|*) *([^ |]+)") do
    explicit = explicit or bars ~= "" and #paths
    table.insert(paths, manifest.canonical(evaluate(word, variables)))
  end
  return explicit or #paths
end

---@param words string OUTPUTS | MORE: RULE INPUTS | MORE || ORDER-ONLY |@ VALIDATIONS
---@param variables table<string, string>
---@return parlab.NinjaEdge
local function parse_edge(words, variables)
  local outputs, rule, rest = words:match("^([^:]*): *([%w_.-]+)(.*)")
  if not (outputs and outputs:find("[^ |]")) then
    errors.fail("expected build OUTPUTS: RULE INPUTS")
  end
  local edge = { rule = rule, outputs = {}, inputs = {}, validations = {}, variables = variables }
  local mark = rest:find("|@", 1, true) or #rest + 1
  edge.explicit = {
    outputs = add_paths(edge.outputs, outputs, variables),
    inputs = add_paths(edge.inputs, rest:sub(1, mark - 1), variables),
  }
  add_paths(edge.validations, rest:sub(mark + 2), variables)
  return edge
end

---@class parlab.NinjaReading
---@field manifest parlab.NinjaManifest
---@field scope parlab.NinjaScope
---@field depth integer

---@alias parlab.NinjaHandler fun(self: any, words: string, statement: parlab.NinjaStatement)

local STATEMENTS = {}

---@param self parlab.NinjaReading
---@param statement parlab.NinjaStatement
local function read_statement(self, statement)
  local keyword, words = statement.text:match("^(%l+) +(.*)")
  local name, value = statement.text:match(BINDING)
  if STATEMENTS[keyword] then
    STATEMENTS[keyword](self, words, statement)
  elseif name then
    self.scope.variables[name] = evaluate(value, self.scope.variables)
  else
    errors.fail("ninja does not read %s", text.quote(statement.text))
  end
end

---@param self parlab.NinjaReading
---@param bytes string
local function read_statements(self, bytes)
  local statements, line = split_statements(bytes), 0
  local _, problem = errors.attempt(nil, function()
    for _, statement in ipairs(statements) do
      line = statement.line
      read_statement(self, statement)
    end
  end)
  if problem then
    errors.fail("line %d: %s", line, errors.of(problem))
  end
end

---@type parlab.NinjaHandler
function STATEMENTS.rule(self, words, statement)
  local templates = {}
  for _, binding in ipairs(statement.bindings) do
    templates[binding[1]] = binding[2]
  end
  self.scope.rules[words:match("%S*")] = templates
end

---@type parlab.NinjaHandler
function STATEMENTS.pool(self, words, statement)
  local depth = tonumber((variables_of(statement, self.scope).depth or ""):match("^%d+"))
  self.manifest.pools[words:match("%S*")] = depth and math.min(depth, 1 << 30)
    or errors.fail("a pool needs a depth, which is a whole number")
end

---@type parlab.NinjaHandler
function STATEMENTS.default(self, words)
  add_paths(self.manifest.defaults, words, self.scope.variables)
end

---@type parlab.NinjaHandler
function STATEMENTS.build(self, words, statement)
  local edge, all = parse_edge(words, variables_of(statement, self.scope)), self.manifest
  edge.templates = self.scope.rules[edge.rule] or errors.fail("there is no rule %s", edge.rule)
  local pool, dyndep = manifest.variable(edge, "pool"), manifest.variable(edge, "dyndep")
  if pool ~= "" and not all.pools[pool] then
    errors.fail("there is no pool %s", text.quote(pool))
  end
  edge.pool = (all.pools[pool] or 0) > 0 and pool or nil
  edge.dyndep = dyndep ~= "" and dyndep or nil
  table.insert(all.edges, edge)
  edge.rank = #all.edges
  for _, output in ipairs(edge.outputs) do
    if (all.makers[output] or edge) ~= edge then
      errors.fail("several rules make %s", text.quote(output))
    end
    all.makers[output] = edge
  end
end

---@param self parlab.NinjaReading
---@param words string
---@param scope parlab.NinjaScope
local function include(self, words, scope)
  if self.depth == MOST_NESTED then
    errors.fail("files include each other more than %d deep, which is the limit", MOST_NESTED)
  end
  local path = within(self.manifest.folder, evaluate(words:match("%S*"), self.scope.variables))
  local inner = { manifest = self.manifest, scope = scope, depth = self.depth + 1 }
  local _, problem = errors.attempt(path, read_statements, inner, errors.must(files.read(path)))
  if problem then
    errors.fail("%s", errors.of(problem))
  end
end

---@type parlab.NinjaHandler
function STATEMENTS.include(self, words)
  include(self, words, self.scope)
end

---@type parlab.NinjaHandler
function STATEMENTS.subninja(self, words)
  local scope = self.scope
  include(self, words, { variables = inheriting(scope.variables), rules = inheriting(scope.rules) })
end

---Modules of Fortran and C++ are ordered by files that the build itself writes.
---@param self parlab.NinjaManifest
---@param bytes string
local function add_dynamic_dependencies(self, bytes)
  for _, statement in ipairs(split_statements(bytes)) do
    local words = statement.text:match("^build +(.*)")
    local found = words and parse_edge(words, {})
    local edge = found and self.makers[found.outputs[1]]
    if found and edge then
      tables.append(edge.inputs, found.inputs)
      for _, output in ipairs(found.outputs) do
        self.makers[output] = edge
      end
    end
  end
end

---@param bytes string
---@param folder string in which ninja runs; empty, or with a slash at its end
---@return parlab.NinjaManifest
function manifest.read(bytes, folder)
  local self = { folder = folder, edges = {}, makers = {}, pools = { console = 1 }, defaults = {} }
  local scope = { variables = {}, rules = { phony = {} } }
  read_statements({ manifest = self, scope = scope, depth = 0 }, bytes)
  local log_folder = scope.variables.builddir or ""
  self.log = within(folder, (log_folder ~= "" and log_folder .. "/" or "") .. ".ninja_log")
  for _, path in ipairs(tables.distinct(tables.pluck(self.edges, "dyndep"))) do
    add_dynamic_dependencies(self, files.read(within(folder, path)) or "")
  end
  return self
end

return manifest
