-- Refuses another Lua before the C module can fail on an undefined symbol. This file and those
-- that require it keep to the syntax of Lua 5.1, so that every version gets this far.
if _VERSION ~= "Lua 5.4" and _VERSION ~= "Lua 5.5" then
  local version = package.loaded.jit and "LuaJIT" or _VERSION
  error("parlab works with Lua 5.4 and 5.5, and this is " .. version, 0)
end
