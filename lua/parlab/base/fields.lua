-- Checks of the fields of parlab's own objects, which are plain tables that users can change.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"

---@alias parlab.Checker fun(fn: string, name: string, value: any): any

local fields = {}

---@param domain string as for `check.number`
---@return parlab.Checker
function fields.number(domain)
  return function(fn, name, value)
    return check.number(fn, name, value, domain --[[@as any]])
  end
end

---@param most integer
---@return parlab.Checker
function fields.count_up_to(most)
  return function(fn, name, value)
    local count = check.number(fn, name, value, "count")
    if count > most then
      check.expected(fn, name, count, "at most " .. most)
    end
    return count
  end
end

---@type parlab.Checker
function fields.integer(fn, name, value)
  return math.type(value) and math.tointeger(value)
    or check.expected(fn, name, value, "a whole number")
end

---A time or a rate. Beyond these bounds, what follows from it could leave the range of a double.
---@type parlab.Checker
function fields.magnitude(fn, name, value)
  if check.number(fn, name, value, "positive") < 1e-30 or value > 1e30 then
    check.expected(fn, name, value, "from 1e-30 to 1e30")
  end
  return value
end

---Any number, infinities included.
---@type parlab.Checker
function fields.real(fn, name, value)
  return math.type(value) and value or check.expected(fn, name, value, "a number")
end

---Unlike `check.string`, it may hold any byte.
---@type parlab.Checker
function fields.text(fn, name, value)
  return type(value) == "string" and value or check.expected(fn, name, value, "a string")
end

---@type parlab.Checker
function fields.table(fn, name, value)
  return type(value) == "table" and value or check.expected(fn, name, value, "a table")
end

---@type parlab.Checker
function fields.callback(fn, name, value)
  if type(value) ~= "function" then
    check.expected(fn, name, value, "a function")
  end
  return value
end

---@param check_value parlab.Checker
---@return parlab.Checker
function fields.optional(check_value)
  return function(fn, name, value)
    return value ~= nil and check_value(fn, name, value) or nil
  end
end

---@param check_item parlab.Checker
---@return parlab.Checker
function fields.list(check_item)
  return function(fn, name, value)
    return check_list(fn, name, value, check_item)
  end
end

---A table with at least these fields. The checker returns the table itself.
---@param checkers table<string|integer, parlab.Checker>
---@return parlab.Checker
function fields.object(checkers)
  return function(fn, name, object)
    fields.table(fn, name, object)
    for key, check_field in pairs(checkers) do
      check_field(fn, name .. "." .. key, object[key])
    end
    return object
  end
end

---@param choices string[]
---@return parlab.Checker
function fields.one_of(choices)
  return function(fn, name, value)
    return check.choice(fn, name, value, choices)
  end
end

---Unlike `fields.object`, it gives a copy that has no other fields.
---@param checkers table<string, parlab.Checker>
---@return parlab.Checker
function fields.only(checkers)
  return function(fn, name, value)
    fields.table(fn, name, value)
    local copy = {}
    for key, check_field in pairs(checkers) do
      copy[key] = check_field(fn, name == "" and key or name .. "." .. key, value[key])
    end
    return copy
  end
end

return fields
