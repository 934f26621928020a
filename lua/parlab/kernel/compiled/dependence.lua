-- What the expressions of a body depend on. One is fixed if it takes the same values in every call
-- with the same sizes, range and whole scalars. Otherwise the data may change it, or decide whether
-- it is reached.
--
-- Names are not resolved by scope, and whatever is not understood counts as data.
local signature = require "parlab.kernel.compiled.signature"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local WHOLE_TYPES = text.set "int long int32_t int64_t ptrdiff_t"
local HARMLESS_WORDS = text.set "const unsigned size_t if else for while min max abs labs"
local CHOICES = text.set "? && ||"
local JUMPS = text.set "break return goto do"

---@class parlab.Assignment
---@field first integer the tokens of the value
---@field last integer
---@field declares boolean it declares a signed whole number

---@class parlab.NameDependence
---@field list parlab.Token[]
---@field assignments table<string, parlab.Assignment[]>
---@field indices table<string, boolean>
---@field invariants table<string, boolean> whole numbers that no iteration changes
---@field fixed table<string, boolean>
---@field barrier number from this token on, the data may decide what runs
---@field has_macros boolean which may assign and branch unseen
local Dependence = {}
Dependence.__index = Dependence

---@param list parlab.Token[]
---@param at integer of a name
---@return boolean
local function declares_whole_number(list, at)
  local start = tokens.start_of_statement(list, at)
  local first = list[list[start].text == "const" and start + 1 or start]
  local follows_type = list[at - 1].kind == "name" or list[at - 1].text == ","
  local is_signed = WHOLE_TYPES[first.text] and list[at - 1].text ~= "unsigned"
  return is_signed and follows_type and list[at + 1].text == "=" or false
end

---A name whose address is taken is assigned itself and all that follows.
---@param list parlab.Token[]
---@return table<string, parlab.Assignment[]>
local function find_assignments(list)
  local found = {}
  for at, token in tokens.each(list) do
    local before, last = list[at - 1].text, nil
    if tokens.has_address_taken(list, at) then
      last = #list
    elseif tokens.ASSIGNMENTS[list[at + 1].text] then
      last = tokens.end_of_expression(list, at + 2)
    elseif before == "++" or before == "--" then
      last = at
    end
    if last and tokens.is_name(list, at) then
      local assignment = { first = at + 2, last = last, declares = declares_whole_number(list, at) }
      found[token.text] = found[token.text] or {}
      table.insert(found[token.text], assignment)
    end
  end
  return found
end

---@param first integer
---@param last integer
---@return boolean
function Dependence:has_data(first, last)
  for at = first, last do
    local word = self.list[at].text
    local is_known = self.fixed[word] or WHOLE_TYPES[word] or HARMLESS_WORDS[word]
    if self.list[at].kind == "edge" or self.list[at].kind == "name" and not is_known then
      return true
    end
  end
  return false
end

---The first token that the data can keep from running.
---@return number
function Dependence:find_barrier()
  local list, barrier, jumps = self.list, math.huge, false
  for at, token in tokens.each(list) do
    jumps = jumps or JUMPS[token.text]
    local closer = tokens.TESTS[token.text] and list[at + 1].partner
    if closer and self:has_data(at + 1, closer) then
      barrier = math.min(barrier, token.text == "if" and closer or at)
    elseif CHOICES[token.text] and self:has_data(tokens.start_of_statement(list, at), at) then
      barrier = math.min(barrier, at)
    end
  end
  return (self.has_macros or jumps and barrier < math.huge) and 0 or barrier
end

---Takes every local for fixed, and then gives up those that cannot be, until none is left to.
---@param by_name table<string, parlab.Parameter>
function Dependence:find_fixed_names(by_name)
  for name in pairs(self.assignments) do
    self.fixed[name] = self.fixed[name] or not by_name[name] and name ~= "result"
  end
  repeat
    local has_changed = false
    self.barrier = self:find_barrier()
    for name, assignments in pairs(self.assignments) do
      for _, each in ipairs(self.fixed[name] and assignments or {}) do
        if each.last >= self.barrier or self:has_data(each.first, each.last) then
          self.fixed[name], has_changed = nil, true
        end
      end
    end
  until not has_changed
end

---@param first integer
---@param last integer
---@return boolean
function Dependence:is_fixed(first, last)
  return first < self.barrier and not self:has_data(first, last)
end

---The `for` around a name that declares it, if it is assigned only once more in there.
---@param at integer of the name
---@return parlab.Assignment? start
---@return integer? opener of the loop's header
function Dependence:find_loop(at)
  local list = self.list
  local assignments = self.assignments[list[at].text] or {}
  for _, each in ipairs(assignments) do
    local opener = each.declares and tokens.start_of_statement(list, each.first - 2) - 1
    local closer = opener and opener > 1 and list[opener - 1].text == "for" and list[opener].partner
    local last = closer and tokens.end_of_statement(list, closer + 1)
    if last and closer < at and at <= last then
      local within = tables.filter(assignments, function(other)
        return other.first > opener and other.first - 2 <= last
      end)
      return #within == 2 and each or nil, opener --[[@as integer]]
    end
  end
end

---Whether an index is a part of an expression, other than within a subscript.
---@param index string
---@param first integer
---@param last integer
---@param seen? table<string, true>
---@return boolean
function Dependence:follows(index, first, last, seen)
  seen = seen or {}
  while first <= last do
    local token = self.list[first]
    if token.text == index then
      return true
    elseif not seen[token.text] then
      seen[token.text] = true
      for _, each in ipairs(self.assignments[token.text] or {}) do
        if self:follows(index, each.first, each.last, seen) then
          return true
        end
      end
    end
    first = (token.text == "[" and token.partner or first) + 1
  end
  return false
end

---@param list parlab.Token[]
---@param in_macros boolean look only there
---@return boolean
local function mentions_j(list, in_macros)
  for at, token in tokens.each(list) do
    if token.text == "j" and tokens.is_name(list, at) and (token.directive or not in_macros) then
      return true
    end
  end
  return false
end

---@param list parlab.Token[]
---@return boolean
local function has_macro_of_code(list)
  for at, token in tokens.each(list) do
    local word = token.text
    local is_code = tokens.ASSIGNMENTS[word] or tokens.TESTS[word] or CHOICES[word]
    if token.directive and is_code and at > token.directive + 1 then
      return true
    end
  end
  return false
end

---@param body parlab.Token[]
---@param helpers parlab.Token[]
---@param declared parlab.Signature
---@param constants table
---@return parlab.NameDependence
return function(body, helpers, declared, constants)
  local self = setmetatable({ list = body, assignments = find_assignments(body) }, Dependence)
  self.has_macros = has_macro_of_code(helpers) or has_macro_of_code(body)
  self.invariants = tables.set(declared.sizes)
  for name, parameter in pairs(declared.by_name) do
    self.invariants[name] = signature.is_whole_scalar(parameter) or nil
  end
  for name, value in pairs(constants) do
    self.invariants[name] = math.type(value) == "integer" or nil
  end
  local has_own_j = self.assignments.j or self.invariants.j or declared.by_name.j or constants.j
  local uses_j = mentions_j(body, false) or mentions_j(helpers, true)
  self.indices = tables.set(uses_j and not has_own_j and { "i", "j" } or { "i" })
  self.fixed = tables.update(tables.update({}, self.indices), self.invariants)
  self:find_fixed_names(declared.by_name)
  return self
end
