-- The registry of file formats. Each subject lists its formats in one, which recognises a file by
-- its content and picks a writer by a file's name.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local json = require "parlab.base.json"
local text = require "parlab.base.text"

local check = core.check

local formats = {}

---@alias parlab.Recogniser fun(input: parlab.Input, options: any): boolean

---A format that is only read has the first two, and one that is only written the last three.
---@class parlab.Format
---@field recognises? parlab.Recogniser without it, the format takes any file
---@field read? fun(input: parlab.Input, options: any): any refuses a file with `errors.fail`
---@field is_binary? boolean
---@field name? string
---@field extensions? string[] with their dots
---@field write? fun(value: any, fn: string): string?, string? the bytes, or nil and why not

---A file that is being read. It is decoded when a format first asks, and only once.
---@class parlab.Input
---@field bytes string
---@field path? string
---@field private content? string
---@field private decoded? parlab.Json|false
local Input = {}
Input.__index = Input

---@param bytes string
---@param path? string
---@return parlab.Input
function formats.input(bytes, path)
  return setmetatable({ bytes = bytes, path = path }, Input)
end

---@return string
function Input:text()
  self.content = self.content or files.decode(self.bytes)
  if not self.content:find("%S") then
    errors.fail("it is empty")
  end
  return self.content
end

---The start of the text, in which a format must show itself.
---@param length? integer
---@return string
function Input:head(length)
  return self:text():sub(1, length or (1 << 20))
end

---@return boolean
function Input:is_json()
  if self.decoded == nil then
    local content = json.find(self:text())
    self.decoded = content ~= nil and json.decode(content)
  end
  return self.decoded ~= false
end

---@return parlab.Json
function Input:json()
  if not self:is_json() then
    errors.fail("it is not JSON")
  end
  return self.decoded --[[@as parlab.Json]]
end

---A field of the first value, if the file is JSON.
---@param name string
---@return any
function Input:field(name)
  return self:is_json() and self:json().values[1][name] or nil
end

---The file's name without its folder and extension.
---@return string?
function Input:stem()
  return self.path and (self.path:gsub("^.*/", ""):gsub("(.)%.%w+$", "%1"))
end

---Gives a file to `parse` under the C locale, and puts its name before what that refuses.
---@generic T
---@param name string a path, or with `bytes` a label such as "standard input"
---@param bytes? string
---@param parse fun(input: parlab.Input, ...): T
---@param ... any
---@return T?
---@return string? message
function formats.load(name, bytes, parse, ...)
  local path, message
  if not bytes then
    path = name
    bytes, message = files.read(path)
  end
  if not bytes then
    return nil, message
  end
  return errors.attempt(name, core.text.in_c_locale, parse, formats.input(bytes, path), ...)
end

---@class parlab.Registry
---@field formats parlab.Format[]
---@field writers table<string, parlab.Format> by name and by extension
---@field names string[] of the writers
---@field extensions string[]
local Registry = {}
Registry.__index = Registry

---@param list parlab.Format[] the first that recognises a file reads it
---@return parlab.Registry
function formats.registry(list)
  local self = setmetatable({ formats = list, writers = {}, names = {}, extensions = {} }, Registry)
  for _, format in ipairs(list) do
    if format.write then
      self.writers[format.name] = format
      table.insert(self.names, format.name)
      for _, extension in ipairs(format.extensions) do
        self.writers[extension] = format
        table.insert(self.extensions, extension)
      end
    end
  end
  return self
end

---@param input parlab.Input
---@param options? table
---@return parlab.Format?
function Registry:reader(input, options)
  for _, format in ipairs(self.formats) do
    local takes_any = format.read and not format.recognises
    if takes_any or format.recognises and format.recognises(input, options) then
      return format
    end
  end
end

---@param fn string the function to blame
---@param path string
---@param name? string of the format; default: by the path's extension
---@return parlab.Format
function Registry:writer(fn, path, name)
  local extension = text.extension(check.string(fn, "path", path)) or ""
  if name then
    return self.writers[check.choice(fn, "format", name, self.names)]
  end
  return self.writers["." .. extension]
    or check.expected(fn, "path", path, "a name that ends in " .. text.list(self.extensions, "or"))
end

---Replaces the file atomically.
---@param fn string the function to blame
---@param value any
---@param path string
---@param name? string of the format; default: by the path's extension
---@return true? saved
---@return string? message
function Registry:save(fn, value, path, name)
  local bytes, problem = self:writer(fn, path, name).write(value, fn)
  if not bytes then
    return nil, ("cannot write %s: %s"):format(text.printable(path), problem)
  end
  return core.text.write_file(path, bytes)
end

return formats
