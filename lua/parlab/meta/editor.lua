---@meta parlab.editor

---@class parlab.Editor
local Editor = {}

---@param prompt string
---@param on_tab fun(line: string): string, boolean? gives what to insert, and whether it printed
---@return string|false|nil line false after Ctrl-C, and nil after Ctrl-D
function Editor:read(prompt, on_tab) end

---Adds an entry to the history.
---@param code string of any number of lines
function Editor:remember(code) end

function Editor:close() end

local editor = {}

---Takes over Ctrl-C until it is closed.
---@return parlab.Editor
function editor.open() end

---Adds a line to a file that only the user may read, if that can be written.
---@param path string
---@param line string
function editor.append_line(path, line) end

---Like `xpcall`, without results. While an editor is open, Ctrl-C raises an error in `f`.
---@param f function
---@param handler function
---@return boolean succeeded
---@return any problem
function editor.xpcall(f, handler) end

return editor
