-- C source as a list of tokens, which can be changed and written out again on the same lines.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

---@class parlab.Token
---@field text string as it was typed
---@field kind "name"|"number"|"literal"|"symbol"|"edge" an edge lies before and after the source
---@field line integer
---@field space string the blanks and comments before it
---@field partner? integer the position of the bracket that matches it
---@field directive? integer the position of the # that starts its line
---@field output? string what is written in its place

local tokens = {}

local DEEPEST = 100

local CLOSERS = { ["("] = ")", ["["] = "]", ["{"] = "}" }
local IS_CLOSER = text.set ") ] }"
local LONG_SYMBOLS = text.set "<<= >>= ... ++ -- -> << >> <= >= == != && || += -= *= /= %= &= |= ^="
local BEFORE_EXPRESSIONS = text.set "return else do case goto sizeof"

tokens.TESTS = text.set "if for while switch"
tokens.ASSIGNMENTS = text.set "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

-- So a rule may look at a token's neighbours without minding the ends.
local ENDLESS = {
  __index = function()
    return { text = "", kind = "edge", line = 1, space = "" }
  end,
}

---In place of `ipairs`, which would never end.
---@param list parlab.Token[]
---@return fun(): integer?, parlab.Token
function tokens.each(list)
  local at = 0
  return function()
    at = at + 1
    return at <= #list and at or nil, list[at]
  end
end

---@param source string
---@param at integer
---@return integer at of the next token
local function skip_space(source, at)
  while true do
    local after = source:match("^%s+()", at)
      or source:match("^\\\r?\n()", at)
      or source:match("^//[^\n]*()", at)
      or source:match("^/%*.-%*/()", at)
    if not after then
      return at
    end
    at = after
  end
end

---@param source string
---@param at integer of a quote
---@return integer after
local function skip_literal(source, at)
  local quote = source:sub(at, at)
  repeat
    at = at + (source:sub(at, at) == "\\" and 2 or 1)
    local character = source:sub(at, at)
  until character == quote or character == "\n" or character == ""
  return source:sub(at, at) == quote and at + 1 or at
end

---@param source string
---@param at integer
---@return "name"|"number"|"literal"|"symbol" kind
---@return integer after
local function scan(source, at)
  if source:find("^[A-Za-z_]", at) then
    return "name", source:match("^[A-Za-z0-9_]+()", at)
  elseif source:find("^%.?%d", at) then
    return "number", source:match("^[%d.]+[eE][-+]%w*()", at) or source:match("^[%w.]+()", at)
  elseif source:find("^[\"']", at) then
    return "literal", skip_literal(source, at)
  end
  for length = 3, 2, -1 do
    if LONG_SYMBOLS[source:sub(at, at + length - 1)] then
      return "symbol", at + length
    end
  end
  return "symbol", source:match("^.[\128-\191]*()", at)
end

