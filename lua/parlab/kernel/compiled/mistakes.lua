-- Bodies that a compiler accepts, but whose answer would be wrong or depend on the workers.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local UPDATES = {
  sum = { example = "result += x;", operators = text.set "= += -= ++ --" },
  min = { example = "result = min(result, x);", operators = text.set "=" },
  max = { example = "result = max(result, x);", operators = text.set "=" },
}

local USEFUL_PRAGMAS = text.set "atomic simd declare"

---Each worker has its own `result`, which starts empty, and these are combined afterwards.
---@param parts table<string, parlab.Token[]>
---@param reduce string
local function check_result(parts, reduce)
  local update, overwritten, is_read = UPDATES[reduce], nil, false
  local template = '%s:%d: error: with reduce = "%s", update result as in: %s'
  for part, list in pairs(parts) do
    for at, token in tokens.each(list) do
      local is_result = token.text == "result" and tokens.is_name(list, at)
      local after = list[at + 1].text
      if is_result and (part == "body" or token.directive) then
        local message = template:format(part, token.line, reduce, update.example)
        if tokens.ASSIGNMENTS[after] and not update.operators[after] then
          errors.fail("%s", message)
        elseif after == "=" then
          overwritten = overwritten or message
        else
          is_read = true
        end
      end
    end
  end
  if overwritten and not is_read then
    errors.fail("%s", overwritten)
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
---@param definition parlab.KernelDefinition
---@param dependence parlab.NameDependence
---@param helpers parlab.Token[]
return function(definition, dependence, helpers)
  local body, own_i = dependence.list, dependence.assignments.i
  if own_i then
    local template = "body:%d: error: the kernel itself runs the loop over i: give only what is "
      .. "inside it, and name other counters differently"
    errors.fail(template, body[own_i[1].first - 2].line)
  end
  check_pragmas("body", body)
  check_pragmas("helpers", helpers)
  if definition.reduce then
    check_result({ body = body, helpers = helpers }, definition.reduce)
  end
end
