-- What pl.help and the reference cover, in their order. spec/help/audit.lua holds this list against
-- the real API. Files are named as for `require`, without "parlab.".

---A module, or a class of objects.
---@class parlab.Topic
---@field name string a module's, as users write it; a class's `__name`, without "parlab."
---@field from? string[] each FILE:TABLE that declares a module's functions. For a class, its FILE,
---unless that is named here or required from such a file
---@field class? string
---@field opaque? boolean the class's fields are private
---@field needs? string a module that a machine may lack
---@field unseen? boolean no example can get hold of such an object

local OPENCL = "parlab.opencl_core"

---@type parlab.Topic[]
return {
  { name = "pl", from = { "init:pl", "meta.arrays:arrays", "meta.machine:machine" } },
  { name = "pl.laws", from = { "meta.laws:laws", "meta.gpu_laws:laws", "init:pl.laws" } },
  { name = "pl.kernels", from = { "meta.kernels:kernels" } },
  { name = "pl.partition", from = { "init:pl.partition" } },
  { name = "pl.dag", from = { "dag:dag", "dag.generators:generators", "dag.handover:handover" } },
  { name = "pl.parallel", from = { "parallel:parallel", "meta.parallel:parallel" } },
  { name = "pl.parallel.atomic", from = { "meta.parallel:atomic" } },
  { name = "pl.streaming", from = { "init:pl.streaming" } },
  { name = "pl.opencl", from = { "opencl:opencl" }, needs = OPENCL },
  { name = "pl.network", from = { "network:network", "init:pl.network" } },
  { name = "pl.batch", from = { "measure.batch:batch" } },
  { name = "parlab.mpi", from = { "mpi:mpi" }, needs = "parlab.mpi_core" },
  { name = "parlab.mpi.kernels", from = { "meta.mpi_kernels:kernels" }, needs = "parlab.mpi_core" },

  { name = "array", class = "parlab.Array", from = { "meta.arithmetic" } },
  { name = "compiled_kernel", class = "parlab.CompiledKernel", opaque = true },
  { name = "lock", class = "parlab.Lock" },
  { name = "semaphore", class = "parlab.Semaphore" },
  { name = "condition", class = "parlab.Condition" },
  { name = "channel", class = "parlab.Channel" },
  { name = "kept", class = "parlab.Kept", opaque = true },

  { name = "study", class = "parlab.Study", from = { "meta.stats", "meta.options" } },
  { name = "diagnosis", class = "parlab.Diagnosis" },
  { name = "prediction", class = "parlab.Prediction" },
  { name = "plan", class = "parlab.Plan" },
  { name = "fit", class = "parlab.Fit", from = { "meta.models" } },
  { name = "row", class = "parlab.Row" },
  { name = "roofline", class = "parlab.RooflineRow" },
  { name = "comparison", class = "parlab.Comparison" },
  { name = "overlay", class = "parlab.Overlay" },

  { name = "trace", class = "parlab.Trace", from = { "trace.result", "trace.record" } },
  { name = "trace_what_if", class = "parlab.TraceWhatIf", from = { "trace.what_if" } },

  { name = "plot", class = "parlab.Plot" },
  { name = "scenario", class = "parlab.Scenario", from = { "meta.scenario" } },
  { name = "amdahl_effect", class = "parlab.AmdahlEffectRow" },

  { name = "machine", class = "parlab.Machine" },
  { name = "machine_prediction", class = "parlab.MachinePrediction" },

  { name = "devices", class = "parlab.Devices", needs = OPENCL },
  { name = "device", class = "parlab.Device", needs = OPENCL },
  { name = "device_array", class = "parlab.DeviceArray", from = { "meta.opencl" }, needs = OPENCL },
  { name = "kernel", class = "parlab.DeviceKernel", needs = OPENCL },
  { name = "kernel_parts", class = "parlab.KernelParts", needs = OPENCL },
  { name = "event", class = "parlab.Event", needs = OPENCL },
  { name = "device_rates", class = "parlab.DeviceRates", needs = OPENCL },
  { name = "device_check", class = "parlab.DeviceCheck", needs = OPENCL },
  { name = "model_check", class = "parlab.ModelCheck", needs = OPENCL },
  { name = "offload", class = "parlab.Offload", needs = OPENCL },

  { name = "loop", class = "parlab.Loop" },
  { name = "loop_outcome", class = "parlab.LoopOutcome" },
  { name = "grid", class = "parlab.Grid" },
  { name = "traffic", class = "parlab.Traffic" },
  { name = "worker_traffic", class = "parlab.WorkerTraffic" },
  { name = "independence", class = "parlab.Independence" },
  { name = "nest", class = "parlab.Nest" },

  { name = "world", class = "parlab.Communicator", needs = "parlab.mpi_core" },
  { name = "request", class = "parlab.Request", needs = "parlab.mpi_core" },
  { name = "distributed", class = "parlab.DistributedArray", needs = "parlab.mpi_core" },
  { name = "rank_profile", class = "parlab.RankProfile", needs = "parlab.mpi_core" },
  { name = "batch", class = "parlab.Batch" },
  { name = "network", class = "parlab.Network" },
  { name = "network_metrics", class = "parlab.NetworkMetrics" },
  { name = "network_load", class = "parlab.NetworkLoad" },
  { name = "link", class = "parlab.Link" },

  { name = "graph", class = "parlab.Graph", from = { "meta.dag" }, opaque = true },
  { name = "task_result", class = "parlab.TaskResult" },
  { name = "analysis", class = "parlab.GraphAnalysis" },
  { name = "bounds", class = "parlab.GraphBounds" },
  { name = "schedule", class = "parlab.GraphSchedule" },
  { name = "run", class = "parlab.GraphRun" },
  { name = "saturation", class = "parlab.Saturation" },
  { name = "what_if", class = "parlab.WhatIf" },
}
