-- Compiles what is typed at the prompt. Unlike in the `lua` interpreter, a top-level local lives on
-- in later lines. It stays a real local, so a function that uses it carries it as an upvalue.

---@class parlab.Session
---@field cells table<string, { holder: function, position: integer }> each local, as an upvalue
local Session = {}

local session = {}

local CHUNK_NAME, KEEP = "=stdin", "parlab_keep_locals"

---@param code string
---@return string[] names every word in it that could be a variable
local function names_in(code)
  local names, seen = {}, { _ENV = true, [KEEP] = true }
  for word in code:gmatch("[%a_][%w_]*") do
    if not seen[word] and load("local " .. word) then
      table.insert(names, word)
    end
    seen[word] = true
  end
  return names
end

---@param holder function
---@return fun(): integer?, string?
local function upvalues(holder)
  local position = 0
  return function()
    position = position + 1
    local name = debug.getupvalue(holder, position)
    return name and position, name
  end
end

---Makes a function's upvalues locals of the session.
---@param holder function
function Session:keep(holder)
  for position, name in upvalues(holder) do
    self.cells[name] = name ~= "_ENV" and { holder = holder, position = position } or nil
  end
end

---Declares a new local.
---@param name string
---@param value any
function Session:set(name, value)
  local function holder()
    return value
  end
  self.cells[name] = { holder = holder, position = 1 }
end

---A <const> local that holds a literal is compiled away, so it is neither an upvalue nor a global.
---@param holder fun(globals: table): table<string, any> gives the value of each name
---@param names string[]
function Session:keep_constants(holder, names)
  local is_variable = {}
  for _, name in upvalues(holder) do
    is_variable[name] = true
  end
  local values = holder(setmetatable({}, {
    __index = function(_, name)
      is_variable[name] = true
    end,
  }))
  for _, name in ipairs(names) do
    if not is_variable[name] then
      self:set(name, values[name])
    end
  end
end

---@return table<string, any> its locals, and the globals that they do not hide
function Session:variables()
  local values = {}
  for name, value in next, _G do
    values[name] = value
  end
  for name, cell in pairs(self.cells) do
    values[name] = select(2, debug.getupvalue(cell.holder, cell.position))
  end
  return values
end

---The code becomes a function whose upvalues are joined to the session's locals. It ends by handing
---over a closure that mentions all its names, and so captures those that are locals by then.
---@param self parlab.Session
---@param code string that compiles
---@return function? chunk
---@return string? message
local function bind(self, code)
  local names, known, fields = names_in(code), { KEEP }, {}
  for i, name in ipairs(names) do
    fields[i] = name .. "=" .. name
    if self.cells[name] then
      table.insert(known, name)
    end
  end
  local head = ("local %s = ...; return function(...) %s\n"):format(table.concat(known, ","), code)
  local tail = (";%s(function(_ENV) return { %s } end)"):format(KEEP, table.concat(fields, ","))
  local make, message = load(head .. tail .. " end", CHUNK_NAME)
  if not make then -- nothing may follow a return
    make, message = load(head .. "end", CHUNK_NAME)
  end
  if not make then
    return nil, message
  end
  local chunk = make(function(holder)
    self:keep(holder)
    self:keep_constants(holder, names)
  end)
  for position, name in upvalues(chunk) do
    local cell = self.cells[name]
    if cell then
      debug.upvaluejoin(chunk, position, cell.holder, cell.position)
    end
  end
  return chunk
end

---An expression, whose values the chunk returns, or statements.
---@param code string
---@return function? chunk
---@return string? message
---@return boolean? unfinished whether further lines could mend it
function Session:compile(code)
  local expression = load("return " .. code .. "\n;", CHUNK_NAME, "t")
  if expression then
    return bind(self, "return " .. code)
  end
  local statements, message = load(code, CHUNK_NAME, "t")
  if statements then
    return bind(self, code)
  end
  local _, cut_short = load("return " .. code, CHUNK_NAME, "t")
  local unfinished = tostring(message):find("<eof>$") or tostring(cut_short):find("<eof>$")
  return nil, message, unfinished ~= nil
end

---A session whose only local is `pl`.
---@return parlab.Session
function session.new()
  local self = setmetatable({ cells = {} }, { __index = Session })
  self:set("pl", (require "parlab"))
  return self
end

return session
