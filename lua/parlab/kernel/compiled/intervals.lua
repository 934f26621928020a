-- Interval arithmetic on subscripts: C that finds, before a call, the least and the most that one
-- can be. It knows + - * / %, min and max, the indices, whole numbers that no iteration changes,
-- locals that are assigned once, and the counters of plain `for` loops.
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local intervals = {}

-- An interval is known only within the range of an int, where no type of the body overflows.
intervals.FUNCTIONS = [[
typedef struct { int64_t low, high; } pl_interval;
#define PL_UNKNOWN ((pl_interval){1, 0})
#define PL_LEAST(a, b) ((a) < (b) ? (a) : (b))
#define PL_MOST(a, b) ((a) > (b) ? (a) : (b))
#define PL_OPERATION(name, condition, least, most) \
    static __attribute__((noinline, unused, const)) pl_interval \
    name(pl_interval a, pl_interval b) { \
        return a.low <= a.high && b.low <= b.high && (condition) ? pl_between(least, most) \
                                                                 : PL_UNKNOWN; \
    }
#define PL_CORNERS(f, op) \
    f(f(a.low op b.low, a.low op b.high), f(a.high op b.low, a.high op b.high))

static inline pl_interval pl_between(int64_t low, int64_t high) {
    return low > INT32_MIN && high <= INT32_MAX ? (pl_interval){low, high} : PL_UNKNOWN;
}

static inline int pl_is_within(pl_interval a, int64_t length) {
    return a.low <= a.high && a.low >= 0 && a.high < length;
}

PL_OPERATION(pl_add, 1, a.low + b.low, a.high + b.high)
PL_OPERATION(pl_subtract, 1, a.low - b.high, a.high - b.low)
PL_OPERATION(pl_multiply, 1, PL_CORNERS(PL_LEAST, *), PL_CORNERS(PL_MOST, *))
PL_OPERATION(pl_divide, a.low >= 0 && b.low > 0, a.low / b.high, a.high / b.low)
PL_OPERATION(pl_modulo, a.low >= 0 && b.low > 0, 0, PL_LEAST(a.high, b.high - 1))
PL_OPERATION(pl_min, 1, PL_LEAST(a.low, b.low), PL_LEAST(a.high, b.high))
PL_OPERATION(pl_max, 1, PL_MOST(a.low, b.low), PL_MOST(a.high, b.high))
PL_OPERATION(pl_from_to, 1, a.low, b.high)
PL_OPERATION(pl_by_steps, b.low >= 0 && PL_MOST(a.high, -a.low) + b.high <= INT32_MAX,
             a.low, a.high)
]]

local OPERATORS = {
  { ["+"] = "pl_add", ["-"] = "pl_subtract" },
  { ["*"] = "pl_multiply", ["/"] = "pl_divide", ["%"] = "pl_modulo" },
}
local ONE = "pl_between(1, 1)"
local LOOSER_THAN_AND = text.set "|| ? ,"

-- Locals that each use the one before twice would double a formula for ever.
local LONGEST, MOST_STEPS = 2000, 500

---@param name string
---@param a? string
---@param b? string
---@return string?
local function apply(name, a, b)
  return a and b and #a + #b < LONGEST and ("%s(%s, %s)"):format(name, a, b) or nil
end

---@class parlab.Intervals
---@field list parlab.Token[]
---@field dependence parlab.NameDependence
---@field defined table<string, true>
---@field steps integer so far
local Reader = {}
Reader.__index = Reader

---The parts of some tokens, between the separators that are outside all brackets.
---@param first integer
---@param last integer
---@param separator string
---@return integer[][]
function Reader:split(first, last, separator)
  local parts, at = {}, first
  while at <= last + 1 do
    if at > last or self.list[at].text == separator then
      table.insert(parts, { first, at - 1 })
      first = at + 1
    end
    at = (at <= last and self.list[at].partner or at) + 1
  end
  return parts
end

