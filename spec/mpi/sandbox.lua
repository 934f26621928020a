-- Where the specs and the benchmarks run ranks: on this machine alone, and never as root, whom
-- mpirun refuses. Another user may not be able to read the checkout, so the ranks get a copy.
local support = require "spec.support"

local quote = support.quote

local NOBODY = 65534

-- Open MPI's --mca options, as variables, so that they also reach an mpirun that parlab starts.
local SETTINGS = {
  "OMPI_MCA_pml=ob1",
  "OMPI_MCA_btl=self,vader",
  "OMPI_MCA_oob_tcp_if_include=lo",
  "OMPI_MCA_ess_singleton_isolated=1",
  "OMPI_MCA_rmaps_base_oversubscribe=1",
  -- MPICH's launcher, and its two transports.
  "HYDRA_IFACE=lo",
  "UCX_TLS=self,sm",
  "FI_TCP_IFACE=lo",
}

local sandbox = {}

function sandbox.is_root()
  local id <close> = assert(io.popen("env -u LD_PRELOAD id -u"))
  return id:read("n") == 0
end

--- Prepares an existing folder, and returns the start of a shell command that runs a program in it.
function sandbox.enter(folder)
  local copy, build = folder .. "/.parlab", support.build
  local as_root = sandbox.is_root()
  assert(
    os.execute(
      ("unset LD_PRELOAD; mkdir -p %s && cp -ru lua spec examples %s %s && %s"):format(
        quote(copy),
        quote(build .. "/lib"),
        quote(copy),
        as_root and ("chown -R %d %s"):format(NOBODY, quote(folder)) or "true"
      )
    )
  )
  return table.concat({
    "cd " .. quote(folder) .. " &&",
    as_root and ("setpriv --reuid=%d --regid=%d --clear-groups"):format(NOBODY, NOBODY) or "",
    "env",
    table.concat(SETTINGS, " "),
    "HOME=" .. quote(folder),
    "XDG_CACHE_HOME=" .. quote(folder .. "/.cache"),
    "TMPDIR=" .. quote(folder),
    ("LUA_PATH%s="):format(support.LUA_SUFFIX)
      .. quote((("#/lua/?.lua;#/lua/?/init.lua;#/?.lua;#/?/init.lua;;"):gsub("#", copy))),
    ("LUA_CPATH%s="):format(support.LUA_SUFFIX) .. quote(copy .. "/lib/?.so;;"),
    -- Open MPI does not free all that it has.
    "ASAN_OPTIONS=" .. quote((os.getenv("ASAN_OPTIONS") or "") .. ":detect_leaks=0"),
    "",
  }, " ")
end

return sandbox
