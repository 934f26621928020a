---@meta

---A build as flat lists. csrc/dag/as_built.h says what the numbers mean; here they count from 1.
---@class parlab.BuildLists
---@field runs integer[] for each: its order, its last target, its jobserver and its jobs
---@field targets integer[] for each: its last entry in `after`, its rank, its pool, what it calls
---@field after integer[]
---@field costs number[]
---@field leads number[]
---@field loads number[]
---@field depths integer[]

---@class parlab.core.builds
local builds = {}

---@param library string the path of the library to preload
---@return any files to close after the build
---@return string log the path of an empty file, or else a message
---@return string library a path that LD_PRELOAD can hold
function builds.open_recorder(library) end

---@param fn string
---@param lists parlab.BuildLists
---@param p integer
---@return number seconds
function builds.as_built(fn, lists, p) end
