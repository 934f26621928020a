-- Reads the assignments of a loop's body as a list of accesses.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local MOST_SUBSCRIPTS, MOST_ACCESSES, LONGEST_BODY = 6, 200, 10000

---@class parlab.BodyReader
---@field fn string the function to blame
---@field loop_of table<string, integer>
---@field written table<string, boolean>
---@field first_use table<string, parlab.Access>
---@field accesses parlab.Access[]

---"i", "i - 1", "2 + j" or "3".
---@param self parlab.BodyReader
---@param subscript string
---@return { loop: integer, offset: integer }?
local function read_subscript(self, subscript)
  local loop, offset = 0, 0
  local rest = subscript:gsub("%s", "")
  if not rest:find("^%-") then
    rest = "+" .. rest
  end
  while rest ~= "" do
    local sign, term, after = rest:match("^([+-])([%w_]+)(.*)$")
    if not term then
      return nil
    elseif #term <= 8 and term:find("^%d+$") and math.abs(offset) < 1e8 then
      offset = offset + tonumber(sign .. term)
    elseif sign == "+" and loop == 0 and self.loop_of[term] then
      loop = self.loop_of[term]
    else
      return nil
    end
    rest = after
  end
  return { loop = loop, offset = offset }
end

---The subscripts of "[i][j]", "[i, j]" or "(i, j)".
---@param self parlab.BodyReader
---@param brackets string
---@return table? subscripts nil if one is not understood
local function read_subscripts(self, brackets)
  local subscripts = {}
  if brackets == "" then
    return subscripts
  end
  local list = brackets:sub(2, -2):gsub("%]%s*%[", ",")
  for subscript in (list .. ","):gmatch("([^,]*),") do
    local read = read_subscript(self, subscript)
    if not read then
      return nil
    end
    subscripts[#subscripts + 1] = read
  end
  return subscripts
end

---@param self parlab.BodyReader
---@param name string
---@param brackets string
---@param writes boolean
local function add_access(self, name, brackets, writes)
  local shown = text.printable(name .. brackets)
  local access = read_subscripts(self, brackets)
  if not access then
    local reason = "%s has a subscript that is neither a number nor a loop's variable plus one"
    errors.misuse(self.fn, reason, shown)
  end
  ---@cast access table
  local first = self.first_use[name] or access
  if #access > MOST_SUBSCRIPTS or #self.accesses == MOST_ACCESSES then
    local limit = "a body has at most %d accesses, of %d subscripts each"
    errors.misuse(self.fn, limit, MOST_ACCESSES, MOST_SUBSCRIPTS)
  elseif #first ~= #access then
    errors.misuse(self.fn, "%s and %s differ in their number of subscripts", first.text, shown)
  end
  access.variable = first.variable or #self.accesses + 1
  access.writes, access.name, access.text = writes, name, shown
  self.first_use[name] = first
  table.insert(self.accesses, access)
end

---@param code string
---@param at integer
---@return string brackets those that follow a name, or ""
local function brackets_at(code, at)
  local brackets = code:match("^%s*%b()", at) or ""
  while not brackets:find("^%s*%(") and code:find("^%s*%b[]", at + #brackets) do
    brackets = brackets .. code:match("^%s*%b[]", at + #brackets)
  end
  return brackets
end

---A name with round brackets is an array if it is written, or looks like one; otherwise a function.
---@param self parlab.BodyReader
---@param expression string
local function add_reads(self, expression)
  local first, last = expression:find("%f[%w_.][%a_][%w_.]*")
  while first and last do
    local name, spaced = expression:sub(first, last), brackets_at(expression, last + 1)
    local brackets = spaced:match("^%s*(.*)$")
    local is_call = brackets:find("^%(")
      and not self.written[name]
      and not read_subscripts(self, brackets)
    if not is_call and not self.loop_of[name] then
      add_access(self, name, brackets, false)
    end
    first, last = expression:find("%f[%w_.][%a_][%w_.]*", last + 1 + (is_call and 0 or #spaced))
  end
end

---@param expression string
---@return boolean
local function writes_within(expression)
  local marked = expression:gsub("%+%+", "="):gsub("%-%-", "="):gsub("<<=", "="):gsub(">>=", "=")
  return marked:gsub("[<>=~!]=", ""):find("=") ~= nil
end

---@param self parlab.BodyReader
---@param statement string
---@return { name: string, brackets: string, updates: boolean, value: string }
local function split_assignment(self, statement)
  local name, after = statement:match("^%s*([%a_][%w_.]*)()")
  local brackets = name and brackets_at(statement, after) or ""
  local operator, value = statement:match("^%s*([-+*/%%&|^:]?)=([^=].*)$", (after or 1) + #brackets)
  if not name or not operator or self.loop_of[name] or writes_within(value) then
    local reason = '"%s" is not one assignment such as a[i] = b[i - 1] + 1'
    errors.misuse(self.fn, reason, text.printable(statement))
  end
  self.written[name] = true
  return {
    name = name,
    brackets = brackets:match("^%s*(.*)$"),
    updates = operator ~= "" and operator ~= ":",
    value = value,
  }
end

---@param fn string the function to blame
---@param body string assignments, separated by semicolons or line ends
---@param loop_of table<string, integer> each loop's depth, by its variable
---@return parlab.Access[] accesses in the order in which they happen
return function(fn, body, loop_of)
  if #body > LONGEST_BODY then
    errors.misuse(fn, "a body has at most %d characters", LONGEST_BODY)
  end
  local self = { fn = fn, loop_of = loop_of, written = {}, first_use = {}, accesses = {} }
  local assignments = {}
  for statement in body:gmatch("[^;\r\n]+") do
    if statement:find("%S") then
      table.insert(assignments, split_assignment(self, statement))
    end
  end
  for _, assignment in ipairs(assignments) do
    add_reads(self, (assignment.value:gsub("%.%.", " + ")))
    if assignment.updates then
      add_access(self, assignment.name, assignment.brackets, false)
    end
    add_access(self, assignment.name, assignment.brackets, true)
  end
  if #self.accesses == 0 then
    errors.misuse(fn, "the body has no assignment")
  end
  return self.accesses
end