---@param part string
---@param list parlab.Token[]
local function match_brackets(part, list)
  local open = {}
  for at, token in tokens.each(list) do
    local opener = list[open[#open] or 0]
    if CLOSERS[token.text] and #open == DEEPEST then
      errors.fail("%s:%d: error: brackets may nest %d deep", part, token.line, DEEPEST)
    elseif CLOSERS[token.text] then
      table.insert(open, at)
    elseif CLOSERS[opener.text] == token.text then
      opener.partner, token.partner = at, table.remove(open)
    elseif open[1] and (IS_CLOSER[token.text] or token.kind == "edge") then
      local template = "%s:%d: error: expected '%s' to match this '%s'"
      errors.fail(template, part, opener.line, CLOSERS[opener.text], opener.text)
    elseif IS_CLOSER[token.text] then
      errors.fail("%s:%d: error: this '%s' closes nothing", part, token.line, token.text)
    end
  end
end

---It fails, as a compiler would, if the brackets do not match.
---@param part string what messages call the source
---@param source string
---@return parlab.Token[] list whose last is an edge
function tokens.read(part, source)
  local list = setmetatable({}, ENDLESS)
  local at, line, directive = 1, 1, nil
  repeat
    local first = skip_space(source, at)
    local token = { text = "", kind = "edge", space = source:sub(at, first - 1) }
    if first <= #source then
      token.kind, at = scan(source, first)
      token.text = source:sub(first, at - 1)
    end
    if token.space:find("\n", 1, true) then
      line = line + select(2, token.space:gsub("\n", ""))
      directive = token.space:find("\\\r?\n") and directive or nil
    end
    if directive and #list == directive + 2 and list[directive + 1].text == "line" then
      line = (math.tointeger(list[#list].text) or line + 1) - 1
    end
    directive = directive or token.text == "#" and #list + 1 or nil
    token.line, token.directive = line, directive
    table.insert(list, token)
  until token.kind == "edge"
  match_brackets(part, list)
  return list
end

---@param list parlab.Token[]
---@return string source with the changes
function tokens.write(list)
  local pieces = {}
  for at, token in tokens.each(list) do
    pieces[at] = token.space .. (token.output or token.text)
  end
  return table.concat(pieces)
end

---@param list parlab.Token[]
---@param first integer
---@param last integer
---@return string source as it was typed, on one line
function tokens.quote(list, first, last)
  local pieces = {}
  for at = first, last do
    table.insert(pieces, (at > first and list[at].space ~= "" and " " or "") .. list[at].text)
  end
  return table.concat(pieces)
end

---Whether an operator after this token is a binary one.
---@param token parlab.Token
---@return boolean
function tokens.ends_operand(token)
  if token.kind == "symbol" then
    return token.text == ")" or token.text == "]"
  end
  return token.kind ~= "edge" and not BEFORE_EXPRESSIONS[token.text]
end

---Whether it names a variable, a function or a type, and not a member of a structure.
---@param list parlab.Token[]
---@param at integer
---@return boolean
function tokens.is_name(list, at)
  return list[at].kind == "name" and list[at - 1].text ~= "." and list[at - 1].text ~= "->"
end

---Whether a name follows its type, or `#define`.
---@param list parlab.Token[]
---@param at integer
---@return boolean
function tokens.is_declared(list, at)
  local before = list[at - 1]
  local is_same_line = before.directive == list[at].directive
  return before.kind == "name" and is_same_line and tokens.ends_operand(before)
end

---@param list parlab.Token[]
---@param at integer of an array's name
---@param rank integer
---@return integer[] openers of the subscripts that follow it
function tokens.subscripts(list, at, rank)
  local openers = {}
  while #openers < rank and list[at + 1].text == "[" do
    table.insert(openers, at + 1)
    at = list[at + 1].partner --[[@as integer]]
  end
  return openers
end

---@param list parlab.Token[]
---@param at integer of a name
---@return boolean
function tokens.has_address_taken(list, at)
  return list[at - 1].text == "&" and not tokens.ends_operand(list[at - 2])
end

---Whether a variable is assigned here, or one of its elements or members.
---@param list parlab.Token[]
---@param at integer
---@return boolean
function tokens.is_written(list, at)
  local before, after = list[at - 1].text, at + 1
  while list[after].text == "[" or list[after].text == "." do
    after = (list[after].partner or after + 1) + 1
  end
  local is_assigned = tokens.ASSIGNMENTS[list[after].text] or before == "++" or before == "--"
  return is_assigned and tokens.is_name(list, at)
end

---The last token of the expression that starts at `at`.
---@param list parlab.Token[]
---@param at integer
---@return integer
function tokens.end_of_expression(list, at)
  local directive = list[at - 1].directive
  while list[at].kind ~= "edge" and list[at].directive == directive do
    local word = list[at].text
    if word == ";" or word == "," or IS_CLOSER[word] then
      break
    end
    at = (list[at].partner or at) + 1
  end
  return at - 1
end

---The first token of the statement, or of the part of a `for`, that has the one at `at`.
---@param list parlab.Token[]
---@param at integer
---@return integer
function tokens.start_of_statement(list, at)
  while at > 1 and not list[at - 1].text:find("^[;{}]$") and list[at - 2].text ~= "for" do
    at = at - 1
  end
  return at
end

---The last token of the statement that starts at `at`.
---@param list parlab.Token[]
---@param at integer
---@return integer
function tokens.end_of_statement(list, at)
  local word, after_test = list[at].text, list[at + 1].partner
  if word == "{" then
    return list[at].partner --[[@as integer]]
  elseif tokens.TESTS[word] and after_test then
    local last = tokens.end_of_statement(list, after_test + 1)
    local has_else = word == "if" and list[last + 1].text == "else"
    return has_else and tokens.end_of_statement(list, last + 2) or last
  end
  while at < #list and list[at].text ~= ";" and list[at + 1].text ~= "}" do
    at = (CLOSERS[list[at].text] and list[at].partner or at) + 1
  end
  return at
end

return tokens
