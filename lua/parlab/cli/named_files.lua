-- The files that the words of a measured command may name. parlab knows neither the program's
-- syntax nor the shell's, so it takes every piece of a word that could be a path.
local files = require "parlab.base.files"
local placeholders = require "parlab.base.placeholders"

---The word, what is quoted in it, and what stands between blanks and the shell's operators.
---@param word string
---@return string[]
local function split(word)
  local pieces = { word }
  for _, pattern in ipairs { "'([^']+)'", '"([^"]+)"' } do
    for quoted in word:gmatch(pattern) do
      table.insert(pieces, quoted)
    end
  end
  -- An escaped blank does not split, so a NUL, which no word holds, stands in for it.
  for piece in word:gsub("\\ ", "\0"):gmatch("[^%s'\"`<>|&;()]+") do
    table.insert(pieces, (piece:gsub("\0", " ")))
  end
  return pieces
end

---@param piece string
---@param paths table<string, true> gets the piece, and the path in -iFILE, if=FILE, A,B or @FILE
local function add_paths(piece, paths)
  local function add(path)
    local expanded = path:gsub("^~/", "$HOME/"):gsub("%${?([%w_]+)}?", os.getenv)
    paths[path], paths[expanded] = true, true
  end
  add(piece)
  add(piece:match("^%-%a(.+)") or piece)
  add(piece:match("=(.+)") or piece)
  for part in piece:gmatch("[^=,:@]+") do
    add(part)
  end
end

---The existing file with the name of `output` that a pattern such as data/*.csv stands for. A
---pattern must end in an extension, which tells it from a product or a regular expression.
---@param path string
---@param output string
---@return string?
local function match_wildcards(path, output)
  local folder, wildcards = path:match("^.*/") or "", path:match("[^/]*$")
  if not wildcards:find("[*?].*%.%w+$") then
    return nil
  end
  local pattern = wildcards:gsub("%p", function(mark)
    return mark == "*" and ".*" or mark == "?" and "." or "%" .. mark
  end)
  local name = output:match("[^/]*$")
  local file <close> = name:find("^" .. pattern .. "$") and files.open(folder .. name)
  return file and folder .. name or nil
end

---@param options table of pl.measure or pl.trace
---@return string[] words of everything that is started
local function started_words(options)
  local words = {}
  for _, name in ipairs { "command", "env", "launcher", "prepare", "baseline" } do
    local given = options[name]
    for _, word in pairs(type(given) == "table" and given or { given }) do
      table.insert(words, word)
    end
  end
  return words
end

---@param options table in whose words the placeholders are not filled in yet
---@param points parlab.CommandPoint[]
---@param written parlab.NamedFile[] the outputs, against which wildcards are tried
---@return parlab.NamedFile[]
return function(options, points, written)
  local words, filled, paths, named = started_words(options), {}, {}, {}
  for _, point in ipairs(points) do
    for _, word in ipairs(words) do
      filled[placeholders.fill(word, placeholders.values(point))] = true
    end
  end
  for word in pairs(filled) do
    for _, piece in ipairs(split(word)) do
      add_paths(piece, paths)
    end
  end
  local function add(path)
    table.insert(named, { file = path, name = "the measured command's " .. path })
  end
  for path in pairs(paths) do
    add(path)
    for _, output in ipairs(written) do
      local matched = match_wildcards(path, output.file --[[@as string]])
      if matched then
        add(matched)
      end
    end
  end
  return named
end
