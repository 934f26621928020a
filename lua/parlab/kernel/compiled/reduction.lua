-- Each worker, and each lane of its vectors, has its own `result`. That starts empty, and they are
-- combined afterwards. So a body is wrong if it updates `result` by another operation than
-- `reduce`, or lets what it reads there reach an array.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local MIN, MAX = "min fmin fminf ", "max fmax fmaxf "
local PRODUCTS = "* / % ^ | << >> "

-- The `strangers` are operators and functions that an update must not apply to `result`.
local UPDATES = {
  sum = {
    example = "result += x;",
    operators = text.set "= += -= ++ --",
    strangers = text.set(MIN .. MAX .. PRODUCTS .. "< > <= >="),
  },
  min = {
    example = "result = min(result, x);",
    operators = text.set "=",
    strangers = text.set(MAX .. PRODUCTS .. "+ -"),
  },
  max = {
    example = "result = max(result, x);",
    operators = text.set "=",
    strangers = text.set(MIN .. PRODUCTS .. "+ -"),
  },
}

---@param list parlab.Token[]
---@param at integer
---@return boolean
local function is_result(list, at)
  return list[at].text == "result" and tokens.is_name(list, at)
end

---The word before the innermost parentheses around a token.
---@param list parlab.Token[]
---@param at integer
---@return string
local function enclosing_function(list, at)
  repeat
    at = math.min(at, list[at].partner or at) - 1
  until at < 1 or (list[at].partner or 0) > at
  return list[at].text == "(" and list[at - 1].text or ""
end

---@param list parlab.Token[]
---@param at integer of `result`, before an assignment's operator
---@param update table
---@return boolean
local function suits(list, at, update)
  for each = at + 2, tokens.end_of_expression(list, at + 2) do
    local around = { list[each - 1].text, list[each + 1].text, enclosing_function(list, each) }
    for _, word in ipairs(is_result(list, each) and around or {}) do
      if update.strangers[word] then
        return false
      end
    end
  end
  return update.operators[list[at + 1].text] or false
end

---@param parts table<string, parlab.Token[]>
---@param reduce string
local function check_updates(parts, reduce)
  local update, is_read = UPDATES[reduce], false
  local template = '%s:%d: error: with reduce = "%s", update result as in: %s'
  local last_update = template:format("body", 1, reduce, update.example)
  for part, list in pairs(parts) do
    for at, token in tokens.each(list) do
      if is_result(list, at) and (part == "body" or token.directive) then
        local after = list[at + 1].text
        last_update = template:format(part, token.line, reduce, update.example)
        if tokens.ASSIGNMENTS[after] and not suits(list, at, update) then
          errors.fail("%s", last_update)
        end
        is_read = is_read or after ~= "="
      end
    end
  end
  if not is_read then
    errors.fail("%s", last_update)
  end
end

---@param list parlab.Token[]
---@param first integer
---@param last integer
---@return boolean
local function reads_result(list, first, last)
  for at = first, last do
    if is_result(list, at) then
      return true
    end
  end
  return false
end

---An array must not be written with `result`, nor under a test of it, as in an argmax.
---@param list parlab.Token[]
---@param by_name table<string, parlab.Parameter>
local function check_arrays(list, by_name)
  local tested_until = 0
  for at, token in tokens.each(list) do
    local test_end = token.text == "if" and list[at + 1].partner
    if test_end and reads_result(list, at, test_end) then
      tested_until = math.max(tested_until, tokens.end_of_statement(list, at))
    elseif by_name[token.text] and tokens.is_written(list, at) then
      if at <= tested_until or reads_result(list, at, tokens.end_of_expression(list, at)) then
        local template = "body:%d: error: result has only a part of the iterations, so %s must not "
          .. "depend on it: find result first, and give it to a second kernel"
        errors.fail(template, token.line, token.text)
      end
    end
  end
end

---It fails as a compiler would.
---@param reduce string
---@param body parlab.Token[]
---@param helpers parlab.Token[]
---@param by_name table<string, parlab.Parameter>
return function(reduce, body, helpers, by_name)
  check_updates({ body = body, helpers = helpers }, reduce)
  check_arrays(body, by_name)
end
