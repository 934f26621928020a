-- From the bytes of a file to UTF-8 with "\n" line ends.
local errors = require "parlab.base.errors"

local NOT_TEXT = {
  ["PK\3\4"] = "a spreadsheet or a zip archive: save the sheet as CSV",
  ["\xD0\xCF\x11\xE0"] = "a spreadsheet: save the sheet as CSV",
  ["\x1F\x8B"] = "compressed with gzip: unpack it first",
  ["\xFD7zXZ"] = "compressed with xz: unpack it first",
  ["\xFF\xFE\0\0"] = "UTF-32: save it as UTF-8",
  ["\0\0\xFE\xFF"] = "UTF-32: save it as UTF-8",
}

-- Windows-1252 differs from Latin-1 in these, of the characters that turn up in tables.
local WINDOWS = {
  [0x80] = "€",
  [0x85] = "…",
  [0x91] = "‘",
  [0x92] = "’",
  [0x93] = "“",
  [0x94] = "”",
  [0x96] = "–",
  [0x97] = "—",
}

---@param bytes string
---@param order "<"|">"
---@return string
local function from_utf16(bytes, order)
  if #bytes % 2 == 1 then
    errors.fail("it is UTF-16, but ends in the middle of a character")
  end
  local unit, high = order .. "I2", nil
  local decoded = setmetatable({}, {
    __index = function(known, pair)
      local code = unit:unpack(pair)
      if code >= 0xD800 and code < 0xDC00 then
        high = code
        return ""
      elseif code >= 0xDC00 and code < 0xE000 then
        return utf8.char(high and 0x10000 + (high - 0xD800 << 10) + (code - 0xDC00) or 0xFFFD)
      end
      known[pair] = utf8.char(code)
      return known[pair]
    end,
  })
  return (bytes:gsub("..", decoded))
end

---@param bytes string
---@return string
local function to_utf8(bytes)
  if bytes:find("^\xFF\xFE") or bytes:find("^[^\0]\0[^\0]\0") then
    return from_utf16(bytes, "<")
  elseif bytes:find("^\xFE\xFF") or bytes:find("^\0[^\0]\0[^\0]") then
    return from_utf16(bytes, ">")
  elseif utf8.len(bytes) or bytes:find("\0", 1, true) then
    return bytes
  end
  return (
    bytes:gsub("[\x80-\xFF]", function(byte)
      return WINDOWS[byte:byte()] or utf8.char(byte:byte())
    end)
  )
end

-- Each is a plain text to look for first, which is fast, then a pattern and what it becomes.
local CLEANING = {
  { "\r", "\r\r?\n", "\n" },
  { "\r", "\r", "\n" },
  { "\xEF\xBB\xBF", "\xEF\xBB\xBF", "" }, -- byte-order marks, also where files were joined
  { "\26", "\26", "" },
  { "\27[", "\27%[[%d;]*m", "" }, -- a terminal's colours
}

---@param bytes string
---@return string
return function(bytes)
  for start, what in pairs(NOT_TEXT) do
    if bytes:sub(1, #start) == start then
      errors.fail("it is %s", what)
    end
  end
  local content = to_utf8(bytes)
  if content:find("\0", 1, true) then
    errors.fail("it is not text: it has NUL bytes")
  end
  for _, step in ipairs(CLEANING) do
    content = content:find(step[1], 1, true) and content:gsub(step[2], step[3]) or content
  end
  return content
end
