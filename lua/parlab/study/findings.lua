-- The words for each finding of csrc/stats/diagnosis.c, and for those about task graphs. A {name}
-- is one of the figures that study/diagnose.lua works out.

---@class parlab.FindingText
---@field cause parlab.Cause
---@field headline string
---@field evidence string
---@field advice string
---@field mended? string for a trace's loss: starts the sentence that says what a fix would gain
---@field further? string for what no trace sees: names it after a larger loss
---@field weak? parlab.FindingText what it means under weak scaling, where that differs
---@field ranks? parlab.FindingText likewise on MPI ranks

local EFFICIENCY = "Efficiency is {efficiency} at p = {p}. "
local TREND = "{from_metric} at p = {from_p} to {metric} at p = {p}."
local SPAN = "The makespan there is {makespan}, and the span {span}."
local MORE_RUNS = "Repeat the runs on a quiet machine, or use a larger problem."
local TRACED = "By a trace, that wastes {share} of {p} processors, and the speedup is {speedup}. "
  .. "{mended}, it could reach {fixed}. {further}"
local UNSEEN = "Its structure allows a speedup of {ceiling} at p = {p}, but {speedup} is likelier. "
local INFLATED = "At p = {measured_p} the work takes {inflation} times as long as on one processor."
local MOVE_LESS = "Move fewer bytes: use a smaller element type, or do more with data while it is "
  .. "in cache. More workers on the same memory will gain little."
local SPREAD_LESS = "Look for locks, communication and synchronisation; give each worker larger "
  .. "pieces, or use a larger problem."

