-- Lets the command take a folder in which ninja has built, by asking ninja for its graph.
local console = require "parlab.cli.console"
local files = require "parlab.base.files"

local ninja = {}

---@class parlab.NinjaFolder
---@field folder string with a slash at its end
---@field name? string
---@field log? string the path of its .ninja_log, if it has one

---@param path string
---@return string? path if it can be read
local function readable(path)
  local file <close> = files.open(path)
  return file and path or nil
end

---@param path string of the folder, or of the build.ninja or the .ninja_log in it
---@return parlab.NinjaFolder?
function ninja.find(path)
  local parent, name = ("/" .. path):match("^/?(.-)([^/]*)$")
  local folder = (name == "build.ninja" or name == ".ninja_log") and parent
    or path:gsub("/?$", "/", 1)
  folder = folder == "" and "./" or folder
  return readable(folder .. "build.ninja")
    and {
      folder = folder,
      name = folder:match("([^/]*[^/.])/+$"),
      log = readable(folder .. ".ninja_log"),
    }
end

---What `ninja -t graph` prints. It builds nothing.
---@param build parlab.NinjaFolder
---@return string
function ninja.graph(build)
  local pipe =
    console.check(io.popen(console.command_line { "ninja", "-C", build.folder, "-t", "graph" }))
  local graph, problem = files.read_all(pipe, build.folder)
  local succeeded = pipe:close()
  console.check(graph, problem)
  return succeeded and graph or console.fail(build.folder .. ": `ninja -t graph` failed")
end

return ninja
