-- pl.batch: a study of an MPI job on a Slurm cluster. The rest is loaded on first use.

---Studies of MPI jobs on a Slurm cluster.
local batch = {}

---Writes an sbatch script for each point of a sweep, and submit.sh, which submits them all.
---```lua
---print(pl.batch.write { folder = "sweep", kernel = "jacobi", n = 16384, p = "1-64x4" })
---```
---@param options parlab.BatchOptions
---@return parlab.Batch? written
---@return string? message
function batch.write(options)
  return require("parlab.measure.batch.write")("pl.batch.write", options)
end

---One study from the runs of such a folder that have ended. Its notes name the jobs that have not
---finished, and those that ended early.
---```lua
---print(pl.batch.collect("sweep"))
---```
---@param folder string
---@return parlab.Study? study nil if no job has a result yet
---@return string? message
function batch.collect(folder)
  return require("parlab.measure.batch.collect")("pl.batch.collect", folder)
end

return batch