---@type table<string, parlab.FindingText>
return {
  busy_machine = {
    cause = "unknown",
    headline = "The machine was busy, so the timings say little about the program.",
    evidence = "Other programs disturbed too many runs {where}. {disturbance}",
    advice = "Stop them, and measure again or resume the saved sweep.",
  },
  one_point = {
    cause = "unknown",
    headline = "One processor count says nothing about scaling.",
    evidence = "The only usable point is p = {p}.",
    advice = "Measure at least three processor counts.",
  },
  dependencies = {
    cause = "serial",
    headline = "The schedules run out of tasks that are ready.",
    evidence = EFFICIENCY .. SPAN,
    advice = "No number of workers beats the span. Shorten or split the tasks on the critical "
      .. "path: graph:analyze ranks them.",
  },
  communication = {
    cause = "overhead",
    headline = "Tasks wait for their parents, or for their data.",
    evidence = EFFICIENCY .. SPAN,
    advice = "The span leaves communication out. Near it, shorten the critical path; far above "
      .. "it, send less or merge tasks.",
  },
  resources = {
    cause = "serial",
    headline = "Tasks wait for a place in a pool, or for memory.",
    evidence = EFFICIENCY .. SPAN,
    advice = "No number of workers helps with that. Deepen the pool or add memory, or shorten the "
      .. "tasks that hold it.",
  },
  traced_scaling = {
    cause = "none",
    headline = "Nothing in its structure holds it back up to p = {p}.",
    evidence = "A trace gives a speedup of {ceiling} there, and the real runs leave {speedup}.",
    advice = "Confirm it on a machine of that size.",
  },
  traced_serial = {
    cause = "serial",
    headline = "Serial code at {place} holds it back.",
    evidence = TRACED,
    mended = "With that code spread over all processors",
    advice = "Parallelise that code, shorten it, or let it overlap with the parallel work.",
  },
  traced_imbalance = {
    cause = "imbalance",
    headline = "The work is split unevenly at {place}.",
    evidence = TRACED,
    mended = "With equal shares there",
    advice = "Hand the work out in smaller pieces, or split it by cost and not by count.",
  },
  traced_lock = {
    cause = "overhead",
    headline = "Threads queue for the lock at {place}.",
    evidence = TRACED,
    mended = "Without that lock",
    advice = "Do less while holding the lock, split it, or give each thread data of its own.",
  },
  traced_dependencies = {
    cause = "serial",
    headline = "Too little work is ready to run at {place}.",
    evidence = TRACED,
    mended = "If nothing had to wait for that",
    advice = "Shorten or split the steps that the others wait for, or keep more work in flight.",
  },
  traced_communication = {
    cause = "overhead",
    headline = "Messages at {place} hold it back.",
    evidence = TRACED,
    mended = "If those messages cost nothing",
    advice = "Send fewer or smaller messages, or compute while they travel.",
  },
  traced_overhead = {
    cause = "overhead",
    headline = "Starting and waking threads at {place} holds it back.",
    evidence = TRACED,
    mended = "Without that cost",
    advice = "Synchronise less often: give each worker larger pieces, or use a larger problem.",
  },
  traced_bandwidth = {
    cause = "bandwidth",
    headline = "Memory bandwidth is likely to hold it back.",
    evidence = UNSEEN .. "One thread brings in {traffic} from memory.",
    further = "Memory bandwidth is likely to hold it back too.",
    advice = MOVE_LESS,
  },
  traced_false_sharing = {
    cause = "overhead",
    headline = "Threads seem to write to shared cache lines (false sharing).",
    evidence = UNSEEN .. INFLATED .. " Beside a load that streams memory it is only {slowdown}.",
    further = "Its threads also seem to write to shared cache lines (false sharing).",
    advice = "Look for counters or array elements of different threads within 64 bytes, and for "
      .. "atomics that all of them update. Gather in local variables, or pad the data.",
  },
  traced_inflation = {
    cause = "overhead",
    headline = "The processors slow each other down.",
    evidence = UNSEEN .. INFLATED .. " Beside any load it is {slowdown}.",
    further = "The processors also slow each other down.",
    advice = "They may be hardware threads of one core, or share a cache or a power budget. "
      .. "Measure on cores of their own.",
  },
  unequal_workers = {
    cause = "unknown",
    headline = "The workers are unequal, so efficiency says little.",
    evidence = "The speedups are over the first worker alone.",
    advice = "Hold each makespan against graph:bounds.",
  },
  superlinear = {
    cause = "superlinear",
    headline = "The speedup is superlinear.",
    evidence = "From p = {first_p} to {p} it gets {gain} times as fast on {growth} times the "
      .. "processors.",
    advice = "Usually the data fits into more caches, or a search ends sooner. Check that every p "
      .. "does the same work, and do not expect the bonus to go on growing.",
  },
  scales_well = {
    cause = "none",
    headline = "It scales well up to p = {p}.",
    evidence = "Efficiency is {efficiency} there.",
    advice = "Measure on more processors to find where it stops.",
  },
  noise = {
    cause = "unknown",
    headline = "The timings are too noisy to tell.",
    evidence = EFFICIENCY .. "Noise alone could move that by {noise}.",
    advice = MORE_RUNS,
  },
  core_knee = {
    cause = "overhead",
    headline = "It scales up to the {cores} physical cores, and little beyond.",
    evidence = "Efficiency is {from_efficiency} at p = {from_p} and {efficiency} at p = {p}, where "
      .. "hardware threads share cores.",
    advice = "Use one worker for each core. For more speed it takes more cores.",
  },
  serial_idling = {
    cause = "serial",
    headline = "Serial code holds it back.",
    evidence = EFFICIENCY .. "{losses}",
    advice = "Shorten or parallelise the work between the parallel regions.",
  },
  imbalance = {
    cause = "imbalance",
    headline = "The work is split unevenly.",
    evidence = EFFICIENCY .. "{losses}",
    advice = "Hand the work out in smaller pieces, or split it by cost and not by count.",
    ranks = {
      cause = "imbalance",
      headline = "The ranks wait for each other.",
      evidence = EFFICIENCY .. "{losses}",
      advice = "Give the ranks equal work, and each a core of its own. If they have that, they "
        .. "wait on latency: send fewer messages, or compute while they travel.",
    },
  },
  synchronisation = {
    cause = "overhead",
    headline = "Starting, joining and waiting for each other take the time.",
    evidence = EFFICIENCY .. "{losses}",
    advice = "Use fewer and longer parallel regions, hold locks for less time, or use a larger "
      .. "problem.",
    ranks = {
      cause = "overhead",
      headline = "Communication takes the time.",
      evidence = EFFICIENCY .. "{losses}",
      advice = "Send fewer and larger messages, split the data so that less of it lies on a "
        .. "border, or use a larger problem.",
    },
  },
  bandwidth = {
    cause = "bandwidth",
    headline = "Memory bandwidth holds it back.",
    evidence = EFFICIENCY .. "{losses} {traffic}",
    advice = MOVE_LESS,
  },
  inflation = {
    cause = "overhead",
    headline = "The processors are busy, but the work grows with p.",
    evidence = EFFICIENCY .. "{losses}",
    advice = "Look for repeated work, busy waiting, shared cache lines, and memory bandwidth or "
      .. "cores that the workers share.",
  },
  one_processor = {
    cause = "serial",
    headline = "It uses one processor, whatever p is.",
    evidence = "At p = {p} the speedup is {gain}, and CPU time is about equal to wall time.",
    advice = "Check that the program is told p, that the input is large enough for it to split, "
      .. "and that its threads are not bound to one core.",
  },
  slowdown = {
    cause = "overhead",
    headline = "Beyond p = {from_p}, more processors make it slower.",
    evidence = "It is fastest at p = {from_p}, and {slowdown} times as slow at p = {p}. Serial "
      .. "code alone cannot do that. {losses}",
    advice = "Stay at or below p = {from_p}. " .. SPREAD_LESS,
  },
  two_points = {
    cause = "unknown",
    headline = "Two points cannot tell serial code from overhead.",
    evidence = EFFICIENCY
      .. "The Karp-Flatt metric is {metric}; only its trend names the cause. "
      .. "{losses}",
    advice = "Measure a third processor count, on a larger machine if need be.",
  },
  plateau = {
    cause = "overhead",
    headline = "The speedup levels off at p = {from_p}.",
    evidence = "Efficiency is still {from_efficiency} there, yet p = {p} is hardly faster. Serial "
      .. "code would bend the curve gradually. {losses}",
    advice = "More than {from_p} processors are wasted: something that they share is saturated, "
      .. "such as the memory, a disk or the network.",
  },
  rising = {
    cause = "overhead",
    headline = "Overhead that grows with p holds it back.",
    evidence = EFFICIENCY .. "The Karp-Flatt metric rises from " .. TREND .. " {losses}",
    advice = SPREAD_LESS,
  },
  falling = {
    cause = "unknown",
    headline = "Much of the loss is neither serial code nor growing overhead.",
    evidence = EFFICIENCY .. "The Karp-Flatt metric falls from " .. TREND .. " {losses}",
    advice = "A cost that the processors share does that. Look for an uneven split, for boundary "
      .. "exchange or other work that only the parallel version does, and for a lower clock when "
      .. "all cores are busy.",
    weak = {
      cause = "overhead",
      headline = "Overhead that grows slowly with p holds it back.",
      evidence = EFFICIENCY .. "The time grows, but less than in proportion to p. {losses}",
      advice = "Look at communication and global synchronisation, or give each processor more "
        .. "work.",
    },
  },
  constant = {
    cause = "serial",
    headline = "Serial code, or another fixed cost, holds it back.",
    evidence = EFFICIENCY
      .. "The Karp-Flatt metric is about constant, from "
      .. TREND
      .. " {losses}",
    advice = "If that holds, Amdahl's law keeps the speedup below {limit}. Find what takes the "
      .. "same time at every p (start-up, input and output, one long task), or use a "
      .. "larger problem.",
  },
  unclear_trend = {
    cause = "unknown",
    headline = "The timings cannot tell serial code from overhead.",
    evidence = EFFICIENCY
      .. "The Karp-Flatt metric has no clear trend, from "
      .. TREND
      .. " {losses}",
    advice = "Repeat the runs, or measure more processor counts.",
  },
}
