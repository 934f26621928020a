---@meta

---@class parlab.core.text
local text = {}

---Calls `f` while this thread writes and reads numbers with a decimal point.
---@param f function
---@param ... any
---@return any ...
function text.in_c_locale(f, ...) end

---The fewest digits that read back as exactly `value`.
---@param value number
---@return string
function text.exact(value) end

---Decodes with iconv.
---@param bytes string
---@param encoding string
---@param unit 1|2 bytes in the encoding's shortest character
---@return string? decoded
---@return string? message if the C library lacks the encoding
function text.to_utf8(bytes, encoding, unit) end

---The columns that a character takes on a terminal.
---@param code integer
---@return integer
function text.character_width(code) end

---Replaces a file atomically.
---@param path string
---@param contents string
---@return true? written
---@return string? message
function text.write_file(path, contents) end

---Fails where `write_file` would now, but leaves the file as it is.
---@param path string
---@return true? writable
---@return string? message
function text.check_writable(path) end

---@param stream file*
---@return boolean
function text.is_open_for_writing(stream) end

---A key that is the same for every path and link to one file, which need not exist yet.
---@param file string|file*
---@return string? identity nil for a folder, a device or a pipe
function text.file_identity(file) end

---Hidden entries are left out.
---@param path string
---@return string[]? files nil if it is no folder that can be read
---@return string[] folders
function text.list_folder(path) end

---Until the result is closed, a broken pipe or the limit on the size of files makes a write fail,
---where it would end the process.
---@return table held
function text.hold_write_signals() end
