-- Lines from a terminal: libedit's editing, Tab, and a history that outlasts the session.
local complete = require "parlab.repl.complete"
local editor = require "parlab.editor"

-- The history's file has one chunk on each line. A vertical tab stands for a break inside a chunk.
local BREAK = "\v"

---@return string?
local function history_path()
  local path, home = os.getenv("PARLAB_HISTORY"), os.getenv("HOME")
  return path ~= "" and (path or home and home .. "/.parlab_history") or nil
end

---@param session parlab.Session
---@return parlab.LineSource|table source to be closed
return function(session)
  -- libedit drops the characters that the locale lacks.
  if (os.setlocale("", "ctype") or "C") == "C" then
    os.setlocale("C.UTF-8", "ctype")
  end
  local lines, path = editor.open(), history_path()
  local history <close> = path and io.open(path)
  if history and history:read(0) then
    for line in history:lines() do
      lines:remember((line:gsub(BREAK, "\n")))
    end
  end
  local source = { xpcall = editor.xpcall }
  function source.read(prompt, earlier)
    local line, after_cursor = lines:read(prompt, function(typed)
      local addition, candidates = complete(session:variables(), earlier .. typed)
      return addition, candidates and io.stdout:write("\n", candidates, "\n") ~= nil
    end)
    if not line then
      -- Writing the rest again takes the cursor to the end of an entry of several lines.
      io.stdout:write(line == false and after_cursor .. "^C\n" or "\n")
    end
    return line
  end
  function source.remember(code)
    if code:find("%S") then
      lines:remember(code)
      if path then
        editor.append_line(path, (code:gsub("\n", BREAK)))
      end
    end
  end
  return setmetatable(source, {
    __close = function()
      lines:close()
    end,
  })
end