---The nearest limit that a loop's condition sets its counter, in the direction that it moves.
---@param name string
---@param condition integer[]
---@param rises boolean
---@return string?
function Reader:limit(name, condition, rises)
  for separator in pairs(LOOSER_THAN_AND) do
    if #self:split(condition[1], condition[2], separator) > 1 then
      return nil
    end
  end
  local nearest, strict = nil, rises and "<" or ">"
  for _, part in ipairs(self:split(condition[1], condition[2], "&&")) do
    local sign = self.list[part[1]].text == name and self.list[part[1] + 1].text
    local is_limit = sign == strict or sign == strict .. "="
    local limit = is_limit and self:read(part[1] + 2, part[2]) or nil
    if sign == strict then
      limit = apply(rises and "pl_subtract" or "pl_add", limit, ONE)
    end
    nearest = apply(rises and "pl_min" or "pl_max", nearest, limit) or nearest or limit
  end
  return nearest
end

---@param name string
---@param start parlab.Assignment that declares it, just after `for (`
---@param opener integer
---@return string?
function Reader:counter(name, start, opener)
  local header = self:split(opener + 1, self.list[opener].partner - 1, ";")
  local condition, change = header[2], header[3]
  local words = change and tokens.quote(self.list, change[1], change[2]):gsub(" ", "") or ""
  local sign = words:match("^" .. name .. "([-+])%1$") or words:match("^([-+])%1" .. name .. "$")
  local step = ONE ---@type string?
  if not sign then
    sign = words:match("^" .. name .. "([-+])=")
    step = sign and self:read(change[1] + 2, change[2])
  end
  local from = sign and self:read(start.first, start.last)
  local limit = from and self:limit(name, condition, sign == "+")
  if sign == "-" then
    from, limit = limit, from
  end
  return apply("pl_by_steps", apply("pl_from_to", from, limit), step)
end

---@param at integer of a local's name
---@param assignments parlab.Assignment[] to all the locals of that name
---@return string?
function Reader:variable(at, assignments)
  local start, opener = self.dependence:find_loop(at)
  if start and opener then
    return self:counter(self.list[at].text, start, opener)
  end
  local only = #assignments == 1 and assignments[1]
  return only and only.declares and only.last < at and self:read(only.first, only.last) or nil
end

---@param at integer
---@return string?
function Reader:name(at)
  local name, dependence = self.list[at].text, self.dependence
  local assignments = dependence.assignments[name]
  if dependence.indices[name] then
    return not assignments and "pl_all_" .. name or nil
  elseif dependence.invariants[name] then
    return not assignments and ("pl_between(%s, %s)"):format(name, name) or nil
  end
  return assignments and not dependence.has_macros and self:variable(at, assignments) or nil
end

---@param first integer
---@param last integer
---@return string?
function Reader:factor(first, last)
  local list, word = self.list, self.list[first].text
  if first == last and word:find("^%d+$") and #word < 10 then
    return ("pl_between(%s, %s)"):format(word, word)
  elseif first == last and list[first].kind == "name" then
    return self:name(first)
  elseif word == "-" then
    return apply("pl_subtract", "pl_between(0, 0)", self:read(first + 1, last))
  elseif word == "(" and list[first].partner == last then
    return self:read(first + 1, last - 1)
  elseif (word == "min" or word == "max") and list[first + 1].partner == last then
    local a, b = table.unpack(self:split(first + 2, last - 1, ","))
    local is_known = b and not self.defined[word]
    return is_known and apply("pl_" .. word, self:read(a[1], a[2]), self:read(b[1], b[2])) or nil
  end
end

---An expression parts at its last operator of the lowest precedence.
---@param first integer
---@param last integer
---@return string?
function Reader:read(first, last)
  self.steps = self.steps + 1
  if first > last or self.steps > MOST_STEPS then
    return nil
  end
  for _, operators in ipairs(OPERATORS) do
    local at = last
    while at > first do
      local name = tokens.ends_operand(self.list[at - 1]) and operators[self.list[at].text]
      if name then
        return apply(name, self:read(first, at - 1), self:read(at + 1, last))
      end
      at = (self.list[at].partner or at) - 1
    end
  end
  return self:factor(first, last)
end

---@param dependence parlab.NameDependence
---@param defined table<string, true> the helpers' names
---@param first integer
---@param last integer
---@return string? formula of a pl_interval; nil if something in these tokens is not understood
function intervals.formula(dependence, defined, first, last)
  local reader = { list = dependence.list, dependence = dependence, defined = defined, steps = 0 }
  return setmetatable(reader, Reader):read(first, last)
end

return intervals
