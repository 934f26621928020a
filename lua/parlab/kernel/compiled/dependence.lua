-- What the subscripts of a body depend on. That decides when each must be checked:
--
--   linear   in the indices, the sizes and the whole scalars. Its extremes lie at the corners of
--            the range, so those are tested before every call.
--   fixed    it takes the same values whenever those are the same, so one checked call vouches for
--            later ones.
--   data     the elements or a float may change it, or whether it is reached. It is always checked.
--
-- Names are not resolved by scope, and whatever is not understood counts as data.
local signature = require "parlab.kernel.compiled.signature"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local WHOLE_TYPES = text.set "int long int32_t int64_t size_t ptrdiff_t"
local HARMLESS_WORDS = text.set "const unsigned if else for while min max abs labs"
local TESTS = text.set "if for while switch"
local CHOICES = text.set "? && ||"
local JUMPS = text.set "break return goto do"

---@class parlab.Assignment
---@field first integer the tokens of the value
---@field last integer
---@field declares boolean it declares a whole number

---@class parlab.Dependence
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
  return WHOLE_TYPES[first.text] and follows_type and list[at + 1].text == "=" or false
end

---A name whose address is taken is assigned itself and all that follows.
---@param list parlab.Token[]
---@return table<string, parlab.Assignment[]>
local function find_assignments(list)
  local found = {}
  for at, token in ipairs(list) do
    local before, last = list[at - 1].text, nil
    if not tokens.is_name(list, at) then
      last = nil
    elseif before == "&" and not tokens.ends_operand(list[at - 2]) then
      last = #list
    elseif tokens.ASSIGNMENTS[list[at + 1].text] then
      last = tokens.end_of_expression(list, at + 2)
    elseif before == "++" or before == "--" then
      last = at
    end
    if last then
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
  local list, barrier = self.list, math.huge
  for at, token in ipairs(list) do
    local closer = TESTS[token.text] and list[at + 1].partner
    if closer and self:has_data(at + 1, closer) then
      barrier = math.min(barrier, token.text == "if" and closer or at)
    elseif CHOICES[token.text] and self:has_data(tokens.start_of_statement(list, at), at) then
      barrier = math.min(barrier, at)
    end
  end
  local jumps = tables.find(list, function(token)
    return JUMPS[token.text]
  end)
  return (self.has_macros or jumps and barrier < math.huge) and 0 or barrier
end

---Takes every local for fixed, and then gives up those that cannot be, until none is left to.
function Dependence:find_fixed_names()
  for name in pairs(self.assignments) do
    self.fixed[name] = true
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

---@param name string
---@param before integer the token that uses it
---@return string? formula
---@return integer? degree
function Dependence:formula_of_name(name, before)
  local assignments = self.assignments[name]
  if self.indices[name] or self.invariants[name] then
    if not assignments then
      return "(pl_wide)" .. name, self.indices[name] and 1 or 0
    end
  elseif assignments and #assignments == 1 and not self.has_macros then
    local only = assignments[1]
    if only.declares and only.last < before then
      return self:formula(only.first, only.last)
    end
  end
end

---An expression that is linear in the indices, without the locals that it uses.
---@param first integer
---@param last integer
---@return string? formula in C
---@return integer? degree in the indices
function Dependence:formula(first, last)
  local longest = 1000 -- locals that each use the one before twice would double it for ever
  local list, formula, degree, of_term, at = self.list, "", 0, 0, first
  while at <= last do
    local word = list[at].text
    local piece, power
    if word == "(" then
      piece, power = self:formula(at + 1, list[at].partner - 1)
    elseif list[at].kind == "name" then
      piece, power = self:formula_of_name(word, at)
    elseif word:find("^%d+$") or word:find("^[-+*]$") then
      piece, power = word, 0
    end
    if not piece or #formula > longest then
      return nil
    end
    local starts_term = word:find("^[-+]$") and tokens.ends_operand(list[at - 1])
    of_term = starts_term and 0 or of_term + power
    formula, degree = formula .. " " .. piece, math.max(degree, of_term)
    at = (list[at].partner or at) + 1
  end
  if first <= last and degree <= 1 then
    return "(" .. formula .. ")", degree
  end
end

---@param first integer
---@param last integer
---@return boolean
function Dependence:is_fixed(first, last)
  return first < self.barrier and not self:has_data(first, last)
end

---Whether i is a part of an expression, other than within a subscript.
---@param first integer
---@param last integer
---@param seen? table<string, true>
---@return boolean
function Dependence:follows_i(first, last, seen)
  seen = seen or {}
  while first <= last do
    local token = self.list[first]
    if token.text == "i" then
      return true
    elseif not seen[token.text] then
      seen[token.text] = true
      for _, each in ipairs(self.assignments[token.text] or {}) do
        if self:follows_i(each.first, each.last, seen) then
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
  for at, token in ipairs(list) do
    if token.text == "j" and tokens.is_name(list, at) and (token.directive or not in_macros) then
      return true
    end
  end
  return false
end

---@param list parlab.Token[]
---@return boolean
local function has_macro_of_code(list)
  for at, token in ipairs(list) do
    local is_code = tokens.ASSIGNMENTS[token.text] or TESTS[token.text] or CHOICES[token.text]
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
---@return parlab.Dependence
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
  self.indices = { i = true, j = uses_j and not has_own_j or nil }
  self.fixed = tables.update(tables.update({}, self.indices), self.invariants)
  self:find_fixed_names()
  return self
end
