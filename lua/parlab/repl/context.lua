-- Where unfinished code ends: in which brackets, of which call, and whether in a string.

---A bracket that the code opens.
---@class parlab.Bracket
---@field mark string "(", "{" or "["
---@field callee? string the name before it, such as "pl.measure", or ":rows" after a result
---@field receiver? parlab.Bracket the call whose result that is
---@field outer? parlab.Bracket
---@field position integer of the argument or the item that is being typed
---@field field? string whose value is being typed
---@field given table<string, true> the fields so far

---@class parlab.Context
---@field bracket? parlab.Bracket the innermost that is open
---@field word string the dotted name at the end
---@field before string the token before that, or before the string
---@field receiver? parlab.Bracket the call that ends right before the word
---@field quoted? string the text of the string that is open
---@field is_comment? boolean it ends in a comment or a long string

---@param code string
---@param at integer of a quote
---@return integer? after the string, if it ends
local function skip_string(code, at)
  local stops, after = "[\\" .. code:sub(at, at) .. "]", at + 1
  while true do
    local stop = code:find(stops, after)
    if not stop or code:sub(stop, stop) ~= "\\" then
      return stop and stop + 1
    end
    after = stop + 2
  end
end

---@param code string
---@param at integer
---@return integer? after the token, if it ends
local function skip_token(code, at)
  local level = code:match("^%[(=*)%[", at) or code:match("^%-%-%[(=*)%[", at)
  if level then
    return code:match("%]" .. level .. "%]()", at)
  elseif code:find("^%-%-", at) then
    return code:match("\n()", at)
  elseif code:find("^[\"']", at) then
    return skip_string(code, at)
  end
  return code:match("^%.%.+()", at)
    or code:match("^[=~<>]=()", at)
    or code:match("^[%w_.:]-()%.%.", at)
    or code:match("^[%w_.:]+()", at)
    or at + 1
end

---@param token string
---@return boolean
local function is_name(token)
  return token:find("^[%w_.:]+$") ~= nil and not token:find("^%.%.")
end

---@param context parlab.Context
---@param token string that follows
local function follow_brackets(context, token)
  local bracket, previous, receiver = context.bracket, context.before, context.receiver
  context.receiver = is_name(token) and previous:find("^[)}]$") and receiver or nil
  if token:find("^[({[]$") then
    context.bracket = {
      mark = token,
      callee = is_name(previous) and previous or nil,
      receiver = receiver,
      outer = bracket,
      position = 1,
      given = {},
    }
  elseif bracket and token:find("^[])}]$") then
    context.bracket, context.receiver = bracket.outer, bracket
  elseif bracket and token:find("^[,;]$") then
    bracket.position, bracket.field = bracket.position + 1, nil
  elseif bracket and token == "=" then
    bracket.field, bracket.given[previous] = previous, true
  end
  context.before = token
end

---@param code string
---@return parlab.Context
return function(code)
  local context, at = { word = "", before = "" }, code:find("%S")
  while at do
    local after = skip_token(code, at)
    local token = code:sub(at, (after or 0) - 1)
    if not after then
      context.quoted = token:match("^[\"'](.*)")
      context.is_comment = not context.quoted
      break
    elseif after > #code and is_name(token) then
      context.word = token
    elseif not token:find("^%-%-") then
      follow_brackets(context, token)
    end
    at = code:find("%S", after)
  end
  return context
end
