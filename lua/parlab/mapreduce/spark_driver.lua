-- The program that spark-submit runs, with a folder as its argument. It pipes each split through
-- the job's mapper, has Spark sort the lines into partitions, and pipes those through the reducer.
-- Lines stay bytes throughout: RDD.pipe and textFile would decode them as UTF-8.
--
-- The folder has settings.json, job.sh and, unless Spark cuts URLs, splits. The program adds
-- results and the counts of splits and retries, or else failure.
return [[
import itertools, json, os, re, shutil, subprocess, sys, tempfile, threading

from pyspark import AccumulatorParam, SparkContext, SparkFiles, TaskContext

FOLDER = sys.argv[1]
HERE = os.getcwd()
with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as settings:
    SETTINGS = json.load(settings)


class Union(AccumulatorParam):
    """A task that Spark runs twice adds the same again, and so counts once."""

    def zero(self, value):
        return set()

    def addInPlace(self, events, more):
        events |= more
        return events


def describe_failure(log, status):
    log.seek(max(0, log.seek(0, os.SEEK_END) - 2**18))
    _, mark, message = log.read().rpartition(SETTINGS["mark"].encode() + b"\n")
    if mark:
        return message
    ending = "ended with status %d" % status if status > 0 else "got signal %d" % -status
    hint = "Lua %s. Each executor needs the same Lua and parlab as the caller\n" % ending
    return hint.encode() + message[-2000:]


def pipe(stage, lines, variables=None):
    """Yields a stage's lines. It raises after the last unless the stage had all its input."""
    problems = []

    def feed(stream):
        try:
            with stream:
                stream.writelines(line + b"\n" for line in lines)
        except BaseException as problem:
            problems.append(problem)

    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            ["sh", os.path.abspath(SparkFiles.get("job.sh")), stage],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
            cwd=HERE if os.path.isdir(HERE) else None, env={**os.environ, **(variables or {})})
        feeder = threading.Thread(target=feed, args=(process.stdin,), daemon=True)
        feeder.start()
        try:
            for line in process.stdout:
                yield line[:-1]
            process.wait()
        finally:
            process.kill()
            process.wait()
        feeder.join()
        log.seek(0)
        shutil.copyfileobj(log, sys.stderr.buffer)
        sys.stderr.flush()
        if process.returncode != 0:
            # As digits it passes unchanged through the messages of Python and Java.
            raise RuntimeError("parlab-failure:" + describe_failure(log, process.returncode).hex())
    if problems:
        raise problems[0]


def note_retries(events, phase):
    task = TaskContext.get()
    events.add({("retries", phase, task.partitionId(), i) for i in range(task.attemptNumber())})


def map_splits(context, events):
    with open(os.path.join(FOLDER, "splits"), "rb") as file:
        splits = file.read().split(b"\n")[:-1]

    def run(number, own):
        note_retries(events, "map")
        for split in own:
            events.add({("splits", number)})
            yield from pipe("map-split", [split])

    return context.parallelize(splits, max(1, len(splits))).mapPartitionsWithIndex(run)


def map_urls(context, events):
    from pyspark.sql import SparkSession

    def run(rows):
        note_retries(events, "map")
        for split, own in itertools.groupby(rows, lambda row: row[:3]):
            events.add({("splits", split)})
            names = "PARLAB_INPUT", "mapreduce_map_input_file", "mapreduce_map_input_start"
            variables = dict(zip(names, map(str, split)))
            yield from pipe("map", (bytes(row[3]) for row in own), variables)

    session = SparkSession.builder.getOrCreate()
    columns = "_metadata.file_path", "_metadata.file_block_start", "cast(value as binary)"
    inputs = [session.read.text(url).selectExpr(str(position), *columns).rdd
              for position, url in enumerate(SETTINGS["urls"])]
    return context.union(inputs).mapPartitions(run)


def shuffle_and_reduce(lines, stage, events):
    def run(pairs):
        note_retries(events, "reduce")
        for first, _ in itertools.islice(pairs, 1):
            yield from pipe(stage, itertools.chain([first], (line for line, _ in pairs)))

    pairs = lines.map(lambda line: (line, None))
    pairs = pairs.repartitionAndSortWithinPartitions(
        SETTINGS["partitions"], lambda line: int(line[:4]) - 1)
    return pairs.mapPartitions(lambda pairs: run(iter(pairs)))


def write(name, contents):
    with open(os.path.join(FOLDER, name), "wb") as file:
        file.writelines(contents)


def run_job(context):
    context.addFile(os.path.join(FOLDER, "job.sh"))
    events = context.accumulator(set(), Union())
    lines = (map_urls if "urls" in SETTINGS else map_splits)(context, events)
    output = SETTINGS.get("output")
    if output is None:
        results = shuffle_and_reduce(lines, "reduce-packed", events).collect()
        write("results", (line + b"\n" for line in results))
    else:
        url = output if "://" in output else "file://" + os.path.abspath(output)
        shuffle_and_reduce(lines, "reduce", events).saveAsTextFile(url)
    kinds = [event[0] for event in events.value]
    write("counts", [b"%d %d\n" % (kinds.count("splits"), kinds.count("retries"))])


def cause_of(problem):
    """A stage's own message, or else Spark's without the frames of Java and Python."""
    stage = re.search(r"parlab-failure:([0-9a-f]+)", str(problem))
    if stage:
        return bytes.fromhex(stage.group(1))
    lines = [line for line in str(problem).splitlines() if line[:1].strip()]
    lines = [line.lstrip(": ") for line in lines if not line.startswith("An error occurred while")]
    return ("Spark failed: " + "\n".join(lines[:3])).encode(errors="replace")


try:
    with SparkContext() as context:
        run_job(context)
except Exception as problem:
    write("failure", [cause_of(problem)])
    raise
]]
