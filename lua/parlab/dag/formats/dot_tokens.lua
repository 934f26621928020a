-- The tokens of DOT, as LPeg patterns. None is recursive, so no file can exhaust LPeg's stack.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local found, lpeg = pcall(require, "lpeg")
if not found then
  errors.fail("reading DOT needs the Lua library LPeg")
end
local C, Cc, Cp, Cs, P, R, S = lpeg.C, lpeg.Cc, lpeg.Cp, lpeg.Cs, lpeg.P, lpeg.R, lpeg.S

local tokens = {}

---@param content string
---@param position integer
---@param expected string
---@return any never
function tokens.refuse(content, position, expected)
  local rest = content:match("^[^\n]*", position)
  return errors.fail(
    "line %d: expected %s, got %s",
    text.line_at(content, position),
    expected,
    rest == "" and "the end of the file" or text.quote(rest)
  )
end

---A pattern that refuses the file where it is reached.
---@param expected string
---@return any
local function fail(expected)
  return P(function(content, position)
    return tokens.refuse(content, position, expected)
  end) * false
end

local digit, letter = R "09", R("az", "AZ", "\x80\xFF") + "_"
local word_end = -(letter + digit)

---@param word string in lower case
---@return any
local function keyword(word)
  local pattern = P(true)
  for character in word:gmatch(".") do
    pattern = pattern * S(character .. character:upper())
  end
  return pattern * word_end
end

local line_comment = (P "//" + "#") * (1 - P "\n") ^ 0
local block_comment = "/*" * (1 - P "*/") ^ 0 * "*/" + #P "/*" * fail "a comment that is closed"
local gap = (S " \t\n\f\v" ^ 1 + line_comment + block_comment) ^ 0

local graph, digraph, strict = keyword "graph", keyword "digraph", keyword "strict"
local node, edge, subgraph = keyword "node", keyword "edge", keyword "subgraph"

-- Graphviz cuts 1e-3 and 2nd in two, with a warning. They are kept whole, as they were meant.
local numeral = P "-" ^ -1
  * (digit ^ 1 * ("." * digit ^ 0) ^ -1 + "." * digit ^ 1)
  * (S "eE" * S "+-" * digit) ^ -1
local bare = (numeral + letter - (graph + digraph + strict + node + edge + subgraph))
  * (letter + digit) ^ 0

local html = #P "<"
  * P(function(content, position)
    local inside, after = content:match("^(%b<>)()", position)
    return after or tokens.refuse(content, position, "an HTML string that is closed"),
      inside:sub(2, -2)
  end)

---@param backslashes string what a doubled backslash becomes
---@return any pattern that captures an ID's text
local function identifier(backslashes)
  local escape = P '\\"' / '"' + P "\\\n" / "" + P "\\\\" / backslashes + "\\"
  local quote = P '"' / ""
  local piece = quote * ((1 - S '"\\') ^ 1 + escape) ^ 0 * quote
    + #P '"' * fail "a string that is closed"
  return C(bare) + Cs(piece * (gap * "+" * gap / "" * piece) ^ 0) + html
end

-- A value keeps its backslashes, to which a label gives a meaning.
local name, value = identifier "\\", identifier "\\\\"
local assigned = "=" * gap * Cp() * (value / 0 + fail "a value")
local attribute = name * gap * (assigned + fail '"="') * gap * (S ";," * gap) ^ -1
local attribute_list = "[" * gap * lpeg.Cg(attribute) ^ 0 * ("]" + fail 'an attribute or "]"')
local port = gap * ":" * gap * (name / 0 + fail "a port")

---@alias parlab.DotAttributes table<string, integer> the position of each attribute's value

-- Each gives its kind and its value.
local token = Cc "id" * name * port ^ -2
  + C(P "->" + "--" + S ";,}") * Cc(nil)
  + Cc "attributes" * lpeg.Cf(lpeg.Ct(0) * attribute_list * (gap * attribute_list) ^ 0, rawset)
  + Cc "{" * (subgraph * gap * (name * gap + Cc(nil)) * ("{" + fail '"{"') + "{" * Cc(nil))
  + Cc "defaults" * (C(node + edge + graph) / string.lower)
  + Cc "=" * assigned
  + Cc "other" * Cc(nil)

---Gives a token's position, kind and value, and the position after it.
tokens.next = gap * Cp() * token * Cp()
---Gives the position after blanks and comments.
tokens.gap = gap
---Gives the text of the value at a position.
tokens.value = value
---Gives whether the graph is strict and directed, its name or nil, and the position after "{".
tokens.header = (strict * gap * Cc(true) + Cc(false))
  * (digraph * Cc(true) + graph * Cc(false))
  * gap
  * (name * gap + Cc(nil))
  * "{"
  * Cp()

return tokens
