-- Bodies that a compiler accepts, but whose answer would be wrong or depend on the workers.
local check_reduction = require "parlab.kernel.compiled.reduction"
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local USEFUL_PRAGMAS = text.set "atomic simd declare"
local BREAKABLE = text.set "for while switch"
local AFTER_DECLARED_NAME = text.set "= ; , ["
local SAFE_TO_SHARE = text.set "const typedef _Atomic _Thread_local __thread"

---In C it would end the whole loop, and here only its iteration.
---@param list parlab.Token[]
local function check_breaks(list)
  local at = 1
  while at < #list do
    local word = list[at].text
    if word == "break" then
      local template = "body:%d: error: iterations run in any order, so break cannot end the "
        .. "kernel's loop: continue ends one iteration"
      errors.fail(template, list[at].line)
    end
    local start = BREAKABLE[word] and at or word == "do" and at + 1
    at = (start and tokens.end_of_statement(list, start) or at) + 1
  end
end

---The variables that outlive an iteration: those outside the functions, and the static ones.
---@param list parlab.Token[]
---@param depth integer of the braces around the text
---@param found table<string, parlab.Token> gets each one's name in its declaration
local function find_lasting_variables(list, depth, found)
  local at, is_static, is_safe = 1, false, false
  while at < #list do
    local token, word = list[at], list[at].text
    if word:find("^[;{}]$") or token.directive then
      depth = depth + (word == "{" and 1 or word == "}" and -1 or 0)
      is_static, is_safe = false, false
    elseif word == "=" then
      at = tokens.end_of_expression(list, at + 1)
    elseif token.partner then
      at = math.max(at, token.partner)
    elseif token.kind == "name" and AFTER_DECLARED_NAME[list[at + 1].text] then
      found[word] = (depth == 0 or is_static) and not is_safe and token or found[word]
    end
    is_static, is_safe = is_static or word == "static", is_safe or SAFE_TO_SHARE[word]
    at = at + 1
  end
end

---@param parts table<string, parlab.Token[]>
---@param by_name table<string, parlab.Parameter>
local function check_lasting_variables(parts, by_name)
  local lasting = {}
  find_lasting_variables(parts.helpers, 0, lasting)
  find_lasting_variables(parts.body, 1, lasting)
  for part, list in pairs(parts) do
    local is_hidden = part == "body" and tables.update({}, by_name) or {}
    for at, token in tokens.each(list) do
      local name = token.text
      if lasting[name] and lasting[name] ~= token then
        is_hidden[name] = is_hidden[name] or tokens.is_declared(list, at)
        if not is_hidden[name] and tokens.is_written(list, at) then
          local template = "%s:%d: error: all the workers would change %s at once: make it a local "
            .. "that is not static, or an array in args"
          errors.fail(template, part, token.line, name)
        end
      end
    end
  end
end

---@param part string
---@param list parlab.Token[]
local function check_pragmas(part, list)
  for at, token in tokens.each(list) do
    local word = token.text == "pragma" and list[at + 1].text == "omp" and list[at + 2].text
    if word and not USEFUL_PRAGMAS[word] then
      local template = "%s:%d: error: the kernel has its own threads, so of OpenMP there are only "
        .. "atomic and simd, not %s"
      errors.fail(template, part, token.line, word)
    end
  end
end

---It fails as a compiler would.
---@param program parlab.Program
---@param dependence parlab.NameDependence
---@param helpers parlab.Token[]
return function(program, dependence, helpers)
  local body, own_i = dependence.list, dependence.assignments.i
  if own_i then
    local template = "body:%d: error: the kernel itself runs the loop over i: give only what is "
      .. "inside it, and name other counters differently"
    errors.fail(template, body[own_i[1].first - 2].line)
  end
  check_pragmas("body", body)
  check_pragmas("helpers", helpers)
  check_lasting_variables({ body = body, helpers = helpers }, program.by_name)
  if not dependence.has_macros then -- which may hide a loop
    check_breaks(body)
  end
  if program.definition.reduce then
    check_reduction(program.definition.reduce, body, helpers, program.by_name)
  end
end
